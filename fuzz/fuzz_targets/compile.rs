//! Any module is refused, or compiles to a binary that can be imported.

#![no_main]

use spirel::{Compiler, Module, Target};
use spirel_fuzz::{mutate, parse};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = parse(bytes) else { return };
    // The length picks the options, so that any file of MLIR is a seed.
    let compiler = match bytes.len() % 6 {
        0 => Compiler::new().optimize(false),
        1 => Compiler::new().target(Target::Vulkan1_0).push_constants(true),
        2 => Compiler::new().target(Target::OpenCl2_2),
        3 => Compiler::new().workgroup_size([8, 2, 1]).fast_math(true),
        _ => Compiler::new(),
    };
    if let Ok(binary) = compiler.compile(module) {
        Module::import(&binary.to_bytes()).unwrap_or_else(|error| panic!("{error}"));
    }
});
