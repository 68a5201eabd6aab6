//! The `spirel` command.

use std::io::Read;
use std::process::ExitCode;

use spirel_ir::text::{ParseOptions, PrintOptions, parse, print};
use spirel_ir::{Context, Source};

fn main() -> std::io::Result<ExitCode> {
    let has = |flag: &str| std::env::args().any(|word| word.trim_start_matches('-') == flag);
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text)?;
    let (cx, source) = (Context::new(&spirel::REGISTRY), Source::new("<stdin>", text));
    let reading = ParseOptions {
        allow_unregistered: has("allow-unregistered-dialect"),
        no_implicit_module: has("no-implicit-module"),
        range: None,
    };
    let writing = PrintOptions {
        generic: has("mlir-print-op-generic"),
        local_scope: has("mlir-print-local-scope"),
        locations: has("mlir-print-debuginfo").then_some(&source),
    };
    match parse(&cx, &source, &reading)
        .and_then(|module| spirel_ir::verify(module.op()).map(|()| module))
    {
        Ok(module) => println!("{}", print(module.op(), &writing)),
        Err(error) => {
            eprint!("{}", error.render(&cx, &source));
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}
