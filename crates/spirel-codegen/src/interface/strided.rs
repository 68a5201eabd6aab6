//! Seeing a flat buffer as the memref that it holds.

use spirel_dialects::{Mixed, MixedList, memref};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::types::MemRefType;
use spirel_ir::{Builder, Context, DYNAMIC, Type, Value};

use crate::views::{packed_strides, static_layout};

/// Where the elements of a memref lie in its buffer.
pub(super) struct Strided {
    pub offset: Mixed,
    pub sizes: MixedList,
    pub strides: MixedList,
}

impl Strided {
    /// Row-major order from the start.
    pub fn packed(b: &mut Builder, sizes: MixedList) -> Self {
        let strides = packed_strides(b, &sizes, Mixed::Static(1));
        Self { offset: Mixed::Static(0), sizes, strides }
    }

    /// What the type says, if it leaves nothing open.
    pub fn of_type(cx: &Context, memref: &MemRefType) -> Option<Self> {
        let layout = static_layout(cx, memref)?;
        let is_static = memref.has_static_shape()
            && layout.offset != DYNAMIC
            && !layout.strides.contains(&DYNAMIC);
        is_static.then(|| Self {
            offset: Mixed::Static(layout.offset),
            sizes: Mixed::list(&memref.shape, &[]),
            strides: Mixed::list(&layout.strides, &[]),
        })
    }

    /// A view of `buffer` that has the type `ty`, a memref whose layout has strides.
    pub fn view(&self, b: &mut Builder, buffer: Value, ty: Type) -> Value {
        let cx = b.cx;
        let flat = b.ty(buffer).as_memref(cx).expect("a buffer is a memref");
        let wanted = ty.as_memref(cx).expect("a view is a memref");

        // A `reinterpret_cast` keeps the element type and the memory space, and takes no permutation.
        let is_permuted = wanted.layout.is_some() && wanted.strides(cx).is_none();
        let layout = match is_permuted.then(|| static_layout(cx, wanted)).flatten() {
            Some(layout) => Some(cx.strided_layout(layout.offset, &layout.strides)),
            None => wanted.layout,
        };
        let shaped_type = cx.memref_type(&wanted.shape, flat.element, layout, flat.space);
        let (static_offset, offset) = Mixed::split(&[self.offset]);
        let (static_sizes, sizes) = Mixed::split(&self.sizes);
        let (static_strides, strides) = Mixed::split(&self.strides);
        let shaped = memref::ReinterpretCast::build(
            b,
            shaped_type,
            buffer,
            &offset,
            &sizes,
            &strides,
            &static_offset,
            &static_sizes,
            &static_strides,
        );

        if shaped_type == ty {
            shaped
        } else if flat.element == wanted.element && !is_permuted {
            b.simple(memref::MemorySpaceCast::DEF, ty, &[shaped])
        } else {
            b.simple(UnrealizedCast::DEF, ty, &[shaped])
        }
    }
}
