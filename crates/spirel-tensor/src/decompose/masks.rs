//! `vector.mask` around an access of a tensor, as that access with a mask of its own.

use spirel_dialects::{Emit, Values, arith, vector};
use spirel_ir::{Builder, Op, OpRef, Result};

/// Whether this `vector.mask` holds an access of a tensor.
pub fn is_on_tensor(op: OpRef) -> bool {
    let access = vector::Mask(op).masked_op().and_then(OpRef::as_access);
    access.is_some_and(|access| op.ty(access.memref()).is_tensor(op.cx()))
}

pub fn decompose(b: &mut Builder, op: Op) -> Result<Values> {
    let masking = vector::Mask(b.op(op));
    let mask = masking.mask();
    let passthru = masking.passthru();
    let access = masking.masked_op().expect("it holds an access");
    let group = access.def().operands.iter().position(|slot| slot.name == "mask");
    let group = group.expect("an access that can be masked takes a mask");
    let own_mask = access.operand_group(group).first().copied();
    let access = access.id;

    let both = own_mask.map_or(mask, |own| b.binary(arith::AndI::DEF, mask, own));
    b.set_operand_group(access, group, &[both]);
    let here = b.position;
    b.place(access, here);
    let mut results = b.results_of(access);
    if let Some(passthru) = passthru {
        results[0] = arith::select(b, mask, results[0], passthru);
    }
    Ok(results)
}
