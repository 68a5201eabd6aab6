//! Any bytes are refused, or become a module whose text, in either form, reads back as the same.

#![no_main]

use spirel::PrintOptions;
use spirel_fuzz::{mutate, parse};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = parse(bytes) else { return };
    let reread = |text: &str| parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    let custom = module.to_string();
    let generic = module.print(&PrintOptions::default().generic(true));
    assert_eq!(reread(&custom).to_string(), custom);
    assert_eq!(reread(&generic).to_string(), custom);
});
