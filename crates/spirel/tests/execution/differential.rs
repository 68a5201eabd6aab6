//! Runs generated code in every way that there is, and expects the same bits.
//!
//! `SPIREL_SEEDS=N` runs the first N seeds, and `SPIREL_SEEDS=A..B` those from A to just below B.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fmt};

use libtest_mimic::{Failed, Trial};
use spirel::run::{Argument, Array, Device, Runner, Scalar};
use spirel::{Compiler, Module};

use crate::generator::{BUFFERS, PART, SUMS, THREADS, buffer_type, generate};
use crate::hosts::Host;

const SHARDS: u64 = 4;
/// By the name that comes with `mlir-22-tools`; the one with no version needs the development package.
const RUNTIME: &str = "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1";

pub fn trials() -> Vec<Trial> {
    let shard = |shard: u64| {
        let seeds =
            seeds(if crate::in_ci() { 200 } else { 24 }).filter(move |seed| seed % SHARDS == shard);
        Host::Vulkan.trial(format!("generated kernels, part {shard},"), move || {
            all(seeds, kernel, |seed, text| against(Host::Vulkan, seed, text))
        })
    };
    // Their compilers take longer.
    let others = [Host::OpenCl, Host::Wgsl].map(|host| {
        let seeds = seeds(if crate::in_ci() { 20 } else { 4 });
        host.trial("generated kernels".to_owned(), move || {
            all(seeds, kernel, |seed, text| against(host, seed, text))
        })
    });
    let has_mlir = Command::new("mlir-runner-22").arg("--version").output().is_ok()
        && Path::new(RUNTIME).exists();
    let mlir = crate::needing(
        "mlir-runner-22 and its runtime library",
        has_mlir,
        "generated programs against MLIR".to_owned(),
        || all(seeds(if crate::in_ci() { 40 } else { 4 }), program, against_mlir),
    );
    (0..SHARDS).map(shard).chain(others).chain([mlir]).collect()
}

fn seeds(default: u64) -> Range<u64> {
    let Ok(text) = env::var("SPIREL_SEEDS") else { return 0..default };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let parse = |number: &str| number.parse().expect("SPIREL_SEEDS is N or A..B");
    parse(first)..parse(end)
}

/// The source of each seed that fails is kept in a file.
fn all(
    seeds: impl Iterator<Item = u64>,
    source: fn(u64) -> String,
    mut check: impl FnMut(u64, &str) -> Result<(), Failed>,
) -> Result<(), Failed> {
    let mut report = String::new();
    for (seed, text) in seeds.map(|seed| (seed, source(seed))) {
        if let Err(failure) = check(seed, &text) {
            let path = format!("{}/seed-{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, text)?;
            report += &format!("{path}: {}\n", failure.message().unwrap_or_default());
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}

fn contents(seed: u64, width: u32) -> Vec<u8> {
    let mut bytes = vec![0; THREADS * PART[0] * PART[1] * width as usize / 8];
    fastrand::Rng::with_seed(seed ^ u64::from(width) << 32).fill(&mut bytes);
    bytes
}

fn kernel(seed: u64) -> String {
    let buffers = BUFFERS.map(|width| format!("%buffer{width}: {}", buffer_type(width))).join(", ");
    format!(
        "gpu.module @generated {{
  gpu.func @run({buffers}, %sums: {SUMS}) kernel attributes {{known_block_size = array<i32: {THREADS}, 1, 1>}} {{
    %thread = gpu.thread_id x
{}    gpu.return
  }}
}}
",
        generate(seed)
    )
}

fn against(host: Host, seed: u64, text: &str) -> Result<(), Failed> {
    let array = |width| {
        Array::new(Scalar::Signed(width), &[THREADS, PART[0], PART[1]], contents(seed, width))
            .map(Argument::Array)
    };
    let arguments = BUFFERS
        .into_iter()
        .map(array)
        .chain([Ok(Argument::Zeros)])
        .collect::<Result<Vec<_>, _>>()?;
    let module = Module::parse(text)?;
    let mut judge = Runner::new().device(Device::Interpreter).check(true);
    let expected = judge.launch(module.clone(), [1, 1, 1], &arguments)?.arguments;
    for optimize in [false, true] {
        let compiler = Compiler::new().optimize(optimize);
        let found = host.launch(compiler, module.clone(), [1, 1, 1], &arguments)?.arguments;
        if let Some(position) =
            expected.keys().find(|position| found[position] != expected[position])
        {
            return Err(format!(
                "argument {position} differs from the interpreter's, with optimize({optimize})"
            )
            .into());
        }
    }
    Ok(())
}

/// The same code as a host function, which prints its sums.
fn program(seed: u64) -> String {
    let global = |width| {
        let digits: String =
            contents(seed, width).iter().map(|byte| format!("{byte:02X}")).collect();
        format!("memref.global @buffer{width} : {} = dense<\"0x{digits}\">\n", buffer_type(width))
    };
    let get = |width| {
        format!("  %buffer{width} = memref.get_global @buffer{width} : {}\n", buffer_type(width))
    };
    format!(
        "{}memref.global @sums : {SUMS} = dense<0>
func.func @main() {{
{}  %sums = memref.get_global @sums : {SUMS}
  affine.for %thread = 0 to {THREADS} {{
{}    %sum = memref.load %sums[%thread] : {SUMS}
    vector.print %sum : i64
  }}
  return
}}
",
        BUFFERS.map(global).concat(),
        BUFFERS.map(get).concat(),
        generate(seed)
    )
}

fn against_mlir(_: u64, text: &str) -> Result<(), Failed> {
    let mut printed = Vec::new();
    Runner::new().device(Device::Interpreter).print_to(&mut printed).call(
        Module::parse(text)?,
        "main",
        &[],
    )?;
    let passes = "--lower-affine --convert-vector-to-scf --expand-strided-metadata --lower-affine --arith-expand --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";
    let lowered = pipe("mlir-opt-22", passes, text.as_bytes())?;
    // With AVX-512, the code that LLVM 22 makes for seed 400 prints other numbers than without.
    let features = if cfg!(target_arch = "x86_64") { " --mattr=-avx512f" } else { "" };
    let flags = format!("-O0 --entry-point-result=void --shared-libs={RUNTIME}{features}");
    let expected = pipe("mlir-runner-22", &flags, &lowered)?;
    let [printed, expected] = [printed, expected].map(String::from_utf8);
    if printed == expected {
        Ok(())
    } else {
        Err(format!("printed {printed:?}, but MLIR {expected:?}").into())
    }
}

fn pipe(program: &str, flags: &str, input: &[u8]) -> Result<Vec<u8>, Failed> {
    let fail = |problem: &dyn fmt::Display| Failed::from(format!("{program}: {problem}"));
    let mut child = Command::new(program)
        .args(flags.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| fail(&error))?;
    // Both programs read all their input before they write.
    child.stdin.take().ok_or("no pipe")?.write_all(input)?;
    let output = child.wait_with_output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(fail(&output.status)) }
}
