//! Makes the buffers of each loop that is to be launched fit the bindings of the device.

mod chunks;
mod pack;
mod windows;

use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, memref};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::interfaces::ViewMap;
use spirel_ir::{Body, Builder, Context, DYNAMIC, Op, Type, Value};

use crate::buffers::{indices_in_whole, sizes_of};
use crate::device::Device;
use crate::nest::{captures, element_bytes, marked_nests, ops_of, values_in};

/// No device asks for more than this of the offset of a binding.
pub const BINDING_ALIGNMENT: i64 = 256;

/// `has_host` says that the host code will run, so that there is a use in changing it.
pub fn fit_bindings(cx: &Context, body: &mut Body, device: &Device, has_host: bool) {
    for nest in marked_nests(body) {
        let b = &mut Builder::before(cx, body, nest);
        fold_slices(b, nest);
        if !has_host {
            continue;
        }
        let copies = device.buffers.map(|most| pack::pack_inputs(b, nest, most, device));
        for nest in copies.into_iter().flatten().chain([nest]) {
            for piece in windows::split_into_windows(b, nest, device.binding_bytes) {
                chunks::split_into_chunks(b, piece, device.binding_bytes);
            }
        }
    }
}

/// Has each load and store go to the buffer itself, and not to a slice of it that the host made.
/// Two slices then share one binding, and kernels that differ only in an offset can be one.
fn fold_slices(b: &mut Builder, nest: Op) {
    let inside = values_in(b.op(nest));
    for op in ops_of(b.op(nest)) {
        let Some(access) = b.op(op).as_access().filter(|access| access.is_one_element()) else {
            continue;
        };
        let def = access.def;
        let mut memref = access.memref();
        let mut indices = Values::from_slice(access.indices());
        if inside.contains(&memref) {
            continue;
        }
        b.go_before(op);
        while let Some(alias) = b.alias(memref).filter(|alias| is_plain(b.cx, b.ty(alias.source))) {
            let source = alias.source;
            match alias.map() {
                ViewMap::Identity if is_plain(b.cx, b.ty(memref)) => {}
                ViewMap::Slice(slice) => indices = indices_in_whole(b, &slice, &indices),
                _ => break,
            }
            memref = source;
        }
        def.redirect(b, op, memref, &indices);
    }
    b.go_before(nest);
}

fn is_plain(cx: &Context, ty: Type) -> bool {
    ty.as_memref(cx).is_some_and(|memref| memref.space.is_none())
}

/// A packed buffer from outside a nest, which that touches only one element at a time.
struct Buffer {
    memref: Value,
    shape: SmallVec<[i64; 4]>,
    element: Type,
    element_bytes: i64,
    accesses: SmallVec<[Op; 2]>,
}

impl Buffer {
    fn all_of(body: &Body, nest: Op) -> Vec<Self> {
        let cx = body.cx();
        let ops = ops_of(body.op(nest));
        let describe = |memref: Value| {
            let ty = body.ty(memref).as_memref(cx)?;
            let users =
                ops.iter().map(|&op| body.op(op)).filter(|op| op.operands().contains(&memref));
            let accesses =
                users.map(|op| Some(op.as_access().filter(|it| it.is_one_element())?.op.id));
            (ty.layout.is_none() && ty.space.is_none()).then_some(())?;
            Some(Self {
                memref,
                shape: ty.shape.iter().copied().collect(),
                element: ty.element,
                element_bytes: element_bytes(cx, ty.element)?,
                accesses: accesses.collect::<Option<_>>()?,
            })
        };
        captures(body.op(nest)).into_iter().filter_map(describe).collect()
    }

    /// The bytes of one element of the dimensions before `dim`; none if that is dynamic.
    fn bytes_from(&self, dim: usize) -> Option<i64> {
        let mut sizes = self.shape[dim..].iter();
        sizes.try_fold(self.element_bytes, |bytes, &size| {
            (size != DYNAMIC).then(|| bytes.saturating_mul(size))
        })
    }

    /// A memref of the shape `sizes` that starts `start` bytes into this one.
    fn window(&self, b: &mut Builder, start: Mixed, sizes: &[Mixed]) -> Value {
        let cx = b.cx;
        let bytes = cx.memref_type(&[self.bytes_from(0).unwrap_or(DYNAMIC)], Type::I8, None, None);
        let bytes = b.simple(UnrealizedCast::DEF, bytes, &[self.memref]);
        let (shape, open_sizes) = Mixed::split(sizes);
        let start = start.to_value(b);
        memref::ViewOp::build(
            b,
            cx.memref_type(&shape, self.element, None, None),
            bytes,
            start,
            &open_sizes,
        )
    }

    fn sizes(&self, b: &mut Builder) -> MixedList {
        sizes_of(b, self.memref)
    }
}

/// The position of an element in row-major order.
fn flat_index(b: &mut Builder, sizes: &[Mixed], indices: &[Value]) -> Mixed {
    let mut position = Mixed::Static(0);
    for (&size, &index) in sizes.iter().zip(indices) {
        position = b.mul(position, size);
        position = b.add(position, Mixed::of(b, index));
    }
    position
}
