//! The devices of this machine, and what each offers.

use std::sync::LazyLock;

use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::platform::get_platforms;
use spirel_grammar::{Capability, Version};
use spirel_target::{Api, Description, DeviceKind, FORMAT_VERSION, Limits};
use spirel_words::shader::Requirements;

use crate::{Error, Result};

/// A device that is not open yet.
#[derive(Clone)]
pub struct Adapter {
    pub(crate) device: Device,
    /// Such as `discrete GPU` or `CPU`.
    pub kind: &'static str,
    /// The major and the minor number of its version of OpenCL.
    pub version: (u32, u32),
    pub description: Description,
    pub largest_buffer: usize,
    pub(crate) address_bits: u32,
    pub(crate) can_round_quotients: bool,
}

/// The devices that take SPIR-V, GPUs first. Without any, the error says why.
pub fn adapters() -> Result<Vec<Adapter>> {
    // Some drivers start up at the first query, and not safely from two threads.
    static ALL: LazyLock<Option<Vec<Adapter>>> = LazyLock::new(|| {
        // One broken driver must not hide the devices of the others.
        let platforms = get_platforms().ok()?.into_iter();
        let devices = platforms.flat_map(|it| it.get_devices(CL_DEVICE_TYPE_ALL)).flatten();
        let mut all: Vec<_> = devices.filter_map(|id| describe(Device::new(id))).collect();
        all.sort_by_key(|adapter| match adapter.description.kind {
            DeviceKind::DiscreteGpu => 0,
            DeviceKind::IntegratedGpu => 1,
            _ => 2,
        });
        Some(all)
    });
    match &*ALL {
        None => Err(Error::NoDriver),
        Some(all) if all.is_empty() => Err(Error::NoDevices),
        Some(all) => Ok(all.clone()),
    }
}

/// None if it takes no SPIR-V, or does not answer.
fn describe(device: Device) -> Option<Adapter> {
    // As in `OpenCL 3.0 PoCL` and `SPIR-V_1.2 SPIR-V_1.1`.
    let version = parse_version(device.version().ok()?.split(' ').nth(1)?)?;
    let languages = device.il_version().ok().filter(|_| version >= (2, 1))?;
    let spirv_versions = languages.split(' ').filter_map(|name| name.strip_prefix("SPIR-V_"));
    let (_, minor) = spirv_versions.filter_map(parse_version).filter(|it| it.0 == 1).max()?;

    let types = device.dev_type().ok()?;
    let (kind, kind_name) = if types & CL_DEVICE_TYPE_CPU != 0 {
        (DeviceKind::Cpu, "CPU")
    } else if types & CL_DEVICE_TYPE_GPU == 0 {
        (DeviceKind::Other, "accelerator")
    } else if shares_host_memory(device) {
        (DeviceKind::IntegratedGpu, "integrated GPU")
    } else {
        (DeviceKind::DiscreteGpu, "discrete GPU")
    };
    let address_bits = device.address_bits().ok()?;
    let largest_buffer = device.max_mem_alloc_size().ok()?;
    let description = Description {
        version: FORMAT_VERSION,
        name: device.name().ok()?,
        api: Api::OpenCl,
        kind,
        spirv_version: Version(minor.try_into().ok()?).min(Version::V1_6),
        capabilities: capabilities(&device.extensions().ok()?, address_bits),
        extensions: Vec::new(),
        limits: limits(device, largest_buffer)?,
        // OpenCL does not say which threads share a subgroup, so kernels emulate theirs.
        subgroups: Default::default(),
        matrix_shapes: Vec::new(),
        float_controls: Default::default(),
        lacks_workgroup_int64_atomics: false,
        folds_float_zeros: false,
    };
    Some(Adapter {
        device,
        kind: kind_name,
        version,
        description,
        largest_buffer: largest_buffer.try_into().unwrap_or(usize::MAX),
        address_bits,
        can_round_quotients: device.single_fp_config().ok()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
            != 0,
    })
}

fn parse_version(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

#[allow(deprecated, reason = "nothing has taken its place")]
fn shares_host_memory(device: Device) -> bool {
    device.host_unified_memory().unwrap_or(false)
}

fn capabilities(extensions: &str, address_bits: u32) -> Vec<Capability> {
    let has = |wanted| extensions.split(' ').any(|name| name == wanted);
    // The compiler takes `Int64` to mean addresses of that width.
    let has_longs = address_bits == 64;
    let has_long_atomics = has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics");
    let optional = [
        (Capability::Int64, has_longs),
        (Capability::Int64Atomics, has_longs && has_long_atomics),
        (Capability::Float16, has("cl_khr_fp16")),
        (Capability::Float64, has("cl_khr_fp64")),
    ];
    let optional = optional.into_iter().filter_map(|(it, is_there)| is_there.then_some(it));
    [Capability::Kernel, Capability::Addresses, Capability::Int8, Capability::Int16]
        .into_iter()
        .chain(optional)
        .collect()
}

fn limits(device: Device, largest_buffer: u64) -> Option<Limits> {
    /// Half of the room for parameters is left to scalars and sizes.
    const BYTES_FOR_EACH_BUFFER: u64 = 16;
    let clamped = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
    let sizes = device.max_work_item_sizes().ok()?;
    Some(Limits {
        workgroup_size: Some(sizes.first_chunk::<3>()?.map(|size| clamped(size as u64))),
        workgroup_invocations: Some(clamped(device.max_work_group_size().ok()? as u64)),
        workgroup_memory_bytes: Some(clamped(device.local_mem_size().ok()?)),
        storage_buffers: Some(clamped(
            device.max_parameter_size().ok()? as u64 / BYTES_FOR_EACH_BUFFER,
        )),
        storage_buffer_bytes: Some(clamped(largest_buffer)),
        storage_buffer_alignment: Some(device.mem_base_addr_align().ok()? / 8),
        ..Limits::default()
    })
}

impl Adapter {
    /// Refuses what a driver might crash on. For the rest, its build log is the better message.
    pub(crate) fn check(&self, needs: &Requirements, address_bits: u32) -> Result<()> {
        let own = &self.description;
        let lacks = |missing| Err(Error::Unsupported { device: own.name.clone(), missing });
        if needs.version > own.spirv_version {
            return lacks(format!("SPIR-V {}", needs.version));
        }
        if address_bits != self.address_bits {
            return lacks(format!("addresses of {address_bits} bits"));
        }
        let is_missing =
            |it: &Capability| needs.capabilities.contains(it) && !own.capabilities.contains(it);
        match [Capability::Float64, Capability::Int64Atomics].into_iter().find(is_missing) {
            Some(capability) => lacks(format!("the capability {capability:?}")),
            None => Ok(()),
        }
    }

    pub(crate) fn check_limit(&self, what: &'static str, needed: u64, limit: u64) -> Result<()> {
        if needed <= limit {
            return Ok(());
        }
        Err(Error::Limit { device: self.description.name.clone(), what, needed, limit })
    }
}
