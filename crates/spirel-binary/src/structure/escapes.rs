//! Values that are defined in a construct and used after it.

use smallvec::SmallVec;
use spirel_ir::grammar::{Opcode, StorageClass};
use spirel_ir::prelude::*;
use spirel_ir::{Cfg, DominatorTree, Region, Use};
use spirel_spirv::extended::{Alias, InstructionId};

use super::{FUNCTION, Structurer};
use crate::edges::Values;

/// Tells where in a region a value is sure to be defined.
pub(super) struct Reach {
    region: Region,
    /// A loop's header, which all but the region's entry come after.
    header: Block,
    graph: Option<(Cfg, DominatorTree)>,
}

impl Reach {
    pub fn new(region: Region, header: Block) -> Self {
        Self { region, header, graph: None }
    }

    /// Whether `value` is defined on every way to the end of `block`.
    pub fn reaches(&mut self, body: &Body, value: Value, block: Block) -> bool {
        let Some(definer) = body.defining_block(value).map(|definer| definer.id) else {
            return false;
        };
        if definer == block || definer == self.header {
            return true;
        }
        let (cfg, tree) = self.graph.get_or_insert_with(|| {
            let cfg = Cfg::of(body.region(self.region));
            let tree = DominatorTree::new(&cfg.predecessors);
            (cfg, tree)
        });
        cfg.number(definer)
            .zip(cfg.number(block))
            .is_some_and(|(from, to)| tree.dominates(from, to))
    }
}

/// Whether `op` gives a pointer or a handle, which no phi may take, and may be done again later.
fn is_repeatable(op: OpRef) -> bool {
    let opcode = match op.def().encoding {
        Some(Encoding::Core(opcode)) => Some(opcode),
        _ => InstructionId::of(op).map(InstructionId::opcode),
    };
    let cx = op.cx();
    let is_handle = || {
        let ty = op.result_type().data(cx);
        matches!(
            ty,
            TypeData::Pointer { .. }
                | TypeData::Image(_)
                | TypeData::SampledImage(_)
                | TypeData::Record(..)
        )
    };
    match opcode {
        Some(
            Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::UntypedAccessChainKHR
            | Opcode::UntypedInBoundsAccessChainKHR
            | Opcode::ImageTexelPointer
            | Opcode::Image
            | Opcode::SampledImage,
        ) => true,
        Some(Opcode::Load) => {
            let class = op.operand_types().next().and_then(|ty| ty.as_pointer(cx));
            is_handle() && class.is_some_and(|(_, class)| class == StorageClass::UniformConstant)
        }
        Some(Opcode::CopyObject) => is_handle(),
        _ => op.kind() == Alias::KIND && is_handle(),
    }
}

impl Structurer<'_> {
    fn uses_outside(&self, construct: usize, value: Value) -> impl Iterator<Item = Use> {
        self.b.uses(value).filter(move |used| {
            let home = self.b.op(used.op).block().and_then(|block| self.home(block.id));
            !self.is_within(home.unwrap_or(FUNCTION), construct)
        })
    }

    /// The values that the construct must yield. Pointers and handles are computed again instead.
    pub(super) fn escapes(&mut self, construct: usize, blocks: &[Block]) -> Values {
        let mut escapes = Values::new();
        let is_used_outside =
            |this: &Self, value| this.uses_outside(construct, value).next().is_some();
        // Backwards, since a copy is one more use of the operands that it has.
        for &block in blocks.iter().rev() {
            let mut next = self.b.block(block).last().map(|op| op.id);
            while let Some(op) = next {
                next = self.b.op(op).prev().map(|op| op.id);
                for result in self.b.op(op).results().rev() {
                    if is_used_outside(self, result) && !self.repeat_outside(construct, op) {
                        escapes.push(result);
                    }
                }
            }
            let arguments = self.b.block(block).arguments().iter().rev().copied();
            escapes.extend(arguments.filter(|&argument| is_used_outside(self, argument)));
        }
        escapes.reverse();
        escapes
    }

    /// Copies `op` before each of its users outside the construct, if it is one to repeat.
    fn repeat_outside(&mut self, construct: usize, op: Op) -> bool {
        if !is_repeatable(self.b.op(op)) {
            return false;
        }
        let uses: SmallVec<[Use; 4]> =
            self.uses_outside(construct, self.b.op(op).result(0)).collect();
        let Some(left) = self.copies_left.checked_sub(uses.len()) else { return false };
        self.copies_left = left;
        for used in uses {
            let mut state = OpState::of(self.b.op(op));
            self.b.go_before(used.op);
            let copy = self.b.insert(&mut state);
            let result = self.b.op(copy).result(0);
            self.b.set_operand(used.op, used.index, result);
        }
        true
    }

    pub(super) fn replace_outside(&mut self, construct: usize, old: Value, new: Value) {
        let uses: SmallVec<[Use; 4]> = self.uses_outside(construct, old).collect();
        uses.into_iter().for_each(|used| self.b.set_operand(used.op, used.index, new));
    }
}
