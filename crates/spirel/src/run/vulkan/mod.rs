//! Running on a Vulkan device.

mod arguments;
mod binary;
mod compare;
mod launcher;
mod mirror;
mod open;

use std::collections::BTreeMap;
use std::io::Write;

use spirel_interp::Number;
use spirel_ir::FloatKind;
use spirel_vulkan::{Dispatch, Pipeline, ScalarKind, Shader};

pub(super) use self::binary::launch_binary;
pub(super) use self::launcher::Launcher;
pub(super) use self::open::OpenDevices;
use super::array::parse_literal;
use super::{Device, DeviceInfo, Outcome, Settings};
use crate::{Error, Result};

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    let adapters = spirel_vulkan::adapters().map_err(Error::new)?;
    if adapters.is_empty() {
        return Err(Error::new("no Vulkan device can run compute shaders"));
    }
    let info = |spirel_vulkan::Adapter { name, kind, version, subgroup_size, .. }| DeviceInfo {
        name,
        kind,
        version,
        subgroup_size,
    };
    Ok(adapters.into_iter().map(info).collect())
}

/// The number of the device that `settings` ask for, and what it is.
fn choose(settings: &Settings) -> Result<(usize, DeviceInfo)> {
    let number = if let Device::Vulkan(number) = settings.device { number } else { 0 };
    let all = devices()?;
    let missing = || {
        Error::new(format!("there is no Vulkan device {number}; the last one is {}", all.len() - 1))
    };
    Ok((number, all.get(number).ok_or_else(missing)?.clone()))
}

/// How the interpreter would hold a scalar of a binary.
fn number_of(scalar: spirel_vulkan::Scalar) -> Number {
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

/// The bits of each specialization constant that `settings` set.
fn specialization(settings: &Settings, shader: &Shader) -> Result<BTreeMap<u32, u64>> {
    let bits = |(&id, text): (&u32, &String)| {
        let number = shader.spec_constants.get(&id).copied().map(number_of).ok_or_else(|| {
            let known: Vec<_> = shader.spec_constants.keys().collect();
            Error::new(format!("there is no specialization constant {id}; the ids are {known:?}"))
        })?;
        let bits = parse_literal(text, number).ok_or_else(|| {
            Error::new(format!(
                "specialization constant {id} is {}, but was given `{text}`",
                type_name(number)
            ))
        })?;
        Ok((id, number.unsigned(bits)))
    };
    settings.specialization.iter().map(bits).collect()
}

/// An entry point that is ready to run.
struct Prepared {
    name: String,
    device: spirel_vulkan::Device,
    pipeline: Pipeline,
    prints: bool,
}

impl Prepared {
    fn run(
        &self,
        dispatch: &Dispatch,
        output: &mut dyn Write,
        outcome: &mut Outcome,
    ) -> Result<(), String> {
        if let Some(time) = self.pipeline.dispatch(dispatch).map_err(|error| error.to_string())? {
            outcome.record(&self.name, time);
        }
        match self.device.take_printed() {
            Some(text) => output.write_all(text.as_bytes()).map_err(|error| format!("cannot print: {error}"))?,
            None if self.prints => outcome.note("what kernels print on Vulkan is lost without the Khronos validation layer; the interpreter needs none"),
            None => {}
        }
        Ok(())
    }
}

/// Puts `part` at `offset`, and makes room for that.
fn put(bytes: &mut Vec<u8>, offset: usize, part: &[u8]) {
    bytes.resize(bytes.len().max(offset + part.len()), 0);
    bytes[offset..][..part.len()].copy_from_slice(part);
}

/// The extent of an image, x first, from its sizes.
fn extent(sizes: impl DoubleEndedIterator<Item = u64>) -> [u32; 3] {
    let mut sizes = sizes.rev().map(|size| size.try_into().unwrap_or(u32::MAX));
    [(); 3].map(|()| sizes.next().unwrap_or(1))
}
