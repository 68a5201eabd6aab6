//! The bytes that `dense_resource<name>` stands for.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::{Attr, Dense, element_bytes};
use crate::{Context, Type};

/// A blob states its alignment in this many bytes, and its elements follow.
pub(crate) const ALIGNMENT_BYTES: usize = 4;

pub(crate) type Resources = RwLock<FxHashMap<Attr, Resource>>;

pub(crate) struct Resource {
    blob: Arc<[u8]>,
    /// The constant that it was last read as.
    elements: Option<Attr>,
}

impl Context {
    pub(crate) fn define_resource(&self, name: Attr, blob: Box<[u8]>) {
        let mut all = self.0.resources.write().unwrap_or_else(PoisonError::into_inner);
        all.insert(name, Resource { blob: blob.into(), elements: None });
    }

    pub(crate) fn resource_blob(&self, name: Attr) -> Option<Arc<[u8]>> {
        let all = self.0.resources.read().unwrap_or_else(PoisonError::into_inner);
        Some(all.get(&name)?.blob.clone())
    }

    /// The elements of a resource, if the input gave as many as `ty` has.
    pub(super) fn resource_elements(&self, ty: Type, name: Attr) -> Option<&Dense> {
        let mut all = self.0.resources.write().unwrap_or_else(PoisonError::into_inner);
        let resource = all.get_mut(&name)?;
        if resource.elements.and_then(|known| known.ty(self)) != Some(ty) {
            let bytes = &resource.blob[ALIGNMENT_BYTES..];
            let size = element_bytes(self, ty.element(self)?)?;
            let fills = (ty.element_count(self)? as usize).checked_mul(size) == Some(bytes.len());
            resource.elements = fills.then(|| self.dense_from_bytes(ty, bytes));
        }
        resource.elements?.as_dense(self)
    }
}
