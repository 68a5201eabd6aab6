//! What the operands, results and regions of an op must be.

use crate::{Context, Type, TypeData};

/// A set of types.
#[derive(Debug)]
pub struct Constraint {
    /// Completes "... must be".
    pub what: &'static str,
    pub accepts: fn(&Context, Type) -> bool,
    /// Its only member, if it is one that a syntax string may leave out.
    pub exact: Option<fn(&Context) -> Type>,
}

impl Constraint {
    pub const fn new(what: &'static str, accepts: fn(&Context, Type) -> bool) -> Self {
        Self { what, accepts, exact: None }
    }

    pub const fn exactly(mut self, make: fn(&Context) -> Type) -> Self {
        self.exact = Some(make);
        self
    }
}

pub const ANY: Constraint = Constraint::new("any type", |_, _| true);
pub const BOOL: Constraint = Constraint::new("i1", |_, ty| ty == Type::I1).exactly(|_| Type::I1);
pub const I32: Constraint = Constraint::new("i32", |_, ty| ty == Type::I32).exactly(|_| Type::I32);
pub const I64: Constraint = Constraint::new("i64", |_, ty| ty == Type::I64).exactly(|_| Type::I64);
pub const INDEX: Constraint =
    Constraint::new("index", |_, ty| ty == Type::INDEX).exactly(|_| Type::INDEX);
pub const INT: Constraint = Constraint::new("an integer", |cx, ty| ty.is_int(cx));
pub const FLOAT: Constraint = Constraint::new("a float", |cx, ty| ty.is_float(cx));
pub const SIGNLESS_OR_INDEX: Constraint =
    Constraint::new("a signless integer or index", |cx, ty| {
        ty == Type::INDEX || ty.is_signless_int(cx)
    });
pub const BOOL_LIKE: Constraint =
    Constraint::new("i1, or a vector or tensor of i1", |cx, ty| ty.scalar(cx) == Type::I1);
pub const INT_LIKE: Constraint =
    Constraint::new("a signless integer or index, or a vector or tensor of those", |cx, ty| {
        (SIGNLESS_OR_INDEX.accepts)(cx, ty.scalar(cx))
    });
pub const FLOAT_LIKE: Constraint =
    Constraint::new("a float, or a vector or tensor of floats", |cx, ty| {
        ty.scalar(cx).is_float(cx)
    });
pub const VECTOR: Constraint = Constraint::new("a vector", |cx, ty| ty.is_vector(cx));
pub const MEMREF: Constraint =
    Constraint::new("a ranked memref", |cx, ty| ty.as_memref(cx).is_some());
pub const ANY_MEMREF: Constraint = Constraint::new("a memref", |cx, ty| ty.is_memref(cx));
pub const TENSOR: Constraint =
    Constraint::new("a ranked tensor", |cx, ty| matches!(ty.data(cx), TypeData::Tensor { .. }));
pub const FUNCTION: Constraint =
    Constraint::new("a function", |cx, ty| ty.as_function(cx).is_some());

/// How many blocks a region may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    Any,
    One,
    AtMostOne,
}

pub const ANY_BLOCKS: Blocks = Blocks::Any;
pub const ONE_BLOCK: Blocks = Blocks::One;
pub const AT_MOST_ONE_BLOCK: Blocks = Blocks::AtMostOne;

/// The constraint of a successor: there is none.
pub const BLOCK: () = ();

/// A function from one type to another.
#[derive(Debug)]
pub struct Derivation {
    /// Completes "... must have", and is followed by the other's name.
    pub what: &'static str,
    pub derive: fn(&Context, Type) -> Option<Type>,
}

pub const ELEMENT: Derivation =
    Derivation { what: "the element type of", derive: |cx, ty| ty.element(cx) };
pub const POINTEE: Derivation =
    Derivation { what: "the pointee type of", derive: |cx, ty| ty.pointee(cx) };
pub const BOOLS_OF_SHAPE: Derivation = Derivation {
    what: "i1 elements in the shape of",
    derive: |cx, ty| Some(ty.with_element(cx, Type::I1)),
};
