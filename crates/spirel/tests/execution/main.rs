//! Runs kernels, in the interpreter and on devices, against independent references.
//!
//! A test is ignored where what it needs is missing; in CI, it fails there.

mod accuracy;
mod collectives;
mod differential;
mod edges;
mod emulation;
mod generator;
mod hosts;
mod number;
mod programs;
mod references;
mod schedules;

use std::env;

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    hosts::load_first_driver();
    let trials = [
        edges::trials(),
        emulation::trials(),
        collectives::trials(),
        accuracy::trials(),
        differential::trials(),
        programs::trials(),
        schedules::trials(),
    ]
    .into_iter()
    .flatten();
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn in_ci() -> bool {
    env::var_os("CI").is_some()
}

/// A test that needs a Vulkan device.
fn on_vulkan(name: String, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    static HAS_DEVICE: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| spirel::run::devices().is_ok());
    needing("a Vulkan device", *HAS_DEVICE, name, test)
}

/// Whether the first Vulkan device has `f64`, which is the one type with no emulation.
fn has_doubles() -> bool {
    static HAS_DOUBLES: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let target = spirel::run::Device::Vulkan(0).open().ok().and_then(|device| device.target());
        target.is_none_or(|target| target.has_capability("Float64"))
    });
    *HAS_DOUBLES
}

fn needing(
    what: &str,
    is_there: bool,
    name: String,
    test: impl FnOnce() -> Result<(), Failed> + Send + 'static,
) -> Trial {
    if is_there || in_ci() {
        Trial::test(name, test)
    } else {
        Trial::test(format!("{name} (needs {what})"), test).with_ignored_flag(true)
    }
}
