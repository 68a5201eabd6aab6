//! What the OpenCL SPIR-V environment specification asks of a kernel, and what drivers can link.

use smallvec::SmallVec;
use spirel_ir::grammar::{MemorySemantics, OpenCl, Scope};
use spirel_ir::{Body, Builder, Op, OpDef, OpRef, OpState, Result, Type, Value};
use spirel_spirv::{self as spirv, extended};

pub(super) fn fit(module: &mut Body) -> Result {
    module.for_each_body(&|cx, body| {
        for id in body.all_ops() {
            fit_op(&mut Builder::before(cx, body, id), id);
        }
        Ok(())
    })
}

fn fit_op(b: &mut Builder, id: Op) {
    let op = b.op(id);
    let takes_halves = || op.operand_types().any(|ty| ty.scalar(b.cx) == Type::F16);
    match op.kind() {
        spirv::ControlBarrier::KIND => order_fully(b, id),
        // A driver makes a call of each of these, to a function that PoCL lacks.
        spirv::UMulExtended::KIND => split_product(b, id, OpenCl::u_mul_hi),
        spirv::SMulExtended::KIND => split_product(b, id, OpenCl::s_mul_hi),
        spirv::IAddCarry::KIND => split_sum(b, id),
        // OpenCL 1.2 has atomics only across the device, on any memory.
        _ if op.def().prop_index("memory_scope").is_some() => {
            let device = b.cx.enum_attr(Scope::Device);
            b.set_attr(id, "memory_scope", Some(device));
        }
        _ if is_library_call(op) && takes_halves() => compute_in_singles(b, id),
        _ => {}
    }
}

/// OpenCL 1.2 takes a barrier only if it is sequentially consistent.
fn order_fully(b: &mut Builder, barrier: Op) {
    let stated = spirv::ControlBarrier(b.op(barrier)).memory_semantics();
    let memory = MemorySemantics(stated.0 & !MemorySemantics::AcquireRelease.0);
    let semantics = memory | MemorySemantics::SequentiallyConsistent;
    b.set(barrier, spirv::ControlBarrier::PROPS.memory_semantics, semantics);
}

fn split_product(b: &mut Builder, id: Op, high_half: OpenCl) {
    let factors = [0, 1].map(|at| b.op(id).operand(at));
    let ty = b.ty(factors[0]);
    let low = b.simple(spirv::IMul::DEF, ty, &factors);
    let high = extended::call_opencl(b, high_half, ty, &factors);
    replace_pair(b, id, [low, high]);
}

fn split_sum(b: &mut Builder, id: Op) {
    let cx = b.cx;
    let terms = [0, 1].map(|at| b.op(id).operand(at));
    let ty = b.ty(terms[0]);
    let sum = b.simple(spirv::IAdd::DEF, ty, &terms);
    let has_wrapped = spirv::ULessThan::build(b, ty.with_element(cx, Type::I1), sum, terms[0]);
    let [one, zero] =
        [1, 0].map(|it| spirv::Constant::build(b, ty, cx.splat(ty, cx.int(ty.scalar(cx), it))));
    let carry = spirv::Select::build(b, ty, has_wrapped, one, zero);
    replace_pair(b, id, [sum, carry]);
}

fn replace_pair(b: &mut Builder, id: Op, halves: [Value; 2]) {
    let ty = b.op(id).result_type();
    let pair = spirv::CompositeConstruct::build(b, ty, &halves);
    b.replace_op(id, &[pair]);
}

/// Whether a driver calls a function of OpenCL C for it.
fn is_library_call(op: OpRef) -> bool {
    let is_builtin = matches!(
        op.kind(),
        extended::AnyOp::KIND
            | spirv::IsNan::KIND
            | spirv::IsInf::KIND
            | spirv::IsFinite::KIND
            | spirv::Ordered::KIND
            | spirv::Unordered::KIND
            | spirv::FRem::KIND
            | spirv::Dot::KIND
    );
    is_builtin || op.name().starts_with("spirv.CL.")
}

/// A driver without `cl_khr_fp16` has the arithmetic of `f16`, but none of its functions.
fn compute_in_singles(b: &mut Builder, id: Op) {
    let cx = b.cx;
    let widened = |ty: Type| {
        if ty.scalar(cx) == Type::F16 { ty.with_element(cx, Type::F32) } else { ty }
    };
    let result_type = b.op(id).result_type();
    let operands = SmallVec::<[Value; 3]>::from_slice(b.op(id).operands());
    let mut state = OpState::of(b.op(id));
    state.results[0] = widened(result_type);
    state.operands.clear();
    for operand in operands {
        let ty = widened(b.ty(operand));
        state.operands.push(convert(b, spirv::FConvert::DEF, ty, operand));
    }
    let wide = b.insert(&mut state);
    let wide = b.op(wide).result(0);
    let result = convert(b, spirv::FConvert::DEF, result_type, wide);
    b.replace_op(id, &[result]);
}

fn convert(b: &mut Builder, def: &'static OpDef, ty: Type, value: Value) -> Value {
    if b.ty(value) == ty { value } else { b.simple(def, ty, &[value]) }
}
