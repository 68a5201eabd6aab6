//! The passes on the SPIR-V dialect.

mod abi;
mod interface;
mod layout;
mod link;
mod rewrites;
mod targets;
mod unify;
mod vce;
mod webgpu;

use spirel_ir::pass::PassRun;
use spirel_ir::{Body, Op, Result};
use spirel_spirv::{TARGET_ENV, TargetEnv};

pub use self::abi::{LOWER_ABI_ATTRS, lower_abi_attrs};
pub use self::layout::DECORATE_LAYOUT;
pub use self::link::{LINK_MODULES, link_modules};
pub use self::rewrites::{CANONICALIZE_GL, PROMOTE_REPLICATED, REWRITE_INSERTS};
pub use self::targets::{ATTACH_TARGET, SET_ENTRY_POINT_ABI};
pub use self::unify::UNIFY_ALIASED_RESOURCE;
pub use self::vce::{UPDATE_VCE, update_vce};
pub use self::webgpu::WEBGPU_PREPARE;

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
