//! Launching a kernel of any binary on OpenCL.

use std::collections::BTreeMap;

use spirel_opencl::{Buffer, Dispatch, Parameter};
use spirel_words::shader::{Descriptor, ScalarKind};

use super::OpenCl;
use crate::buffer::Upload;
use crate::foreign::{self, Matched, Matcher};
use crate::{Array, ForeignLaunch, Monitor, Result, lock};

pub(super) fn launch(
    device: &OpenCl,
    launch: &ForeignLaunch,
    monitor: &mut Monitor,
) -> Result<BTreeMap<usize, Array<'static>>> {
    let shader = launch.shader;
    let entry = foreign::entry_point(shader, launch.entry_point)?;
    let matched = Matcher::new(shader, entry, launch.arguments)?.bindings()?;
    let kernel = device.0.build(shader, entry, &specialization(launch)?)?;

    let label = foreign::label(entry);
    let mut arrays = BTreeMap::new();
    for run in 0..launch.runs {
        let buffers: Vec<Option<Buffer>> =
            matched.iter().map(|matched| upload(matched, device)).collect::<Result<_>>()?;
        let parameters = matched.iter().zip(&buffers).map(|(matched, buffer)| {
            let bytes = &matched.array.bytes;
            let parameter = match buffer {
                Some(buffer) => Parameter::Buffer(buffer, 0..bytes.len()),
                None => Parameter::Value(bytes),
            };
            (matched.binding.binding, parameter)
        });
        let times = monitor.times_of(&label);
        let dispatch = Dispatch {
            groups: launch.groups,
            workgroup_size: entry.default_size().or(launch.workgroup_size).unwrap_or([1; 3]),
            is_timed: times.is_some(),
        };
        let time = device.0.dispatch(&kernel, parameters, dispatch)?;
        if let Some(times) = times {
            lock(&times).extend(time);
        }
        if run > 0 {
            continue;
        }
        for (matched, buffer) in matched.iter().zip(&buffers) {
            let Some(buffer) = buffer else { continue };
            arrays.extend(matched.read_back(launch, |bytes| Ok(device.0.read(buffer, bytes)?))?);
        }
    }
    foreign::with_unused(launch, arrays)
}

/// None for a parameter that is passed by value.
fn upload(matched: &Matched, device: &OpenCl) -> Result<Option<Buffer>> {
    let bytes = &matched.array.bytes;
    match matched.binding.descriptor {
        Descriptor::Value(_) => Ok(None),
        _ => device.buffer(bytes.len(), Upload::Bytes(bytes)).map(Some),
    }
}

/// The bytes of each constant that `launch` sets. OpenCL takes a boolean as one.
fn specialization(launch: &ForeignLaunch) -> Result<BTreeMap<u32, Vec<u8>>> {
    let to_bytes = |(id, bits): (u32, u64)| {
        let declared = launch.shader.spec_constants[&id];
        let size = if declared.kind == ScalarKind::Bool { 1 } else { declared.bits as usize / 8 };
        (id, bits.to_le_bytes()[..size].to_vec())
    };
    Ok(foreign::specialization(launch)?.into_iter().map(to_bytes).collect())
}
