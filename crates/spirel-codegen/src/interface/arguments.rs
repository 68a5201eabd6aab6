//! Rewrites a kernel to take the arguments of its plan.

use spirel_dialects::{Emit, Mixed, MixedList, Values, arith, gpu, memref, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::grammar::{Decoration, StorageClass};
use spirel_ir::types::{MemRefType, TypeList};
use spirel_ir::{
    Attr, Block, Builder, Context, DYNAMIC, Loc, Module, Position, Result, Type, Value,
};
use spirel_spirv::{INTERFACE_VAR_ABI, InterfaceVarAbi, with_decoration};
use spirel_target::Limits;
use spirel_words::reflect::{Argument, ArgumentKind, Extent, Place};

use super::plan::{Convention, Plan, image_shape};
use super::strided::Strided;
use super::{INTERFACE, globals, grid, interface_attr, printing, shared};
use crate::views::flat_type;

/// The workgroup memory that every Vulkan device has.
const LEAST_SHARED_BYTES: u32 = 16384;
/// And the push constants.
const LEAST_PUSH_CONSTANT_BYTES: u32 = 128;

/// The elements of a uniform buffer are 16 bytes apart, so each is a vector of words.
const UNIFORM_LANES: i64 = 4;

/// Who launches a kernel, and where.
pub(crate) struct Site<'a> {
    pub convention: Convention,
    /// Whether it is part of a program, whose host turns what it prints into text.
    pub has_host: bool,
    /// Without them, a uniform buffer holds their bytes.
    pub has_push_constants: bool,
    pub limits: Option<&'a Limits>,
}

struct Rewriter<'a> {
    b: Builder<'a>,
    entry: Block,
    convention: Convention,
    has_push_constants: bool,
    /// One dictionary for each new argument.
    arg_attrs: Vec<Attr>,
    /// Stands for the words of the push constants, until they become the last argument.
    push_constants: Option<Value>,
    /// Stand for the parameters that follow the kernel's own, in order.
    extent_parameters: Vec<Value>,
}

/// Gives `kernel`, a `gpu.func`, its new arguments. The old ones become views and loads of those,
/// and its attributions become allocations.
pub(crate) fn lower(kernel: &mut Module, site: &Site) -> Result {
    let convention = site.convention;
    let cx = &kernel.cx().clone();
    let function = gpu::Func(kernel.op());
    if function.attr(INTERFACE).is_some() {
        return Ok(());
    }
    let id = function.id;
    let entry = function.contents().entry();
    let entry = entry.ok_or_else(|| function.error("is a kernel, but has no body"))?;
    let old_arguments = Values::from_slice(entry.arguments());
    let types: TypeList = entry.argument_types().take(function.arguments().len()).collect();
    let launched_bytes = function.attr(shared::LAUNCHED_BYTES);
    let mut old_attrs: Vec<Attr> = (0..types.len()).map(|at| function.argument_attrs(at)).collect();
    let workgroup_attributions = function.workgroup_attributions().len();
    let has_any_grid = function.attr(grid::ANY_GRID).is_some();
    let mut interface = interface_attr(function, convention);
    let plan = Plan::new(cx, &types, &old_attrs, convention).map_err(|unpassable| {
        let loc = entry.body.value_loc(old_arguments[unpassable.position]);
        cannot_take(cx, loc, types[unpassable.position], &unpassable.reason)
    })?;

    mark_shared_bindings(cx, &plan, &mut old_attrs);

    let entry = entry.id;
    let body = kernel.contents_mut();
    let position = Position::start(body, entry);
    let mut rewriter = Rewriter {
        b: Builder { position, ..Builder::at_end(cx, body, entry) },
        entry,
        convention,
        has_push_constants: site.has_push_constants,
        arg_attrs: Vec::new(),
        push_constants: None,
        extent_parameters: Vec::new(),
    };
    let (parameters, attributions) = old_arguments.split_at(types.len());
    for ((&old, planned), attrs) in parameters.iter().zip(&plan.arguments).zip(old_attrs) {
        rewriter.b.loc = rewriter.b.value_loc(old);
        let ty = rewriter.b.ty(old);
        let new = rewriter.argument(ty, planned, attrs);
        let new = new.map_err(|reason| cannot_take(cx, rewriter.b.loc, ty, &reason))?;
        rewriter.b.replace_argument(entry, 0, new);
    }
    for (number, &old) in attributions.iter().enumerate() {
        let is_shared = number < workgroup_attributions;
        let class = if is_shared { StorageClass::Workgroup } else { StorageClass::Function };
        let allocation = allocate(&mut rewriter.b, old, class)?;
        rewriter.b.replace_argument(entry, 0, allocation);
    }
    rewriter.add_extent_parameters();
    let mut free_bindings = plan.free_bindings(rewriter.arg_attrs.len() as u32);
    let mut next_binding = || free_bindings.next().expect("few are taken");
    let mut pushed = plan.push_constant_bytes;
    if site.has_host {
        interface =
            interface.with_entry(cx, "printing", rewriter.print_to_buffer(&mut next_binding)?);
        let limit = site.limits.and_then(|limits| limits.push_constant_bytes);
        let has_room = pushed + grid::BYTES <= limit.unwrap_or(LEAST_PUSH_CONSTANT_BYTES);
        // OpenCL has no limit on workgroups.
        if has_any_grid && has_room && convention != Convention::Parameters {
            rewriter.count_in_whole_grid(pushed);
            interface =
                interface.with_entry(cx, "grid_part", Some(cx.int(Type::I64, pushed.into())));
            pushed += grid::BYTES;
        }
    }
    if site.has_push_constants {
        rewriter.add_push_constants(pushed);
    } else if pushed > 0 {
        let binding = next_binding();
        rewriter.add_uniform_buffer(pushed, binding);
        let binding = Some(cx.int(Type::I64, binding.into()));
        interface = interface.with_entry(cx, "push_constant_binding", binding);
    }
    let shared_limit = site.limits.and_then(|limits| limits.workgroup_memory_bytes);
    let Rewriter { mut b, mut arg_attrs, .. } = rewriter;
    let reserved =
        shared::allocate(&mut b, launched_bytes, shared_limit.unwrap_or(LEAST_SHARED_BYTES))?;
    globals::pass_as_arguments(&mut b, &mut arg_attrs)?;

    let inputs: TypeList = b.block(entry).argument_types().collect();
    let outer = &mut kernel.body;
    outer.set_prop(id, gpu::Func::PROPS.function_type, cx.function_type(&inputs, &[]));
    outer.set_prop(id, gpu::Func::PROPS.arg_attrs, Some(&arg_attrs));
    outer.set_prop(id, gpu::Func::PROPS.workgroup_attrib_attrs, None);
    outer.set_prop(id, gpu::Func::PROPS.private_attrib_attrs, None);
    if workgroup_attributions > 0 {
        outer.set_attr(id, gpu::WORKGROUP_ATTRIBUTIONS_ATTR, None);
    }
    if let Some(bytes) = reserved {
        outer.set_attr(id, shared::RESERVED_BYTES, Some(cx.int(Type::I64, bytes)));
    }
    outer.set_attr(id, INTERFACE, Some(interface));
    Ok(())
}

/// Arguments that `spirv.interface_var_abi` puts at one binding are the same memory.
fn mark_shared_bindings(cx: &Context, plan: &Plan, attrs: &mut [Attr]) {
    if attrs.iter().all(|&attrs| attrs == Attr::EMPTY_DICT) {
        return;
    }
    for (own, attrs) in plan.arguments.iter().zip(attrs) {
        if plan.arguments.iter().filter(|other| other.place == own.place).count() > 1 {
            *attrs = with_decoration(cx, *attrs, Decoration::Aliased);
        }
    }
}

fn uniform_row(cx: &Context) -> Type {
    cx.vector_type(&[UNIFORM_LANES], Type::I32)
}

fn cannot_take(cx: &Context, loc: Loc, ty: Type, reason: &str) -> spirel_ir::Diagnostic {
    loc.error(format!("a kernel cannot take {}: {reason}", cx.show(ty)))
}

/// An allocation in `class` that stands for an attribution.
fn allocate(b: &mut Builder, attribution: Value, class: StorageClass) -> Result<Value> {
    b.loc = b.value_loc(attribution);
    let ty = b.ty(attribution);
    let memref = ty.as_memref(b.cx).filter(|memref| memref.has_static_shape());
    let memref =
        memref.ok_or_else(|| b.loc.error("an attribution of a kernel needs a static shape"))?;
    let space = Some(b.cx.enum_attr(class));
    let in_class = b.cx.memref_type(&memref.shape, memref.element, memref.layout, space);
    let mut allocation = memref::Alloc::build(b, in_class, &[], &[]);
    if in_class != ty {
        allocation = b.simple(memref::MemorySpaceCast::DEF, ty, &[allocation]);
    }
    Ok(allocation)
}

impl Rewriter<'_> {
    /// Adds the new argument, and returns what stands for the old one, or why there is none.
    fn argument(&mut self, ty: Type, planned: &Argument, attrs: Attr) -> Result<Value, String> {
        let cx = self.b.cx;
        let class = self.convention.buffer_class();
        match (ty.as_memref(cx), planned.place) {
            (Some(memref), _) if planned.kind == ArgumentKind::SampledImage => {
                self.image(ty, memref, planned, attrs)
            }
            (Some(_), place) => {
                let buffer = self.add(flat_type(cx, ty, class)?, place, attrs);
                let sizes = self.extents(&planned.shape);
                let strided = match &planned.layout {
                    Some(layout) => {
                        // Parameters are numbered in this order.
                        let strides = self.extents(&layout.strides);
                        Strided { offset: self.extent(layout.offset), sizes, strides }
                    }
                    None => Strided::packed(&mut self.b, sizes),
                };
                Ok(strided.view(&mut self.b, buffer, ty))
            }
            (None, Place::PushConstant(offset)) => Ok(self.load_push_constant(ty, offset)),
            (None, Place::Parameter(_)) => self.parameter(ty, planned, attrs),
            (None, place) => {
                let cell = cx.memref_type(&[], ty, None, Some(cx.enum_attr(class)));
                let buffer = self.add(flat_type(cx, cell, class)?, place, attrs);
                let cell =
                    Strided::packed(&mut self.b, MixedList::new()).view(&mut self.b, buffer, cell);
                Ok(memref::Load::build(&mut self.b, ty, cell, &[]))
            }
        }
    }

    /// OpenCL passes by value only what C has a type for. Other numbers go as their bits.
    fn parameter(&mut self, ty: Type, planned: &Argument, attrs: Attr) -> Result<Value, String> {
        let cx = self.b.cx;
        let number = ty.element(cx).unwrap_or(ty);
        let is_shape_of_c = match planned.element_shape[..] {
            [] => true,
            [2..=4] => planned.scalar_bits >= 8,
            _ => false,
        };
        if !is_shape_of_c {
            return Err(
                "OpenCL passes a vector only if it has 2 to 4 lanes of whole bytes".to_owned()
            );
        }
        let carrier = cx.int_type(planned.scalar_bits.max(8));
        let is_narrow_float = number.is_float(cx) && planned.scalar_bits < 32;
        let is_narrow = number.bit_width(cx).is_some_and(|bits| bits < 8);
        if !is_narrow_float && !is_narrow {
            return Ok(self.add(ty, planned.place, attrs));
        }
        if !ty.is_scalar(cx) && !ty.is_vector(cx) {
            return Err("OpenCL passes a complex number only if it has f32 or f64".to_owned());
        }
        let mut value = self.add(ty.with_element(cx, carrier), planned.place, attrs);
        if is_narrow {
            let bits = cx.int_type(number.bit_width(cx).expect("it is narrow"));
            value = arith::TruncI::build(&mut self.b, ty.with_element(cx, bits), value);
        }
        if self.b.ty(value) != ty {
            let cast = if is_narrow_float { arith::Bitcast::DEF } else { UnrealizedCast::DEF };
            value = self.b.simple(cast, ty, &[value]);
        }
        Ok(value)
    }

    /// The first view of an image is one of all of it, which tells later passes its sizes.
    fn image(
        &mut self,
        ty: Type,
        memref: &MemRefType,
        planned: &Argument,
        attrs: Attr,
    ) -> Result<Value, String> {
        let cx = self.b.cx;
        let stored = cx.memref_type(&image_shape(cx, memref)?, memref.element, None, memref.space);
        let image = self.add(stored, planned.place, attrs);
        let sizes = self.extents(&planned.shape);
        let whole = Strided::packed(&mut self.b, sizes).view(&mut self.b, image, stored);
        if memref.layout.is_none() {
            return Ok(whole);
        }
        let permuted = Strided::of_type(cx, memref).expect("an image's layout is static");
        Ok(permuted.view(&mut self.b, whole, ty))
    }

    fn add(&mut self, ty: Type, place: Place, attrs: Attr) -> Value {
        let cx = self.b.cx;
        let abi = match place {
            Place::Binding { set, binding } => {
                Some(InterfaceVarAbi::make(cx, set.into(), binding.into(), None))
            }
            _ => None,
        };
        self.arg_attrs.push(attrs.with_entry(cx, INTERFACE_VAR_ABI, abi));
        let loc = self.b.loc;
        self.b.add_argument(self.entry, ty, loc)
    }

    fn extents(&mut self, extents: &[Extent]) -> MixedList {
        extents.iter().map(|&extent| self.extent(extent)).collect()
    }

    fn extent(&mut self, extent: Extent) -> Mixed {
        match extent {
            Extent::Static(number) => Mixed::Static(number),
            Extent::Dynamic(Place::PushConstant(offset)) => {
                Mixed::Dynamic(self.load_push_constant(Type::INDEX, offset))
            }
            _ => {
                let parameter = self.b.placeholder(Type::INDEX);
                self.extent_parameters.push(parameter);
                Mixed::Dynamic(parameter)
            }
        }
    }

    /// The number of the type `ty` that starts at byte `offset`, put together from 32-bit words.
    fn load_push_constant(&mut self, ty: Type, offset: u32) -> Value {
        let words = *self.push_constants.get_or_insert_with(|| self.b.placeholder(Type::NONE));
        let cx = self.b.cx;
        let b = &mut self.b;
        let has_push_constants = self.has_push_constants;
        let mut load_word = |number: u32| {
            let position = i64::from(offset / 4 + number);
            if has_push_constants {
                let index = b.index(position);
                return memref::Load::build(b, Type::I32, words, &[index]);
            }
            let index = b.index(position / UNIFORM_LANES);
            let row = memref::Load::build(b, uniform_row(cx), words, &[index]);
            vector::Extract::build(b, Type::I32, row, &[], &[position % UNIFORM_LANES])
        };
        let low = load_word(0);
        if ty == Type::INDEX {
            return b.simple(arith::IndexCast::DEF, ty, &[low]);
        }
        let bits = match ty.bit_width(cx) {
            Some(64) => {
                let high = load_word(1);
                let [low, high] = [low, high].map(|word| arith::ExtUI::build(b, Type::I64, word));
                let high = b.binary_with(arith::ShLI::DEF, high, 32);
                b.binary(arith::OrI::DEF, high, low)
            }
            Some(width @ ..32) => arith::TruncI::build(b, b.cx.int_type(width), low),
            _ => low,
        };
        if b.ty(bits) == ty { bits } else { b.simple(arith::Bitcast::DEF, ty, &[bits]) }
    }

    /// Adds the buffer for what the kernel prints, if it does, and describes it.
    fn print_to_buffer(&mut self, next_binding: impl FnOnce() -> u32) -> Result<Option<Attr>> {
        let prints = printing::find(&self.b);
        if prints.is_empty() {
            return Ok(None);
        }
        let cx = self.b.cx;
        let binding = next_binding();
        let class = Some(cx.enum_attr(self.convention.buffer_class()));
        let ty = cx.memref_type(&[DYNAMIC], Type::I32, None, class);
        let place = match self.convention {
            Convention::Parameters => Place::Parameter(binding),
            _ => Place::Binding { set: 0, binding },
        };
        let buffer = self.add(ty, place, Attr::EMPTY_DICT);
        self.leave_own_ops();
        printing::lower(&mut self.b, &prints, buffer, binding).map(Some)
    }

    /// Has the kernel find its part of the launch in the push constants, from byte `start` on.
    fn count_in_whole_grid(&mut self, start: u32) {
        self.leave_own_ops();
        for (op, position) in grid::find(&self.b) {
            let workgroups = self.load_push_constant(Type::INDEX, start + 4 * position);
            grid::shift(&mut self.b, op, workgroups);
        }
    }

    /// The builder stands before the first of the kernel's own ops, which may be about to go.
    fn leave_own_ops(&mut self) {
        let mark = self.b.index(0);
        self.b.position = Position::before(self.b.defining_op(mark).expect("it was just built"));
    }

    /// Adds OpenCL's parameters for what the types leave open.
    fn add_extent_parameters(&mut self) {
        for parameter in std::mem::take(&mut self.extent_parameters) {
            self.replace_by_argument(parameter, Type::INDEX);
        }
    }

    fn add_push_constants(&mut self, bytes: u32) {
        let cx = self.b.cx;
        if let Some(words) = self.push_constants {
            let class = Some(cx.enum_attr(StorageClass::PushConstant));
            let length = i64::from(bytes / 4);
            self.replace_by_argument(words, cx.memref_type(&[length], Type::I32, None, class));
        }
    }

    /// Adds the buffer that holds these `bytes` of push constants where there are none.
    fn add_uniform_buffer(&mut self, bytes: u32, binding: u32) {
        let cx = self.b.cx;
        if let Some(words) = self.push_constants {
            let class = Some(cx.enum_attr(StorageClass::Uniform));
            let rows = bytes.div_ceil(4 * UNIFORM_LANES as u32);
            let ty = cx.memref_type(&[rows.into()], uniform_row(cx), None, class);
            let buffer = self.add(ty, Place::Binding { set: 0, binding }, Attr::EMPTY_DICT);
            self.b.replace_uses(words, buffer);
        }
    }

    fn replace_by_argument(&mut self, placeholder: Value, ty: Type) {
        let loc = self.b.loc;
        let argument = self.b.add_argument(self.entry, ty, loc);
        self.b.replace_uses(placeholder, argument);
        self.arg_attrs.push(Attr::EMPTY_DICT);
    }
}
