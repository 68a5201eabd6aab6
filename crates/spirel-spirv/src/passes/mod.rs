//! The passes on the SPIR-V dialect.

mod abi;
mod interface;
mod layout;
mod link;
mod rewrites;
mod sieve;
mod unify;
mod vce;
mod webgpu;

use crate::{TARGET_ENV, TargetEnv};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{Body, Op, Result};

pub use self::abi::{LOWER_ABI_ATTRS, lower_abi_attrs};
pub use self::layout::DECORATE_LAYOUT;
pub use self::link::{LINK_MODULES, link_modules};
pub use self::rewrites::{CANONICALIZE_GL, PROMOTE_REPLICATED, REWRITE_INSERTS};
pub use self::unify::UNIFY_ALIASED_RESOURCE;
pub use self::vce::{UPDATE_VCE, update_vce};
pub use self::webgpu::WEBGPU_PREPARE;
pub use self::webgpu::expand_extended_arithmetic;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &LOWER_ABI_ATTRS,
    &UPDATE_VCE,
    &DECORATE_LAYOUT,
    &CANONICALIZE_GL,
    &REWRITE_INSERTS,
    &PROMOTE_REPLICATED,
    &UNIFY_ALIASED_RESOURCE,
    &WEBGPU_PREPARE,
    &LINK_MODULES,
];

const ON_MODULE: Option<&str> = Some("spirv.module");

/// Runs `edit` on the `spirv.module` of a pass, with the target that holds for it.
fn with_target(
    run: &mut PassRun,
    edit: impl FnOnce(&mut Body, Op, &TargetEnv) -> Result,
) -> Result {
    let Some(target) = run.inherited_attr(TARGET_ENV) else {
        return Err(run
            .op()
            .error(format!("needs a `{TARGET_ENV}`, on itself or on a module around it")));
    };
    let module = run.op().id;
    edit(&mut run.module.body, module, &TargetEnv::new(run.cx, Some(target)))
}
