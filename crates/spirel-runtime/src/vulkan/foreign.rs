//! Launching an entry point of any binary on Vulkan.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;
use spirel_vulkan::{Bound, Dispatch, Texel};
use spirel_words::shader::Binding;

use super::gpu::Gpu;
use crate::foreign::{self, Matched, Matcher};
use crate::interface::image_extent;
use crate::{Array, Error, ForeignLaunch, Monitor, Result};

pub(super) fn launch(
    gpu: &Gpu,
    launch: &ForeignLaunch,
    monitor: &mut Monitor,
) -> Result<BTreeMap<usize, Array<'static>>> {
    let shader = launch.shader;
    let entry = foreign::entry_point(shader, launch.entry_point)?;
    let matcher = Matcher::new(shader, entry, launch.arguments)?;
    let push_constants = matcher.push_constants()?;
    let matched = matcher.bindings()?;
    let pipeline = gpu.pipeline(shader, entry, &foreign::specialization(launch)?)?;

    let label = foreign::label(entry);
    let mut arrays = BTreeMap::new();
    for run in 0..launch.runs {
        let resources: SmallVec<_> =
            matched.iter().map(|matched| upload(matched, gpu)).collect::<Result<_>>()?;
        gpu.dispatch(Dispatch {
            pipeline: Arc::clone(&pipeline),
            groups: launch.groups,
            resources: resources.clone(),
            push_constants: SmallVec::from_slice(&push_constants),
            times: monitor.times_of(&label),
        })?;
        if shader.requirements.prints {
            gpu.forward_printing(monitor)?;
        }
        if run > 0 {
            continue;
        }
        monitor.stop_watching();
        for (matched, bound) in matched.iter().zip(&resources) {
            arrays
                .extend(matched.read_back(launch, |bytes| Ok(gpu.read(&bound.resource, bytes)?))?);
        }
    }
    foreign::with_unused(launch, arrays)
}

fn upload(matched: &Matched, gpu: &Gpu) -> Result<Bound> {
    let Binding { set, binding, ref descriptor } = *matched.binding;
    let array = &matched.array;
    let resource = match descriptor.image() {
        None => gpu.buffer(&array.bytes),
        Some(image) => {
            let (sizes, channels) = array.shape.split_at(image.rank);
            let channels =
                channels.first().map_or(1, |&count| count.try_into().unwrap_or(u32::MAX));
            let texel = Texel { channels, bits: 8 * array.scalar.bytes() as u32 };
            let extent = image_extent(sizes.iter().map(|&size| size as u64));
            gpu.image(descriptor, texel, extent, &array.bytes)
        }
    };
    let resource = resource.map_err(|error| {
        Error::from(error).context(format_args!("argument {}", matched.position))
    })?;
    // Nothing says what the binary leaves alone.
    Ok(Bound { set, binding, resource, bytes: 0..array.bytes.len(), is_written: true })
}
