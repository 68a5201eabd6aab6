//! Memrefs whose elements are vectors that SPIR-V has no type for. Their buffers hold scalars.

use spirel_dialects::{Emit, Mixed, MixedList, Values, memref, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Body, Builder, Context, Op, Type};

use super::descriptor::{Descriptor, packed_strides, static_layout};

/// The shape of `element`, if it is such a vector.
pub(super) fn odd_shape(cx: &Context, element: Type) -> Option<&[i64]> {
    element.shape(cx).filter(|shape| element.is_vector(cx) && !matches!(shape, [2..=4]))
}

/// Has each access to such an element go through a cast that shows the lanes as more dimensions.
pub(crate) fn expose_lanes(cx: &Context, body: &mut Body, ops: &[Op]) {
    for &id in ops {
        let op = body.op(id);
        let stored = match op.kind() {
            memref::Load::KIND if op.is_attached() => None,
            memref::Store::KIND if op.is_attached() => Some(memref::Store(op).value()),
            _ => continue,
        };
        let access = op.as_access().expect("loads and stores are accesses");
        let vectors = access.memref();
        let ty = memref::memref_of(op, vectors);
        let element = ty.element;
        let Some(lanes) = odd_shape(cx, element) else { continue };
        let shape = [&ty.shape, lanes].concat();
        let scalars_type = cx.memref_type(&shape, element.scalar(cx), None, ty.space);
        let mut indices = Values::from_slice(access.indices());

        let b = &mut Builder::before(cx, body, id);
        let cast = UnrealizedCast::build(b, &[scalars_type], &[vectors]);
        let scalars = b.op(cast).result(0);
        indices.resize(shape.len(), b.index(0));
        if let Some(stored) = stored {
            vector::Store::build(b, stored, scalars, &indices);
            b.erase(id);
        } else {
            let loaded = vector::Load::build(b, element, scalars, &indices);
            b.replace_op(id, &[loaded]);
        }
    }
}

impl Descriptor {
    /// The result of an unrealized cast of this memref, if the cast is one that the compiler makes.
    pub(super) fn cast(&self, b: &mut Builder, from: Type, to: Type) -> Option<Self> {
        let cx = b.cx;
        // A kernel's argument gets its own type back this way, where no other cast can give it.
        if keeps_elements(cx, from, to) {
            return Some(self.clone());
        }
        let element = from.element(cx)?;
        let lanes = Mixed::list(odd_shape(cx, element)?, &[]);
        // The buffer holds scalars, so each distance grows by the number of lanes.
        let count = Mixed::Static(element.element_count(cx)?);
        let mut strides: MixedList =
            self.strides.iter().map(|&stride| b.mul(stride, count)).collect();
        strides.extend(packed_strides(b, &lanes, Mixed::Static(1)));
        let sizes = self.sizes.iter().copied().chain(lanes).collect();
        Some(Self { buffer: self.buffer, offset: b.mul(self.offset, count), sizes, strides })
    }
}

/// Whether two types are ways to write the same shape, strides and scalar type.
fn keeps_elements(cx: &Context, from: Type, to: Type) -> bool {
    let describe = |ty: Type| {
        let memref = ty.as_memref(cx)?;
        Some((&memref.shape, static_layout(cx, memref)?, memref.element.scalar(cx)))
    };
    describe(from).is_some_and(|source| Some(source) == describe(to))
}
