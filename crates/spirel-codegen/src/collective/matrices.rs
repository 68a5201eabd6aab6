//! Cooperative matrices that the target lacks.
//!
//! Each thread then holds all of each matrix, as a vector in row-major order. That is right for
//! whichever size of subgroup the kernel was written for, since the threads of one subgroup give
//! the same operands. All do the same work, and barriers keep its stores from the loads of others.

use spirel_dialects::gpu::{self, MMAElementwiseOp, MMAMatrix};
use spirel_dialects::{Emit, Values, arith, memref, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::grammar::{Capability, StorageClass};
use spirel_ir::pass::PassRun;
use spirel_ir::{Attr, Body, Builder, Context, Op, OpDef, OpRef, Result, Type, Value, ensure};
use spirel_math::{Num, SharedBuilder};
use spirel_spirv::{TargetEnv, described_target};
use spirel_target::MatrixShape;

use super::converge::converge;
use super::needs::describe_subgroups;
use super::uniform::Uniformity;
use super::workgroup::{Workgroup, workgroup_size};
use crate::cells::split_into_cells;
use crate::numbers::{Widths, retype};
use crate::vector::legalize_vectors;
use crate::views::storage_class;

/// The attribute of a kernel that keeps its cooperative matrices.
pub const HAS_MATRICES: &str = "spirel.has_matrices";

/// The most products that one multiplication may be written out as.
const MOST_PRODUCTS: i64 = 1 << 18;

/// Emulates the matrices of a flattened kernel, unless the target has them all.
pub(crate) fn emulate_matrices(run: &mut PassRun) -> Result {
    let cx = run.cx;
    if !run.body().has_type(|ty| MMAMatrix::get(cx, ty).is_some()) {
        return Ok(());
    }
    let target = TargetEnv::of(run);
    let described = described_target(run)?;
    let kernel = gpu::Func(run.op());
    let size = workgroup_size(kernel)?;
    let subgroups = describe_subgroups(cx, kernel.attrs());
    let lanes = subgroups.size.or(described.as_ref().and_then(|target| target.subgroups.size));
    let shapes = described.as_ref().map_or(&[][..], |target| &target.matrix_shapes);
    let is_native = target.allows(Capability::CooperativeMatrixKHR)
        && subgroups.emulated_size.is_none()
        // Vulkan wants full subgroups.
        && lanes.is_none_or(|lanes| size[0] % i64::from(lanes) == 0)
        && kernel.contents().body.attached_ops().all(|op| has_instruction(op, &target, shapes));
    if is_native {
        let kernel = kernel.id;
        run.module.body.set_attr(kernel, HAS_MATRICES, Some(Attr::UNIT));
        return Ok(());
    }
    emulate(cx, run.body(), size)?;
    legalize_vectors(cx, run.body(), Widths::of(&target))
}

/// An empty list of `shapes` is one that is not known.
fn has_instruction(op: OpRef, target: &TargetEnv, shapes: &[MatrixShape]) -> bool {
    let cx = op.cx();
    let matrices =
        || op.operand_types().chain(op.result_types()).filter_map(|ty| MMAMatrix::get(cx, ty));
    let is_listed = |matrix: MMAMatrix| shapes.iter().any(|shape| has_part(cx, shape, matrix));
    let is_offered = shapes.is_empty()
        || match op.kind() {
            gpu::SubgroupMmaCompute::KIND => (shapes.iter())
                .any(|shape| !shape.saturates && matrices().all(|it| has_part(cx, shape, it))),
            _ => matrices().all(is_listed),
        };
    let is_extremum = op
        .cast::<gpu::SubgroupMmaElementwise>()
        .is_some_and(|op| matches!(op.op_type(), MMAElementwiseOp::MaxF | MMAElementwiseOp::MinF));
    let class_of = |buffer| storage_class(cx, memref::space_of(cx, op.ty(buffer)));
    let is_private = op.as_access().is_some_and(|access| {
        matches!(class_of(access.memref()), Some(StorageClass::Function | StorageClass::Private))
    });
    matrices().next().is_none()
        || is_offered
            && !is_extremum
            && !is_private
            && matrices().all(|matrix| target.check_type(cx, matrix.element(), None).is_ok())
}

/// Whether `matrix` can take its place in a product of this `shape`.
fn has_part(cx: &Context, shape: &MatrixShape, matrix: MMAMatrix) -> bool {
    // The conversion reads a signless sum as signed.
    let element = match matrix.element() {
        Type::I32 => "si32".to_owned(),
        element => cx.show(element),
    };
    let (size, has_element) = match matrix.operand().as_str(cx) {
        Some("AOp") => ([shape.m, shape.k], shape.a == element),
        Some("BOp") => ([shape.k, shape.n], shape.b == element),
        _ => ([shape.m, shape.n], shape.c == element && shape.result == element),
    };
    has_element && matrix.shape() == size.map(i64::from)
}

/// A matrix type, read before its values are retyped.
#[derive(Clone, Copy)]
struct Matrix {
    rows: i64,
    columns: i64,
    element: Type,
}

impl Matrix {
    fn of(cx: &Context, ty: Type) -> Option<Self> {
        let matrix = MMAMatrix::get(cx, ty)?;
        let &[rows, columns] = matrix.shape() else { return None };
        Some(Self { rows, columns, element: matrix.element() })
    }

    /// The type of a number in the vector: `arith` takes no signedness.
    fn lane_type(self, cx: &Context) -> Type {
        self.element.int_width(cx).map_or(self.element, |width| cx.int_type(width))
    }

    fn vector_type(self, cx: &Context) -> Type {
        cx.vector_type(&[self.rows.saturating_mul(self.columns).max(1)], self.lane_type(cx))
    }

    /// How far each number lies from the first in memory.
    fn distances(self, lead: i64, is_transposed: bool) -> impl Iterator<Item = i64> {
        let [down, across] = if is_transposed { [1, lead] } else { [lead, 1] };
        let distance = move |at: i64| {
            (at / self.columns)
                .wrapping_mul(down)
                .wrapping_add((at % self.columns).wrapping_mul(across))
        };
        (0..self.rows * self.columns).map(distance)
    }
}

fn emulate(cx: &Context, body: &mut Body, size: [i64; 3]) -> Result {
    let mut work = Vec::new();
    for id in body.all_ops() {
        let op = body.op(id);
        let types = op.operand_types().chain(op.result_types());
        let matrices: Vec<_> = types.filter_map(|ty| Matrix::of(cx, ty)).collect();
        if matrices.is_empty() || op.def().dialect() != "gpu" {
            continue;
        }
        check(op, &matrices)?;
        if let Some(buffer) = op.as_access().map(|access| access.memref()) {
            let element = body.ty(buffer).element(cx).expect("it is a memref");
            if element.is_vector(cx) {
                split_into_cells(cx, body, buffer, element.scalar(cx))?;
            }
        }
        work.push((id, matrices));
    }
    retype(body, |ty| Matrix::of(cx, ty).map_or(ty, |matrix| matrix.vector_type(cx)));

    let is_store = |op: &Op| body.op(*op).kind() == gpu::SubgroupMmaStoreMatrix::KIND;
    let stores: Vec<Op> = work.iter().map(|&(op, _)| op).filter(is_store).collect();
    let uniformity = Uniformity::of(body);
    let entry = body.entry().expect("the kernel has a body").id;
    let b = &SharedBuilder::new(Builder::at_end(cx, body, entry));
    let workgroup = &mut Workgroup::new(b, size);
    let masks = converge(workgroup, &stores, &uniformity)?;
    for (id, matrices) in work {
        b.borrow_mut().go_before(id);
        if b.borrow().op(id).kind() != gpu::SubgroupMmaStoreMatrix::KIND {
            let result = compute(workgroup, id, &matrices);
            b.borrow_mut().replace_op(id, &[result]);
            continue;
        }
        workgroup.barrier();
        workgroup.build(|b| match masks.get(&id) {
            Some(&mask) => drop(b.if_else(mask, &[], |b, is_active| {
                if is_active {
                    store(b, id, matrices[0]);
                }
                Values::new()
            })),
            None => store(b, id, matrices[0]),
        });
        workgroup.barrier();
        b.borrow_mut().erase(id);
    }
    Ok(())
}

/// Refuses what has no emulation. `matrices` are the types of the operands, then of the result.
fn check(op: OpRef, matrices: &[Matrix]) -> Result {
    let cx = op.cx();
    let first = matrices[0];
    let last = matrices[matrices.len() - 1];
    let depth = if op.kind() == gpu::SubgroupMmaCompute::KIND { first.columns } else { 1 };
    let work = last.rows.saturating_mul(last.columns).saturating_mul(depth);
    ensure!(
        (1..=MOST_PRODUCTS).contains(&work),
        op,
        "has a matrix of a size that cannot be emulated"
    );
    match op.kind() {
        gpu::SubgroupMmaLoadMatrix::KIND | gpu::SubgroupMmaStoreMatrix::KIND => {
            let buffer = op.as_access().expect("it is an access").memref();
            let stored = op.ty(buffer).element(cx).expect("it is a memref").scalar(cx);
            let fits = stored.bit_width(cx) == first.element.bit_width(cx);
            ensure!(fits, op, "can be emulated only on a memref of numbers as wide as its own");
        }
        gpu::SubgroupMmaElementwise::KIND => {
            let (def, arity) = elementwise_op(gpu::SubgroupMmaElementwise(op).op_type());
            let takes = |matrix: &Matrix| {
                let has_type = def.kind == arith::ExtF::KIND || matrix.element == last.element;
                let is_number = (def.operands[0].constraint.accepts)(cx, matrix.lane_type(cx));
                has_type && is_number && (matrix.rows, matrix.columns) == (last.rows, last.columns)
            };
            let fits = op.operands().len() == arity
                && matrices.iter().all(takes)
                && first.element.bit_width(cx) <= last.element.bit_width(cx);
            ensure!(
                fits,
                op,
                "needs {arity} matrices of its result's shape, and of numbers that suit it"
            );
        }
        gpu::SubgroupMmaCompute::KIND => {
            let is_alike =
                |matrix: &Matrix| matrix.element.is_float(cx) == last.element.is_float(cx);
            ensure!(matrices.iter().all(is_alike), op, "mixes floats and integers");
        }
        gpu::SubgroupMmaConstantMatrix::KIND => {}
        _ => {
            return Err(op.error(
                "depends on how the device spreads a matrix over its lanes, but the target lacks this matrix",
            ));
        }
    }
    Ok(())
}

/// The op on vectors, and how many matrices it takes.
fn elementwise_op(kind: MMAElementwiseOp) -> (&'static OpDef, usize) {
    use MMAElementwiseOp::*;
    match kind {
        AddF => (arith::AddF::DEF, 2),
        SubF => (arith::SubF::DEF, 2),
        MulF => (arith::MulF::DEF, 2),
        DivF => (arith::DivF::DEF, 2),
        MaxF => (arith::MaximumF::DEF, 2),
        MinF => (arith::MinimumF::DEF, 2),
        AddI => (arith::AddI::DEF, 2),
        SubI => (arith::SubI::DEF, 2),
        MulI => (arith::MulI::DEF, 2),
        DivS => (arith::DivSI::DEF, 2),
        DivU => (arith::DivUI::DEF, 2),
        NegateF => (arith::NegF::DEF, 1),
        NegateS => (arith::SubI::DEF, 1),
        ExtF => (arith::ExtF::DEF, 1),
    }
}

/// The vector that stands for the result of `id`.
fn compute(workgroup: &Workgroup, id: Op, matrices: &[Matrix]) -> Value {
    let cx = workgroup.build(|b| b.cx);
    let kind = workgroup.build(|b| b.op(id).kind());
    let operand = |at| workgroup.num(workgroup.build(|b| b.op(id).operand(at)));
    let result = matrices[matrices.len() - 1];
    let ty = result.vector_type(cx);
    match kind {
        gpu::SubgroupMmaLoadMatrix::KIND => workgroup.build(|b| load(b, id, result)),
        gpu::SubgroupMmaConstantMatrix::KIND => {
            let lane = operand(0).cast(UnrealizedCast::DEF, result.lane_type(cx));
            workgroup.build(|b| vector::Broadcast::build(b, ty, lane.value))
        }
        gpu::SubgroupMmaCompute::KIND => {
            let lanes = multiply_add([0, 1, 2].map(operand), matrices);
            workgroup.build(|b| vector::FromElements::build(b, ty, &lanes))
        }
        _ => {
            let operation = workgroup.build(|b| gpu::SubgroupMmaElementwise(b.op(id)).op_type());
            let x = operand(0);
            let computed = match operation {
                MMAElementwiseOp::NegateF => -x,
                MMAElementwiseOp::NegateS => x.constant(0_i64) - x,
                MMAElementwiseOp::ExtF => x.cast(arith::ExtF::DEF, result.element),
                _ => x.with(elementwise_op(operation).0, operand(1)),
            };
            computed.value
        }
    }
}

/// The numbers of `a * b + c`. Vulkan leaves the order and the precision of the sums open, so
/// narrow floats are summed in `f32`, and rounded once.
fn multiply_add(operands: [Num; 3], matrices: &[Matrix]) -> Values {
    let cx = operands[0].b.borrow().cx;
    let result = matrices[2];
    let has_double = matrices.iter().any(|matrix| matrix.element == Type::F64);
    let [a, b, c] = [0, 1, 2].map(|at| {
        let Matrix { rows, columns, element } = matrices[at];
        let widen = |lane| match operands[at].lane(lane) {
            x if x.is_float() => {
                x.cast(arith::ExtF::DEF, if has_double { Type::F64 } else { Type::F32 })
            }
            x if element.is_unsigned_int(cx) => x.cast(arith::ExtUI::DEF, Type::I32),
            x => x.cast(arith::ExtSI::DEF, Type::I32),
        };
        (0..rows * columns).map(widen).collect::<Vec<_>>()
    });
    let depth = matrices[0].columns as usize;
    let columns = result.columns as usize;
    let sum = |at: usize| {
        let product = |k| a[at / columns * depth + k] * b[k * columns + at % columns];
        let sum = (0..depth).map(product).fold(c[at], |sum, product| sum + product);
        sum.cast(arith::TruncF::DEF, result.element).value
    };
    (0..c.len()).map(sum).collect()
}

fn load(b: &mut Builder, id: Op, matrix: Matrix) -> Value {
    let op = gpu::SubgroupMmaLoadMatrix(b.op(id));
    let distances = matrix.distances(op.lead_dimension(), op.transpose());
    let buffer = op.src_memref();
    let first = op.indices()[0];
    let stored = b.ty(buffer).element(b.cx).expect("it is a memref");
    let ty = matrix.vector_type(b.cx);
    let load = |distance| {
        let index = b.binary_with(arith::AddI::DEF, first, distance);
        memref::Load::build(b, stored, buffer, &[index])
    };
    let lanes: Values = distances.map(load).collect();
    let loaded = vector::FromElements::build(b, ty.with_element(b.cx, stored), &lanes);
    same_bits(b, loaded, ty)
}

fn store(b: &mut Builder, id: Op, matrix: Matrix) {
    let op = gpu::SubgroupMmaStoreMatrix(b.op(id));
    let distances = matrix.distances(op.lead_dimension(), op.transpose());
    let buffer = op.dst_memref();
    let first = op.indices()[0];
    let value = op.src();
    let stored = b.ty(buffer).element(b.cx).expect("it is a memref");
    let value = same_bits(b, value, b.ty(value).with_element(b.cx, stored));
    for (at, distance) in (0..).zip(distances) {
        let index = b.binary_with(arith::AddI::DEF, first, distance);
        let lane = vector::Extract::build(b, stored, value, &[], &[at]);
        memref::Store::build(b, lane, buffer, &[index]);
    }
}

fn same_bits(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { arith::Bitcast::build(b, ty, value) }
}
