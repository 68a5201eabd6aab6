//! Making a kernel from Rust, with no text. Rust's types check those of the kernel.
//!
//! ```
//! use spirel::build::{Axis, KernelBuilder};
//!
//! let mut k = KernelBuilder::new("scale", [64, 1, 1]);
//! let factor = k.scalar::<f32>();
//! let data = k.buffer::<f32, 1>([None]);
//! let (i, length) = (k.global_id(Axis::X), k.size(data, 0));
//! let is_inside = k.lt(i, length);
//! k.when(is_inside, |k| {
//!     let old = k.load(data, [i]);
//!     let new = k.mul(old, factor);
//!     k.store(data, [i], new);
//! });
//! let binary = spirel::Compiler::new().compile(k.finish()?)?;
//! assert_eq!(binary.reflection().kernels[0].arguments.len(), 2);
//! # Ok::<(), spirel::Error>(())
//! ```

mod arithmetic;
mod control;
mod number;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use spirel_dialects::Emit;
use spirel_dialects::arith::AtomicRMWKind;
use spirel_dialects::{gpu, memref};
use spirel_ir::types::{Shape, TypeList};
use spirel_ir::{
    Attr, Block, Body, Builder, Context, DYNAMIC, Loc, OpState, Position, Source, Type,
};

pub use self::control::Values;
use self::number::sealed::Class;
use self::number::type_of;
pub use self::number::{Bits, Float, Integer, Number, Scalar};
use crate::{Error, ErrorKind, Module, ReadOptions, Result};

/// Builds one kernel. A mistake that Rust's types cannot catch is reported by
/// [`finish`](Self::finish).
pub struct KernelBuilder {
    cx: Context,
    name: Attr,
    workgroup_size: [u32; 3],
    body: Body,
    entry: Block,
    /// Where ops go, and the number of blocks around that one.
    block: Block,
    depth: usize,
    /// Tells its values from those of other builders.
    id: u64,
    mistake: Option<String>,
}

/// A value of the kernel being built.
#[derive(Clone, Copy, Debug)]
pub struct Value<T> {
    value: spirel_ir::Value,
    builder: u64,
    marker: PhantomData<T>,
}

/// Memory with `RANK` dimensions, in row-major order.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<T, const RANK: usize>(Value<T>);

/// A direction in the grid of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// The first.
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

macro_rules! positions {
    ($($(#[$doc:meta])* $name:ident = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, axis: Axis) -> Value<usize> {
            let dimension = [gpu::Dimension::X, gpu::Dimension::Y, gpu::Dimension::Z][axis as usize];
            self.emit(|b| gpu::$op::build(b, Type::INDEX, dimension))
        }
    )*};
}

impl KernelBuilder {
    /// A kernel with no arguments and no ops yet.
    pub fn new(name: &str, workgroup_size: [u32; 3]) -> Self {
        static BUILDERS: AtomicU64 = AtomicU64::new(0);
        let cx = ReadOptions::default().context();
        let mut body = Body::new(&cx);
        let root = body.add_root();
        let entry = body.add_block(root);
        let id = BUILDERS.fetch_add(1, Ordering::Relaxed);
        Self {
            name: cx.string(name),
            cx,
            workgroup_size,
            body,
            entry,
            block: entry,
            depth: 0,
            id,
            mistake: workgroup_size
                .iter()
                .any(|&size| size == 0 || size > i32::MAX as u32)
                .then(|| format!("{workgroup_size:?} is no workgroup size")),
        }
    }

    /// Adds an argument that is one number.
    pub fn scalar<T: Scalar>(&mut self) -> Value<T> {
        let entry = self.entry;
        self.emit(|b| b.body.add_argument(entry, type_of::<T>(b.cx), Loc::UNKNOWN))
    }

    /// Adds an argument that is a buffer. A size that is `None` is given at the launch.
    pub fn buffer<T: Scalar, const RANK: usize>(
        &mut self,
        shape: [Option<u32>; RANK],
    ) -> Buffer<T, RANK> {
        let entry = self.entry;
        let shape: Shape = shape.iter().map(|size| size.map_or(DYNAMIC, i64::from)).collect();
        Buffer(self.emit(|b| {
            b.body.add_argument(
                entry,
                b.cx.memref_type(&shape, type_of::<T>(b.cx), None, None),
                Loc::UNKNOWN,
            )
        }))
    }

    /// Memory that the threads of a workgroup share. It starts with no defined contents.
    pub fn workgroup_buffer<T: Scalar, const RANK: usize>(
        &mut self,
        shape: [u32; RANK],
    ) -> Buffer<T, RANK> {
        Buffer(self.emit(|b| {
            let space = b.cx.enum_attr(gpu::AddressSpace::Workgroup);
            memref::Alloc::build(
                b,
                b.cx.memref_type(&shape.map(i64::from), type_of::<T>(b.cx), None, Some(space)),
                &[],
                &[],
            )
        }))
    }

    positions! {
        /// The thread's place among all of the launch.
        global_id = GlobalId;
        /// The thread's place in its workgroup.
        thread_id = ThreadId;
        /// The workgroup's place in the launch.
        workgroup_id = BlockId;
        /// The number of workgroups of the launch.
        workgroup_count = GridDim;
    }

    /// The size of one dimension of a buffer.
    pub fn size<T: Scalar, const RANK: usize>(
        &mut self,
        buffer: Buffer<T, RANK>,
        dimension: usize,
    ) -> Value<usize> {
        if dimension >= RANK {
            self.mistake
                .get_or_insert(format!("a buffer of rank {RANK} has no dimension {dimension}"));
        }
        let buffer = self.own(buffer.0);
        let dimension = self.constant(dimension).value;
        self.emit(|b| memref::Dim::build(b, Type::INDEX, buffer, dimension))
    }

    /// Reads an element.
    pub fn load<T: Scalar, const RANK: usize>(
        &mut self,
        buffer: Buffer<T, RANK>,
        indices: [Value<usize>; RANK],
    ) -> Value<T> {
        let buffer = self.own(buffer.0);
        let indices = indices.map(|index| self.own(index));
        self.emit(|b| memref::Load::build(b, type_of::<T>(b.cx), buffer, &indices))
    }

    /// Writes an element.
    pub fn store<T: Scalar, const RANK: usize>(
        &mut self,
        buffer: Buffer<T, RANK>,
        indices: [Value<usize>; RANK],
        value: Value<T>,
    ) {
        let buffer = self.own(buffer.0);
        let indices = indices.map(|index| self.own(index));
        let value = self.own(value);
        memref::Store::build(&mut self.builder(), value, buffer, &indices);
    }

    /// Adds to an element with no other thread in between, and returns what it was before.
    pub fn atomic_add<T: Number, const RANK: usize>(
        &mut self,
        buffer: Buffer<T, RANK>,
        indices: [Value<usize>; RANK],
        value: Value<T>,
    ) -> Value<T> {
        let buffer = self.own(buffer.0);
        let indices = indices.map(|index| self.own(index));
        let value = self.own(value);
        let kind = if T::CLASS == Class::Float { AtomicRMWKind::AddF } else { AtomicRMWKind::AddI };
        self.emit(|b| {
            memref::AtomicRMW::build(b, type_of::<T>(b.cx), value, buffer, &indices, kind)
        })
    }

    /// Waits for all threads of the workgroup, and makes their writes visible to each other.
    pub fn barrier(&mut self) {
        gpu::Barrier::build(&mut self.builder());
    }

    /// The verified module that holds the kernel. It fails if a value was used outside the branch or
    /// loop that it was made in, or in another builder.
    pub fn finish(mut self) -> Result<Module> {
        if let Some(mistake) = self.mistake {
            return Err(Error::new(mistake).with_kind(ErrorKind::Invalid));
        }
        gpu::Return::build(&mut self.builder(), &[]);
        let cx = &self.cx;
        let mut kernel = OpState::new(gpu::Func::DEF, Loc::UNKNOWN);
        let inputs: TypeList = self.body.block(self.entry).argument_types().collect();
        kernel.set(cx, gpu::Func::PROPS.function_type, cx.function_type(&inputs, &[]));
        kernel.set(
            cx,
            gpu::Func::PROPS.known_block_size,
            Some(&self.workgroup_size.map(i64::from)),
        );
        kernel.attrs =
            cx.dict([cx.named("sym_name", self.name), cx.named(gpu::KERNEL_ATTR, Attr::UNIT)]);
        kernel.nested = Some(Box::new(self.body));

        let mut ir = spirel_ir::Module::empty(cx);
        let top = ir.contents_mut();
        let block = top.entry().expect("a module has its block").id;
        let module = gpu::Module::build(&mut Builder::at_end(cx, top, block), cx.string("kernels"));
        let inner = top.nested_mut(module);
        let block = inner.add_block(inner.roots()[0]);
        Builder::at_end(cx, inner, block).insert(&mut kernel);
        Module::verified(ir, Arc::new(Source::new("<builder>", "")))
    }

    fn builder(&mut self) -> Builder<'_> {
        Builder {
            cx: &self.cx,
            body: &mut self.body,
            position: Position::end(self.block),
            loc: Loc::UNKNOWN,
        }
    }

    fn wrap<T>(&self, value: spirel_ir::Value) -> Value<T> {
        Value { value, builder: self.id, marker: PhantomData }
    }

    fn emit<T>(&mut self, build: impl FnOnce(&mut Builder) -> spirel_ir::Value) -> Value<T> {
        let value = build(&mut self.builder());
        self.wrap(value)
    }

    fn own<T>(&mut self, value: Value<T>) -> spirel_ir::Value {
        if value.builder == self.id {
            return value.value;
        }
        self.mistake.get_or_insert("a value is from another builder".to_owned());
        self.builder().index(0)
    }
}

impl fmt::Debug for KernelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("KernelBuilder")
            .field("name", &self.name.as_str(&self.cx))
            .finish_non_exhaustive()
    }
}
