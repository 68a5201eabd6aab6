//! The `spirel` command. The Python package installs the same one.

use std::process::ExitCode;

use spirel_cli::allocator::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn main() -> ExitCode {
    spirel_cli::main(std::env::args_os().collect()).into()
}

/// The one function of the system's math library that a dependency calls. See `build.rs`.
// SAFETY: only the linker's `--wrap` refers to this name.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn __wrap_pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
