//! From functions with ABI attributes to entry points, whose arguments are global variables.

use crate::props::WordList;
use crate::{
    self as spirv, ENTRY_POINT_ABI, EntryPointAbi, GlobalVariable, INTERFACE_VAR_ABI,
    InterfaceVarAbi, TargetEnv, TargetEnvAttr, Vce, types,
};
use rustc_hash::FxHashMap;
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{Capability, ExecutionMode as Mode, ExecutionModel, StorageClass};
use spirel_ir::pass::Pass;
use spirel_ir::prelude::*;
use spirel_ir::{Position, SymbolTable};

use super::interface::fit_interfaces;
use super::layout::{Layouts, retype_pointer};

pub static LOWER_ABI_ATTRS: Pass = Pass {
    anchor: super::ON_MODULE,
    ..Pass::new(
        "spirv-lower-abi-attrs",
        "Makes an entry point of each function that has a `spirv.entry_point_abi`, and a global variable of each of its bound arguments.",
        |run| {
            super::with_target(run, |outer, module, target| {
                lower_abi_attrs(outer, module, target)?;
                fit_interfaces(outer.nested_mut(module), target.version, Vec::new());
                Ok(())
            })
        },
    )
};

/// Runs `--spirv-lower-abi-attrs` on `module`, a `spirv.module` in `outer`, but leaves it to
/// [`update_vce`](super::update_vce) to list the interfaces.
pub fn lower_abi_attrs(outer: &mut Body, module: Op, target: &TargetEnv) -> Result {
    let cx = &outer.cx().clone();
    let module = outer.nested_mut(module);
    let weight = module.weight();
    let members = module.all_ops();
    let wishes = cx.map_parallel(members.clone(), weight, |op| wishes_of(module.op(op)));
    let mut lowering = Lowering {
        cx,
        target,
        symbols: SymbolTable::of(module),
        layouts: Layouts::new(cx),
        bound: FxHashMap::default(),
        module,
    };
    for (op, wishes) in members.into_iter().zip(wishes) {
        let found = lowering.module.op(op);
        if found.cast::<spirv::GraphARM>().is_some_and(|graph| graph.entry_point() == Some(true)) {
            lowering.offer_graph(op)?;
        } else if let Some(abi) =
            found.attr(ENTRY_POINT_ABI).filter(|_| found.kind() == spirv::Func::KIND)
        {
            lowering.bind_arguments(op, wishes?)?;
            lowering.offer_function(op, abi)?;
        }
    }

    let mut bound = lowering.bound;
    let functions = module.nested_bodies_mut();
    let work = functions.filter_map(|(op, body)| Some((body, bound.remove(&op)?))).collect();
    cx.map_parallel(work, weight, |(body, (variables, loc))| {
        read_variables(cx, body, &variables, loc);
    });
    Ok(())
}

struct Lowering<'a> {
    cx: &'a Context,
    target: &'a TargetEnv,
    module: &'a mut Body,
    symbols: SymbolTable,
    layouts: Layouts<'a>,
    /// For each function, the variables that its body is still to read in place of its arguments.
    bound: FxHashMap<Op, (Vec<Bound>, Loc)>,
}

/// The global variable that stands for an argument.
struct Bound {
    name: Attr,
    pointer: Type,
}

fn abi_in(cx: &Context, attrs: Attr) -> Option<InterfaceVarAbi<'_>> {
    InterfaceVarAbi::get(cx, attrs.entry(cx, INTERFACE_VAR_ABI)?)
}

fn is_push_constant(cx: &Context, pointer: Type) -> bool {
    matches!(pointer.as_pointer(cx), Some((_, StorageClass::PushConstant)))
}

/// The variable that an argument asks for. All this takes no look at the rest of the module.
struct Wish {
    /// Another symbol may have it.
    name: Attr,
    /// It has no layout yet.
    pointer: Type,
    /// The descriptor set and the binding.
    place: Option<[i64; 2]>,
    decorations: Attr,
}

impl Wish {
    /// For the argument or the result of `function` that has the attributes `attrs`.
    fn new(function: OpRef, role: &str, at: usize, pointer: Type, attrs: Attr) -> Self {
        let cx = function.cx();
        let owner = function.symbol_name().and_then(|name| name.as_str(cx)).unwrap_or_default();
        let abi = abi_in(cx, attrs).filter(|_| !is_push_constant(cx, pointer));
        let decorate = |all: Attr, decoration| {
            all.with_entry(cx, &spirv::decoration_attr_name(decoration), Some(Attr::UNIT))
        };
        Self {
            name: cx.string(&[owner, "_", role, "_", &at.to_string()].concat()),
            pointer,
            place: abi.map(|abi| [abi.descriptor_set(), abi.binding()]),
            decorations: spirv::argument_decorations(cx, attrs).fold(Attr::EMPTY_DICT, decorate),
        }
    }
}

/// One for each argument, if `op` is a function whose arguments are to become variables.
fn wishes_of(op: OpRef) -> Result<Vec<Wish>> {
    let cx = op.cx();
    let signature = op.cast::<spirv::Func>().and_then(|it| it.function_type().as_function(cx));
    let inputs = signature.map_or(&[][..], |signature| &signature.inputs);
    let arguments = inputs.iter().enumerate().map(|(at, &ty)| (at, ty, op.argument_attrs(at)));
    let is_bound = |&(_, ty, attrs): &(usize, Type, Attr)| {
        abi_in(cx, attrs).is_some() || is_push_constant(cx, ty)
    };
    // An OpenCL kernel keeps its arguments.
    if !arguments.clone().any(|argument| is_bound(&argument)) {
        return Ok(Vec::new());
    }
    if let Some((at, ..)) = arguments.clone().find(|argument| !is_bound(argument)) {
        return Err(op.error(format!("needs a `{INTERFACE_VAR_ABI}` on argument {at} too")));
    }
    let wish = |(at, ty, attrs)| Wish::new(op, "arg", at, variable_type(cx, ty, attrs), attrs);
    Ok(arguments.map(wish).collect())
}

impl Lowering<'_> {
    fn bind_arguments(&mut self, id: Op, wishes: Vec<Wish>) -> Result {
        let cx = self.cx;
        let signature = spirv::Func(self.module.op(id)).function_type().as_function(cx);
        let Some(signature) = signature.filter(|_| !wishes.is_empty()) else { return Ok(()) };
        let mut variables = Vec::with_capacity(wishes.len());
        for wish in wishes {
            let pointer = self.layouts.of_pointer(self.module.op(id), wish.pointer)?;
            variables.push(self.declare(id, Wish { pointer, ..wish }));
        }
        let blocks =
            variables.iter().filter(|variable| is_push_constant(cx, variable.pointer)).count();
        ensure!(
            blocks <= 1,
            self.module.op(id),
            "has {blocks} push-constant arguments; put them in one struct"
        );

        let loc = self.module.op(id).loc();
        self.bound.insert(id, (variables, loc));
        self.module.set_prop(
            id,
            spirv::Func::PROPS.function_type,
            cx.function_type(&[], &signature.results),
        );
        self.module.set_prop(id, spirv::Func::PROPS.arg_attrs, None);
        Ok(())
    }

    /// Adds a variable before `function`.
    fn declare(&mut self, function: Op, wish: Wish) -> Bound {
        let cx = self.cx;
        let Wish { mut name, pointer, place, decorations } = wish;
        if self.symbols.get(name).is_some() {
            name = self.symbols.unused_name(cx, name.as_str(cx).unwrap_or_default());
        }
        let b = &mut Builder::before(cx, self.module, function);
        let variable = GlobalVariable::build(b, pointer, name);
        if let Some([set, binding]) = place {
            b.set(variable, GlobalVariable::PROPS.descriptor_set, Some(set));
            b.set(variable, GlobalVariable::PROPS.binding, Some(binding));
        }
        b.set_attrs(variable, decorations);
        self.symbols.insert(name, variable);
        Bound { name, pointer }
    }

    fn execution_model(&self) -> Option<ExecutionModel> {
        let vce = Vce::get(self.cx, TargetEnvAttr::get(self.cx, self.target.attr)?.vce())?;
        let mut stated = vce.capabilities().chain([Capability::Shader, Capability::Kernel]);
        stated.find_map(|capability| match capability {
            Capability::Shader if self.target.allows(capability) => Some(ExecutionModel::GLCompute),
            Capability::Kernel if self.target.allows(capability) => Some(ExecutionModel::Kernel),
            _ => None,
        })
    }

    /// A builder at the end of the module, with the location of `op`.
    fn at_end(&mut self, op: Op) -> Builder<'_> {
        let mut b = Builder::before(self.cx, self.module, op);
        b.position.before = None;
        b
    }

    /// Adds the entry point and its execution modes. What the target has no mode for stays in `abi`.
    fn offer_function(&mut self, id: Op, abi: Attr) -> Result {
        let cx = self.cx;
        let target = self.target;
        let function = spirv::Func(self.module.op(id));
        let Some(abi) = EntryPointAbi::get(cx, abi) else { return Ok(()) };
        let model = self.execution_model();
        let model = model
            .ok_or_else(|| function.error("needs a target with the capability Shader or Kernel"))?;
        let name = function.sym_name();
        let b = &mut self.at_end(id);
        spirv::EntryPoint::build(b, model, name, AttrList::new());
        if let Some(sizes) = abi.workgroup_size() {
            let sizes = (0..3).map(|axis| sizes.get(axis).map_or(1, |&size| size as u32));
            spirv::ExecutionMode::build(b, name, Mode::LocalSize, sizes.collect());
        }
        let mut state = |mode, capability, value: Option<i64>| {
            let Some(stated) = value.filter(|_| target.allows(capability)) else { return value };
            spirv::ExecutionMode::build(b, name, mode, WordList::from_slice(&[stated as u32]));
            None
        };
        let subgroup_size =
            state(Mode::SubgroupSize, Capability::SubgroupDispatch, abi.subgroup_size());
        let width = state(
            Mode::SignedZeroInfNanPreserve,
            Capability::SignedZeroInfNanPreserve,
            abi.target_width(),
        );
        let rest =
            subgroup_size.or(width).map(|_| EntryPointAbi::make(cx, None, subgroup_size, width));
        b.set_attr(id, ENTRY_POINT_ABI, rest);
        Ok(())
    }

    /// A graph keeps its arguments and results, and gets a variable for each.
    fn offer_graph(&mut self, id: Op) -> Result {
        let cx = self.cx;
        let graph = spirv::GraphARM(self.module.op(id));
        let Some(signature) = graph.function_type().as_function(cx) else { return Ok(()) };
        let name = graph.sym_name();
        let mut interface = AttrList::new();
        for (role, types) in [("arg", &signature.inputs), ("res", &signature.results)] {
            let list = format!("{role}_attrs");
            let dicts = self
                .module
                .op(id)
                .attr(&list)
                .and_then(|attr| attr.as_array(cx))
                .unwrap_or_default();
            let is_bound =
                !dicts.is_empty() && dicts.iter().all(|&attrs| abi_in(cx, attrs).is_some());
            if !is_bound && !types.is_empty() {
                return Ok(());
            }
            for (at, (&ty, &attrs)) in types.iter().zip(dicts).enumerate() {
                let pointer = cx.pointer_type(ty, StorageClass::UniformConstant);
                let wish = Wish::new(self.module.op(id), role, at, pointer, attrs);
                interface.push(self.declare(id, wish).name);
            }
            self.module.set_attr(id, &list, None);
        }
        spirv::GraphEntryPointARM::build(
            &mut Builder::before(cx, self.module, id),
            name,
            interface,
        );
        Ok(())
    }
}

/// The pointer type of the variable for an argument, before it has a layout.
fn variable_type(cx: &Context, argument: Type, attrs: Attr) -> Type {
    match argument.data(cx) {
        TypeData::Pointer { .. } => argument,
        TypeData::Image(_) | TypeData::SampledImage(_) | TypeData::Record(..) => {
            cx.pointer_type(argument, StorageClass::UniformConstant)
        }
        _ => {
            let class = abi_in(cx, attrs).and_then(InterfaceVarAbi::storage_class);
            cx.pointer_type(
                types::plain_struct(cx, &[argument]),
                class.unwrap_or(StorageClass::StorageBuffer),
            )
        }
    }
}

/// Replaces the arguments of a function by their variables, or by what those hold.
fn read_variables(cx: &Context, body: &mut Body, variables: &[Bound], loc: Loc) {
    let Some(entry) = body.entry() else { return };
    let arguments = entry.arguments().to_vec();
    let entry = entry.id;
    let position = Position::start(body, entry);
    let b = &mut Builder { cx, body, position, loc };
    for (&argument, variable) in arguments.iter().zip(variables) {
        let ty = b.ty(argument);
        let mut value = spirv::AddressOf::build(b, variable.pointer, variable.name);
        match variable.pointer.as_pointer(cx).filter(|_| ty.as_pointer(cx).is_none()) {
            Some((held, class)) => {
                if held != ty {
                    let zero = spirv::Constant::build(b, Type::I32, cx.int(Type::I32, 0));
                    value =
                        spirv::AccessChain::build(b, cx.pointer_type(ty, class), value, &[zero]);
                }
                value = spirv::Load::build(b, ty, value);
            }
            None => {
                retype_pointer(cx, b, argument, variable.pointer);
                // A cast may have come in before the first op.
                b.position = Position::after(b.defining_op(value).expect("it was just built"));
            }
        }
        b.replace_argument(entry, 0, value);
    }
}
