//! The parts of a description.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use spirel_grammar::{Capability, Version};

use crate::json;

/// All that the compiler may assume of where its kernels run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// [`FORMAT_VERSION`](crate::FORMAT_VERSION).
    pub version: u32,
    /// The name of the environment or the device, for messages.
    pub name: String,
    pub api: Api,
    #[serde(default)]
    pub kind: DeviceKind,
    /// The newest SPIR-V that it takes.
    #[serde(with = "json::spirv_version")]
    pub spirv_version: Version,
    /// The features, as the SPIR-V capabilities that they allow.
    #[serde(with = "json::capabilities")]
    pub capabilities: Vec<Capability>,
    /// The SPIR-V extensions that it takes.
    #[serde(default)]
    pub extensions: Vec<String>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub subgroups: Subgroups,
    /// The products of cooperative matrices that it has, at subgroup scope.
    #[serde(default)]
    pub matrix_shapes: Vec<MatrixShape>,
    #[serde(default)]
    pub float_controls: FloatControls,
    /// Whether `Int64Atomics` holds for buffers only. Vulkan has a feature for each.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_workgroup_int64_atomics: bool,
    /// Whether its driver takes `x * 0.0` for 0 and `x + 0.0` for `x`, whatever a kernel asks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub folds_float_zeros: bool,
}

/// The API that takes the binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Vulkan,
    OpenCl,
    /// Its binaries are Vulkan's too, in a form that naga reads rightly.
    WebGpu,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    /// An environment, which stands for many devices.
    #[default]
    Unknown,
    DiscreteGpu,
    IntegratedGpu,
    Cpu,
    Other,
}

/// The sizes that a device supports. `None` is a limit that is not known, and so not checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The threads of one workgroup along x, y and z.
    pub workgroup_size: Option<[u32; 3]>,
    /// The threads of one workgroup in all.
    pub workgroup_invocations: Option<u32>,
    /// The workgroups of one launch along x, y and z.
    pub workgroup_count: Option<[u32; 3]>,
    pub workgroup_memory_bytes: Option<u32>,
    pub push_constant_bytes: Option<u32>,
    /// The storage buffers that one kernel can bind.
    pub storage_buffers: Option<u32>,
    /// The bytes that one binding can reach.
    pub storage_buffer_bytes: Option<u32>,
    /// What the offset of a bound buffer must be a multiple of.
    pub storage_buffer_alignment: Option<u32>,
    /// The iterations of all its loops after which a driver ends a thread's, against the specification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_iterations: Option<u32>,
}

/// The threads in a subgroup. `None` is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Subgroups {
    /// What a kernel gets that asks for no size.
    pub size: Option<u32>,
    pub min_size: Option<u32>,
    pub max_size: Option<u32>,
    /// The most subgroups in the workgroup of a kernel that asks for a size. `None` if none may.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_of_chosen_size: Option<u32>,
}

/// How a kernel gets the subgroups that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubgroupChoice {
    /// By saying nothing, as far as is known.
    Usual,
    /// By asking for this size.
    Ask(u32),
    Impossible,
}

impl Subgroups {
    /// For a workgroup of `threads`, whose subgroups must have the `exact` size, or `least` lanes.
    pub fn choose(self, exact: Option<u32>, least: u32, threads: u64) -> SubgroupChoice {
        let Some(usual) = self.size else { return SubgroupChoice::Usual };
        let sizes = self.min_size.unwrap_or(usual)..=self.max_size.unwrap_or(usual);
        if exact.is_none() && least <= *sizes.start() {
            return SubgroupChoice::Usual;
        }
        let wanted = exact.unwrap_or(least.max(usual));
        let fits = |most: u32| threads <= u64::from(most) * u64::from(wanted);
        let varies = sizes.start() != sizes.end();
        if varies && sizes.contains(&wanted) && self.most_of_chosen_size.is_some_and(fits) {
            SubgroupChoice::Ask(wanted)
        } else if wanted == usual {
            SubgroupChoice::Usual
        } else {
            SubgroupChoice::Impossible
        }
    }
}

/// One product `result = a * b + c`, where `a` is `m` by `k` and `b` is `k` by `n`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatrixShape {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    /// The element types as MLIR writes them, such as `f16`, `si8` or `ui32`.
    pub a: String,
    pub b: String,
    pub c: String,
    pub result: String,
    /// Whether an integer sum stops at the end of its range.
    #[serde(default)]
    pub saturates: bool,
}

/// For each execution mode on floats, the widths in bits for which a kernel may ask for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FloatControls {
    pub signed_zero_inf_nan_preserve: BTreeSet<u32>,
    pub denorm_preserve: BTreeSet<u32>,
    pub denorm_flush_to_zero: BTreeSet<u32>,
    pub rounding_mode_rte: BTreeSet<u32>,
    pub rounding_mode_rtz: BTreeSet<u32>,
}

/// The capability that the SPIR-V specification calls `name`.
pub fn capability_named(name: &str) -> Result<Capability, String> {
    let found = Capability::KIND.enumerant_named(name);
    found
        .map(|entry| Capability(entry.value))
        .ok_or_else(|| format!("there is no capability `{name}`"))
}
