//! Stands in for `vulkan/` in a build without the feature `vulkan`, which has no device.

use std::convert::Infallible;
use std::io::Write;
use std::marker::PhantomData;

use spirel_interp::{Launch, Machine};

use super::{Argument, DeviceInfo, Failure, Outcome, Settings};
use crate::{Error, Module, Result};

fn absent<T>() -> Result<T> {
    Err(Error::new("this build of spirel lacks the feature `vulkan`"))
}

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    absent()
}

pub(super) fn launch_binary(
    _: &Settings,
    _: &[u32],
    _: Option<&str>,
    _: [u32; 3],
    _: &[Argument],
    _: &mut dyn Write,
) -> Result<Outcome> {
    absent()
}

pub(super) struct Launcher<'a>(Infallible, PhantomData<&'a Module>);

impl<'a> Launcher<'a> {
    pub fn new(_: &'a Settings, _: &'a Module) -> Result<Self> {
        absent()
    }

    pub fn launch(
        &mut self,
        _: &mut Machine<'a>,
        _: &Launch<'a>,
        _: &mut Outcome,
    ) -> Result<(), Failure> {
        match self.0 {}
    }
}
