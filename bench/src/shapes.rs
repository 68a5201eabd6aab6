//! Inputs of the shapes that make compilers quadratic. Ten times the size should take about ten
//! times as long.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use spirel::{Compiler, Module};

use crate::timing::median;

const BUFFER: &str = "memref<?xi32>";

/// What there are many of, how many, and the input that has a given number.
type Shape = (&'static str, usize, fn(usize) -> String);

const SHAPES: [Shape; 11] = [
    ("ops in one block", 100_000, |n| chain(n, |at| format!("arith.muli %v{at}, %v{at} : i32"))),
    ("uses of one value", 100_000, |n| chain(n, |at| format!("arith.muli %v0, %v{at} : i32"))),
    ("distinct constants", 10_000, constants),
    ("distinct types", 10_000, types),
    ("blocks", 10_000, blocks),
    ("branches in a row", 10_000, branches),
    ("kernels", 10_000, |n| module(&repeat(n, |at| kernel(&format!("k{at}"), "", "%v0")))),
    ("modules", 10_000, modules),
    ("functions", 10_000, functions),
    ("globals", 10_000, globals),
    ("views in a chain", 1_000, views),
];

/// By default glibc keeps the memory of a small job for the next run, but returns that of a large
/// one. Only the large one would then pay for page faults. With these it keeps both.
const KEEP_MEMORY: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.trim_threshold=2000000000:\
     glibc.malloc.mmap_threshold=33000000:\
     glibc.malloc.top_pad=64000000",
);

pub fn run() -> Result<()> {
    let (variable, settings) = KEEP_MEMORY;
    if env::var_os(variable).is_none() {
        let status =
            Command::new(env::current_exe()?).arg("shapes").env(variable, settings).status()?;
        ensure!(status.success(), "the benchmark failed");
        return Ok(());
    }
    println!("| Input | Compile | Growth | Import | Growth | Passes | Growth |");
    println!("|---|{}", "--:|".repeat(6));
    for (what, count, generate) in SHAPES {
        let small = time_jobs(&generate(count / 10))?;
        let large = time_jobs(&generate(count))?;
        let cells = small
            .iter()
            .zip(large)
            .map(|(small, large)| format!("{large:.1} ms | {:.0}x", large / small));
        println!("| {count} {what} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
    Ok(())
}

/// Compiling; importing and printing the binary; and the common passes, with reading and printing.
fn time_jobs(text: &str) -> Result<[f64; 3]> {
    let compile =
        |()| Ok(Compiler::new().workgroup_size([64, 1, 1]).compile(Module::parse(text)?)?);
    let binary = compile(())?.to_bytes();
    let optimize = |()| {
        let mut module = Module::parse(text)?;
        module.run_passes("builtin.module(fold-memref-alias-ops,canonicalize,cse,symbol-dce)")?;
        Ok(module.to_string())
    };
    let import = |()| Ok(Module::import(&binary)?.to_string());
    Ok([median(|| (), compile)?, median(|| (), import)?, median(|| (), optimize)?])
}

fn repeat(count: usize, lines: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| lines(at) + "\n").collect()
}

fn module(members: &str) -> String {
    format!("gpu.module @kernels {{\n{members}}}\n")
}

/// A kernel that loads `%v0`, runs `body` and stores `result`.
fn kernel(name: &str, body: &str, result: &str) -> String {
    format!(
        "  gpu.func @{name}(%data: {BUFFER}) kernel {{
    %i = gpu.global_id x
    %v0 = memref.load %data[%i] : {BUFFER}
{body}    memref.store {result}, %data[%i] : {BUFFER}
    gpu.return
  }}
"
    )
}

/// A kernel of `count` steps. `step` is given the numbers of its input and its output.
fn steps(count: usize, step: impl Fn(usize, usize) -> String) -> String {
    kernel("main", &repeat(count, |at| step(at, at + 1)), &format!("%v{count}"))
}

fn chain(count: usize, op: impl Fn(usize) -> String) -> String {
    module(&steps(count, |at, next| format!("%v{next} = {}", op(at))))
}

fn constants(count: usize) -> String {
    module(&steps(count, |at, next| {
        format!("%c{at} = arith.constant {next} : i32\n%v{next} = arith.subi %c{at}, %v{at} : i32")
    }))
}

fn types(count: usize) -> String {
    module(&steps(count, |at, next| {
        format!(
            "%m{at} = memref.cast %data : {BUFFER} to memref<{next}xi32>
             %x{at} = memref.load %m{at}[%i] : memref<{next}xi32>
             %v{next} = arith.muli %x{at}, %v{at} : i32"
        )
    }))
}

fn blocks(count: usize) -> String {
    module(&steps(count / 2, |at, next| {
        format!(
            "%t{at} = arith.cmpi slt, %v{at}, %v0 : i32
             cf.cond_br %t{at}, ^then{at}, ^join{at}(%v{at} : i32)
             ^then{at}:
             %x{at} = arith.muli %v{at}, %v0 : i32
             cf.br ^join{at}(%x{at} : i32)
             ^join{at}(%v{next}: i32):"
        )
    }))
}

fn branches(count: usize) -> String {
    module(&steps(count, |at, next| {
        format!(
            "%t{at} = arith.cmpi slt, %v{at}, %v0 : i32
             %v{next} = scf.if %t{at} -> i32 {{
               %x = memref.load %data[%i] : {BUFFER}
               scf.yield %x : i32
             }} else {{
               scf.yield %v{at} : i32
             }}"
        )
    }))
}

fn modules(count: usize) -> String {
    repeat(count, |at| format!("gpu.module @m{at} {{\n{}}}", kernel("main", "", "%v0")))
}

fn functions(count: usize) -> String {
    let helpers = repeat(count, |at| {
        format!(
            "  func.func @f{at}(%x: i32) -> i32 {{\n%y = arith.muli %x, %x : i32\nreturn %y : i32\n}}"
        )
    });
    let calls =
        steps(count, |at, next| format!("%v{next} = func.call @f{at}(%v{at}) : (i32) -> i32"));
    module(&(helpers + &calls))
}

fn globals(count: usize) -> String {
    let tables = repeat(count, |at| {
        format!("memref.global \"private\" constant @g{at} : memref<2xi32> = dense<[1, {at}]>")
    });
    let reads = steps(count, |at, next| {
        format!(
            "%m{at} = memref.get_global @g{at} : memref<2xi32>
             %x{at} = memref.load %m{at}[%i] : memref<2xi32>
             %v{next} = arith.subi %x{at}, %v{at} : i32"
        )
    });
    module(&(tables + &reads))
}

fn views(count: usize) -> String {
    let view = "memref<?xi32, strided<[1], offset: ?>>";
    let chain = repeat(count, |at| {
        format!("%m{} = memref.subview %m{at}[%i] [%i] [1] : {view} to {view}", at + 1)
    });
    let body = format!(
        "%m0 = memref.cast %data : {BUFFER} to {view}\n{chain}%x = memref.load %m{count}[%i] : {view}\n"
    );
    module(&kernel("main", &body, "%x"))
}
