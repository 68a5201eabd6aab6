//! The description of one device or environment, and building one.

use std::str::FromStr;

use spirel_spirv::implied_capabilities;
use spirel_target::{Description, MatrixShape, Subgroups, capability_named};

use crate::{Error, ErrorKind, Result, Target};

/// All that the compiler may assume of one device, or of an environment.
///
/// It comes from a name, a target file or an open device, and each method gives a changed one.
///
/// ```
/// use spirel::{DeviceKind, FloatControl, Limit, Target, TargetDescription};
///
/// let phone = TargetDescription::new(Target::Vulkan1_1)
///     .named("a phone")
///     .kind(DeviceKind::IntegratedGpu)
///     .without_capability("Float64")?
///     .limit(Limit::WorkgroupInvocations(256))
///     .subgroup_sizes(16, 16, 16)
///     .float_control(FloatControl::SignedZeroInfNanPreserve, [32]);
/// assert!(!phone.has_capability("Float64"));
/// assert_eq!(TargetDescription::from_json(&phone.to_json())?, phone);
/// # Ok::<(), spirel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetDescription(pub(crate) Description);

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// The host's processor, as with lavapipe.
    Cpu,
}

/// The most that a device has of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The threads of one workgroup along x, y and z.
    WorkgroupSize([u32; 3]),
    /// The threads of one workgroup in all.
    WorkgroupInvocations(u32),
    /// The workgroups of one launch along x, y and z.
    WorkgroupCount([u32; 3]),
    /// The memory that the threads of one workgroup share.
    WorkgroupMemoryBytes(u32),
    /// The push constants of one kernel.
    PushConstantBytes(u32),
    /// The storage buffers that one kernel can bind.
    StorageBuffers(u32),
    /// The bytes that one binding can reach.
    StorageBufferBytes(u32),
}

/// An execution mode on floats, by its name in SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatControl {
    /// NaN, infinity and -0 are kept.
    SignedZeroInfNanPreserve,
    /// Subnormal numbers are kept.
    DenormPreserve,
    /// Subnormal numbers become zero.
    DenormFlushToZero,
    /// Results round to the nearest number, and ties to even.
    RoundingModeRte,
    /// Results round toward zero.
    RoundingModeRtz,
}

impl TargetDescription {
    /// The description of an environment. Its limits are not known, and so not checked.
    pub fn new(target: Target) -> Self {
        Self(target.environment().description())
    }

    /// Reads what [`Self::to_json`] or `spirel devices --json` wrote, in this release or an
    /// earlier one.
    pub fn from_json(json: &str) -> Result<Self> {
        let description = Description::from_json(json).map_err(|error| {
            Error::new(format!("this is no target file: {error}")).with_kind(ErrorKind::Parse)
        });
        description.map(Self)
    }

    /// As a target file has it, with a line break at the end.
    pub fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// The name of the environment or the device.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether it allows the capability that SPIR-V calls `name`.
    pub fn has_capability(&self, name: &str) -> bool {
        capability_named(name).is_ok_and(|wanted| {
            let mut stated = self.0.capabilities.iter();
            stated.any(|&one| one == wanted || implied_capabilities(one).contains(&wanted))
        })
    }

    /// Sets the name that errors call it by.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.0.name = name.into();
        self
    }

    /// Sets the kind of device.
    #[must_use]
    pub fn kind(mut self, kind: DeviceKind) -> Self {
        self.0.kind = match kind {
            DeviceKind::DiscreteGpu => spirel_target::DeviceKind::DiscreteGpu,
            DeviceKind::IntegratedGpu => spirel_target::DeviceKind::IntegratedGpu,
            DeviceKind::Cpu => spirel_target::DeviceKind::Cpu,
        };
        self
    }

    /// Allows the capability that SPIR-V calls `name`, such as `Int64Atomics`.
    pub fn with_capability(mut self, name: &str) -> Result<Self> {
        let capability = capability_named(name).map_err(bad_argument)?;
        if !self.0.capabilities.contains(&capability) {
            self.0.capabilities.push(capability);
        }
        Ok(self)
    }

    /// Forbids a capability, and all that imply it: without `Int64`, there is no `Int64Atomics`.
    pub fn without_capability(mut self, name: &str) -> Result<Self> {
        let unwanted = capability_named(name).map_err(bad_argument)?;
        self.0
            .capabilities
            .retain(|&one| one != unwanted && !implied_capabilities(one).contains(&unwanted));
        Ok(self)
    }

    /// Allows a SPIR-V extension, such as `SPV_KHR_8bit_storage`.
    #[must_use]
    pub fn with_extension(mut self, name: &str) -> Self {
        if !self.0.extensions.iter().any(|other| other == name) {
            self.0.extensions.push(name.to_owned());
        }
        self
    }

    /// Forbids a SPIR-V extension. What its version of SPIR-V has in the core stays allowed.
    #[must_use]
    pub fn without_extension(mut self, name: &str) -> Self {
        self.0.extensions.retain(|other| other != name);
        self
    }

    /// Sets one limit.
    #[must_use]
    pub fn limit(mut self, limit: Limit) -> Self {
        let limits = &mut self.0.limits;
        match limit {
            Limit::WorkgroupSize(size) => limits.workgroup_size = Some(size),
            Limit::WorkgroupInvocations(count) => limits.workgroup_invocations = Some(count),
            Limit::WorkgroupCount(count) => limits.workgroup_count = Some(count),
            Limit::WorkgroupMemoryBytes(bytes) => limits.workgroup_memory_bytes = Some(bytes),
            Limit::PushConstantBytes(bytes) => limits.push_constant_bytes = Some(bytes),
            Limit::StorageBuffers(count) => limits.storage_buffers = Some(count),
            Limit::StorageBufferBytes(bytes) => limits.storage_buffer_bytes = Some(bytes),
        }
        self
    }

    /// Sets the threads in a subgroup: what a kernel gets unasked, and the least and the most.
    #[must_use]
    pub fn subgroup_sizes(mut self, usual: u32, least: u32, most: u32) -> Self {
        self.0.subgroups = Subgroups {
            size: Some(usual),
            min_size: Some(least),
            max_size: Some(most),
            ..self.0.subgroups
        };
        self
    }

    /// Adds a product of cooperative matrices, `m` by `k` times `k` by `n`. The element types are
    /// as MLIR writes them, such as `f16`.
    #[must_use]
    pub fn matrix_shape(mut self, [m, n, k]: [u32; 3], factors: &str, accumulator: &str) -> Self {
        self.0.matrix_shapes.push(MatrixShape {
            m,
            n,
            k,
            a: factors.to_owned(),
            b: factors.to_owned(),
            c: accumulator.to_owned(),
            result: accumulator.to_owned(),
            saturates: false,
        });
        self
    }

    /// Sets the widths of floats, in bits, for which a kernel may ask for `control`. It also allows
    /// the capability and the extension which that takes.
    #[must_use]
    pub fn float_control(
        mut self,
        control: FloatControl,
        widths: impl IntoIterator<Item = u32>,
    ) -> Self {
        use spirel_ir::grammar::Capability;

        let all = &mut self.0.float_controls;
        let (supported, capability) = match control {
            FloatControl::SignedZeroInfNanPreserve => {
                (&mut all.signed_zero_inf_nan_preserve, Capability::SignedZeroInfNanPreserve)
            }
            FloatControl::DenormPreserve => (&mut all.denorm_preserve, Capability::DenormPreserve),
            FloatControl::DenormFlushToZero => {
                (&mut all.denorm_flush_to_zero, Capability::DenormFlushToZero)
            }
            FloatControl::RoundingModeRte => {
                (&mut all.rounding_mode_rte, Capability::RoundingModeRTE)
            }
            FloatControl::RoundingModeRtz => {
                (&mut all.rounding_mode_rtz, Capability::RoundingModeRTZ)
            }
        };
        *supported = widths.into_iter().collect();
        self.0.capabilities.retain(|&other| other != capability);
        if supported.is_empty() {
            return self;
        }
        self.0.capabilities.push(capability);
        self.with_extension("SPV_KHR_float_controls")
    }
}

/// As `--target` takes it: the name of an environment, or else the path of a target file.
impl FromStr for TargetDescription {
    type Err = Error;

    fn from_str(name_or_path: &str) -> Result<Self> {
        Description::find(name_or_path).map(Self).map_err(bad_argument)
    }
}

impl From<Target> for TargetDescription {
    fn from(target: Target) -> Self {
        Self::new(target)
    }
}

fn bad_argument(why: String) -> Error {
    Error::new(why).with_kind(ErrorKind::Argument)
}
