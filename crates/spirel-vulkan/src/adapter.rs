//! The physical devices of this machine, and their limits.

use ash::vk;
use spirel_target::{Description, MatrixShape};
use spirel_words::shader::{Matrix, Requirements, ScalarKind};

use crate::description::describe;
use crate::features::Features;
use crate::instance::Instance;
use crate::{Error, Result};

/// A device that can run compute shaders.
#[derive(Clone)]
pub struct Adapter {
    /// "discrete GPU", "integrated GPU", "virtual GPU", "CPU" or "other".
    pub kind: &'static str,
    /// The major and minor number of the Vulkan version.
    pub version: (u32, u32),
    pub subgroup_size: u32,
    /// What the compiler may assume of it.
    pub description: Description,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) features: Features,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    /// It changes with all that decides what the driver makes of a shader.
    pub(crate) pipeline_cache_uuid: [u8; vk::UUID_SIZE],
    pub(crate) queue_family: u32,
    /// 0 if it keeps no time.
    pub(crate) timestamp_bits: u32,
}

/// The usable devices, the most capable kind first; at least one. A device's number is its
/// position here.
pub fn adapters() -> Result<Vec<Adapter>> {
    enumerate(&*Instance::get(false)?)
}

/// In order of preference.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "CPU"),
];

pub(crate) fn enumerate(instance: &Instance) -> Result<Vec<Adapter>> {
    // SAFETY: the instance is alive.
    let physical = unsafe { instance.raw.enumerate_physical_devices() }
        .map_err(|error| Error::NoDriver(error.to_string()))?;
    let mut all: Vec<_> =
        physical.into_iter().filter_map(|physical| Adapter::new(instance, physical)).collect();
    all.sort_by_key(|adapter| KINDS.iter().take_while(|&&(_, kind)| kind != adapter.kind).count());
    if all.is_empty() { Err(Error::NoDevices) } else { Ok(all) }
}

impl Adapter {
    /// `None` for a device that has no compute queue, is older than Vulkan 1.1, or does not answer.
    fn new(instance: &Instance, physical: vk::PhysicalDevice) -> Option<Self> {
        // SAFETY: `physical` belongs to `instance`.
        let properties = unsafe { instance.raw.get_physical_device_properties(physical) };
        if properties.api_version < vk::API_VERSION_1_1 {
            return None;
        }
        // SAFETY: as above.
        let families =
            unsafe { instance.raw.get_physical_device_queue_family_properties(physical) };
        let (queue_family, family) = (0..)
            .zip(families)
            .find(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;

        let major = vk::api_version_major(properties.api_version);
        let minor = vk::api_version_minor(properties.api_version);
        let subgroups: vk::PhysicalDeviceSubgroupProperties = instance.properties(physical);
        let features =
            Features::query(&instance.raw, physical, minor, subgroups.supported_operations).ok()?;
        let kind = KINDS.iter().find(|&&(ty, _)| ty == properties.device_type);
        Some(Self {
            kind: kind.map_or("other", |&(_, kind)| kind),
            version: (major, minor),
            subgroup_size: subgroups.subgroup_size,
            description: describe(instance, physical, &properties, &features)?,
            physical,
            features,
            limits: properties.limits,
            pipeline_cache_uuid: properties.pipeline_cache_uuid,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
        })
    }

    /// Fails, naming all that the device lacks, unless it can run a binary.
    pub(crate) fn check_requirements(&self, required: &Requirements) -> Result<()> {
        let mut missing = self.features.missing(required);
        if required.version > self.description.spirv_version {
            missing.push(format!("SPIR-V {}", required.version));
        }
        if missing.is_empty() {
            missing.extend(missing_matrix(&self.description.matrix_shapes, required));
        }
        if missing.is_empty() { Ok(()) } else { Err(self.lacks(missing)) }
    }

    /// Fails, naming `what`, if `found` is over `limit`.
    pub(crate) fn within(&self, what: impl ToString, found: u64, limit: u32) -> Result<()> {
        let limit = limit.into();
        if found <= limit {
            return Ok(());
        }
        let device = self.description.name.clone();
        Err(Error::Limit { device, what: what.to_string(), found, limit })
    }

    /// Checks a size in three dimensions, as [`Self::within`] does.
    pub(crate) fn each_within(&self, what: &str, found: [u32; 3], limit: [u32; 3]) -> Result<()> {
        for (dim, axis) in ["x", "y", "z"].into_iter().enumerate() {
            self.within(format_args!("{what} along {axis}"), found[dim].into(), limit[dim])?;
        }
        Ok(())
    }

    pub(crate) fn lacks(&self, missing: Vec<String>) -> Error {
        Error::Unsupported { device: self.description.name.clone(), missing }
    }
}

/// A driver may crash on a matrix that it has not listed.
fn missing_matrix(shapes: &[MatrixShape], required: &Requirements) -> Option<String> {
    let alone = required.matrices.iter().map(std::slice::from_ref);
    let mut together = alone.chain(required.products.iter().map(|product| &product[..]));
    let is_offered =
        |all: &[Matrix]| shapes.iter().any(|shape| all.iter().all(|it| has_part(shape, it)));
    let show = |it: &Matrix| format!("{}x{} of {} bits", it.rows, it.columns, it.scalar.bits);
    let missing: Vec<_> = together.find(|all| !is_offered(all))?.iter().map(show).collect();
    Some(format!("cooperative matrices of {}", missing.join(" with ")))
}

fn has_part(shape: &MatrixShape, matrix: &Matrix) -> bool {
    let (size, types) = match matrix.role {
        0 => ([shape.m, shape.k], [&shape.a; 2]),
        1 => ([shape.k, shape.n], [&shape.b; 2]),
        _ => ([shape.m, shape.n], [&shape.c, &shape.result]),
    };
    // An instruction, and not the type, says whether integers have a sign.
    let letter = match matrix.scalar.kind {
        ScalarKind::Float => "f",
        ScalarKind::BFloat => "bf",
        _ => "i",
    };
    let name = format!("{letter}{}", matrix.scalar.bits);
    let is_its_type = |ty: &String| ty.trim_start_matches(['s', 'u']).starts_with(&name);
    size == [matrix.rows, matrix.columns] && types.into_iter().any(is_its_type)
}
