//! A thread's place in its workgroup, and the memory in which it meets the others.

use rustc_hash::FxHashMap;
use spirel_dialects::arith::AtomicRMWKind;
use spirel_dialects::gpu::Dimension;
use spirel_dialects::{Emit, gpu, memref};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Builder, Position, Result, Type, Value};
use spirel_math::{Num, SharedBuilder};
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi};

/// The threads along x, y and z.
pub(super) fn workgroup_size(kernel: gpu::Func) -> Result<[i64; 3]> {
    let abi = kernel.attr(ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::get(kernel.cx(), abi));
    let stated = abi.and_then(EntryPointAbi::workgroup_size).or(kernel.known_block_size());
    let size = stated.and_then(|size| <[i64; 3]>::try_from(size).ok());
    let fits = |size: &[i64; 3]| {
        let threads =
            size.iter().try_fold(1_i32, |all, &along| all.checked_mul(along.try_into().ok()?));
        threads.is_some() && size.iter().all(|&along| along > 0)
    };
    size.filter(fits).ok_or_else(|| kernel.error("needs a workgroup size of under 2^31 threads"))
}

pub(super) struct Workgroup<'a, 'b> {
    /// The thread's number in it, as an `index`, with x counting fastest.
    pub thread: Num<'a, 'b>,
    pub threads: i64,
    /// An element for each thread, by its type and by what it is for.
    buffers: FxHashMap<(Type, Slot), Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Value,
    IsActive,
}

impl<'a, 'b> Workgroup<'a, 'b> {
    pub fn new(b: &'a SharedBuilder<'b>, size: [i64; 3]) -> Self {
        let entry = b.borrow().entry().expect("the kernel has a body").id;
        let first = b.borrow().block(entry).first().expect("a block has a terminator").id;
        b.borrow_mut().go_before(first);
        let along = |dimension| {
            let builder = &mut b.borrow_mut();
            let value = builder.simple(gpu::ThreadId::DEF, Type::INDEX, &[]);
            builder.set(value, gpu::ThreadId::PROPS.dimension, dimension);
            Num { b, value }
        };
        let mut thread = along(Dimension::X);
        if size[1..] != [1, 1] {
            thread = thread + (along(Dimension::Y) + along(Dimension::Z) * size[1]) * size[0];
        }
        Self { thread, threads: size.iter().product(), buffers: FxHashMap::default() }
    }

    pub fn num(&self, value: Value) -> Num<'a, 'b> {
        Num { value, ..self.thread }
    }

    pub fn build<R>(&self, build: impl FnOnce(&mut Builder<'b>) -> R) -> R {
        build(&mut self.thread.b.borrow_mut())
    }

    pub fn barrier(&self) {
        self.build(gpu::Barrier::build);
    }

    /// Stores the thread's `value` for others to read after a barrier, and returns where.
    pub fn publish(&mut self, value: Num<'a, 'b>, slot: Slot) -> Value {
        let buffer = self.buffer(value.ty(), slot);
        self.build(|b| memref::Store::build(b, value.value, buffer, &[self.thread.value]));
        buffer
    }

    /// What the thread `source` has published in `buffer`.
    pub fn read(&self, buffer: Value, source: Num<'a, 'b>) -> Num<'a, 'b> {
        source.build(|b| {
            let ty = b.ty(buffer).element(b.cx).expect("it is a memref");
            memref::Load::build(b, ty, buffer, &[source.value])
        })
    }

    /// Whether `condition` holds in any thread. All must ask together.
    pub fn any(&mut self, condition: Num<'a, 'b>) -> Num<'a, 'b> {
        let buffer = self.publish(condition.int(Type::I32, 0), Slot::IsActive);
        self.barrier();
        let first = self.num(self.build(|b| b.index(0)));
        let vote = condition.int(Type::I32, 0).unless(condition, 1_i64);
        self.build(|b| {
            let indices = [first.value];
            memref::AtomicRMW::build(b, Type::I32, vote.value, buffer, &indices, AtomicRMWKind::OrI)
        });
        self.barrier();
        let votes = self.read(buffer, first);
        self.barrier();
        votes.differs(0_i64)
    }

    fn buffer(&mut self, ty: Type, slot: Slot) -> Value {
        *self.buffers.entry((ty, slot)).or_insert_with(|| {
            let b = &mut self.thread.b.borrow_mut();
            let class = Some(b.cx.enum_attr(StorageClass::Workgroup));
            let buffer = b.cx.memref_type(&[self.threads], ty, None, class);
            let start = Position::start(b, b.entry().expect("the kernel has a body").id);
            b.at(start, |b| memref::Alloc::build(b, buffer, &[], &[]))
        })
    }
}
