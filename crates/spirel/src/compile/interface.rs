//! A kernel's arguments as a device sees them: flat buffers, images and push constants.

use spirel_codegen::{flat_type, packed_strides, static_layout, storage_class};
use spirel_dialects::{Emit, Values};
use spirel_dialects::{Mixed, MixedList, arith, gpu, memref};
use spirel_ir::grammar::StorageClass;
use spirel_ir::types::{MemRefType, Shape};
use spirel_ir::{
    Attr, Block, Body, Builder, Context, DYNAMIC, OpRef, Position, Result, Type, TypeData, Value,
};
use spirel_spirv::{INTERFACE_VAR_ABI, InterfaceVarAbi};

use crate::reflect::{Argument, ArgumentKind, Extent, Place};
use spirel_words::describe;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Convention {
    /// Each argument at a binding.
    Bindings,
    /// The same, but scalars in push constants.
    PushConstants,
    /// Each argument as a parameter, as OpenCL has it.
    Parameters,
}

/// The new arguments of a kernel.
pub(super) struct Interface {
    /// One for each old argument.
    pub described: Vec<Argument>,
    /// One dictionary for each new argument.
    pub attrs: Vec<Attr>,
    pub push_constant_bytes: u32,
    /// The new argument that each old one has become, unless it is in push constants.
    buffers: Vec<Option<Value>>,
}

struct Rewriter<'a> {
    b: Builder<'a>,
    entry: Block,
    convention: Convention,
    interface: Interface,
    /// The memref of words that stands for the push constants, once anything is in them.
    push_constants: Option<Value>,
    /// The number of the next parameter after the kernel's own.
    next_parameter: u32,
    late_parameters: Vec<Value>,
}

impl Interface {
    /// Gives `body`, which is that of `kernel`, its new arguments. The old ones become views and
    /// loads of those, and its attributions become allocations.
    pub fn build(
        cx: &Context,
        kernel: OpRef,
        body: &mut Body,
        convention: Convention,
    ) -> Result<Self> {
        let entry = body.entry().ok_or_else(|| kernel.error("is a kernel, but has no body"))?;
        let old = Values::from_slice(entry.arguments());
        let position = Position::start(body, entry.id);
        let count = kernel.signature().map_or(0, |signature| signature.inputs.len());
        let interface = Self {
            described: Vec::new(),
            attrs: Vec::new(),
            push_constant_bytes: 0,
            buffers: Vec::new(),
        };
        let b = Builder { position, ..Builder::at_end(cx, body, position.block) };
        let mut rewriter = Rewriter {
            b,
            entry: position.block,
            convention,
            interface,
            push_constants: None,
            next_parameter: count as u32,
            late_parameters: Vec::new(),
        };
        let shared = kernel
            .attr(gpu::WORKGROUP_ATTRIBUTIONS_ATTR)
            .and_then(|count| count.as_int(cx))
            .unwrap_or(0) as usize;
        for (at, &value) in old.iter().enumerate() {
            rewriter.b.loc = rewriter.b.value_loc(value);
            let new = match at.checked_sub(count) {
                None => {
                    rewriter.argument(at as u32, rewriter.b.ty(value), kernel.argument_attrs(at))?
                }
                Some(attribution) => allocate(&mut rewriter.b, value, attribution < shared)?,
            };
            rewriter.b.replace_uses(value, new);
        }
        (0..old.len()).rev().for_each(|at| rewriter.b.remove_argument(position.block, at));
        Ok(rewriter.finish())
    }

    /// Notes which arguments the prepared `body` writes to.
    pub fn find_writes(&mut self, body: &Body) {
        for (argument, buffer) in self.described.iter_mut().zip(&self.buffers) {
            argument.written = buffer.is_some_and(|buffer| is_written(body, buffer));
            if argument.written && argument.kind == ArgumentKind::SampledImage {
                argument.kind = ArgumentKind::StorageImage;
            }
        }
    }
}

pub(super) fn is_written(body: &Body, buffer: Value) -> bool {
    let only_reads =
        |op: OpRef| matches!(op.kind(), memref::Load::KIND | gpu::SubgroupMmaLoadMatrix::KIND);
    body.ty(buffer).is_memref(body.cx()) && !body.users(buffer).all(only_reads)
}

fn allocate(b: &mut Builder, attribution: Value, is_shared: bool) -> Result<Value> {
    let memref = b.ty(attribution).as_memref(b.cx).filter(|memref| memref.has_static_shape());
    let memref =
        memref.ok_or_else(|| b.loc.error("an attribution of a kernel needs a static shape"))?;
    let class = if is_shared { StorageClass::Workgroup } else { StorageClass::Function };
    let ty =
        b.cx.memref_type(&memref.shape, memref.element, memref.layout, Some(b.cx.enum_attr(class)));
    Ok(memref::Alloc::build(b, ty, &[], &[]))
}

/// An argument that is one element of the type `element`, if a host can supply that.
pub(super) fn describe(
    cx: &Context,
    element: Type,
    kind: ArgumentKind,
    place: Place,
) -> Option<Argument> {
    let (scalar, element_shape) = match element.data(cx) {
        TypeData::Complex(part) => (*part, vec![2]),
        TypeData::Vector { shape, scalable: 0, element } => {
            (*element, shape.iter().map(|&size| size as u64).collect())
        }
        _ => (element, Vec::new()),
    };
    let scalar_bits = match scalar {
        Type::INDEX => 32,
        Type::I1 => 8,
        _ => scalar.bit_width(cx).filter(|bits| matches!(bits, 2 | 4 | 8 | 16 | 32 | 64))?,
    };
    let mut argument = describe::argument(kind, place, cx.show(scalar), scalar_bits);
    argument.element_shape = element_shape;
    Some(argument)
}

impl Rewriter<'_> {
    /// Adds the new argument, and returns what stands for the old one.
    fn argument(&mut self, number: u32, ty: Type, attrs: Attr) -> Result<Value> {
        let cx = self.b.cx;
        let loc = self.b.loc;
        let refuse = |why: &str| loc.error(format!("a kernel cannot take {}: {why}", cx.show(ty)));
        let abi = attrs.entry(cx, INTERFACE_VAR_ABI).and_then(|abi| InterfaceVarAbi::get(cx, abi));
        let (set, binding) =
            abi.map_or((0, number), |abi| (abi.descriptor_set() as u32, abi.binding() as u32));
        let place = if self.convention == Convention::Parameters {
            Place::Parameter(number)
        } else {
            Place::Binding { set, binding }
        };
        let memref = ty.as_memref(cx);
        let described =
            describe(cx, memref.map_or(ty, |memref| memref.element), ArgumentKind::Scalar, place);
        let mut described = described.ok_or_else(|| refuse("it must be a number, a vector or a ranked memref of those, with 1, 2, 4, 8, 16, 32 or 64 bits a number"))?;

        let stated = memref.map_or(abi.and_then(InterfaceVarAbi::storage_class), |memref| {
            storage_class(cx, memref.space)
        });
        let buffer_class = self.buffer_class();
        let class = match (stated, memref) {
            (None | Some(StorageClass::StorageBuffer | StorageClass::CrossWorkgroup), _) => {
                buffer_class
            }
            (Some(class @ StorageClass::Image), Some(_))
                if self.convention != Convention::Parameters =>
            {
                class
            }
            (Some(other), _) => {
                return Err(refuse(&format!(
                    "a host cannot pass it in the storage class {other:?}"
                )));
            }
        };
        let (new, value) = match memref {
            Some(memref) => {
                let new_type = if class == StorageClass::Image {
                    image_type(cx, memref)
                } else {
                    flat_type(cx, ty, class)
                };
                let new =
                    self.b.add_argument(self.entry, new_type.map_err(|why| refuse(&why))?, loc);
                (Some(new), self.view(new, ty, memref, &mut described))
            }
            None if self.convention == Convention::Parameters => {
                let new = self.b.add_argument(self.entry, ty, loc);
                (Some(new), new)
            }
            None if self.convention == Convention::PushConstants
                && abi.is_none()
                && described.element_shape.is_empty() =>
            {
                let value;
                (value, described.place) = self.pushed(ty, described.scalar_bits);
                (None, value)
            }
            None => {
                let cell = cx.memref_type(&[], ty, None, None);
                let new = self.b.add_argument(
                    self.entry,
                    flat_type(cx, cell, class).map_err(|why| refuse(&why))?,
                    loc,
                );
                let cell = reinterpret(&mut self.b, cell, new, Mixed::Static(0), &[], &[]);
                (Some(new), memref::Load::build(&mut self.b, ty, cell, &[]))
            }
        };
        let abi = matches!(place, Place::Binding { .. })
            .then(|| InterfaceVarAbi::make(cx, set.into(), binding.into(), None));
        self.interface.attrs.extend(new.map(|_| attrs.with_entry(cx, INTERFACE_VAR_ABI, abi)));
        self.interface.buffers.push(new);
        self.interface.described.push(described);
        Ok(value)
    }

    fn buffer_class(&self) -> StorageClass {
        if self.convention == Convention::Parameters {
            StorageClass::CrossWorkgroup
        } else {
            StorageClass::StorageBuffer
        }
    }

    /// The memref `ty` as a view of `new`, with its open numbers supplied by the host.
    fn view(
        &mut self,
        mut new: Value,
        ty: Type,
        memref: &MemRefType,
        described: &mut Argument,
    ) -> Value {
        let cx = self.b.cx;
        let one = Mixed::Static(1);
        let (sizes, shape): (MixedList, Vec<_>) =
            memref.shape.iter().map(|&size| self.extent(size)).unzip();
        let (offset, strides) = match static_layout(cx, memref).filter(|_| memref.layout.is_some())
        {
            Some(layout) => {
                let (strides, described_strides) =
                    layout.strides.iter().map(|&stride| self.extent(stride)).unzip();
                let (offset, described_offset) = self.extent(layout.offset);
                described.layout = Some(describe::layout(described_offset, described_strides));
                (offset, strides)
            }
            None => (Mixed::Static(0), packed_strides(&mut self.b, &sizes, one)),
        };
        (described.kind, described.shape) = (ArgumentKind::Buffer, shape);
        if storage_class(cx, memref.space) == Some(StorageClass::Image) {
            described.kind = ArgumentKind::SampledImage;
            if described.layout.take().is_some() {
                let stored = Mixed::list(self.b.ty(new).shape(cx).unwrap_or_default(), &[]);
                described.shape =
                    stored.iter().filter_map(|size| size.as_static()).map(Extent::Static).collect();
                let whole = self.b.ty(new);
                let packed = packed_strides(&mut self.b, &stored, one);
                new = reinterpret(&mut self.b, whole, new, Mixed::Static(0), &stored, &packed);
            }
        }
        reinterpret(&mut self.b, ty, new, offset, &sizes, &strides)
    }

    fn extent(&mut self, number: i64) -> (Mixed, Extent) {
        if number != DYNAMIC {
            return (Mixed::Static(number), Extent::Static(number));
        }
        let (value, place) = match self.convention {
            Convention::Parameters => {
                let value = self.b.placeholder(Type::INDEX);
                self.late_parameters.push(value);
                self.next_parameter += 1;
                (value, Place::Parameter(self.next_parameter - 1))
            }
            _ => self.pushed(Type::INDEX, 32),
        };
        (Mixed::Dynamic(value), Extent::Dynamic(place))
    }

    /// A number from the push constants, where it takes whole words and is aligned to its size.
    fn pushed(&mut self, ty: Type, bits: u32) -> (Value, Place) {
        let bytes = bits.max(32) / 8;
        let start = self.interface.push_constant_bytes.next_multiple_of(bytes);
        self.interface.push_constant_bytes = start + bytes;
        let words = *self.push_constants.get_or_insert_with(|| self.b.placeholder(Type::NONE));
        let cx = self.b.cx;
        let b = &mut self.b;
        let word = |b: &mut Builder, at: u32| {
            let at = b.index((start / 4 + at).into());
            memref::Load::build(b, Type::I32, words, &[at])
        };
        let mut value = word(b, 0);
        if bits == 64 {
            let [low, high] =
                [value, word(b, 1)].map(|half| arith::ExtUI::build(b, Type::I64, half));
            let high = b.binary_with(arith::ShLI::DEF, high, 32);
            value = b.binary(arith::OrI::DEF, high, low);
        } else if let Some(width @ ..32) = ty.bit_width(cx) {
            value = arith::TruncI::build(b, cx.int_type(width), value);
        }
        if b.ty(value) != ty {
            value = b.simple(
                if ty == Type::INDEX { arith::IndexCast::DEF } else { arith::Bitcast::DEF },
                ty,
                &[value],
            );
        }
        (value, Place::PushConstant(start))
    }

    /// Adds the arguments that come after the kernel's own.
    fn finish(mut self) -> Interface {
        let cx = self.b.cx;
        let words = i64::from(self.interface.push_constant_bytes / 4);
        let block = cx.memref_type(
            &[words],
            Type::I32,
            None,
            Some(cx.enum_attr(StorageClass::PushConstant)),
        );
        let late = self.late_parameters.iter().map(|&value| (value, Type::INDEX));
        for (placeholder, ty) in late.chain(self.push_constants.map(|value| (value, block))) {
            let loc = self.b.loc;
            let argument = self.b.add_argument(self.entry, ty, loc);
            self.b.replace_uses(placeholder, argument);
            self.interface.attrs.push(Attr::EMPTY_DICT);
        }
        self.interface
    }
}

/// The image that holds a memref: of the same shape, or of the permuted one that its layout stores.
fn image_type(cx: &Context, memref: &MemRefType) -> Result<Type, String> {
    if !(1..=3).contains(&memref.rank()) {
        return Err("an image has 1 to 3 dimensions".to_owned());
    }
    let shape: Shape = match memref.layout.map(|layout| layout.as_map(cx)) {
        None => memref.shape.clone(),
        Some(Some(map))
            if memref.has_static_shape()
                && memref.strides(cx).is_none()
                && static_layout(cx, memref).is_some() =>
        {
            map.results
                .iter()
                .filter_map(|result| Some(memref.shape[result.as_dim(cx)? as usize]))
                .collect()
        }
        Some(_) => {
            return Err("an image's only layouts are permutations of a static shape".to_owned());
        }
    };
    Ok(cx.memref_type(&shape, memref.element, None, memref.space))
}

fn reinterpret(
    b: &mut Builder,
    ty: Type,
    source: Value,
    offset: Mixed,
    sizes: &[Mixed],
    strides: &[Mixed],
) -> Value {
    let [offset, sizes, strides] = [&[offset], sizes, strides].map(Mixed::split);
    memref::ReinterpretCast::build(
        b, ty, source, &offset.1, &sizes.1, &strides.1, &offset.0, &sizes.0, &strides.0,
    )
}
