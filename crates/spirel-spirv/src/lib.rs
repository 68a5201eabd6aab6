//! The SPIR-V dialect: its types, attributes and ops, and what each needs of a target.
//!
//! Internal to spirel: its API may change in any release. An op lists its operands, and its
//! properties, in the order in which its instruction has them.

mod attrs;
pub mod constraints;
mod described;
pub mod extended;
mod folds;
mod ops;
pub mod passes;
mod promote;
pub mod props;
mod reach;
mod requirements;
mod rules;
mod syntax;
mod target;
pub mod types;

use spirel_ir::Dialect;

pub use self::attrs::*;
pub use self::described::{
    TARGET_DESCRIPTION, attach_target, described_target, float_controls, is_for_webgpu,
    states_webgpu,
};
pub use self::ops::*;
pub use self::reach::References;
pub use self::requirements::*;
pub use self::target::{Lack, TargetEnv};

pub static DIALECT: Dialect = Dialect {
    families: ops::FAMILIES,
    enums: attrs::ENUMS,
    attrs: attrs::RECORDS,
    types: types::RECORDS,
    parse_type: Some(types::parse),
    print_type: Some(types::print),
    constant: Some(ops::materialize_constant),
    verify_attrs: Some(attrs::verify_on_op),
    verify_signature_attr: Some(attrs::verify_in_signature),
    ..Dialect::named("spirv")
};

/// All that a file of op declarations needs.
mod prelude {
    pub use spirel_ir::grammar::{self, Opcode, Scope, StorageClass};
    pub use spirel_ir::prelude::*;

    pub use crate::constraints::*;
    pub(crate) use crate::folds;
    pub(crate) use crate::rules::*;
    pub use crate::{props, types};
}
