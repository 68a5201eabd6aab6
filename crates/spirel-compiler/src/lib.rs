//! All dialects and all passes, and the [`steps`] that `compile` makes of them.
//!
//! Internal to spirel: its API may change in any release.

mod annotate;
mod convert;
mod finish;
mod gather;
mod limits;
mod module_to_binary;
mod reflect;
mod steps;
mod target;
mod workgroup;

use spirel_ir::Registry;
use spirel_ir::pass::{Catalog, Pass};

pub use self::gather::{in_builtin_module, is_selected};
pub use self::reflect::take_output;
pub use self::steps::{Settings, Step, kernel_steps, launch_steps, pipeline, steps};
pub use self::target::{TargetChoice, has_opencl_binaries, set_target, states_opencl};
pub use self::workgroup::{Launches, WorkgroupSize, stated_size};
pub use spirel_codegen::subgroup_size;
pub use spirel_tensor::may_launch;
pub use spirel_tensor::{SCHEDULES, TUNING};

pub static REGISTRY: Registry =
    Registry::new(&[spirel_dialects::DIALECTS, &[&spirel_spirv::DIALECT]]);

pub static PASSES: Catalog = Catalog(&[
    &[&spirel_dialects::affine::LOWER_AFFINE],
    spirel_transforms::PASSES,
    spirel_tensor::PASSES,
    spirel_tensor::standalone::PASSES,
    spirel_codegen::PASSES,
    spirel_passes::PASSES,
    spirel_spirv::passes::PASSES,
    spirel_convert::PASSES,
    OWN_PASSES,
]);

static OWN_PASSES: &[&Pass] = &[
    &steps::COMPILE,
    &target::SET_TARGET,
    &annotate::ANNOTATE_KERNELS,
    &gather::GATHER_KERNELS,
    &limits::CHECK_LIMITS,
    &convert::CONVERT_KERNELS,
    &finish::BIND_ENTRY_POINTS,
    &finish::PRESERVE_FLOATS,
    &finish::FIT_OPENCL,
    &finish::FIT_WEBGPU,
    &finish::DECLARE_REQUIREMENTS,
    &finish::CHECK_WRITTEN,
    &module_to_binary::MODULE_TO_BINARY,
];
