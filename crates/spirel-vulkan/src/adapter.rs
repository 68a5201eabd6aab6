//! The physical devices of this machine, and their limits.

use ash::vk;

use crate::instance::Instance;
use crate::{Error, Result};

/// A device that can run compute shaders.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub name: String,
    /// "discrete GPU", "integrated GPU", "virtual GPU", "CPU" or "other".
    pub kind: &'static str,
    /// The major and minor number of the Vulkan version.
    pub version: (u32, u32),
    pub subgroup_size: u32,
    pub(crate) subgroup_operations: vk::SubgroupFeatureFlags,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_bits: u32,
}

/// The usable devices, the most capable kind first. A device's number is its position here.
pub fn adapters() -> Result<Vec<Adapter>> {
    Ok(enumerate(&*Instance::get(false)?)?.into_iter().map(|(_, adapter)| adapter).collect())
}

const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "CPU"),
];

pub(crate) fn enumerate(instance: &Instance) -> Result<Vec<(vk::PhysicalDevice, Adapter)>> {
    // SAFETY: the instance is alive.
    let physical = unsafe { instance.raw.enumerate_physical_devices() }
        .map_err(|error| Error::NoDriver(error.to_string()))?;
    let mut all: Vec<_> =
        physical.into_iter().filter_map(|p| Some((p, Adapter::new(&instance.raw, p)?))).collect();
    all.sort_by_key(|(_, adapter)| KINDS.iter().take_while(|kind| kind.1 != adapter.kind).count());
    Ok(all)
}

impl Adapter {
    /// `None` for a device with no compute queue, or older than Vulkan 1.1.
    fn new(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Option<Self> {
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        // SAFETY: `physical` belongs to `instance`, and has Vulkan 1.1 where the call needs it.
        let (properties, families) = unsafe {
            let properties = instance.get_physical_device_properties(physical);
            if properties.api_version < vk::API_VERSION_1_1 {
                return None;
            }
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            instance.get_physical_device_properties2(physical, &mut chain);
            (properties, instance.get_physical_device_queue_family_properties(physical))
        };
        let (queue_family, family) =
            (0..).zip(families).find(|(_, f)| f.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
        let version = properties.api_version;
        Some(Self {
            name: properties.device_name_as_c_str().ok()?.to_string_lossy().into(),
            kind: KINDS
                .iter()
                .find(|kind| kind.0 == properties.device_type)
                .map_or("other", |k| k.1),
            version: (vk::api_version_major(version), vk::api_version_minor(version)),
            subgroup_size: subgroups.subgroup_size,
            subgroup_operations: subgroups.supported_operations,
            limits: properties.limits,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
        })
    }

    /// Fails, naming `what`, if `found` is over `limit`.
    pub(crate) fn within(&self, what: impl ToString, found: u64, limit: u32) -> Result<()> {
        let limit = limit.into();
        if found <= limit {
            return Ok(());
        }
        Err(Error::Limit { device: self.name.clone(), what: what.to_string(), found, limit })
    }

    /// Checks a size in three dimensions, as [`Self::within`] does.
    pub(crate) fn each_within(&self, what: &str, found: [u32; 3], limit: [u32; 3]) -> Result<()> {
        ["x", "y", "z"].iter().zip(found).zip(limit).try_for_each(|((axis, found), limit)| {
            self.within(format_args!("{what} along {axis}"), found.into(), limit)
        })
    }

    pub(crate) fn lacks(&self, missing: Vec<String>) -> Error {
        Error::Unsupported { device: self.name.clone(), missing }
    }
}
