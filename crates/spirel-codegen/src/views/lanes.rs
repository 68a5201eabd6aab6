//! Memrefs whose elements are vectors that SPIR-V has no type for. Their buffers hold scalars.

use spirel_dialects::{Emit, Mixed, MixedList, Values, gpu, memref, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Body, Builder, Context, Type, Value};

use super::descriptor::{Descriptor, packed_strides, static_layout};
use crate::cells::scale_lead_dimension;

/// The shape of `element`, if it is such a vector.
pub(super) fn odd_shape(cx: &Context, element: Type) -> Option<&[i64]> {
    element.shape(cx).filter(|shape| element.is_vector(cx) && !matches!(shape, [2..=4]))
}

/// Has each access to such an element go through a cast that shows the lanes as more dimensions.
/// An access through a `vector.type_cast` goes to the memref that has those dimensions already.
pub(crate) fn expose_lanes(cx: &Context, body: &mut Body) {
    let holds_odd_vectors =
        |ty: Type| ty.as_memref(cx).is_some_and(|memref| odd_shape(cx, memref.element).is_some());
    if !body.may_have(|def| def.kind == vector::TypeCast::KIND) && !body.has_type(holds_odd_vectors)
    {
        return;
    }
    let accesses: Vec<_> = body.ops_of(|def| def.accesses[0].is_some()).map(|op| op.id).collect();
    for id in accesses {
        let op = body.op(id);
        let is_matrix = match op.kind() {
            memref::Load::KIND | memref::Store::KIND => false,
            gpu::SubgroupMmaLoadMatrix::KIND | gpu::SubgroupMmaStoreMatrix::KIND => true,
            _ => continue,
        };
        let Some(access) = op.as_access().filter(|_| op.is_attached()) else { continue };
        let vectors = access.memref();
        let element = memref::memref_of(op, vectors).element;
        let cast = body.defined_by::<vector::TypeCast>(vectors).filter(|_| element.is_vector(cx));
        if cast.is_none() && odd_shape(cx, element).is_none() {
            continue;
        }
        let source = cast.map_or(vectors, |cast| cast.memref());
        let cast = cast.map(|cast| cast.id);
        let mut indices = Values::from_slice(access.indices());
        let access = access.def;

        let b = &mut Builder::before(cx, body, id);
        let source = with_exposed_lanes(b, source);
        indices.resize(b.ty(source).rank(cx).expect("it has a rank"), b.index(0));
        if is_matrix {
            access.redirect(b, id, source, &indices);
            scale_lead_dimension(b, id, element.element_count(cx).expect("it is a vector"));
        } else if let Some(store) = b.op(id).cast::<memref::Store>() {
            let stored = store.value();
            vector::Store::build(b, stored, source, &indices);
            b.erase(id);
        } else {
            let loaded = vector::Load::build(b, element, source, &indices);
            b.replace_op(id, &[loaded]);
        }
        if let Some(cast) = cast.filter(|&cast| !b.op(cast).is_used()) {
            b.erase(cast);
        }
    }
}

/// `memref`, or a cast of it if its elements are such vectors.
fn with_exposed_lanes(b: &mut Builder, memref: Value) -> Value {
    let cx = b.cx;
    let ty = b.ty(memref).as_memref(cx).expect("an access takes a ranked memref");
    let Some(lanes) = odd_shape(cx, ty.element) else { return memref };
    let shape = [&ty.shape, lanes].concat();
    let scalars = cx.memref_type(&shape, ty.element.scalar(cx), None, ty.space);
    b.simple(UnrealizedCast::DEF, scalars, &[memref])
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
        Some(Self { offset: b.mul(self.offset, count), sizes, strides, ..*self })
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
