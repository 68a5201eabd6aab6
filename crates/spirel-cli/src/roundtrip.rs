//! `--verify-roundtrip`.

use spirel_bytecode::{NEWEST_VERSION, WriteOptions, read_module};
use spirel_ir::text::{ParseOptions, PrintOptions, print};
use spirel_ir::{Context, Module, Result, Source, ensure};

/// Fails unless `module` comes back as it is from each form that it can be written in.
pub fn verify(module: &Module, reading: &ParseOptions) -> Result {
    let op = module.op();
    let generic = PrintOptions { generic: true, ..PrintOptions::default() };
    let original = print(op, &generic);
    let mut bytecode = Vec::new();
    spirel_bytecode::encode(op, &WriteOptions { version: NEWEST_VERSION, source: None })?
        .write_to(&mut bytecode)
        .expect("a vector takes any bytes");
    let forms = [
        ("its custom form", Source::new("", print(op, &PrintOptions::default()))),
        ("its generic form", Source::new("", original.clone())),
        ("bytecode", Source::decode("", bytecode)?),
    ];

    let reading = ParseOptions {
        allow_unregistered: reading.allow_unregistered,
        no_implicit_module: reading.no_implicit_module,
        range: None,
    };
    for (form, source) in forms {
        // In the same context, resources and named types would clash with their originals.
        let cx = Context::new(op.cx().registry());
        let copy = read_module(&cx, &source, &reading)
            .and_then(|copy| spirel_ir::verify(copy.op()).map(|()| copy))
            .map_err(|error| {
                op.error(format!("cannot be read from {form}: {}", error.message()))
            })?;
        ensure!(print(copy.op(), &generic) == original, op, "comes back changed from {form}");
    }
    Ok(())
}
