//! What a `memref.global` holds at first.

use spirel_dialects::memref;
use spirel_ir::{Attr, Blob, Result};

use crate::memory::try_zeros;
use crate::translate::unsupported;
use crate::{Contents, Descriptor, Element, Side, View};

/// The initial value of a global.
pub struct InitialValue {
    pub element: Element,
    pub bytes: InitialBytes,
}

pub enum InitialBytes {
    /// Those of this dense attribute as they are, so weights need not be copied.
    Dense(Attr),
    /// Those of this resource, which stay in their file until they are needed.
    Blob(Blob),
    /// Never [`Contents::External`].
    Computed(Contents),
}

impl InitialValue {
    pub fn of(global: memref::Global) -> Result<Self> {
        let op = global.0;
        let cx = op.cx();
        let value = global.initial_value().ok_or_else(|| op.error("is defined elsewhere"))?;
        let ty = global.memref_type().as_memref(cx).ok_or_else(|| unsupported(op))?;
        let element = Element::of(cx, ty.element, Side::Host).ok_or_else(|| unsupported(op))?;
        let strides = ty.strides(cx).ok_or_else(|| unsupported(op))?;
        let descriptor = Descriptor::with_layout(&ty.shape, &strides);
        let slots = descriptor.slots();
        let view = View(&slots);

        let zeros =
            Contents::zeros(element, view.end()).map_err(|message| op.loc().error(message))?;
        let size = view.end() as usize * element.bytes();
        if let Some(blob) = value.as_blob(cx)
            && descriptor.is_packed()
            && blob.len() == size
        {
            return Ok(Self { element, bytes: InitialBytes::Blob(blob) });
        }
        // A splat has the bytes of one element, and any other dense value those of all.
        let stored = value.as_dense(cx).map(|dense| dense.bytes());
        if value == Attr::UNIT || stored.is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0)) {
            return Ok(Self { element, bytes: InitialBytes::Computed(zeros) });
        }
        if descriptor.is_packed() && stored.is_some_and(|bytes| bytes.len() == size) {
            return Ok(Self { element, bytes: InitialBytes::Dense(value) });
        }

        let mut bytes = try_zeros(size)
            .ok_or_else(|| op.loc().error(format!("cannot allocate {size} bytes")))?;
        let is_splat = value.as_dense(cx).is_some_and(|dense| dense.is_splat());
        let elements = if is_splat { 1 } else { view.count() as usize };
        let period = Element { lanes: elements * element.lanes, ..element };
        let numbers = crate::ops::constant(cx, value, period).ok_or_else(|| unsupported(op))?;
        view.store(element, numbers.into_iter().cycle(), &mut bytes)
            .map_err(|message| op.loc().error(message))?;
        Ok(Self { element, bytes: InitialBytes::Computed(Contents::Bytes(bytes)) })
    }
}
