//! Reduces vector code to what SPIR-V has: rows of 2, 3 or 4 lanes, and simple ops on them.
//!
//! Any other vector becomes the list of its scalars, and any other op works on such lists. Devices
//! run each lane on its own anyway, so nothing is lost, and one rule for an op serves every shape.

mod carry;
mod elementwise;
mod guard;
mod lanes;
mod memory;
mod rearrange;
mod reduce;

use spirel_dialects::{arith, gpu, ub, vector};
use spirel_ir::ValueRange;
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::pass::Pass;
use spirel_ir::prelude::*;
use spirel_spirv::TargetEnv;

use self::lanes::{Lanes, Legal, Scalarizer};
pub(crate) use self::reduce::neutral_element;
use crate::numbers::Widths;

pub static LEGALIZE_VECTORS: Pass = Pass::new(
    "spirel-legalize-vectors",
    "Breaks vectors that SPIR-V lacks into scalars, and vector accesses into those of elements. A kernel with such accesses gets `spirel.coalesce`.",
    |run| {
        let is_kernel = run.op().cast::<gpu::Func>().is_some_and(gpu::Func::is_kernel);
        if is_kernel && run.body().ops_of(accesses_neighbours).next().is_some() {
            let kernel = run.op().id;
            run.module.body.set_attr(kernel, crate::COALESCE, Some(Attr::UNIT));
        }
        let widths = Widths::of(&TargetEnv::of(run));
        run.body().for_each_body(&|cx, body| legalize_vectors(cx, body, widths))
    },
);

fn accesses_neighbours(def: &OpDef) -> bool {
    use vector::{Load, Store, TransferRead, TransferWrite};
    matches!(def.kind, Load::KIND | Store::KIND | TransferRead::KIND | TransferWrite::KIND)
}

/// The most ops that one body may grow by.
const MOST_NEW_OPS: usize = 1 << 21;

/// Leaves in `body` only vectors of rank 1 and 2 to 4 lanes, and of the `vector` dialect only
/// `extract`, `insert`, `broadcast`, `shuffle`, `from_elements`, `fma`, `reduction` and `bitcast`.
/// Memory is then reached through `memref.load` and `memref.store`.
pub(crate) fn legalize_vectors(cx: &Context, body: &mut Body, widths: Widths) -> Result {
    legalize(cx, body, Legal { widths, keeps_wide_lanes: true })
}

/// Also breaks up the vectors of integers that the target holds in two words. No memref has them.
pub(crate) fn legalize_wide_vectors(cx: &Context, body: &mut Body, widths: Widths) -> Result {
    legalize(cx, body, Legal { widths, keeps_wide_lanes: false })
}

fn legalize(cx: &Context, body: &mut Body, legal: Legal) -> Result {
    let has_foreign_types = body.has_type(|ty| !ty.is_fixed() && !legal.is_native(cx, ty));
    let may_need_work = |def: &OpDef| has_foreign_types || def.dialect() == "vector";
    if !body.ops_of(may_need_work).any(|op| needs_work(op, legal)) {
        return Ok(());
    }
    let mut work = body.find_ops(may_need_work);
    work.retain(|&op| needs_work(body.op(op), legal));
    let Some(&first) = work.first() else { return Ok(()) };
    let limit = body.op_bound() + MOST_NEW_OPS;
    let mut s = Scalarizer::new(Builder::before(cx, body, first), legal);
    let blocks = s.split_block_arguments()?;
    for &op in &work {
        // What is in a `vector.mask` is done along with it.
        if s.b.op(op).parent().is_none_or(|parent| parent.kind() != vector::Mask::KIND) {
            s.b.go_before(op);
            s.expand(op, None)?;
            ensure!(
                s.b.op_bound() <= limit,
                s.b.op(op),
                "makes the vector code of this kernel too large"
            );
        }
    }
    // The old ops stay until here, as a block that comes earlier may still name their results.
    for op in work.into_iter().rev() {
        s.b.erase(op);
    }
    s.remove_old_arguments(&blocks);
    Ok(())
}

fn needs_work(op: OpRef, legal: Legal) -> bool {
    let cx = op.cx();
    let is_foreign = |value| !op.ty(value).is_fixed() && !legal.is_native(cx, op.ty(value));
    if op.operands().iter().copied().any(is_foreign) || op.results().any(is_foreign) {
        return true;
    }
    let is_plain = |position: &[i64]| matches!(position, [index] if *index != vector::POISON_INDEX);
    let is_simple = match op.kind() {
        vector::Extract::KIND => is_plain(vector::Extract(op).static_position()),
        vector::Insert::KIND => is_plain(vector::Insert(op).static_position()),
        vector::Broadcast::KIND => !op.ty(vector::Broadcast(op).source()).is_vector(cx),
        vector::BitCast::KIND => {
            // A boolean has no bits, and a number that is held in a wider one has too many.
            let has_its_size = |ty: Type| {
                let scalar = ty.scalar(cx);
                scalar.bit_width(cx).is_some_and(|bits| legal.widths.has_int(bits))
            };
            let source_type = op.ty(vector::BitCast(op).source());
            has_its_size(source_type) && has_its_size(op.result_type())
        }
        vector::Shuffle::KIND
        | vector::FromElements::KIND
        | vector::FMA::KIND
        | vector::Print::KIND
        | vector::TypeCast::KIND => true,
        vector::Reduction::KIND => {
            // An emulated float is rounded after each step.
            legal.widths.emulated_float(cx, op.result_type()).is_none()
                && op.parent().is_none_or(|parent| parent.kind() != vector::Mask::KIND)
        }
        _ => op.def().dialect() != "vector",
    };
    !is_simple
}

/// Whether `op` hands its vectors to a block, a region or its results, and does nothing else to them.
fn only_passes_on(op: OpRef) -> bool {
    op.branches_between_regions() || op.def().successor_operands.is_some()
}

impl Scalarizer<'_> {
    /// Builds the scalar form of `op`. `mask` is that of the `vector.mask` around it.
    fn expand(&mut self, op: Op, mask: Option<&[Value]>) -> Result {
        self.check_sizes(op)?;
        let lanes = match self.b.op(op).kind() {
            arith::Constant::KIND => self.constant(op)?,
            ub::Poison::KIND => self.poison(self.b.op(op).result_type()),
            vector::Step::KIND => self.step(op),
            vector::CreateMask::KIND | vector::ConstantMask::KIND => self.box_mask(op),
            vector::FromElements::KIND | vector::ToElements::KIND | vector::ShapeCast::KIND => {
                self.all_operand_lanes(op)
            }
            vector::Broadcast::KIND => self.broadcast(op),
            vector::Extract::KIND => self.extract(op),
            vector::Insert::KIND => self.insert(op),
            vector::Shuffle::KIND => self.shuffle(op),
            vector::Transpose::KIND => self.transpose(op),
            vector::Interleave::KIND => self.interleave(op),
            vector::Deinterleave::KIND => self.deinterleave(op),
            vector::ExtractStridedSlice::KIND => self.extract_slice(op),
            vector::InsertStridedSlice::KIND => self.insert_slice(op),
            vector::BitCast::KIND => self.bitcast(op)?,
            vector::Reduction::KIND => self.reduction(op, mask),
            vector::MultiDimReduction::KIND => self.multi_reduction(op, mask),
            vector::Scan::KIND => self.scan(op),
            vector::Contraction::KIND => self.contraction(op, mask)?,
            vector::OuterProduct::KIND => self.outer_product(op, mask),
            vector::TransferRead::KIND | vector::TransferWrite::KIND => self.transfer(op, mask)?,
            vector::Load::KIND | vector::Store::KIND => self.unmasked_access(op)?,
            vector::MaskedLoad::KIND
            | vector::MaskedStore::KIND
            | vector::ExpandLoad::KIND
            | vector::CompressStore::KIND
            | vector::Gather::KIND
            | vector::Scatter::KIND => self.masked_access(op, mask)?,
            vector::Mask::KIND => self.masked(op)?,
            gpu::Shuffle::KIND | gpu::Rotate::KIND | gpu::SubgroupReduce::KIND => {
                self.elementwise(op)
            }
            UnrealizedCast::KIND if UnrealizedCast(self.b.op(op)).changes_only_signedness() => {
                self.elementwise(op)
            }
            _ if only_passes_on(self.b.op(op)) => {
                self.carry(op);
                return Ok(());
            }
            _ if self.b.op(op).has(Elementwise) => self.elementwise(op),
            _ => {
                return Err(self
                    .b
                    .op(op)
                    .error("takes only vectors of rank 1 that have 2, 3 or 4 elements here"));
            }
        };
        self.define_all(self.b.op(op).results(), &lanes);
        Ok(())
    }

    /// Gives each of `results` as many of `lanes` as it has elements.
    fn define_all(&mut self, results: ValueRange, mut lanes: &[Value]) {
        for result in results {
            let own;
            (own, lanes) = lanes.split_at(self.lane_count(self.b.ty(result)));
            self.define(result, own);
        }
    }

    fn masked(&mut self, op: Op) -> Result<Lanes> {
        let this = vector::Mask(self.b.op(op));
        let mask = this.mask();
        let passthru = this.passthru();
        let inner = this.masked_op().map(|inner| inner.id);
        let end = this.mask_region().block().last().map(|end| end.id);
        let mask = self.lanes(mask);
        if let Some(inner) = inner {
            self.expand(inner, Some(&mask))?;
        }
        let mut lanes = end.map(|end| self.all_operand_lanes(end)).unwrap_or_default();
        if let Some((passthru, inner)) = passthru.zip(inner) {
            let mask = self.mask_of_result(inner, mask);
            for ((lane, other), &bit) in lanes.iter_mut().zip(self.lanes(passthru)).zip(&mask) {
                *lane = self.choose(self.guard_of(bit), *lane, other);
            }
        }
        Ok(lanes)
    }
}
