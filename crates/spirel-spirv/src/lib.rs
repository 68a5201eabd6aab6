//! The SPIR-V dialect: a file for each family of ops.
//!
//! Internal to spirel: its API may change in any release.

use spirel_ir::Dialect;

pub static DIALECT: Dialect =
    Dialect { enums: spirel_ir::def::SPIRV_ENUMS, ..Dialect::named("spirv") };
