//! Any bytecode is refused, or becomes a module that prints, and whose bytecode reads back the same.
//!
//! Text is turned into bytecode when it is first mutated, so any `.mlir` file is a seed.

#![no_main]

use spirel::{Module, PrintOptions};
use spirel_fuzz::parse;
use spirel_ir::BYTECODE_MAGIC;

fn bytecode_of(module: &Module) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    module.write_bytecode(&mut bytes).ok().map(|()| bytes)
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, _seed: u32| {
    let text = Some(&data[..size]).filter(|bytes| !bytes.starts_with(BYTECODE_MAGIC));
    let converted = text.and_then(|text| bytecode_of(&parse(text).ok()?));
    match converted.filter(|bytes| bytes.len() <= max_size) {
        Some(bytes) => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = parse(bytes) else { return };
    // Only a blob whose alignment is past the limit cannot be written.
    let Some(written) = bytecode_of(&module) else { return };
    let again = parse(&written).unwrap_or_else(|error| panic!("{error}"));
    let options = PrintOptions::default().locations(true);
    assert_eq!(again.print(&options), module.print(&options));
});
