//! All dialects and all passes, for the library and the command to share.

use spirel_ir::Registry;
use spirel_ir::pass::Catalog;

pub static REGISTRY: Registry =
    Registry::new(&[spirel_dialects::DIALECTS, &[&spirel_spirv::DIALECT]]);

pub static PASSES: Catalog = Catalog(&[
    spirel_transforms::PASSES,
    spirel_tensor::PASSES,
    spirel_codegen::PASSES,
    spirel_spirv::passes::PASSES,
    spirel_convert::PASSES,
]);
