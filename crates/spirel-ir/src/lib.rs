//! The IR: types, attributes, ops and their declarations, the verifier, and MLIR's text form.
//!
//! Internal to spirel: its API may change in any release. This crate knows no op but those of the
//! builtin dialect; the others are declared with [`ops!`] and handed in through a [`Registry`].

pub mod affine;
pub mod attrs;
mod body;
mod builder;
pub mod builtin;
mod context;
pub mod def;
mod diagnostic;
mod dominance;
mod input;
pub mod interfaces;
mod intern;
mod loc;
mod mixed;
pub mod pass;
pub mod rewrite;
mod source;
mod symbols;
pub mod text;
mod threads;
pub mod types;
mod verify;

pub use attrs::{Attr, AttrData, Blob, NamedAttr};
pub use body::{
    Block, BlockRef, Body, Mapping, Module, Op, OpParts, OpRef, OpState, Region, RegionRef, Use,
    Value, ValueRange,
};
pub use builder::{Builder, Position};
pub use context::Context;
pub use cranelift_entity::packed_option::PackedOption;
pub use def::{Dialect, Folded, LazyDef, OpDef, OpKind, Registry, Trait, View};
pub use diagnostic::{Diagnostic, Result, nearest_name};
pub use dominance::{Cfg, DominatorTree};
pub use input::Input;
pub use loc::{FilePosition, Loc};
pub use mixed::{Mixed, MixedList};
pub use source::{BYTECODE_MAGIC, Source};
pub use spirel_grammar as grammar;
pub use symbols::{SymbolTable, for_each_reference};
pub use types::{DYNAMIC, FloatKind, Signedness, Type, TypeData};
pub use verify::{Verifier, check_shape, verify, verify_all};

/// A dense table by value, which grows as it is written.
pub type ValueTable<T> = cranelift_entity::SecondaryMap<Value, T>;

/// How deep regions, types, attributes and affine expressions may nest.
pub const MAX_NESTING: usize = 256;

/// All that a file of op declarations needs.
pub mod prelude {
    pub use crate::def::constraint::*;
    pub use crate::def::prop::{self, Defaulted, OptionalOr};
    pub use crate::def::{Encoding, Enumeration, Trait::*, TypeRule::*};
    pub use crate::text::{Draft, Namer, Parser, Printer, RegionStyle};
    pub use crate::{
        Attr, AttrData, Block, Body, Builder, Context, DYNAMIC, Diagnostic, Folded, LazyDef, Loc,
        Op, OpDef, OpRef, OpState, Result, Trait, Type, TypeData, Value, Verifier, View, ensure,
        enums, flags, ops, records,
    };
}
