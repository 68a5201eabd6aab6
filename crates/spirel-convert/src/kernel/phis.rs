//! The results of a loop or a selection as results of its construct, which are phis in a binary.

use super::memory::refuse_pointers;
use crate::prelude::*;
use crate::rules::scf::Exit;

pub struct Phis;

impl Exit for Phis {
    fn prepare(_: &mut Lowering, op: OpRef) -> Lowered<Self> {
        refuse_pointers(op)?;
        Ok(Self)
    }

    fn leave<'v>(&self, _: &mut Lowering, results: &'v [Value]) -> &'v [Value] {
        results
    }

    fn receive(self, _: &mut Lowering, merged: Values) -> Values {
        merged
    }
}
