//! The blobs that `dense_resource<name>` stands for.

use std::sync::{Mutex, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::{Attr, AttrData, Blob, Dense, element_bytes};
use crate::{Context, Type};

#[derive(Default)]
pub(crate) struct Resources {
    /// By their names, which are strings.
    blobs: RwLock<FxHashMap<Attr, Blob>>,
    /// The constants that were asked for as a [`Dense`]. They are not interned, and so not hashed.
    decoded: boxcar::Vec<Dense>,
    /// For each such constant, its index there.
    decoded_indices: Mutex<FxHashMap<Attr, usize>>,
}

impl Context {
    /// Gives the resource that the string `name` names its bytes.
    pub fn define_resource(&self, name: Attr, blob: Blob) {
        self.0.resources.blobs.write().unwrap_or_else(PoisonError::into_inner).insert(name, blob);
    }

    /// The bytes of the resource that the string `name` names, if the input gave any.
    pub fn resource_blob(&self, name: Attr) -> Option<Blob> {
        self.0.resources.blobs.read().unwrap_or_else(PoisonError::into_inner).get(&name).cloned()
    }

    /// A `dense_resource` of the tensor or vector type `ty`, for a new resource. It is called
    /// `stem`, or `stem_1` and so on if another blob has that name.
    pub fn dense_resource(&self, ty: Type, stem: &str, blob: Blob) -> Attr {
        let mut blobs = self.0.resources.blobs.write().unwrap_or_else(PoisonError::into_inner);
        let mut name = self.string(stem);
        let mut number = 0;
        while blobs.contains_key(&name) {
            number += 1;
            name = self.string(&format!("{stem}_{number}"));
        }
        blobs.insert(name, blob);
        self.intern_attr(AttrData::DenseResource(ty, name))
    }

    /// A copy of the elements of a `dense_resource`, which is made once and kept.
    pub(super) fn resource_elements(&self, constant: Attr) -> Option<&Dense> {
        let ty = constant.ty(self)?;
        let blob = constant.as_blob(self)?;
        let Resources { decoded, decoded_indices, .. } = &self.0.resources;
        let mut indices = decoded_indices.lock().unwrap_or_else(PoisonError::into_inner);
        let decode = || decoded.push(Dense::new(self, ty, blob.to_vec().into()));
        Some(&decoded[*indices.entry(constant).or_insert_with(decode)])
    }
}

impl Attr {
    /// The elements of a `dense_resource<...>`, if the input gave as many as its type has. They are
    /// laid out as those of a [`Dense`] that is no splat. Nothing is read or copied.
    pub fn as_blob(self, cx: &Context) -> Option<Blob> {
        let AttrData::DenseResource(ty, name) = *self.data(cx) else { return None };
        let count = usize::try_from(ty.element_count(cx)?).ok()?;
        let length = count.checked_mul(element_bytes(cx, ty.element(cx)?)?)?;
        cx.resource_blob(name).filter(|blob| blob.len() == length)
    }
}
