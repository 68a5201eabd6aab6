//! Functions and modules: the ops that own a body.

use smallvec::SmallVec;
use spirel_dialects::{func, gpu, memref};
use spirel_ir::grammar::{Capability, FunctionControl, StorageClass};
use spirel_ir::{
    Attr, Body, Context, Loc, NamedAttr, OpRef, OpState, Position, RegionRef, Result, SymbolTable,
    Trait, Type,
};
use spirel_spirv::{self as spirv, ENTRY_POINT_ABI, INTERFACE_VAR_ABI};

use super::{Declarations, Lowering, Request, Symbols};
use crate::refusal::{Lowered, Refusal, refuse};
use crate::rules::{self, Dialect};
use crate::settings::{Mode, Settings};

/// An op with its new body, and the variables that it needs in the module around it.
pub struct Converted {
    pub state: OpState,
    pub requests: Vec<Request>,
}

/// Converts `op`, whose regions are in `old`. `module` is the symbol table around it, if any.
pub fn convert_isolated(
    settings: &Settings,
    module: Option<&Symbols>,
    op: OpRef,
    old: &Body,
) -> Result<Converted> {
    let mut new = Body::new(old.cx());
    new.borrow_room_for(2 * old.op_bound());
    let mut lw = Lowering::new(settings, module, old, &mut new);
    lw.loc = op.loc();
    let converted = match op.kind() {
        func::Func::KIND if settings.dialects.contains(&Dialect::Func) => function(&mut lw, op),
        gpu::Func::KIND if settings.dialects.contains(&Dialect::Gpu) => function(&mut lw, op),
        gpu::Module::KIND if settings.dialects.contains(&Dialect::Gpu) => gpu_module(&mut lw, op),
        _ => Err(Refusal::NoRule),
    };
    let mut state = match converted {
        Ok(state) => state,
        Err(Refusal::Inner(error)) => return Err(error),
        Err(refusal) if !lw.may_keep(op) => return Err(refusal.at(op)),
        Err(_) => {
            copy_contents(&mut lw, op)?;
            OpState::of(op)
        }
    };
    let requests = lw.finish();
    new.settle();
    state.nested = Some(Box::new(new));
    Ok(Converted { state, requests })
}

/// A `spirv.module` for the target, with no contents yet.
pub fn module_state(cx: &Context, settings: &Settings, loc: Loc) -> Lowered<OpState> {
    let (addressing, memory) = settings.models()?;
    let mut state = OpState::new(spirv::Module::DEF, loc);
    state.set(cx, spirv::Module::PROPS.addressing_model, addressing);
    state.set(cx, spirv::Module::PROPS.memory_model, memory);
    Ok(state)
}

fn gpu_module(lw: &mut Lowering, op: OpRef) -> Lowered<OpState> {
    let cx = lw.cx;
    let mut state = module_state(cx, lw.settings, op.loc())?;
    let name = gpu::Module(op).sym_name().as_str(cx).unwrap_or_default();
    state.set_named(cx, "sym_name", cx.string(&format!("__spv__{name}")));
    if let Some(target) = rules::gpu::own_target(op) {
        state.set_named(cx, spirv::TARGET_ENV, target);
    }
    copy_contents(lw, op)?;
    Ok(state)
}

fn copy_contents(lw: &mut Lowering, owner: OpRef) -> Result {
    for &root in lw.old.roots() {
        let old = lw.old.region(root);
        let new = lw.add_root();
        if owner.has(Trait::HoldsSymbols) && old.has_one_block() && old.arguments().is_empty() {
            lw.declare_blocks(old, new, &[]);
            module_contents(lw, old)?;
        } else {
            lw.copy_region(old, new)?;
        }
    }
    Ok(())
}

/// Converts the functions of a module in parallel, then goes through all its ops in order.
fn module_contents(lw: &mut Lowering, contents: RegionRef) -> Result {
    let settings = lw.settings;
    let block = contents.block();
    let symbols = Symbols { body: lw.old, table: SymbolTable::of(lw.old) };
    let stands_alone =
        |op: OpRef| op.nested().is_some() && op.operands().is_empty() && op.results().len() == 0;
    let functions = block.ops().filter(|&op| stands_alone(op));
    let functions = functions.filter_map(|op| Some((op, op.nested()?))).collect();
    let convert = |(op, old)| convert_isolated(settings, Some(&symbols), op, old);
    let mut converted = lw.cx.map_parallel(functions, lw.old.weight(), convert).into_iter();

    let mut declarations = Declarations::new(&symbols);
    lw.position = Position::end(lw.successor(block.id));
    for op in block.ops() {
        match stands_alone(op).then(|| converted.next()).flatten() {
            Some(function) => _ = declarations.place(lw, function?),
            None if op.kind() == memref::Global::KIND && settings.mode != Mode::Partial => {}
            None => lw.convert_op(op)?,
        }
    }
    Ok(())
}

fn function(lw: &mut Lowering, op: OpRef) -> Lowered<OpState> {
    let cx = lw.cx;
    let old = lw.old.region(lw.old.roots()[0]);
    let Some(signature) = op.signature().filter(|_| !old.is_empty()) else {
        refuse!("it has no body");
    };
    let (parameters, attributions) = old.arguments().split_at(signature.inputs.len());
    let inputs = parameters.iter().map(|&parameter| lw.converted_type_of(parameter));
    let inputs = inputs.collect::<Lowered<SmallVec<[Type; 8]>>>()?;
    let result = match signature.results[..] {
        [] => None,
        [result] => Some(lw.convert_type(result)?),
        _ => refuse!("a function returns at most one value"),
    };
    for &attribution in attributions {
        rules::memref::check_allocation(lw, attribution)?;
    }
    let mut state = function_state(lw, op);
    let ty = cx.function_type(&inputs, result.as_slice());
    state.set(cx, spirv::Func::PROPS.function_type, ty);
    if op.kind() == gpu::Func::KIND && op.attr(gpu::KERNEL_ATTR).is_some() {
        describe_interface(lw, op, &mut state)?;
    }

    let new = lw.add_root();
    lw.declare_blocks(old, new, &inputs);
    lw.position = Position::end(lw.successor(old.block().id));
    for &attribution in attributions {
        let variable = rules::memref::allocate(lw, attribution).map_err(|why| why.at(op))?;
        lw.define([attribution], &[variable]);
    }
    lw.convert_blocks(old)?;
    Ok(state)
}

/// A `spirv.func` with the name and attributes of `op`. A binary has no place for foreign ones.
fn function_state(lw: &Lowering, op: OpRef) -> OpState {
    let cx = lw.cx;
    let is_kept = |name: &str| match name {
        gpu::KERNEL_ATTR | "function_type" => false,
        "sym_name" | "arg_attrs" => true,
        _ => !lw.is_exact() || name.starts_with("spirv."),
    };
    let mut state = OpState::new(spirv::Func::DEF, op.loc());
    state.set(cx, spirv::Func::PROPS.function_control, FunctionControl(0));
    let props = op.def().props.iter().zip(op.props());
    let props = props.filter_map(|(prop, &value)| Some((prop.name, value?)));
    let named = |attr: &NamedAttr| Some((attr.name.as_str(cx)?, attr.value));
    let attrs = op.attrs().as_dict(cx).unwrap_or_default().iter().filter_map(named);
    for (name, value) in props.chain(attrs).filter(|&(name, _)| is_kept(name)) {
        state.set_named(cx, name, value);
    }
    state
}

/// Notes a kernel's workgroup size, and binds its arguments in order unless they have bindings.
fn describe_interface(lw: &mut Lowering, op: OpRef, state: &mut OpState) -> Lowered<()> {
    let cx = lw.cx;
    let Some(abi) = op.attr(ENTRY_POINT_ABI).and_then(|abi| spirv::EntryPointAbi::get(cx, abi))
    else {
        refuse!("a kernel needs the attribute `{ENTRY_POINT_ABI}`");
    };
    lw.workgroup_size = abi.workgroup_size().and_then(|size| size.try_into().ok());
    let inputs = op.signature().map_or(&[][..], |signature| &signature.inputs);
    let is_bound = |&index: &usize| op.argument_attrs(index).entry(cx, INTERFACE_VAR_ABI).is_some();
    let bound = (0..inputs.len()).filter(is_bound).count();
    let has_bindings = !lw.settings.opencl && lw.settings.allows(Capability::Shader);
    // An exact conversion gets its arguments bound, but for push constants, which need no binding.
    if bound == inputs.len() || !has_bindings || lw.is_exact() {
        return Ok(());
    }
    if bound != 0 {
        refuse!("either all arguments need `{INTERFACE_VAR_ABI}`, or none");
    }
    let bind = |(index, ty): (usize, &Type)| -> Attr {
        let class = ty.is_scalar(cx).then_some(StorageClass::StorageBuffer);
        let abi = spirv::InterfaceVarAbi::make(cx, 0, index as i64, class);
        op.argument_attrs(index).with_entry(cx, INTERFACE_VAR_ABI, Some(abi))
    };
    state.set_named(cx, "arg_attrs", cx.array(inputs.iter().enumerate().map(bind)));
    Ok(())
}
