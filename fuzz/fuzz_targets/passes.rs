//! Each pass refuses a module, or leaves one whose text can be read back.

#![no_main]

use spirel_compiler::PASSES;
use spirel_fuzz::{mutate, parse};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = parse(bytes) else { return };
    let before = module.to_string();
    for pass in PASSES.passes() {
        let mut module = module.clone();
        let after = module.run_passes(pass.name).map(|()| module.to_string());
        if let Some(Err(error)) =
            after.ok().filter(|after| *after != before).map(|after| parse(after.as_bytes()))
        {
            panic!("after {}: {error}", pass.name);
        }
    }
});
