//! Large modules are read, compiled and printed on several threads, with the results of one.

use std::num::NonZeroUsize;

use spirel::{Compiler, Module, PrintOptions, ReadOptions, Target};

const KERNELS: usize = 400;
const STEPS: usize = 900;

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

/// One kernel, in which each step uses the one before it. `extra` stands before the last step.
fn long_kernel(extra: &str) -> String {
    let step = |number: usize| {
        let extra = if number == STEPS { extra } else { "" };
        format!(
            "{extra}    %c{number} = arith.constant {number} : i32
    %pair{number}:2 = scf.for %k = %zero to %i step %one iter_args(%a = %{last}, %b = %c1) -> (i32, i32) {{
      %sum = arith.addi %a, %c{number} : i32
      scf.yield %sum, %a : i32, i32
    }}
    %{number} = arith.muli %pair{number}#0, %pair{earlier}#1 : i32 loc(#place)
",
            last = number - 1,
            earlier = number.div_ceil(2),
        )
    };
    format!(
        "gpu.module @kernels {{
  gpu.func @long(%data: memref<?xi32>) kernel {{
    %i = gpu.global_id x
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %0 = memref.load %data[%i] : memref<?xi32>
{}    memref.store %{STEPS}, %data[%i] : memref<?xi32>
    gpu.return
  }}
}}
#place = loc(\"model.py\":1:2)
",
        (1..=STEPS).map(step).collect::<String>()
    )
}

#[test]
fn one_large_function_does_not_depend_on_threads() -> spirel::Result<()> {
    let early_use = "    scf.execute_region {
      cf.br ^first
    ^second:
      memref.store %late, %data[%i] : memref<?xi32>
      scf.yield
    ^first:
      %late = arith.addi %1, %2 : i32
      cf.br ^second
    }\n";
    let second_block = "    cf.br ^rest\n  ^rest:\n";
    let compiler = Compiler::new().workgroup_size([64, 1, 1]);
    let printing = PrintOptions::default().locations(true);
    let texts = ["", early_use, second_block].map(long_kernel);
    for text in texts.iter().chain([&texts[0].replace('\n', "\r\n")]) {
        let alone = read(text, 1)?;
        let printed = alone.print(&printing);
        let binary = compiler.compile(alone)?;
        for threads in [2, 3] {
            let shared = read(text, threads)?;
            assert!(shared.print(&printing) == printed, "the text differs on {threads} threads");
            assert!(compiler.compile(shared)? == binary, "the binary differs on {threads} threads");
        }
    }
    Ok(())
}

#[test]
fn an_error_in_one_large_function_does_not_depend_on_threads() {
    for (line, wanted) in [
        ("%1 = arith.constant 1 : i32", "`%1` is defined twice"),
        ("%c1 = arith.constant 1 : i32", "`%c1` is defined twice"),
        ("scf.for %one = %zero to %i step %i {}", "`%one` is defined twice"),
        ("%x = arith.addf %1, %1 : f32", "`%1` is used as f32"),
        ("%x = arith.addi %pair1#2, %1 : i32", "it has no #2"),
        ("%x = arith.addi %missing, %1 : i32", "`%missing` is not defined"),
        ("%x = arith.extsi %1 : i32 to i8", "`arith.extsi`"),
        ("%x = arith.addi %900, %1 : i32", "may not be defined yet"),
    ] {
        let text = long_kernel(&format!("    {line}\n"));
        let [alone, shared] = [1, 3].map(|threads| read(&text, threads).unwrap_err().to_string());
        assert!(alone.contains(wanted), "{alone}");
        assert_eq!(alone, shared);
    }
}

/// One kernel whose steps need variables, built-ins and constants, each first in some late step.
/// `%held` becomes a constant only when it is converted, and is used far from its definition.
fn kernel_of_many_needs() -> String {
    let step = |number: usize| {
        let lanes = 2 + number / 400;
        let axis = ["x", "y", "z"][number / 350];
        let held = if number == 500 { "%held = gpu.block_dim y" } else { "" };
        let position = if number == 800 { "%held" } else { "%i" };
        format!(
            "    {held}
    %id{number} = gpu.block_id {axis}
    %k{number} = arith.constant {number}.5 : f32
    %table{number} = memref.get_global @table{global} : memref<2xf32>
    %entry{number} = memref.load %table{number}[%id{number}] : memref<2xf32>
    %shared{number} = memref.alloc() : memref<1xf32, 3>
    memref.store %entry{number}, %shared{number}[%id{number}] : memref<1xf32, 3>
    %byte{number} = memref.load %bytes[{position}] : memref<?xi8>
    %sign{number} = arith.sitofp %byte{number} : i8 to f32
    %signs{number} = vector.broadcast %sign{number} : f32 to vector<{lanes}xf32>
    %sizes{number} = vector.broadcast %{last} : f32 to vector<{lanes}xf32>
    %signed{number} = math.copysign %sizes{number}, %signs{number} : vector<{lanes}xf32>
    %lane{number} = vector.extract %signed{number}[1] : f32 from vector<{lanes}xf32>
    %{number} = arith.mulf %lane{number}, %k{number} : f32
    memref.store %{number}, %data[%id{number}] : memref<?xf32>
",
            last = number - 1,
            global = number / 600,
        )
    };
    format!(
        "gpu.module @kernels {{
  memref.global constant @table0 : memref<2xf32> = dense<[1.0, 2.0]>
  memref.global constant @table1 : memref<2xf32> = dense<[3.0, 4.0]>
  gpu.func @needs(%data: memref<?xf32>, %bytes: memref<?xi8>) kernel
      attributes {{known_block_size = array<i32: 8, 8, 1>}} {{
    %i = gpu.global_id x
    %0 = memref.load %data[%i] : memref<?xf32>
{}    gpu.return
  }}
}}
",
        (1..=STEPS).map(step).collect::<String>()
    )
}

#[test]
fn a_large_kernel_is_converted_as_on_one_thread() -> spirel::Result<()> {
    let text = kernel_of_many_needs();
    for target in [Target::Vulkan1_1, Target::Vulkan1_3, Target::OpenCl2_0] {
        for optimize in [true, false] {
            let compiler = Compiler::new().target(target).optimize(optimize);
            let (alone, _) = compiler.lower(read(&text, 1)?)?;
            let (shared, _) = compiler.lower(read(&text, 4)?)?;
            assert!(alone.to_string() == shared.to_string(), "{target:?}, {optimize}");
        }
    }
    Ok(())
}

#[test]
fn the_first_refusal_in_a_large_kernel_does_not_depend_on_threads() {
    let text = kernel_of_many_needs()
        .replace("%id700 = gpu.block_id z", "%id700 = gpu.cluster_id z")
        .replace("%id600 = gpu.block_id y", "%id600 = gpu.cluster_id y");
    let refusal = |threads| Compiler::new().compile(read(&text, threads).unwrap()).unwrap_err();
    let [alone, shared] = [1, 4].map(|threads| refusal(threads).to_string());
    assert!(alone.contains("%id600"), "{alone}");
    assert_eq!(alone, shared);
}
