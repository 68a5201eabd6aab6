//! Ops that update some of their operands, and those among them that are a nest of loops.

use std::ops::Range;

use smallvec::SmallVec;

use crate::affine::AffineMap;
use crate::{BlockRef, Context, OpDef, OpRef, Result, Trait, Value};

/// For each operand, a map from the induction variables to its indices.
pub type IndexingMaps = SmallVec<[AffineMap; 4]>;
pub type IteratorKinds = SmallVec<[IteratorKind; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IteratorKind {
    Parallel,
    Reduction,
}

/// The loops of a structured op, and which elements each iteration works on.
pub struct Indexing {
    pub maps: IndexingMaps,
    pub iterators: IteratorKinds,
}

pub struct StructuredLike {
    /// Fails only for an op that does not verify.
    pub indexing: fn(OpRef) -> Result<Indexing>,
    /// How many of its operands are inputs. The rest are its outputs, and so its destinations.
    pub input_count: fn(OpRef) -> usize,
}

impl OpDef {
    /// It is a nest of loops around its only region.
    pub const fn structured(&mut self, interface: &'static StructuredLike) -> &mut Self {
        self.structured = Some(interface);
        self.traits([Trait::Reads, Trait::Writes, Trait::RecursiveEffects])
    }

    /// This group of operands is its destinations: see [`OpRef::destinations`].
    pub const fn updates(&mut self, group: &str) -> &mut Self {
        self.destination_group = Some(self.group_number(group));
        self
    }

    #[inline]
    pub const fn has_destinations(&self) -> bool {
        self.destination_group.is_some() || self.structured.is_some()
    }
}

/// A structured op as loops, operands, indexing maps and a body.
pub struct Structured<'a> {
    pub op: OpRef<'a>,
    pub inputs: &'a [Value],
    pub outputs: &'a [Value],
    pub maps: IndexingMaps,
    pub iterators: IteratorKinds,
}

impl<'a> Structured<'a> {
    /// Fails for an op that is not structured, or that does not verify.
    pub fn of(op: OpRef<'a>) -> Result<Self> {
        let interface = op.def().structured.ok_or_else(|| op.error("is no structured op"))?;
        let Indexing { maps, iterators } = (interface.indexing)(op)?;
        let (inputs, outputs) = op.operands().split_at((interface.input_count)(op));
        Ok(Self { op, inputs, outputs, maps, iterators })
    }

    /// It takes an element of each operand, and yields a new one for each output.
    pub fn body(&self) -> BlockRef<'a> {
        self.op.region(0).block()
    }

    /// Whether the output that is operand number `operand` gets all its elements anew, so that
    /// what it held plays no part.
    pub fn overwrites(&self, operand: usize) -> bool {
        self.maps[operand].is_identity(self.op.cx())
            && !self.op.body.is_used(self.body().arguments()[operand])
    }

    /// An operand and a dimension of it whose size is the length of a loop.
    pub fn source_of_length(&self, cx: &Context, dim: usize) -> Option<(usize, usize)> {
        let induction_var = cx.affine_dim(dim as u32);
        self.maps.iter().enumerate().find_map(|(operand, map)| {
            Some((operand, map.results.iter().position(|&index| index == induction_var)?))
        })
    }
}

impl<'a> OpRef<'a> {
    #[inline]
    pub fn is_structured(self) -> bool {
        self.def().structured.is_some()
    }

    /// The operands that it updates. A memref among them is written in place. For each tensor
    /// among them it has a result, in order, which is the updated copy.
    pub fn destinations(self) -> &'a [Value] {
        &self.operands()[self.destination_range()]
    }

    /// Where its [`destinations`](Self::destinations) lie among its operands.
    pub fn destination_range(self) -> Range<usize> {
        let def = self.def();
        match def.structured {
            Some(interface) => (interface.input_count)(self)..self.operands().len(),
            None => def.destination_group.map_or(0..0, |group| self.operand_range(group)),
        }
    }
}
