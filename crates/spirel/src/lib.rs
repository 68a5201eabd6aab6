//! MLIR's SPIR-V stack in pure Rust.

#[doc(hidden)]
pub static REGISTRY: spirel_ir::Registry =
    spirel_ir::Registry::new(&[spirel_dialects::DIALECTS, &[&spirel_spirv::DIALECT]]);
