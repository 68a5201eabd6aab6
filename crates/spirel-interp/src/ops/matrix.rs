//! The matrices of a subgroup. Each thread holds a whole one, in row-major order, and the first
//! one reads and writes memory for all.

use spirel_dialects::gpu::{self, MMAElementwiseOp as Elementwise};
use spirel_dialects::{arith, vector};
use spirel_ir::{Context, OpRef, Result, Type, Value};

use super::access::Address;
use super::scalar::Binary;
use super::transfer::Transfer;
use crate::translate::{Translator, unsupported};
use crate::view::points;
use crate::{Element, Side};

/// `None` if `ty` is no matrix.
pub(crate) fn matrix_element(cx: &Context, ty: Type) -> Option<Element> {
    let matrix = gpu::MMAMatrix::get(cx, ty)?;
    Element::of(cx, cx.vector_type(matrix.shape(), matrix.element()), Side::Kernel)
}

/// The type of the numbers in a matrix or a vector.
pub(super) fn scalar_type(cx: &Context, ty: Type) -> Type {
    gpu::MMAMatrix::get(cx, ty).map_or_else(|| ty.scalar(cx), |matrix| matrix.element())
}

fn shape(t: &Translator, matrix: Value) -> [i64; 2] {
    gpu::MMAMatrix::get(t.cx, t.ty(matrix))
        .and_then(|ty| ty.shape().try_into().ok())
        .unwrap_or_default()
}

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        gpu::SubgroupMmaConstantMatrix::KIND => {
            t.map(op.result(0), [op.operand(0)], |[value]| value)
        }
        gpu::SubgroupMmaLoadMatrix::KIND => {
            let this = gpu::SubgroupMmaLoadMatrix(op);
            let address = Address::new(t, this.src_memref(), t.all(this.indices()))?;
            let is_first = super::collective::elect(t);
            t.when(is_first, |t| {
                transfer(t, op, address, op.result(0), this.lead_dimension(), this.transpose())
            });
            super::collective::share(t, t.slots(op.result(0)));
        }
        gpu::SubgroupMmaStoreMatrix::KIND => {
            let this = gpu::SubgroupMmaStoreMatrix(op);
            let address = Address::new(t, this.dst_memref(), t.all(this.indices()))?;
            let is_first = super::collective::elect(t);
            t.when(is_first, |t| {
                transfer(t, op, address, this.src(), this.lead_dimension(), this.transpose())
            });
        }
        gpu::SubgroupMmaCompute::KIND => {
            let [rows, depth] = shape(t, op.operand(0));
            let [_, columns] = shape(t, op.operand(1));
            let a = t.slot(op.operand(0));
            let b = t.slot(op.operand(1));
            let c = t.slot(op.result(0));
            let term = |[i, j, k]: [i64; 3]| {
                [
                    a + (i * depth + k) as usize,
                    b + (k * columns + j) as usize,
                    c + (i * columns + j) as usize,
                ]
            };
            let terms = points(&[rows, columns, depth])
                .map(|point| term([point[0], point[1], point[2]]))
                .collect();
            t.copy(t.results(op), t.slots(op.operand(2)));
            super::reduce::products(t, op, vector::CombiningKind::Add, terms)?;
        }
        gpu::SubgroupMmaElementwise::KIND => elementwise(t, op)?,
        _ => return Err(unsupported(op)),
    }
    Ok(())
}

/// `lead` is the distance between rows, or between columns if the matrix is `transposed`.
fn transfer(
    t: &mut Translator,
    op: OpRef,
    mut address: Address,
    matrix: Value,
    lead: i64,
    transposed: bool,
) {
    let [rows, columns] = shape(t, matrix);
    let lanes = address.element.lanes as i64;
    let lead = lead.saturating_mul(lanes);
    let steps = if transposed { [1, lead] } else { [lead, 1] };
    if lanes > 1 {
        address = super::access::by_number(t, address);
    }
    let distances = (0..rows * columns).map(|at| {
        steps[0].saturating_mul(at / columns).saturating_add(steps[1].saturating_mul(at % columns))
    });
    Transfer::at_distances(address, distances).emit(t, op, matrix);
}

fn elementwise(t: &mut Translator, op: OpRef) -> Result {
    let (Some(&first), Some(&last), result) =
        (op.operands().first(), op.operands().last(), op.result(0))
    else {
        return Err(unsupported(op));
    };
    let from = t.number(first)?;
    let to = t.number(result)?;
    let function = match gpu::SubgroupMmaElementwise(op).op_type() {
        Elementwise::AddF => Binary::of(arith::AddF::KIND),
        Elementwise::MulF => Binary::of(arith::MulF::KIND),
        Elementwise::SubF => Binary::of(arith::SubF::KIND),
        Elementwise::MaxF => Binary::of(arith::MaximumF::KIND),
        Elementwise::MinF => Binary::of(arith::MinimumF::KIND),
        Elementwise::DivF => Binary::of(arith::DivF::KIND),
        Elementwise::AddI => Binary::of(arith::AddI::KIND),
        Elementwise::MulI => Binary::of(arith::MulI::KIND),
        Elementwise::SubI => Binary::of(arith::SubI::KIND),
        Elementwise::DivS => Binary::of(arith::DivSI::KIND),
        Elementwise::DivU => Binary::of(arith::DivUI::KIND),
        Elementwise::NegateF => Some(Binary::Float(|a, _| -a)),
        Elementwise::NegateS => Some(Binary::Signed(|a, _| -a)),
        Elementwise::ExtF => None,
    };
    if [first, last].iter().any(|&operand| t.slots(operand).len() != t.slots(result).len()) {
        return Err(op.error("needs matrices of one shape"));
    }
    t.map(result, [first, last], move |[a, b]| {
        function.map_or_else(|| to.encode(from.decode(a)), |function| function.apply(to, a, b))
    });
    Ok(())
}
