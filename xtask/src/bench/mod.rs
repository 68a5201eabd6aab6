//! Times whole commands of a release build, and MLIR 22 beside them where it is installed.

mod workload;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::workload::{STAGE_OPS, generate};

const OPT: &str = "mlir-opt-22";
const SERIALIZE: &str = "--no-implicit-module --serialize-spirv";
const LEAN: &str = "--verify-each=false --mlir-print-assume-verified --mlir-print-local-scope";
const FRONT: &str = "gpu.module(gpu.func(fold-memref-alias-ops,lower-affine,canonicalize,cse,convert-math-to-spirv))";
const BACK: &str = "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)";

/// Each command runs for about this long, and at least three times.
const TIME_PER_COMMAND: Duration = Duration::from_millis(500);

/// MLIR's usual way to a binary: lower, cut the module out of the text, and translate.
fn mlir_piped(input: &str) -> Vec<String> {
    let lower = format!(
        "{OPT} {input} {LEAN} '--pass-pipeline=builtin.module({FRONT},convert-gpu-to-spirv,{BACK})'"
    );
    let script = format!(
        "{lower} | sed -n '/^  spirv.module/,/^  }}/{{p;/^  }}/q}}' | mlir-translate-22 {SERIALIZE} -o out"
    );
    vec!["sh".to_owned(), "-c".to_owned(), script]
}

/// Its quickest way, which takes a test pass and leaves the binary in an attribute.
fn mlir_in_process(input: &str) -> Vec<String> {
    let attach =
        "spirv-attach-target{ver=v1.3 caps=Shader exts=SPV_KHR_storage_buffer_storage_class}";
    let convert = "test-convert-to-spirv{convert-gpu-modules nest-in-gpu-module run-signature-conversion=false run-vector-unrolling=false}";
    let pipeline = format!(
        "--pass-pipeline=builtin.module({attach},{FRONT},{convert},gpu.module({BACK}),gpu-module-to-binary)"
    );
    [words(&format!("{OPT} {input} {LEAN} -o out")), vec![pipeline]].concat()
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

fn run(folder: &Path, command: &[String]) -> Result<Duration> {
    let start = Instant::now();
    let status = Command::new(&command[0])
        .args(&command[1..])
        .current_dir(folder)
        .stdout(Stdio::null())
        .status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(start.elapsed())
}

/// The median, in milliseconds.
fn measure(folder: &Path, command: &[String]) -> Result<f64> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < TIME_PER_COMMAND {
        times.push(run(folder, command)?);
    }
    times.sort_unstable();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

/// Prints a Markdown table for the binary `spirel`.
pub fn bench(spirel: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (folder, spirel) = (scratch.path(), fs::canonicalize(spirel)?.display().to_string());
    let ours = |line: &str| [vec![spirel.clone()], words(line)].concat();
    for (name, kernels, ops) in
        [("one", 1, 104), ("many", 500, 208), ("huge", 1, 50_000), ("third", 170, 208)]
    {
        fs::write(folder.join(name), generate(kernels, ops / STAGE_OPS))?;
    }
    run(folder, &ours("compile third --emit mlir -o dialect"))?;
    run(folder, &ours("compile third -o binary"))?;

    let compile = |input| {
        (ours(&format!("compile {input} -o out")), vec![mlir_piped(input), mlir_in_process(input)])
    };
    let tool = |tool: &str, flags: &str| {
        (
            ours(&format!("{tool} {flags} -o out")),
            vec![words(&format!("mlir-{tool}-22 {flags} -o out"))],
        )
    };
    let rows = [
        ("Compile one kernel of 100 ops", compile("one")),
        ("Compile 500 kernels, 100,000 ops", compile("many")),
        ("Compile one kernel of 50,000 ops", compile("huge")),
        ("Read and print the 500", tool("opt", "many")),
        ("Fold their views", tool("opt", "--fold-memref-alias-ops many")),
        ("Serialize 170 of them", tool("translate", &format!("{SERIALIZE} dialect"))),
        ("Deserialize those", tool("translate", "--deserialize-spirv binary")),
    ];
    let has_mlir = run(folder, &words(&format!("{OPT} --version"))).is_ok();
    println!("| Job | spirel | MLIR 22 | MLIR 22 in one process |\n|---|--:|--:|--:|");
    for (job, (command, peers)) in rows {
        let (time, mut cells) = (measure(folder, &command)?, [String::new(), String::new()]);
        for (cell, peer) in cells.iter_mut().zip(peers.iter().filter(|_| has_mlir)) {
            let theirs = measure(folder, peer)?;
            *cell = format!("{theirs:.0} ms, {:.1}x", theirs / time);
        }
        println!("| {job} | {time:.1} ms | {} |", cells.join(" | "));
    }
    Ok(())
}
