//! Functions, the calls of them, and the ways out of them.

use crate::{Attr, Block, Builder, OpRef, RegionRef, Trait, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The function of this name in the same module.
    Symbol(Attr),
    Value(Value),
}

/// What a call-like op does. Its results are those of the callee.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Callee,
    pub arguments: &'a [Value],
}

/// How a terminator leaves its function, from however deep in its regions.
#[derive(Clone, Copy)]
pub enum FunctionExit {
    /// To the caller, with its operands. `branch` builds the jump of its own dialect that stands
    /// for it once the function is inlined.
    Return { branch: fn(&mut Builder, &[Value], Block) },
    /// It ends the whole thread.
    Abort,
}

impl<'a> OpRef<'a> {
    #[inline]
    pub fn as_call(self) -> Option<Call<'a>> {
        self.def().call.map(|describe| describe(self))
    }

    /// The name of what it calls, if it is a direct call.
    #[inline]
    pub fn called_symbol(self) -> Option<Attr> {
        match self.as_call()?.callee {
            Callee::Symbol(name) => Some(name),
            Callee::Value(_) => None,
        }
    }

    /// What a call of it runs; none unless it is a function that is defined here.
    pub fn callable_region(self) -> Option<RegionRef<'a>> {
        self.has(Trait::FunctionLike).then(|| self.region(0)).filter(|region| !region.is_empty())
    }

    /// Whether it returns from its function.
    #[inline]
    pub fn is_return(self) -> bool {
        matches!(self.def().function_exit, Some(FunctionExit::Return { .. }))
    }
}
