//! The arguments of an entry point of any binary, with only the binary to say what it takes.

use std::collections::BTreeMap;

use spirel_interp::Number;
use spirel_ir::{FloatKind, Loc};
use spirel_vulkan::Texel;
use spirel_words::shader::{
    self, Binding, Block, Descriptor, EntryPoint, Image, ScalarKind, Shader,
};

use crate::array::parse_literal;
use crate::{Argument, Array, Error, ErrorKind, ForeignLaunch, Label, Result, Scalar};

/// An argument that has been found to suit its binding.
pub(crate) struct Matched<'a> {
    pub position: usize,
    pub binding: &'a Binding,
    pub array: Array<'a>,
}

impl Matched<'_> {
    /// What its array holds after `launch`, which `read` tells. None for a number.
    pub fn read_back(
        &self,
        launch: &ForeignLaunch,
        read: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Option<(usize, Array<'static>)>> {
        if matches!(launch.arguments[self.position], Argument::Literal(_)) {
            return Ok(None);
        }
        let mut bytes = vec![0; self.array.bytes.len()];
        read(&mut bytes)?;
        Ok(Some((self.position, Array::new(self.array.scalar, &self.array.shape, bytes)?)))
    }
}

/// An array that the entry point has no use for comes back as it was.
pub(crate) fn with_unused(
    launch: &ForeignLaunch,
    mut arrays: BTreeMap<usize, Array<'static>>,
) -> Result<BTreeMap<usize, Array<'static>>> {
    for (position, argument) in launch.arguments.iter().enumerate() {
        if let Argument::Array(array) = argument
            && !arrays.contains_key(&position)
        {
            arrays.insert(position, Array::new(array.scalar, &array.shape, array.bytes.to_vec())?);
        }
    }
    Ok(arrays)
}

pub(crate) fn label(entry: &EntryPoint) -> Label {
    Label { name: entry.name.clone(), description: None, loc: Loc::UNKNOWN }
}

pub(crate) fn entry_point<'s>(shader: &'s Shader, name: Option<&str>) -> Result<&'s EntryPoint> {
    let names = || {
        let names: Vec<_> = shader.entry_points.iter().map(|entry| entry.name.as_str()).collect();
        names.join(", ")
    };
    match (name, &*shader.entry_points) {
        (_, []) => {
            Err(Error::new(ErrorKind::Unsupported, "the binary has no entry point that computes"))
        }
        (None, [only]) => Ok(only),
        (None, _) => Err(Error::argument(format!("name one of the entry points: {}", names()))),
        (Some(name), _) => shader.entry_point(name).ok_or_else(|| {
            Error::argument(format!("there is no entry point {name}, only {}", names()))
        }),
    }
}

/// The bits of each specialization constant that `launch` sets.
pub(crate) fn specialization(launch: &ForeignLaunch) -> Result<BTreeMap<u32, u64>> {
    let declared = &launch.shader.spec_constants;
    let mut values = BTreeMap::new();
    for (&id, text) in launch.specialization {
        let Some(number) = declared.get(&id).copied().map(number_of) else {
            let known: Vec<_> = declared.keys().collect();
            return Err(Error::argument(format!(
                "there is no specialization constant {id}; the ids are {known:?}"
            )));
        };
        let bits = parse_literal(text, number).ok_or_else(|| {
            let ty = type_name(number);
            Error::argument(format!("specialization constant {id} is {ty}, but was given `{text}`"))
        })?;
        values.insert(id, number.unsigned(bits));
    }
    Ok(values)
}

/// Pairs arguments with what an entry point takes: first its bindings, and last its push constants.
pub(crate) struct Matcher<'a> {
    entry: &'a EntryPoint,
    arguments: &'a [Argument<'a>],
    /// The bindings that take an argument, each with the position of that.
    bindings: Vec<(usize, &'a Binding)>,
    /// The offset and the type of each push constant.
    pushed: &'a [(u32, shader::Scalar)],
}

impl<'a> Matcher<'a> {
    pub fn new(
        shader: &Shader,
        entry: &'a EntryPoint,
        arguments: &'a [Argument<'a>],
    ) -> Result<Self> {
        let name = &entry.name;
        let pushed = entry.push_constants.as_ref().map_or(&[][..], |block| &block.scalars);
        if entry.push_constants.is_some() && pushed.is_empty() {
            let message = format!(
                "the push constants of {name} are not all scalars, so no arguments can fill them"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }

        let has_one_set = entry.bindings.iter().all(|binding| binding.set == 0);
        let with_data =
            entry.bindings.iter().filter(|binding| binding.descriptor != Descriptor::Sampler);
        let bindings: Vec<_> = with_data
            .enumerate()
            .map(|(rank, binding)| {
                (if has_one_set { binding.binding as usize } else { rank }, binding)
            })
            .collect();

        // There may also be arguments for the bindings that this entry point does not use.
        let least = bindings.last().map_or(0, |(position, _)| position + 1) + pushed.len();
        let most = least.max(shader.binding_bound + pushed.len());
        if !(least..=most).contains(&arguments.len()) {
            let given = arguments.len();
            return Err(Error::argument(format!(
                "{name} takes {least} arguments, but was given {given}"
            )));
        }
        Ok(Self { entry, arguments, bindings, pushed })
    }

    pub fn push_constants(&self) -> Result<Vec<u8>> {
        let first = self.arguments.len() - self.pushed.len();
        let mut bytes = Vec::new();
        for (position, &(offset, scalar)) in (first..).zip(self.pushed) {
            let number = number_of(scalar);
            let bits = literal(&self.arguments[position], number)
                .ok_or_else(|| self.mismatch(position, &format!("one {}", type_name(number))))?;
            // No device has so many push constants, and the pipeline will say so.
            let Ok(offset) = u16::try_from(offset).map(usize::from) else { continue };
            bytes.resize(bytes.len().max(offset + number.bytes()), 0);
            number.write(bits, &mut bytes[offset..]);
        }
        Ok(bytes)
    }

    pub fn bindings(&self) -> Result<Vec<Matched<'a>>> {
        let match_one = |&(position, binding): &(usize, &'a Binding)| {
            let argument = &self.arguments[position];
            let array = match (binding.descriptor.block(), binding.descriptor.image()) {
                (Some(block), _) => buffer_contents(block, argument)
                    .ok_or_else(|| describe_buffer(&binding.descriptor, block)),
                (_, Some(image)) => texels(image, argument).ok_or_else(|| describe_image(image)),
                (None, None) => unreachable!("a sampler takes no argument"),
            };
            let array = array.map_err(|wanted| self.mismatch(position, &wanted))?;
            Ok(Matched { position, binding, array })
        };
        self.bindings.iter().map(match_one).collect()
    }

    fn mismatch(&self, position: usize, wanted: &str) -> Error {
        let name = &self.entry.name;
        let given = self.arguments[position].describe();
        Error::argument(format!(
            "argument {position} of {name} takes {wanted}, but was given {given}"
        ))
    }
}

/// How the interpreter would hold a scalar of a binary.
fn number_of(scalar: shader::Scalar) -> Number {
    match (scalar.kind, scalar.bits) {
        (ScalarKind::Bool, _) => Number::int(1),
        (ScalarKind::BFloat, _) => Number::float(FloatKind::BF16),
        (ScalarKind::Float, 16) => Number::float(FloatKind::F16),
        (ScalarKind::Float, 32) => Number::float(FloatKind::F32),
        (ScalarKind::Float, 64) => Number::float(FloatKind::F64),
        (_, bits) => Number::int(bits),
    }
}

fn type_name(number: Number) -> String {
    number.float.map_or_else(|| format!("i{}", number.width), |kind| kind.name().to_owned())
}

fn literal(argument: &Argument, number: Number) -> Option<i64> {
    let Argument::Literal(text) = argument else { return None };
    // A boolean travels as an integer.
    let boolean = || text.parse::<bool>().ok().filter(|_| number.float.is_none()).map(i64::from);
    parse_literal(text, number).or_else(boolean)
}

/// `None` if `argument` does not suit the block.
fn buffer_contents<'a>(block: &Block, argument: &'a Argument) -> Option<Array<'a>> {
    let number = block.element.map(number_of);
    let natural = number.map(|number| Scalar::holding(number, false));
    let array = match argument {
        Argument::Array(array) => array.borrowed(),
        Argument::Zeros => {
            let scalar = natural?;
            let size = u32::try_from(block.bytes).ok().filter(|&size| size > 0)? as usize;
            Array::new(scalar, &[size / scalar.bytes()], vec![0; size]).ok()?
        }
        _ => {
            let only = number.filter(|number| number.bytes() as u64 == block.bytes)?;
            Array::from_numbers(natural?, &[], [literal(argument, only)?]).ok()?
        }
    };
    let has_its_type = match (natural, array.scalar) {
        // Narrower numbers may be packed in the words of an integer buffer.
        (Some(Scalar::Signed(bits)), Scalar::Float(given)) => given < bits || given == 16,
        (Some(wanted @ Scalar::Signed(_)), given) => given.bytes() <= wanted.bytes(),
        (wanted, given) => wanted.is_none_or(|wanted| wanted == given),
    };
    let is_large_enough = array.bytes.len().next_multiple_of(4) as u64 >= block.bytes;
    (has_its_type && is_large_enough).then_some(array)
}

fn describe_buffer(descriptor: &Descriptor, block: &Block) -> String {
    let numbers = block.element.map_or("numbers".to_owned(), |scalar| type_name(number_of(scalar)));
    match descriptor {
        Descriptor::Value(_) => format!("a value of {numbers} with {} bytes", block.bytes),
        _ => format!("a buffer of {numbers} with at least {} bytes", block.bytes),
    }
}

/// `None` if `argument` does not suit the image.
fn texels<'a>(image: &Image, argument: &'a Argument) -> Option<Array<'a>> {
    let array = match argument {
        Argument::Array(array) => array.borrowed(),
        Argument::Picture(pixels) => {
            let Texel { channels, bits } =
                Texel::of(image).unwrap_or(Texel { channels: 4, bits: 32 });
            let scalar = if image.is_float() && bits > 8 {
                Scalar::Float(bits)
            } else {
                Scalar::Unsigned(bits)
            };
            pixels.to_texels(scalar.number()?, scalar, Some(channels as usize))?
        }
        _ => return None,
    };
    // Bytes for a float image are normalized.
    let has_its_type = matches!(array.scalar, Scalar::Float(_)) == image.is_float()
        || array.scalar == Scalar::Unsigned(8);
    let has_its_rank = (image.rank..=image.rank + 1).contains(&array.shape.len());
    (has_its_type && has_its_rank).then_some(array)
}

fn describe_image(image: &Image) -> String {
    let numbers = if image.is_float() { "floats" } else { "integers" };
    format!("a {}-D image of {numbers}, with any channels as a last axis", image.rank)
}
