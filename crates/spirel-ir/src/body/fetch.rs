//! Bringing a body into the cache before a walk.
//!
//! A walk follows links, so each miss waits for the one before it. A sweep in the order of the
//! addresses has many misses under way at once.

use std::hint::black_box;

use super::Body;

const CACHE_LINE_BYTES: usize = 64;
/// More ops than this would push the first out of the cache again.
const MOST_OPS: usize = 4096;

impl Body {
    /// Reads ahead what a walk will, in a body that other work has pushed out of the cache.
    pub fn fetch(&self) {
        if self.ops.len() > MOST_OPS {
            return;
        }
        sweep(self.ops.values().as_slice(), |op| op.extra);
        sweep(self.values.values().as_slice(), |value| value.first_use);
        sweep(&self.operands, |operand| operand.0);
        sweep(&self.props, |prop| prop.is_some().into());
        sweep(&self.extras, |extra| extra.owner.is_some().into());
        sweep(self.blocks.values().as_slice(), |block| block.first.is_some().into());
    }
}

/// Reads about one item of each cache line.
fn sweep<T>(items: &[T], read: impl Fn(&T) -> u32) {
    let step = (CACHE_LINE_BYTES / size_of::<T>()).max(1);
    black_box(items.iter().step_by(step).fold(0, |all, item| all ^ read(item)));
}
