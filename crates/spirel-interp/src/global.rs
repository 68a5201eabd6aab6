//! What a global or a constant tensor holds at first.

use spirel_dialects::{memref, ml_program};
use spirel_ir::{Attr, AttrData, Blob, DYNAMIC, OpRef, Result, ensure};

use crate::memory::try_zeros;
use crate::translate::unsupported;
use crate::view::{points, position};
use crate::{BufferId, Contents, Descriptor, Element, Side, View};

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
        Self::laid_out(op, value, &descriptor, element)
    }

    /// That of a global which is mutable or holds no tensor, as a packed buffer.
    pub fn of_state(global: ml_program::Global) -> Result<Self> {
        let (shape, element) = Self::state_type(global)?;
        let value = global.value().unwrap_or(Attr::UNIT);
        Self::laid_out(global.0, value, &Descriptor::packed(BufferId(0), shape), element)
    }

    /// The shape and the element of that buffer.
    pub(crate) fn state_type<'a>(global: ml_program::Global<'a>) -> Result<(&'a [i64], Element)> {
        let op = global.0;
        let cx = op.cx();
        let ty = global.global_type();
        let (shape, element) = match ty.element(cx).filter(|_| ty.is_tensor(cx)) {
            Some(element) => (ty.shape(cx).unwrap_or(&[DYNAMIC]), element),
            None => (&[][..], ty),
        };
        ensure!(!shape.contains(&DYNAMIC), op, "needs a static shape to be mutable");
        Ok((shape, Element::of(cx, element, Side::Host).ok_or_else(|| unsupported(op))?))
    }

    /// Its bytes, as a copy.
    pub(crate) fn into_contents(self, op: OpRef) -> Contents {
        match self.bytes {
            InitialBytes::Computed(contents) => contents,
            InitialBytes::Blob(blob) => Contents::Bytes(blob.to_vec()),
            InitialBytes::Dense(value) => Contents::Bytes(
                value.as_dense(op.cx()).expect("the value is dense").bytes().to_vec(),
            ),
        }
    }

    fn laid_out(op: OpRef, value: Attr, descriptor: &Descriptor, element: Element) -> Result<Self> {
        let cx = op.cx();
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
        let numbers = match *value.data(cx) {
            AttrData::Sparse { indices, values, .. } => {
                densify(op, indices, values, view.sizes(), element)
            }
            _ => crate::ops::constant(cx, value, period),
        };
        let numbers =
            numbers.ok_or_else(|| op.error("has a value that the interpreter cannot read"))?;
        view.store(element, numbers.into_iter().cycle(), &mut bytes)
            .map_err(|message| op.loc().error(message))?;
        Ok(Self { element, bytes: InitialBytes::Computed(Contents::Bytes(bytes)) })
    }
}

/// The buffer of a constant tensor.
pub(crate) fn contents_of(
    op: OpRef,
    value: Attr,
    shape: &[i64],
    element: Element,
) -> Result<Contents> {
    let packed = Descriptor::packed(BufferId(0), shape);
    Ok(InitialValue::laid_out(op, value, &packed, element)?.into_contents(op))
}

/// All numbers of `sparse<indices, values>`, of which the others are zero.
fn densify(
    op: OpRef,
    indices: Attr,
    values: Attr,
    shape: &[i64],
    element: Element,
) -> Option<Vec<i64>> {
    let cx = op.cx();
    let lanes = element.lanes;
    let count = values.ty(cx)?.element_count(cx)? as usize;
    let values = crate::ops::constant(cx, values, Element { lanes: count * lanes, ..element })?;
    let indices = indices.as_dense(cx)?;
    let mut numbers = vec![0; points(shape).count() * lanes];
    for (entry, value) in values.chunks(lanes).enumerate() {
        let index = (0..shape.len()).map(|dim| indices.bits(entry * shape.len() + dim) as i64);
        numbers.get_mut(position(shape, index) * lanes..)?.get_mut(..lanes)?.copy_from_slice(value);
    }
    Some(numbers)
}
