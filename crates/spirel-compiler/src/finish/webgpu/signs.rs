//! naga takes the signedness of an operation from its types, and a signless integer is unsigned.

use smallvec::SmallVec;
use spirel_ir::{Builder, Context, Op, OpState, Signedness, Type, TypeData, Value};
use spirel_spirv as spirv;

/// Has the op `id` work on signed types, if it is a signed one. naga casts those of comparisons.
pub(super) fn retype(b: &mut Builder, id: Op) {
    let cx = b.cx;
    let op = b.op(id);
    let signed_operands = match op.kind() {
        spirv::ConvertFToS::KIND => 0,
        // The distance of a shift and the bounds of a field have no sign.
        spirv::ShiftRightArithmetic::KIND | spirv::BitFieldSExtract::KIND => 1,
        spirv::SDiv::KIND
        | spirv::SRem::KIND
        | spirv::SNegate::KIND
        | spirv::ConvertSToF::KIND
        | spirv::GLSAbs::KIND
        | spirv::GLSSign::KIND
        | spirv::GLSMin::KIND
        | spirv::GLSMax::KIND
        | spirv::GLSClamp::KIND => op.operands().len(),
        _ => return,
    };
    let result_type = op.result_type();
    let operands = SmallVec::<[Value; 3]>::from_slice(op.operands());
    let mut state = OpState::of(op);
    state.results[0] = signed(cx, result_type);
    state.operands.clear();
    for (position, operand) in operands.into_iter().enumerate() {
        let own = b.ty(operand);
        let ty = if position < signed_operands { signed(cx, own) } else { own };
        state.operands.push(bitcast(b, ty, operand));
    }
    let retyped = b.insert(&mut state);
    let result = b.op(retyped).result(0);
    let result = bitcast(b, result_type, result);
    b.replace_op(id, &[result]);
}

/// A float stays as it is.
fn signed(cx: &Context, ty: Type) -> Type {
    let Some(width) = ty.scalar(cx).int_width(cx) else { return ty };
    ty.with_element(cx, cx.intern_type(TypeData::Int { width, sign: Signedness::Signed }))
}

fn bitcast(b: &mut Builder, ty: Type, value: Value) -> Value {
    if b.ty(value) == ty { value } else { b.simple(spirv::Bitcast::DEF, ty, &[value]) }
}
