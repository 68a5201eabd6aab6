//! Functions and modules: the ops that own a body.

use spirel_dialects::{func, gpu, memref};
use spirel_ir::grammar::{Capability, FunctionControl, StorageClass};
use spirel_ir::types::{FunctionType, TypeList};
use spirel_ir::{
    Attr, Body, Builder, Context, Loc, NamedAttr, Op, OpRef, OpState, Position, RegionRef, Result,
    SymbolTable, Trait, Type,
};
use spirel_spirv::{self as spirv, ENTRY_POINT_ABI, INTERFACE_VAR_ABI};

use super::{Declarations, Lowering, Request, Symbols};
use crate::conversion::Conversion;
use crate::refusal::{Lowered, Refusal, refuse};
use crate::types::{MemoryUsage, storage_class};

/// An op with its new body.
pub struct Converted {
    pub state: OpState,
    /// The variables that it needs in the module around it.
    pub requests: Vec<Request>,
    /// Its float ops whose source lets none of them be fused or reordered.
    pub strict_ops: Vec<Op>,
}

/// Converts `op`, whose regions are in `old`. `module` is the symbol table around it, if any.
pub fn convert_isolated(
    conversion: &Conversion,
    module: Option<&Symbols>,
    op: OpRef,
    old: &Body,
    usage: MemoryUsage,
) -> Result<Converted> {
    let mut new = Body::new(old.cx());
    new.borrow_room_for(old.op_bound() * 4 / 3);
    let nowhere = new.new_block();
    let builder = Builder { loc: op.loc(), ..Builder::at_end(old.cx(), &mut new, nowhere) };
    let mut lw = Lowering { module, usage, ..Lowering::new(conversion, old, builder) };
    let converted = match op.kind() {
        kind if !lw.converts(kind) => Err(Refusal::NoRule),
        func::Func::KIND | gpu::Func::KIND => function(&mut lw, op),
        gpu::Module::KIND => gpu_module(&mut lw, gpu::Module(op)),
        _ => Err(Refusal::NoRule),
    };
    let mut state = match converted {
        Ok(state) => state,
        Err(Refusal::Inner(error)) => return Err(error),
        Err(refusal) if !conversion.legality.allows(op) => return Err(refusal.at(op)),
        Err(_) => {
            copy_contents(&mut lw, op)?;
            OpState::of(op)
        }
    };
    lw.finish_values();
    let Lowering { requests, strict_ops, .. } = lw;
    new.settle();
    state.nested = Some(Box::new(new));
    Ok(Converted { state, requests, strict_ops })
}

/// A `spirv.module` for the target, with no contents yet.
pub fn module_state(cx: &Context, conversion: &Conversion, loc: Loc) -> Lowered<OpState> {
    let mut state = OpState::new(spirv::Module::DEF, loc);
    state.set(cx, spirv::Module::PROPS.addressing_model, conversion.addressing);
    state.set(cx, spirv::Module::PROPS.memory_model, conversion.memory_model()?);
    Ok(state)
}

/// The SPIR-V target that a module itself names.
pub fn own_target(module: OpRef) -> Option<Attr> {
    let cx = module.cx();
    let listed = module.attr("targets").and_then(|targets| targets.as_array(cx));
    let mut all = listed.into_iter().flatten().copied().chain(module.attr(spirv::TARGET_ENV));
    all.find(|&target| spirv::TargetEnvAttr::get(cx, target).is_some())
}

fn gpu_module(lw: &mut Lowering, op: gpu::Module) -> Lowered<OpState> {
    let cx = lw.cx;
    let mut state = module_state(cx, lw.conversion, op.loc())?;
    let name = String::from_utf8_lossy(op.sym_name().as_bytes(cx).expect("a name is a string"));
    state.set_named(cx, "sym_name", cx.string(&format!("__spv__{name}")));
    if let Some(target) = own_target(*op) {
        state.set_named(cx, spirv::TARGET_ENV, target);
    }
    copy_contents(lw, *op)?;
    Ok(state)
}

fn copy_contents(lw: &mut Lowering, owner: OpRef) -> Result {
    for &root in lw.old.roots() {
        let old = lw.old.region(root);
        let new = lw.add_root();
        if owner.has(Trait::HoldsSymbols) && old.has_one_block() && old.arguments().is_empty() {
            lw.open_region(old, new, &[]);
            module_contents(lw, old)?;
        } else {
            lw.copy_region(old, new)?;
        }
    }
    Ok(())
}

/// Converts the functions of a module in parallel, then goes through all its ops in order.
fn module_contents(lw: &mut Lowering, contents: RegionRef) -> Result {
    let conversion = lw.conversion;
    let block = contents.block();
    let symbols = Symbols { body: lw.old, table: SymbolTable::of(lw.old) };
    let stands_alone =
        |op: OpRef| op.nested().is_some() && op.operands().is_empty() && op.results().len() == 0;
    let functions = block.ops().filter(|&op| stands_alone(op));
    let functions = functions.filter_map(|op| Some((op, op.nested()?))).collect();
    let convert =
        |(op, old)| convert_isolated(conversion, Some(&symbols), op, old, MemoryUsage::default());
    let mut converted = lw.cx.map_parallel(functions, lw.old.weight(), convert).into_iter();

    let mut declarations = Declarations::new(&symbols);
    lw.position = Position::end(lw.successor(block.id));
    for op in block.ops() {
        if stands_alone(op) {
            let function = converted.next().expect("each function was converted")?;
            declarations.place(lw, function);
        } else if op.kind() == memref::Global::KIND && !conversion.legality.allows(op) {
            // Only a use of it is an error, and has a better line for one.
        } else {
            lw.convert_op(op)?;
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
    // The workgroup and private memory of a `gpu.func` follows its parameters.
    let (parameters, attributions) = old.arguments().split_at(signature.inputs.len());
    let inputs = parameters.iter().map(|&parameter| lw.convert_type_of(parameter));
    let inputs = inputs.collect::<Lowered<TypeList>>()?;
    let result = match signature.results[..] {
        [] => None,
        [result] => Some(lw.convert_type(result)?),
        _ => refuse!("a function returns at most one value"),
    };
    let variables = attributions.iter().map(|&attribution| lw.check_allocation(attribution));
    let variables = variables.collect::<Lowered<TypeList>>()?;
    let mut state = function_state(op);
    let ty = cx.function_type(&inputs, result.as_slice());
    state.set(cx, spirv::Func::PROPS.function_type, ty);
    if op.kind() == gpu::Func::KIND && op.attr(gpu::KERNEL_ATTR).is_some() {
        let abi = op.attr(ENTRY_POINT_ABI).and_then(|abi| spirv::EntryPointAbi::get(cx, abi));
        let Some(abi) = abi else { refuse!("a kernel needs the attribute `{ENTRY_POINT_ABI}`") };
        if !lw.is_opencl() && lw.conversion.allows(Capability::Shader) {
            bind_arguments(op, signature, &mut state)?;
        }
        lw.workgroup_size = abi.workgroup_size().and_then(|size| size.try_into().ok());
    }

    let new = lw.add_root();
    lw.open_region(old, new, &inputs);
    for (&attribution, ty) in attributions.iter().zip(variables) {
        let variable = lw.allocate(ty);
        lw.define([attribution], &[variable]);
    }
    if lw.conversion.splits_functions && old.has_one_block() {
        lw.position = Position::end(lw.successor(old.block().id));
        lw.convert_in_pieces(old.block())?;
    } else {
        lw.convert_blocks(old)?;
    }
    Ok(state)
}

/// A `spirv.func` with the name and attributes of `op`.
fn function_state(op: OpRef) -> OpState {
    let cx = op.cx();
    let mut state = OpState::new(spirv::Func::DEF, op.loc());
    state.set(cx, spirv::Func::PROPS.function_control, FunctionControl(0));
    let props = op.def().props.iter().zip(op.props());
    let props = props.filter_map(|(prop, &value)| Some((prop.name, value?)));
    let named = |attr: &NamedAttr| Some((attr.name.as_str(cx)?, attr.value));
    let attrs = op.attrs().as_dict(cx).into_iter().flatten().filter_map(named);
    for (name, value) in props.chain(attrs) {
        if !matches!(name, gpu::KERNEL_ATTR | "function_type") {
            state.set_named(cx, name, value);
        }
    }
    state
}

/// Binds the arguments of a Vulkan kernel in order, unless they have bindings.
fn bind_arguments(op: OpRef, signature: &FunctionType, state: &mut OpState) -> Lowered<()> {
    let cx = op.cx();
    let needs_binding = |ty: Type| {
        let class = ty.as_memref(cx).and_then(|memref| storage_class(cx, memref).ok());
        class != Some(StorageClass::PushConstant)
    };
    let is_bound = |index| op.argument_attrs(index).entry(cx, INTERFACE_VAR_ABI).is_some();
    let arguments = signature.inputs.iter().copied().enumerate();
    let mut bindable = arguments.clone().filter(|&(_, ty)| needs_binding(ty));
    if bindable.clone().all(|(index, _)| is_bound(index)) {
        return Ok(());
    }
    if bindable.any(|(index, _)| is_bound(index)) {
        refuse!("either all arguments need `{INTERFACE_VAR_ABI}`, or none");
    }
    let bind = |(index, ty): (usize, Type)| -> Attr {
        // A scalar has no storage class of its own to say where it is passed.
        let class = ty.is_scalar(cx).then_some(StorageClass::StorageBuffer);
        let abi = spirv::InterfaceVarAbi::make(cx, 0, index as i64, class);
        let abi = needs_binding(ty).then_some(abi);
        op.argument_attrs(index).with_entry(cx, INTERFACE_VAR_ABI, abi)
    };
    state.set_named(cx, "arg_attrs", cx.array(arguments.map(bind)));
    Ok(())
}
