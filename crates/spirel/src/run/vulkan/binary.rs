//! Launching an entry point of any binary, with only the binary to say what it takes.

use std::borrow::Cow;
use std::io::Write;

use spirel_vulkan::{
    Binding, Block, Dispatch, EntryPoint, Image, Pipeline, Resource, Shader, Texel,
};

use super::{Prepared, choose, extent, number_of, put, specialization, type_name};
use crate::run::array::parse_literal;
use crate::run::{Argument, Array, Device, Outcome, Scalar, Settings, picture};
use crate::{Error, Result};

/// An argument that has been found to suit its binding.
struct Bound<'a> {
    position: usize,
    binding: &'a Binding,
    array: Cow<'a, Array>,
}

pub(in crate::run) fn launch_binary(
    settings: &Settings,
    words: &[u32],
    entry: Option<&str>,
    groups: [u32; 3],
    arguments: &[Argument],
    output: &mut dyn Write,
) -> Result<Outcome> {
    if settings.check || settings.device == Device::Interpreter {
        return Err(Error::new(
            "the interpreter runs source-level MLIR; SPIR-V needs a Vulkan device, and cannot be checked",
        ));
    }
    let shader = Shader::new(words).map_err(Error::new)?;
    let entry = entry_point(&shader, entry)?;
    let (bound, push_constants) = bind(entry, shader.binding_bound, arguments)?;
    let constants = specialization(settings, &shader)?;
    let (_, device) = settings.open.get(choose(settings)?.0, &shader).map_err(Error::new)?;
    let pipeline = Pipeline::new(&device, &shader, entry, &constants).map_err(Error::new)?;
    let prepared = Prepared { name: entry.name.clone(), device, pipeline, prints: shader.prints };

    let mut outcome = Outcome::default();
    for (position, argument) in arguments.iter().enumerate() {
        if let Argument::Array(array) = argument {
            outcome.arguments.insert(position, array.clone());
        }
    }
    for run in 0..settings.runs() {
        let resources =
            bound.iter().map(|bound| bound.upload(&prepared.device)).collect::<Result<Vec<_>>>()?;
        let slots: Vec<_> = bound
            .iter()
            .map(|bound| (bound.binding.set, bound.binding.binding))
            .zip(&resources)
            .collect();
        let dispatch = Dispatch { groups, resources: &slots, push_constants: &push_constants };
        let mut sink = std::io::sink();
        prepared
            .run(&dispatch, if run == 0 { output } else { &mut sink }, &mut outcome)
            .map_err(Error::new)?;
        for (Bound { position, array, .. }, resource) in bound.iter().zip(&resources) {
            if run == 0 && !matches!(arguments[*position], Argument::Literal(_)) {
                let mut bytes = vec![0; resource.size()];
                resource.read(&mut bytes).map_err(Error::new)?;
                outcome
                    .arguments
                    .insert(*position, Array::new(array.scalar(), array.shape(), bytes)?);
            }
        }
    }
    Ok(outcome)
}

fn entry_point<'s>(shader: &'s Shader, name: Option<&str>) -> Result<&'s EntryPoint> {
    let names = || {
        shader.entry_points.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    match (name, &*shader.entry_points) {
        (_, []) => Err(Error::new("the binary has no entry point for Vulkan's compute stage")),
        (None, [only]) => Ok(only),
        (None, _) => Err(Error::new(format!("name one of the entry points: {}", names()))),
        (Some(name), _) => shader
            .entry_point(name)
            .ok_or_else(|| Error::new(format!("there is no entry point {name}, only {}", names()))),
    }
}

/// Returns the arguments of the bindings, and the push constants. An argument below `declared`
/// may be for a binding that the entry point does not use.
fn bind<'a>(
    entry: &'a EntryPoint,
    declared: usize,
    arguments: &'a [Argument],
) -> Result<(Vec<Bound<'a>>, Vec<u8>)> {
    let name = &entry.name;
    let pushed = entry.push_constants.as_ref().map_or(&[][..], |block| &block.scalars);
    if entry.push_constants.is_some() && pushed.is_empty() {
        return Err(Error::new(format!(
            "the push constants of {name} are not all scalars, so no arguments can fill them"
        )));
    }
    let has_one_set = entry.bindings.iter().all(|binding| binding.set == 0);
    let needs_data =
        |binding: &&Binding| !matches!(binding.descriptor, spirel_vulkan::Descriptor::Sampler);
    let positioned = entry.bindings.iter().filter(needs_data).enumerate();
    let positioned = positioned
        .map(|(at, binding)| (if has_one_set { binding.binding as usize } else { at }, binding));
    let least = positioned.clone().last().map_or(0, |(position, _)| position + 1) + pushed.len();
    if !(least..=least.max(declared + pushed.len())).contains(&arguments.len()) {
        return Err(Error::new(format!(
            "{name} takes {least} arguments, but was given {}",
            arguments.len()
        )));
    }
    let mismatch = |position: usize, wanted: String| {
        Error::new(format!(
            "argument {position} of {name} takes {wanted}, but was given {}",
            arguments[position].describe()
        ))
    };
    let mut push_constants = Vec::new();
    for (position, &(offset, scalar)) in (arguments.len() - pushed.len()..).zip(pushed) {
        let number = number_of(scalar);
        let bits = literal(&arguments[position], number)
            .ok_or_else(|| mismatch(position, format!("one {}", type_name(number))))?;
        // No device has so many push constants, and the pipeline will say so.
        if let Ok(offset) = u16::try_from(offset) {
            put(
                &mut push_constants,
                offset.into(),
                &number.unsigned(bits).to_le_bytes()[..number.bytes()],
            );
        }
    }
    let bound = positioned.map(|(position, binding)| {
        let array = match (binding.descriptor.block(), binding.descriptor.image()) {
            (Some(block), _) => {
                buffer(block, &arguments[position]).ok_or_else(|| describe_buffer(block))
            }
            (_, image) => image
                .and_then(|image| texels(image, &arguments[position]))
                .ok_or_else(|| describe_image(image)),
        };
        Ok(Bound { position, binding, array: array.map_err(|wanted| mismatch(position, wanted))? })
    });
    Ok((bound.collect::<Result<_>>()?, push_constants))
}

fn literal(argument: &Argument, number: spirel_interp::Number) -> Option<i64> {
    let Argument::Literal(text) = argument else { return None };
    // A boolean travels as an integer.
    parse_literal(text, number)
        .or_else(|| text.parse::<bool>().ok().filter(|_| number.float.is_none()).map(i64::from))
}

fn buffer<'a>(block: &Block, argument: &'a Argument) -> Option<Cow<'a, Array>> {
    let number = block.element.map(number_of);
    let natural = number.map(|number| match (number.float, 8 * number.bytes() as u32) {
        (Some(spirel_ir::FloatKind::BF16), bits) => Scalar::Unsigned(bits),
        (Some(_), bits) => Scalar::Float(bits),
        (None, bits) => Scalar::Signed(bits),
    });
    let array = match argument {
        Argument::Array(array) => Cow::Borrowed(array),
        Argument::Zeros => {
            let bytes = u32::try_from(block.bytes).ok().filter(|&bytes| bytes > 0)? as usize;
            Cow::Owned(Array::new(natural?, &[bytes / natural?.bytes()], vec![0; bytes]).ok()?)
        }
        _ if number?.bytes() as u64 == block.bytes => {
            Cow::Owned(Array::from_numbers(natural?, &[], [literal(argument, number?)?]).ok()?)
        }
        _ => return None,
    };
    let suits = match (natural, array.scalar()) {
        // Narrower numbers may be packed in the words of an integer buffer.
        (Some(Scalar::Signed(bits)), Scalar::Float(given)) => given < bits || given == 16,
        (Some(wanted @ Scalar::Signed(_)), given) => given.bytes() <= wanted.bytes(),
        (wanted, given) => wanted.is_none_or(|wanted| wanted == given),
    };
    (suits && array.bytes().len().next_multiple_of(4) as u64 >= block.bytes).then_some(array)
}

fn describe_buffer(block: &Block) -> String {
    let numbers = block.element.map_or("numbers".to_owned(), |scalar| type_name(number_of(scalar)));
    format!("a buffer of {numbers} with at least {} bytes", block.bytes)
}

fn texels<'a>(image: &Image, argument: &'a Argument) -> Option<Cow<'a, Array>> {
    let array = match argument {
        Argument::Array(array) => Cow::Borrowed(array),
        Argument::Picture(pixels) => {
            let Texel { channels, bits } = image.texel().unwrap_or(Texel { channels: 4, bits: 32 });
            let scalar = if image.is_float() && bits > 8 {
                Scalar::Float(bits)
            } else {
                Scalar::Unsigned(bits)
            };
            Cow::Owned(picture::to_texels(
                pixels,
                scalar.number()?,
                scalar,
                Some(channels as usize),
            )?)
        }
        _ => return None,
    };
    // Bytes for a float image are normalized.
    let suits = matches!(array.scalar(), Scalar::Float(_)) == image.is_float()
        || array.scalar() == Scalar::Unsigned(8);
    (suits && (image.rank..=image.rank + 1).contains(&array.shape().len())).then_some(array)
}

fn describe_image(image: Option<&Image>) -> String {
    let (rank, is_float) = image.map_or((0, false), |image| (image.rank, image.is_float()));
    format!(
        "a {rank}-D image of {}, with any channels as a last axis",
        if is_float { "floats" } else { "integers" }
    )
}

impl Bound<'_> {
    fn upload(&self, device: &spirel_vulkan::Device) -> Result<Resource> {
        let descriptor = &self.binding.descriptor;
        let array = &*self.array;
        let resource = match descriptor.image() {
            None => Resource::buffer(device, array.bytes()),
            Some(image) => {
                let (sizes, channels) = array.shape().split_at(image.rank);
                let channels = channels.first().map_or(1, |&count| count.try_into().unwrap_or(0));
                let texel = Texel { channels, bits: 8 * array.scalar().bytes() as u32 };
                Resource::image(
                    device,
                    descriptor,
                    texel,
                    extent(sizes.iter().map(|&size| size as u64)),
                    array.bytes(),
                )
            }
        };
        resource.map_err(|error| Error::new(format!("argument {}: {error}", self.position)))
    }
}
