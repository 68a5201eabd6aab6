//! The passes on the SPIR-V dialect.

mod abi;
mod interface;
mod layout;
mod vce;

use spirel_ir::pass::PassRun;
use spirel_ir::{Body, Op, Result};
use spirel_spirv::{TARGET_ENV, TargetEnv};

pub use self::abi::{LOWER_ABI_ATTRS, lower_abi_attrs};
pub use self::layout::DECORATE_LAYOUT;
pub use self::vce::{UPDATE_VCE, update_vce};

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
