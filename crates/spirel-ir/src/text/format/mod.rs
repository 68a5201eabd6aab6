//! Syntax strings: compiled on first use into a [`Plan`], which parses and prints.
//!
//! The notation is that of MLIR's `assemblyFormat`: `` `literal` ``, `$name`, `operands`,
//! `type(...)`, `functional-type(..., ...)`, `attr-dict`, `attr-dict-with-keyword`, optional groups
//! `(... $anchor^ ...)?` and `(...):(...)?`, `oilist(... | ...)`, and `custom<Name>(...)`.
//! `custom<DynamicIndexList>` is always there; an op lists other directives in `directives`.

mod compile;
mod draft;
mod index_list;
mod parse;
mod print;

pub use self::draft::Draft;
use super::{Parser, Printer};
use crate::def::constraint::Derivation;
use crate::{Context, OpRef, Result, Type};

/// The compiled syntax string and type rules of an op.
pub struct Plan {
    steps: Vec<Step>,
    /// How to find the types that the text leaves out, in an order that works.
    inferences: Vec<Inference>,
    /// A bit for each property that has a place of its own, and so stays out of `attr-dict`.
    placed_props: u64,
    pub(crate) rules: Vec<Rule>,
}

/// A [`TypeRule`](crate::def::TypeRule) with groups by number: operands first, then results.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Same { target: usize, source: usize },
    Derived { target: usize, source: usize, by: &'static Derivation },
    OfProp { target: usize, prop: usize },
}

#[derive(Clone, Copy)]
enum Inference {
    Rule(Rule),
    Exact { target: usize, make: fn(&Context) -> Type },
}

/// A part of an op that a syntax string names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Operand(usize),
    AllOperands,
    /// The types of a group: operands are numbered first, then results.
    Types(usize),
    OperandTypes,
    ResultTypes,
    Prop(usize),
    Region(usize),
    Successor(usize),
}

/// What `custom<name>(args)` does. It prints after one space.
pub struct Directive {
    pub name: &'static str,
    pub parse: for<'s> fn(&mut Parser<'s>, &mut Draft<'s, '_>, &[Arg]) -> Result,
    pub print: fn(&mut Printer, OpRef, &[Arg]),
}

struct Step {
    space_before: bool,
    action: Action,
}

enum Action {
    Literal(&'static str),
    Space,
    Newline,
    Part(Arg),
    /// A unit property that is the anchor of its group.
    Flag(usize),
    AttrDict {
        keyword: bool,
    },
    FunctionType(Arg, Arg),
    Custom(&'static Directive, Vec<Arg>),
    Optional {
        anchor: Arg,
        present: Vec<Step>,
        absent: Vec<Step>,
    },
    /// `oilist`: optional groups in any order.
    AnyOrder(Vec<Step>),
}
