//! What a device offers, in a form that answers at once.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use spirel_ir::grammar::{Capability, StorageClass, Version};
use spirel_ir::pass::PassRun;
use spirel_ir::prelude::*;

use crate::requirements::{Requirement, implied_capabilities, providers};
use crate::{ClientApi, ResourceLimits, TARGET_ENV, TargetEnvAttr, Vce};

/// The extensions that each version took into its core.
const PROMOTED: [(Version, &[&str]); 4] = [
    (
        Version::V1_3,
        &[
            "SPV_KHR_16bit_storage",
            "SPV_KHR_device_group",
            "SPV_KHR_multiview",
            "SPV_KHR_shader_draw_parameters",
            "SPV_KHR_storage_buffer_storage_class",
            "SPV_KHR_variable_pointers",
        ],
    ),
    (
        Version::V1_4,
        &[
            "SPV_KHR_float_controls",
            "SPV_KHR_no_integer_wrap_decoration",
            "SPV_GOOGLE_decorate_string",
            "SPV_GOOGLE_hlsl_functionality1",
        ],
    ),
    (
        Version::V1_5,
        &[
            "SPV_KHR_8bit_storage",
            "SPV_KHR_physical_storage_buffer",
            "SPV_KHR_vulkan_memory_model",
            "SPV_EXT_descriptor_indexing",
            "SPV_EXT_physical_storage_buffer",
            "SPV_EXT_shader_viewport_index_layer",
        ],
    ),
    (
        Version::V1_6,
        &[
            "SPV_KHR_integer_dot_product",
            "SPV_KHR_non_semantic_info",
            "SPV_KHR_terminate_invocation",
            "SPV_EXT_demote_to_helper_invocation",
        ],
    ),
];

/// A `#spirv.target_env`, with all that its version and capabilities imply. Build it once.
#[derive(Clone, Debug)]
pub struct TargetEnv {
    /// The `#spirv.target_env` itself.
    pub attr: Attr,
    pub version: Version,
    pub client_api: ClientApi,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<Box<str>>,
}

/// What a target lacks. It prints as the end of "... needs ".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    Version(Version),
    /// This version or an earlier one.
    OlderVersion(Version),
    /// Any one of these.
    Capability(&'static [Capability]),
    /// Any one of these.
    Extension(&'static [&'static str]),
}

impl TargetEnv {
    /// The target that `attr` describes; without one, SPIR-V 1.0 with only `Shader`.
    pub fn new(cx: &Context, attr: Option<Attr>) -> Self {
        let attr =
            attr.filter(|&attr| TargetEnvAttr::get(cx, attr).is_some()).unwrap_or_else(|| {
                TargetEnvAttr::of(cx, Vce::of(cx, Version::V1_0, [Capability::Shader], []))
            });
        let target = TargetEnvAttr::get(cx, attr).expect("it was just checked");
        let vce = Vce::get(cx, target.vce()).expect("a target has a `#spirv.vce`");
        let version = vce.version();
        let promoted = PROMOTED.iter().filter(|entry| entry.0 <= version).flat_map(|entry| entry.1);
        let implied = vce.capabilities().flat_map(implied_capabilities);
        Self {
            attr,
            version,
            client_api: target.client_api(),
            capabilities: vce.capabilities().chain(implied).collect(),
            extensions: vce.extensions().chain(promoted.copied()).map(Box::from).collect(),
        }
    }

    /// The target that holds for the op of a pass.
    pub fn of(run: &PassRun) -> Arc<Self> {
        let attr = run.inherited_attr(TARGET_ENV);
        run.cx.memoized(attr.unwrap_or(Attr::UNIT), || Self::new(run.cx, attr))
    }

    /// The `spirv.target_env` of the first of `ops` that has one. Give them from the inside out.
    pub fn lookup<'a>(ops: impl IntoIterator<Item = OpRef<'a>>) -> Option<Attr> {
        ops.into_iter().find_map(|op| op.attr(TARGET_ENV))
    }

    pub fn allows(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Whether it has the dot product of two vectors of four bytes.
    pub fn has_byte_dots(&self) -> bool {
        let needs = [Capability::Int8, Capability::DotProduct, Capability::DotProductInput4x8Bit];
        needs.into_iter().all(|capability| self.allows(capability))
    }

    pub fn allows_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }

    pub fn limits<'a>(&self, cx: &'a Context) -> ResourceLimits<'a> {
        let limits =
            TargetEnvAttr::get(cx, self.attr).and_then(|it| ResourceLimits::get(cx, it.limits()));
        limits.expect("a target has limits")
    }

    /// Whether it meets one requirement.
    pub fn check(&self, needs: &Requirement) -> Result<(), Lack> {
        if !needs.capabilities.is_empty() && !needs.capabilities.iter().any(|&one| self.allows(one))
        {
            return Err(Lack::Capability(needs.capabilities));
        }
        if let Some(last) = needs.until.filter(|&last| self.version > last) {
            return Err(Lack::OlderVersion(last));
        }
        let is_core = needs.since.is_some_and(|first| self.version >= first);
        if is_core || providers(needs).iter().any(|name| self.allows_extension(name)) {
            return Ok(());
        }
        match (providers(needs), needs.since) {
            ([], None) => Ok(()),
            ([], Some(first)) => Err(Lack::Version(first)),
            (extensions, _) => Err(Lack::Extension(extensions)),
        }
    }

    /// Whether it has this op with its properties. The types have checks of their own.
    pub fn check_op(&self, op: OpRef) -> Result<(), Lack> {
        let mut outcome = Ok(());
        crate::op_requirements(op, &mut |needs| outcome = outcome.and_then(|()| self.check(needs)));
        outcome
    }

    /// Whether it has this type: in memory of a storage class, or else as a value.
    pub fn check_type(
        &self,
        cx: &Context,
        ty: Type,
        class: Option<StorageClass>,
    ) -> Result<(), Lack> {
        let mut outcome = Ok(());
        crate::type_requirements(cx, ty, class, &mut |needs| {
            outcome = outcome.and_then(|()| self.check(needs))
        });
        outcome
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Lack::Version(first) => write!(f, "SPIR-V {first} or later"),
            Lack::OlderVersion(last) => write!(f, "SPIR-V {last} or earlier"),
            Lack::Extension(names) => write!(f, "the extension {}", names.join(" or ")),
            Lack::Capability(any) => {
                let names: Vec<_> =
                    any.iter().filter_map(|one| Capability::DEF.name_of(one.0)).collect();
                write!(f, "the capability {}", names.join(" or "))
            }
        }
    }
}
