//! The flat buffers of a kernel, and which of them each memref may be a part of.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Mixed, arith, gpu, memref};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::grammar::StorageClass;
use spirel_ir::types::MemRefType;
use spirel_ir::{
    Attr, Builder, Context, DYNAMIC, Op, OpRef, Result, Type, Value, ValueTable, ensure,
};

use super::descriptor::{Descriptor, extent, static_layout};
use super::lanes::odd_shape;

/// The storage class that a memory space stands for; none for ordinary memory.
pub fn storage_class(cx: &Context, space: Option<Attr>) -> Option<StorageClass> {
    let space = space?;
    if let class @ Some(_) = space.as_enum(cx) {
        return class;
    }
    // The numbers are the address spaces of LLVM's GPU targets.
    match (space.as_enum::<gpu::AddressSpace>(cx), space.as_int(cx)) {
        (Some(gpu::AddressSpace::Workgroup), _) | (_, Some(3)) => Some(StorageClass::Workgroup),
        (Some(gpu::AddressSpace::Private), _) | (_, Some(5 | 6)) => Some(StorageClass::Function),
        _ => None,
    }
}

/// A memref of rank 1 and no layout, in a storage class, that can hold the memref `ty`.
/// Fails with the reason.
pub fn flat_type(cx: &Context, ty: Type, class: StorageClass) -> Result<Type, String> {
    let memref = ty.as_memref(cx).ok_or("its rank is not known")?;
    let layout =
        static_layout(cx, memref).ok_or("its layout is neither strided nor a permutation")?;
    let length = extent(&memref.shape, &layout);
    let scalar = memref.element.scalar(cx);
    let lanes = memref.element.element_count(cx).unwrap_or(1);
    // No element whose width is not known here, such as `index` or `complex<f64>`, has more bits.
    let scalar_bytes = scalar.bit_width(cx).unwrap_or(128).div_ceil(8);
    let element_bytes = lanes.saturating_mul(scalar_bytes.into());
    if length != DYNAMIC
        && (length > i32::MAX.into() || length.saturating_mul(element_bytes) > u32::MAX.into())
    {
        return Err("it is larger than a 32-bit index can address".to_owned());
    }
    let holds_scalars = odd_shape(cx, memref.element).is_some();
    let element = if holds_scalars { scalar } else { memref.element };
    // SPIR-V has no empty arrays.
    let length = match length {
        DYNAMIC => DYNAMIC,
        _ if holds_scalars => length.saturating_mul(lanes).max(1),
        _ => length.max(1),
    };
    Ok(cx.memref_type(&[length], element, None, Some(cx.enum_attr(class))))
}

/// The storage class of a `memref.global` in a kernel.
pub fn global_class(cx: &Context, ty: Type) -> StorageClass {
    match storage_class(cx, memref::space_of(cx, ty)) {
        Some(StorageClass::Workgroup) => StorageClass::Workgroup,
        _ => StorageClass::Private,
    }
}

/// The sets of memrefs that views or control flow connect, each with the buffers that it has.
#[derive(Default)]
pub(super) struct AliasSets {
    /// A union-find forest. A root has no parent.
    parents: ValueTable<Option<Value>>,
    buffers: FxHashMap<Value, SmallVec<[Value; 2]>>,
}

impl AliasSets {
    fn root(&mut self, value: Value) -> Value {
        let mut root = value;
        while let Some(parent) = self.parents[root] {
            root = parent;
        }
        // Compressing the path keeps long chains of views linear.
        let mut member = value;
        while member != root {
            member = self.parents[member].replace(root).expect("only a root has no parent");
        }
        root
    }

    fn join(&mut self, member: Value, other: Value) {
        let member = self.root(member);
        let other = self.root(other);
        if member != other {
            self.parents[member] = Some(other);
        }
    }

    /// Joins the memrefs that `op` defines or passes on with those that they come from.
    pub fn connect(&mut self, op: OpRef) {
        for_each_memref_flow(op, |from, to| self.join(to, from));
    }

    /// Notes that `flat` holds the memref `value`, and returns its number in their set.
    pub fn add_buffer(&mut self, value: Value, flat: Value) -> Mixed {
        let root = self.root(value);
        let buffers = self.buffers.entry(root).or_default();
        buffers.push(flat);
        Mixed::Static(buffers.len() as i64 - 1)
    }

    pub fn buffers(&mut self, value: Value) -> &[Value] {
        let root = self.root(value);
        self.buffers.get(&root).map_or(&[], |buffers| buffers)
    }
}

/// Visits each memref that `op` defines or passes on, after each memref that it may come from.
pub(super) fn for_each_memref_flow(op: OpRef, mut visit: impl FnMut(Value, Value)) {
    let mut flow = |from: Value, to: Value| {
        if op.ty(to).is_memref(op.cx()) {
            visit(from, to);
        }
    };
    if let Some(select) = op.cast::<arith::Select>() {
        flow(select.true_value(), select.result());
        flow(select.false_value(), select.result());
    } else if op.kind() == UnrealizedCast::KIND {
        for (&source, result) in op.operands().iter().zip(op.results()) {
            flow(source, result);
        }
    } else if op.def().view_like.is_some() {
        for result in op.results() {
            if let Some(alias) = op.body.alias(result) {
                flow(alias.source, result);
            }
        }
    } else {
        op.for_each_flow(flow);
    }
}

/// Whether `op` is one that [`flatten_definition`] lowers.
pub(super) fn defines_buffer(op: OpRef) -> bool {
    matches!(op.kind(), memref::Alloc::KIND | memref::Alloca::KIND | memref::GetGlobal::KIND)
}

/// The type that `definition` gives, with the constants among its operands for its open sizes.
fn static_type(definition: OpRef) -> Result<MemRefType> {
    const DYNAMIC_SIZE: &str = "has a size that is known only at run time, but a GPU sets all \
                                memory of a kernel aside before it starts";
    let mut memref = memref::memref_of(definition, definition.result(0)).clone();
    let open_sizes = memref.shape.iter_mut().filter(|size| **size == DYNAMIC);
    for (size, &operand) in open_sizes.zip(definition.operands()) {
        let constant = definition.body.constant_int(operand).filter(|&size| size >= 0);
        *size = constant.ok_or_else(|| definition.error(DYNAMIC_SIZE))?;
    }
    Ok(memref)
}

/// Builds the flat form of an allocation or a global, and describes the original within it.
pub(super) fn flatten_definition(b: &mut Builder, op: Op) -> Result<(Value, Descriptor)> {
    let cx = b.cx;
    let original = b.op(op);
    let global = original.global_name();
    let memref = static_type(original)?;
    let ty = cx.memref_type(&memref.shape, memref.element, memref.layout, memref.space);
    let class = match storage_class(cx, memref.space) {
        _ if global.is_some() => global_class(cx, ty),
        None | Some(StorageClass::Private | StorageClass::Function) => StorageClass::Function,
        Some(StorageClass::Workgroup) => StorageClass::Workgroup,
        Some(other) => {
            return Err(original.error(format!("cannot allocate in the storage class {other:?}")));
        }
    };
    let flat = flat_type(cx, ty, class)
        .map_err(|why| original.error(format!("cannot be compiled: {why}")))?;
    let layout = static_layout(cx, &memref)
        .filter(|layout| extent(&memref.shape, layout) != DYNAMIC)
        .ok_or_else(|| original.error("has a layout that is known only at run time"))?;
    ensure!(layout.offset >= 0, original, "has a negative offset");

    b.loc = original.loc();
    let flat = match global {
        Some(name) => memref::GetGlobal::build(b, flat, name),
        None if class == StorageClass::Workgroup => memref::Alloc::build(b, flat, &[], &[]),
        None => memref::Alloca::build(b, flat, &[], &[]),
    };
    let descriptor = Descriptor {
        buffer: Mixed::Static(0),
        first_byte: Mixed::Static(0),
        offset: Mixed::Static(layout.offset),
        sizes: Mixed::list(&memref.shape, &[]),
        strides: Mixed::list(&layout.strides, &[]),
    };
    Ok((flat, descriptor))
}
