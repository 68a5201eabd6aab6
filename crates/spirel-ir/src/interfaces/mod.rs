//! The general questions that a pass may ask of any op, so that it need not know op names.
//!
//! An op answers through what its `ops!` declaration sets on its [`OpDef`](crate::OpDef). An op
//! that lacks an interface answers "no" from a trait bit or a null pointer.
//!
//! | Question | Declared with | Asked with |
//! |---|---|---|
//! | What does it do to memory? | `reads`, `writes`, `allocates`, `frees` | [`OpRef::effects`] |
//! | Which elements does it touch? | `access` | [`OpRef::accesses`] |
//! | What is this value a view of? | `view_like` | [`Body::alias`] |
//! | Does it repeat its regions? | `loop_like` | [`OpRef::as_loop`] |
//! | Which values flow through its regions? | `region_branch` | [`OpRef::for_each_flow`] |
//! | Where does a constant send it? | `chooses` | [`OpDef::chooses`](crate::OpDef) |
//! | Is it a variable that may become values? | `local_variable` | [`LocalVariable`] |
//! | What does it call? | `call`, `function_exit` | [`OpRef::as_call`] |
//! | Which operands does it update? | `updates` | [`OpRef::destinations`] |
//! | Is it a nest of loops over whole operands? | `structured` | [`Structured::of`] |

mod access;
mod call;
mod effects;
mod index_map;
mod loops;
mod regions;
mod structured;
mod variable;
mod view;

pub use self::access::{Access, AccessDef, Footprint};
pub use self::call::{Call, Callee, FunctionExit};
pub(crate) use self::effects::EffectTable;
pub use self::effects::{Effect, EffectKind};
pub use self::index_map::{IndexGroup, IndexMap, StridedPart};
pub use self::loops::{Loop, LoopLike, LoopRange, LoopRanges};
pub use self::regions::{RegionBranch, RegionPoint, RegionPoints};
pub use self::structured::{
    Indexing, IndexingMaps, IteratorKind, IteratorKinds, Structured, StructuredLike,
};
pub use self::variable::{LocalVariable, VariableAccess};
pub use self::view::{Alias, DimGroups, DimList, Slice, ViewLike, ViewMap};
#[cfg(doc)]
use crate::{Body, OpRef};
