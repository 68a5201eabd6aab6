//! The region of a structured op, a `tensor.generate` or a `tensor.pad`: what it needs and costs.

use spirel_dialects::{arith, cf, linalg, math, tensor};
use spirel_ir::{BlockRef, OpRef, Trait, Value};

pub(crate) fn has_payload(op: OpRef) -> bool {
    op.is_structured() || matches!(op.kind(), tensor::Generate::KIND | tensor::Pad::KIND)
}

/// The values of payloads that a used result, or an assertion, depends on.
#[derive(Default)]
pub(super) struct LiveValues(Vec<bool>);

impl LiveValues {
    pub fn contains(&self, value: Value) -> bool {
        self.0.get(value.index()).is_some_and(|&is_live| is_live)
    }

    /// Whether `op`, of a payload that was marked, has to run.
    pub fn needs(&self, op: OpRef) -> bool {
        op.results().any(|result| self.contains(result)) || has_assert(op)
    }

    /// Marks `root`, and all in `payload` that a marked value depends on.
    pub fn mark(&mut self, payload: BlockRef, root: Option<Value>) {
        self.0.resize(payload.body.value_bound(), false);
        if let Some(root) = root {
            self.0[root.index()] = true;
        }
        let terminator = payload.last().expect("a payload has a terminator");
        for op in std::iter::successors(terminator.prev(), |op| op.prev()) {
            if self.needs(op) {
                op.walk_deep(&mut |inner| {
                    for operand in inner.operands() {
                        self.0[operand.index()] = true;
                    }
                });
            }
        }
    }
}

fn has_assert(op: OpRef) -> bool {
    let mut found = false;
    op.walk_deep(&mut |inner| found |= inner.kind() == cf::Assert::KIND);
    found
}

/// Whether a payload gives the same elements whenever it runs. One that reads a memref does not.
pub(super) fn is_movable(payload: BlockRef) -> bool {
    let cx = payload.body.cx();
    let mut is_movable = true;
    for op in payload.ops() {
        op.walk_deep(&mut |op| {
            let is_pure = op.has(Trait::NoEffect)
                || op.has(Trait::RecursiveEffects) && !op.def().touches_memory();
            is_movable &= (is_pure || op.kind() == cf::Assert::KIND)
                && !op.result_types().any(|ty| ty.is_tensor(cx));
        });
    }
    is_movable
}

/// What computing one element takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    /// The ops that do more than to fetch a number or to change its type.
    pub arithmetic: u32,
    /// Whether one of those takes tens of instructions.
    pub is_expensive: bool,
    pub has_assert: bool,
}

impl Work {
    pub fn of_payload(payload: BlockRef, live: &LiveValues) -> Self {
        let mut work = Self::default();
        for op in payload.ops().filter(|&op| live.needs(op)) {
            op.walk_deep(&mut |op| work.add(op));
        }
        work
    }

    pub fn add(&mut self, op: OpRef) {
        self.has_assert |= op.kind() == cf::Assert::KIND;
        let is_root = matches!(op.kind(), math::Sqrt::KIND | math::Rsqrt::KIND | math::AbsF::KIND);
        self.is_expensive |= op.def().dialect() == "math" && !is_root || op.as_loop().is_some();
        self.arithmetic += u32::from(!is_free(op));
    }
}

fn is_free(op: OpRef) -> bool {
    let is_conversion = matches!(
        op.kind(),
        arith::ExtF::KIND
            | arith::TruncF::KIND
            | arith::ExtSI::KIND
            | arith::ExtUI::KIND
            | arith::TruncI::KIND
            | arith::SIToFP::KIND
            | arith::UIToFP::KIND
            | arith::IndexCast::KIND
            | arith::Bitcast::KIND
    );
    // Exporters spell a broadcast that may or may not be needed as a `select` of indices.
    let chooses_index = matches!(op.kind(), arith::CmpI::KIND | arith::Select::KIND)
        && op.operand_type(1) == spirel_ir::Type::INDEX;
    is_conversion
        || chooses_index
        || op.has(Trait::ConstantLike)
        || matches!(op.kind(), linalg::Index::KIND | tensor::Extract::KIND)
}
