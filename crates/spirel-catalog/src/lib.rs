//! All dialects and all passes, for the library and the command to share.

use spirel_ir::Registry;
use spirel_passes::Catalog;

pub static REGISTRY: Registry =
    Registry::new(&[spirel_dialects::DIALECTS, &[&spirel_spirv::DIALECT]]);

pub static PASSES: Catalog = Catalog(&[spirel_passes::PASSES, spirel_lower::PASSES]);
