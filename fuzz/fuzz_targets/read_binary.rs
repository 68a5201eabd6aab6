//! Any bytes are refused, or become a module whose text can be read back and given to the writer.

#![no_main]

use spirel_binary::{ReadOptions, WriteOptions};
use spirel_compiler::REGISTRY;
use spirel_ir::text::{ParseOptions, PrintOptions, parse, print};
use spirel_ir::{Context, Source};

fn context() -> Context {
    Context::with_threads(&REGISTRY, Some(std::num::NonZeroUsize::MIN))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A byte of the generator's number, which means nothing to the reader, picks the option.
    let options = ReadOptions { structurize: bytes.get(8) != Some(&0xFF) };
    let Ok(module) = spirel_binary::read(&context(), bytes, &options) else { return };
    let style = PrintOptions { written_locations: true, local_scope: true, ..Default::default() };
    let cx = context();
    let source = Source::new("imported", print(module.op(), &style));
    let options = ParseOptions { no_implicit_module: true, ..Default::default() };
    let reread = parse(&cx, &source, &options)
        .and_then(|module| spirel_ir::verify(module.op()).map(|()| module));
    let module = reread.unwrap_or_else(|error| panic!("{}", error.render(&cx, &source)));
    // An invalid binary can be IR that the writer refuses.
    _ = spirel_binary::write(module.op(), &WriteOptions::default());
});
