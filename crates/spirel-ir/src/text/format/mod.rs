//! Syntax strings: compiled on first use into a [`Plan`], which parses and prints.
//!
//! The notation is that of MLIR's `assemblyFormat`: `` `literal` ``, `$name`, `operands`,
//! `type(...)`, `functional-type(..., ...)`, `attr-dict`, `attr-dict-with-keyword`, optional groups
//! `(... $anchor^ ...)?` and `(...):(...)?`, `oilist(... | ...)`, and `custom<Name>(...)`.
//! `custom<DynamicIndexList>` is always there; an op lists other directives in `directives`.

mod compile;
mod direct;
mod draft;
mod index_list;
mod parse;
mod print;

use std::sync::OnceLock;

pub(super) use self::direct::Direct;
pub use self::draft::Draft;
use super::{Parser, Printer};
use crate::def::constraint::Derivation;
use crate::{Context, OpRef, Result, Type};

/// What is made of an op's declaration on first use.
#[derive(Default)]
pub struct Compiled {
    pub(crate) plan: OnceLock<Plan>,
    pub(crate) rules: OnceLock<Vec<Rule>>,
}

impl Compiled {
    pub const fn new() -> Self {
        Self { plan: OnceLock::new(), rules: OnceLock::new() }
    }
}

/// The compiled syntax string of an op.
pub struct Plan {
    steps: Vec<Step>,
    /// How to find the types that the text leaves out, in an order that works.
    inferences: Vec<Inference>,
    /// A bit for each property that has a place of its own, and so stays out of `attr-dict`.
    placed_props: u64,
    /// Whether to try [`Direct`] first.
    pub(super) is_direct: bool,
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

#[repr(u8)]
enum Action {
    Literal(&'static str),
    /// A literal that is one punctuation mark.
    Mark(u8),
    Space,
    Newline,
    Part(Arg),
    /// The one operand of this group.
    Operand(usize),
    /// The type of the one member of this group.
    Type(usize),
    /// A unit property that is the anchor of its group.
    Flag(usize),
    AttrDict {
        keyword: bool,
    },
    FunctionType(Arg, Arg),
    Custom(&'static Directive, Vec<Arg>),
    Optional {
        anchor: Arg,
        /// What `present` begins with, if that is a literal.
        first_byte: Option<u8>,
        present: Vec<Step>,
        absent: Vec<Step>,
    },
    /// `oilist`: optional groups in any order.
    AnyOrder(Vec<Step>),
}
