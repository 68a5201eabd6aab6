//! Ops that pass control, and values unchanged, into their regions and out of them.

use smallvec::{SmallVec, smallvec};

use crate::{OpRef, RegionRef, Trait, Value};

/// A place that control comes from or goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionPoint {
    /// Before the op, or after it.
    Outside,
    /// The region of this number.
    Region(usize),
}

pub type RegionPoints = SmallVec<[RegionPoint; 2]>;

/// Values that go outside become the op's results. Those that go to a region become its last
/// arguments; any before those are the op's own, such as an induction variable.
pub struct RegionBranch {
    /// Where control may go next from this point.
    pub successors: fn(OpRef, RegionPoint) -> RegionPoints,
    /// The operands that it hands on when it is entered.
    pub entry_operands: fn(OpRef<'_>) -> &[Value],
}

impl RegionBranch {
    /// For an op that runs one of its regions once. An empty region stands for running none.
    pub const ONE_OF: Self = Self {
        successors: |op, from| match from {
            RegionPoint::Outside => {
                let point = |(index, region): (usize, RegionRef)| {
                    if region.is_empty() {
                        RegionPoint::Outside
                    } else {
                        RegionPoint::Region(index)
                    }
                };
                op.regions().enumerate().map(point).collect()
            }
            RegionPoint::Region(_) => smallvec![RegionPoint::Outside],
        },
        entry_operands: |_| &[],
    };

    /// For an op that runs its only region any number of times, starting with these operands.
    pub const fn repeating(entry_operands: fn(OpRef<'_>) -> &[Value]) -> Self {
        Self {
            successors: |_, _| smallvec![RegionPoint::Region(0), RegionPoint::Outside],
            entry_operands,
        }
    }
}

impl<'a> OpRef<'a> {
    /// For a terminator that gives control back to a region-branch op: the operands that it hands on.
    #[inline]
    pub fn forwarded_operands(self) -> Option<&'a [Value]> {
        let def = self.def();
        let operands = match def.forwards {
            Some(forwards) => forwards(self),
            None if def.has(Trait::ReturnLike) && def.function_exit.is_none() => self.operands(),
            None => return None,
        };
        self.parent()?.def().region_branch.map(|_| operands)
    }

    /// For a region-branch op: the operands that it hands on when it is entered.
    pub fn entry_operands(self) -> Option<&'a [Value]> {
        self.def().region_branch.map(|interface| (interface.entry_operands)(self))
    }

    /// Whether it is a region-branch op, or a terminator that hands values to one.
    #[inline]
    pub fn branches_between_regions(self) -> bool {
        self.def().region_branch.is_some() || self.forwarded_operands().is_some()
    }

    /// Whether it is a region-branch op whose regions hand values to each other, as a loop's do.
    pub fn carries_values(self) -> bool {
        let Some(interface) = self.def().region_branch else { return false };
        let leads_inside = |region| {
            let successors = (interface.successors)(self, RegionPoint::Region(region));
            successors.iter().any(|&point| point != RegionPoint::Outside)
        };
        (0..self.region_count()).any(leads_inside)
    }

    /// Whether all it does is to run its only region, which has no arguments, exactly once.
    #[inline]
    pub fn only_wraps_region(self) -> bool {
        let Some(interface) = self.def().region_branch else { return false };
        let leads = |from, to| (interface.successors)(self, from)[..] == [to];
        self.region_count() == 1
            && !self.has(Trait::PositionalBlocks)
            && leads(RegionPoint::Outside, RegionPoint::Region(0))
            && leads(RegionPoint::Region(0), RegionPoint::Outside)
            && self.region(0).arguments().is_empty()
    }

    /// For a region-branch op, or a terminator of one of its regions: visits each operand that it
    /// hands on, with each block argument or result that the operand may become.
    pub fn for_each_flow(self, mut visit: impl FnMut(Value, Value)) {
        let Some((owner, from, values)) = self.flow_source() else { return };
        let interface = owner.def().region_branch.expect("values flow through a region branch");
        for successor in (interface.successors)(owner, from) {
            match successor {
                RegionPoint::Outside => {
                    for (&value, result) in values.iter().zip(owner.results()) {
                        visit(value, result);
                    }
                }
                RegionPoint::Region(index) => {
                    let arguments = owner.region(index).arguments();
                    let inputs = &arguments[arguments.len() - values.len()..];
                    for (&value, &argument) in values.iter().zip(inputs) {
                        visit(value, argument);
                    }
                }
            }
        }
    }

    /// The region-branch op that this op hands values to, from where, and which.
    pub fn flow_source(self) -> Option<(OpRef<'a>, RegionPoint, &'a [Value])> {
        if let Some(operands) = self.entry_operands() {
            return Some((self, RegionPoint::Outside, operands));
        }
        let values = self.forwarded_operands()?;
        let region = self.block()?.region()?;
        let owner = region.parent()?;
        let index = owner.regions().position(|other| other.id == region.id)?;
        Some((owner, RegionPoint::Region(index), values))
    }
}
