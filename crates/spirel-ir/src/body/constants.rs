//! Building each constant once, in a pass that would build the same few again and again.

use rustc_hash::FxHashMap;

use super::{Body, Value};
use crate::{Attr, Builder, Position};

pub(super) type ConstantPool = FxHashMap<Attr, Value>;

impl Body {
    /// Runs `edit`, during which shared constants go to the start of the body. It must neither
    /// erase nor move them.
    pub fn sharing_constants<R>(&mut self, edit: impl FnOnce(&mut Self) -> R) -> R {
        self.constants = Some(ConstantPool::with_capacity_and_hasher(32, Default::default()));
        let result = edit(self);
        self.constants = None;
        result
    }
}

impl Builder<'_> {
    /// The constant `value`, which `build` adds here unless the body is [sharing
    /// constants](Body::sharing_constants).
    #[inline]
    pub fn shared_constant(
        &mut self,
        value: Attr,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Some(pool) = &self.constants else { return build(self) };
        if let Some(&known) = pool.get(&value) {
            return known;
        }
        let entry = self.entry().expect("the builder stands in a block").id;
        let built = self.at(Position::start(self, entry), build);
        self.constants.get_or_insert_default().insert(value, built);
        built
    }
}
