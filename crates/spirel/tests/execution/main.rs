//! Runs kernels, in the interpreter and on Vulkan, against independent references.
//!
//! A test is ignored where what it needs is missing; in CI, it fails there.

mod differential;
mod edges;
mod generator;
mod references;

use std::env;

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let trials = edges::trials().into_iter().chain(differential::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn in_ci() -> bool {
    env::var_os("CI").is_some()
}

/// A test that needs a Vulkan device.
fn on_vulkan(name: String, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    static HAS_DEVICE: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| spirel::run::devices().is_ok());
    match *HAS_DEVICE || in_ci() {
        true => Trial::test(name, test),
        false => Trial::test(name + " (needs a Vulkan device)", test).with_ignored_flag(true),
    }
}
