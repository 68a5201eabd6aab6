//! Large modules are read, compiled and printed on several threads, with the results of one.

use std::num::NonZeroUsize;

use spirel::{Compiler, Module, ReadOptions};

const KERNELS: usize = 400;

/// Kernel number `faulty` uses a value that it lacks.
fn source(faulty: Option<usize>) -> String {
    let kernel = |number: usize| {
        let factor = if faulty == Some(number) { "%missing" } else { "%factor" };
        format!(
            "  gpu.func @k{number}(%data: memref<{length}xf32>) kernel {{
    %i = gpu.global_id x
    %factor = arith.constant {number}.5 : f32
    %0 = affine.apply affine_map<(d0) -> (d0 + {shift})>(%i)
    %1 = memref.load %data[%0] : memref<{length}xf32>
    %2 = arith.cmpf olt, %1, %factor : f32
    scf.if %2 {{
      %3 = arith.mulf %1, {factor} : f32
      memref.store %3, %data[%i] : memref<{length}xf32>
    }}
    gpu.return
  }}
",
            length = number + 64,
            shift = number % 7,
        )
    };
    format!("gpu.module @kernels {{\n{}}}\n", (0..KERNELS).map(kernel).collect::<String>())
}

fn read(text: &str, threads: usize) -> spirel::Result<Module> {
    Module::parse_with(text, &ReadOptions::default().threads(NonZeroUsize::new(threads).unwrap()))
}

#[test]
fn text_and_binary_do_not_depend_on_threads() -> spirel::Result<()> {
    let text = source(None);
    let compiler = Compiler::new().workgroup_size([64, 1, 1]);
    let alone = read(&text, 1)?;
    let shared = read(&text, 4)?;
    assert_eq!(alone.to_string(), shared.to_string());
    assert_eq!(compiler.compile(alone)?, compiler.compile(shared)?);
    Ok(())
}

#[test]
fn a_large_binary_is_imported_whole() -> spirel::Result<()> {
    let binary = Compiler::new().workgroup_size([64, 1, 1]).compile(read(&source(None), 4)?)?;
    let imported = Module::import(&binary.to_bytes())?.to_string();
    assert_eq!(imported.matches("spirv.FMul").count(), KERNELS);
    assert_eq!(read(&imported, 1)?.to_string(), read(&imported, 4)?.to_string());
    Ok(())
}

#[test]
fn an_error_does_not_depend_on_threads() {
    for faulty in [0, KERNELS / 2, KERNELS - 1] {
        let [alone, shared] =
            [1, 4].map(|threads| read(&source(Some(faulty)), threads).unwrap_err().to_string());
        assert!(alone.contains("`%missing` is not defined"), "{alone}");
        assert_eq!(alone, shared);
    }
}
