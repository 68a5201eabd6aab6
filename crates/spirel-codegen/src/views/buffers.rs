//! The flat buffers of a kernel, and which of them each memref may be a part of.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Mixed, arith, gpu, memref, scf};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{
    Attr, Body, Builder, Context, DYNAMIC, Op, OpRef, Result, Trait, Type, Value, ensure,
};

use super::descriptor::{Descriptor, extent, static_layout};
use super::lanes::odd_shape;

/// The storage class that a memory space stands for; none for ordinary memory.
pub fn storage_class(cx: &Context, space: Option<Attr>) -> Option<StorageClass> {
    let space = space?;
    match (space.as_enum::<gpu::AddressSpace>(cx), space.as_int(cx)) {
        (Some(gpu::AddressSpace::Workgroup), _) | (_, Some(3)) => Some(StorageClass::Workgroup),
        (Some(gpu::AddressSpace::Private), _) | (_, Some(5 | 6)) => Some(StorageClass::Function),
        _ => space.as_enum(cx),
    }
}

/// A memref of rank 1 and no layout, in a storage class, that can hold the memref `ty`.
/// Fails with the reason.
pub fn flat_type(cx: &Context, ty: Type, class: StorageClass) -> Result<Type, String> {
    let memref = ty.as_memref(cx).ok_or("its rank is not known")?;
    let layout =
        static_layout(cx, memref).ok_or("its layout is neither strided nor a permutation")?;
    let length = extent(&memref.shape, &layout);
    let bytes =
        memref.element.element_count(cx).unwrap_or(1).saturating_mul(
            memref.element.scalar(cx).bit_width(cx).unwrap_or(128).div_ceil(8).into(),
        );
    if length != DYNAMIC
        && (length > i32::MAX.into() || length.saturating_mul(bytes) > u32::MAX.into())
    {
        return Err("it is larger than a 32-bit index can address".to_owned());
    }
    let (lanes, element) = match odd_shape(cx, memref.element) {
        Some(_) => (memref.element.element_count(cx).unwrap_or(1), memref.element.scalar(cx)),
        None => (1, memref.element),
    };
    let length = if length == DYNAMIC { length } else { length.saturating_mul(lanes).max(1) };
    Ok(cx.memref_type(&[length], element, None, Some(cx.enum_attr(class))))
}

/// The storage class of a `memref.global` in a kernel.
pub fn global_class(cx: &Context, ty: Type) -> StorageClass {
    match storage_class(cx, memref::space_of(cx, ty)) {
        Some(StorageClass::Workgroup) => StorageClass::Workgroup,
        _ => StorageClass::Private,
    }
}

/// Memrefs that views or control flow connect form a family, which lists its buffers.
#[derive(Default)]
pub(super) struct Families {
    parents: FxHashMap<Value, Value>,
    buffers: FxHashMap<Value, SmallVec<[Value; 2]>>,
}

impl Families {
    fn head(&mut self, value: Value) -> Value {
        let head = std::iter::successors(Some(value), |member| self.parents.get(member).copied())
            .last()
            .unwrap_or(value);
        let mut member = value;
        while member != head {
            member = self.parents.insert(member, head).unwrap_or(head);
        }
        head
    }

    fn join(&mut self, member: Value, other: Value) {
        let member = self.head(member);
        let other = self.head(other);
        if member != other {
            self.parents.insert(member, other);
        }
    }

    fn join_all(
        &mut self,
        body: &Body,
        members: impl IntoIterator<Item = Value>,
        others: &[Value],
    ) {
        let pairs = members
            .into_iter()
            .zip(others)
            .filter(|&(member, _)| body.ty(member).is_memref(body.cx()));
        pairs.for_each(|(member, &other)| self.join(member, other));
    }

    /// Joins the memrefs that `op` defines or passes on with those that they come from.
    pub fn connect(&mut self, op: OpRef) {
        let body = op.body;
        let operands = op.operands();
        match (op.kind(), op.parent()) {
            (arith::Select::KIND, _) => {
                (1..3).for_each(|at| self.join_all(body, op.results(), &operands[at..]))
            }
            (scf::For::KIND, _) => {
                self.join_all(body, op.results(), &operands[3..]);
                self.join_all(body, op.results(), scf::For(op).iter_args());
            }
            (scf::While::KIND, _) => {
                self.join_all(body, operands.iter().copied(), op.region(0).arguments());
                self.join_all(body, op.results(), op.region(1).arguments());
            }
            (scf::Condition::KIND, Some(parent)) => {
                self.join_all(body, parent.results(), &operands[1..])
            }
            (scf::Yield::KIND, Some(parent)) if parent.kind() == scf::While::KIND => {
                self.join_all(body, operands.iter().copied(), parent.operands());
            }
            (scf::Yield::KIND, Some(parent)) => self.join_all(body, parent.results(), operands),
            _ if !op.has_regions() && !op.has(Trait::Allocates) => {
                self.join_all(body, op.results(), operands)
            }
            _ => {}
        }
    }

    /// Notes that `flat` holds the memref `value`, and returns its number in their family.
    pub fn add_buffer(&mut self, value: Value, flat: Value) -> Mixed {
        let head = self.head(value);
        let buffers = self.buffers.entry(head).or_default();
        buffers.push(flat);
        Mixed::Static(buffers.len() as i64 - 1)
    }

    pub fn buffers(&mut self, value: Value) -> &[Value] {
        let head = self.head(value);
        self.buffers.get(&head).map_or(&[], |buffers| buffers)
    }
}

/// Builds the flat form of an allocation or a global, and describes the original within it.
pub(super) fn flatten_definition(b: &mut Builder, op: Op) -> Result<(Value, Descriptor)> {
    let cx = b.cx;
    let original = b.op(op);
    let mut memref = memref::memref_of(original, original.result(0)).clone();
    let mut operands = original.operands().iter();
    for size in memref.shape.iter_mut().filter(|size| **size == DYNAMIC) {
        let constant =
            operands.next().and_then(|&size| b.constant_int(size)).filter(|&size| size >= 0);
        *size = constant.ok_or_else(|| original.error("has a size that is known only at run time, but a GPU sets all memory of a kernel aside before it starts"))?;
    }
    let ty = cx.memref_type(&memref.shape, memref.element, memref.layout, memref.space);
    let class = match (original.kind(), storage_class(cx, memref.space)) {
        (memref::GetGlobal::KIND, _) => global_class(cx, ty),
        (_, None | Some(StorageClass::Private | StorageClass::Function)) => StorageClass::Function,
        (_, Some(StorageClass::Workgroup)) => StorageClass::Workgroup,
        (_, Some(other)) => {
            return Err(original.error(format!("cannot allocate in the storage class {other:?}")));
        }
    };
    let flat = flat_type(cx, ty, class)
        .map_err(|why| original.error(format!("cannot be compiled: {why}")))?;
    let layout =
        static_layout(cx, &memref).filter(|layout| extent(&memref.shape, layout) != DYNAMIC);
    let Some(layout) = layout else {
        return Err(original.error("has a layout that is known only at run time"));
    };
    ensure!(layout.offset >= 0, original, "has a negative offset");

    let name = original.cast::<memref::GetGlobal>().map(memref::GetGlobal::name);
    b.loc = original.loc();
    let flat = match name {
        Some(name) => memref::GetGlobal::build(b, flat, name),
        None if class == StorageClass::Workgroup => memref::Alloc::build(b, flat, &[], &[]),
        None => memref::Alloca::build(b, flat, &[], &[]),
    };
    let sizes = Mixed::list(&memref.shape, &[]);
    let strides = Mixed::list(&layout.strides, &[]);
    Ok((
        flat,
        Descriptor {
            buffer: Mixed::Static(0),
            offset: Mixed::Static(layout.offset),
            sizes,
            strides,
        },
    ))
}
