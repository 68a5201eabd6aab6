//! Times whole commands of a release build, and MLIR 22 beside them where it is installed.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::timing::median;
use crate::workload::{SIZES, Size};

const OPT: &str = "mlir-opt-22";
const SERIALIZE: &str = "--no-implicit-module --serialize-spirv";
const LEAN: &str = "--verify-each=false --mlir-print-assume-verified --mlir-print-local-scope";
const FRONT: &str = "gpu.module(gpu.func(fold-memref-alias-ops,lower-affine,canonicalize,cse,convert-math-to-spirv))";
const BACK: &str = "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)";

pub const ROUTES: [&str; 2] = ["MLIR 22", "MLIR 22 in one process"];

/// Times in milliseconds.
pub struct Row {
    pub job: String,
    time: f64,
    /// By each route that MLIR has for the job; none if it is not installed.
    pub peers: Vec<f64>,
}

impl Row {
    pub fn ratios(&self) -> impl Iterator<Item = f64> {
        self.peers.iter().map(|theirs| theirs / self.time)
    }

    fn print(&self) {
        let cell = |route: usize| {
            self.peers
                .get(route)
                .map(|theirs| format!("{theirs:.0} ms, {:.1}x", theirs / self.time))
        };
        let [usual, quickest] = [0, 1].map(|route| cell(route).unwrap_or_default());
        println!("| {} | {:.1} ms | {usual} | {quickest} |", self.job, self.time);
    }
}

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

fn execute(folder: &Path, command: &[String]) -> Result<()> {
    let status = Command::new(&command[0])
        .args(&command[1..])
        .current_dir(folder)
        .stdout(Stdio::null())
        .status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Prints a table for the binary `spirel`.
pub fn run(spirel: &Path) -> Result<Vec<Row>> {
    let scratch = tempfile::tempdir()?;
    let spirel = fs::canonicalize(spirel).with_context(|| {
        format!("there is no {}; run `cargo build --release`", spirel.display())
    })?;
    let folder = scratch.path();
    let spirel = spirel.display().to_string();
    let ours = |line: &str| [vec![spirel.clone()], words(line)].concat();
    let mut jobs = Vec::new();
    for size in &SIZES {
        let input = size.name;
        fs::write(folder.join(input), size.generate())?;
        let commands = vec![
            ours(&format!("compile {input} -o out")),
            mlir_piped(input),
            mlir_in_process(input),
        ];
        jobs.push((format!("Compile {}", size.description), commands));
    }
    fs::write(folder.join("third"), Size { kernels: 170, ..SIZES[1] }.generate())?;
    execute(folder, &ours("compile third --emit mlir -o dialect"))?;
    execute(folder, &ours("compile third -o binary"))?;
    for (job, tool, flags) in [
        ("Read and print the 500", "opt", "many"),
        ("Fold their views", "opt", "--fold-memref-alias-ops many"),
        ("Serialize 170 of them", "translate", &format!("{SERIALIZE} dialect")),
        ("Deserialize those", "translate", "--deserialize-spirv binary"),
    ] {
        let theirs = words(&format!("mlir-{tool}-22 {flags} -o out"));
        jobs.push((job.to_owned(), vec![ours(&format!("{tool} {flags} -o out")), theirs]));
    }

    let has_mlir = execute(folder, &words(&format!("{OPT} --version"))).is_ok();
    // To replace a file can cost a flush to the disk, which is neither side's work.
    let measure = |command: &Vec<String>| {
        median(|| fs::remove_file(folder.join("out")), |_| execute(folder, command))
    };
    println!("| Job | spirel | {} |\n|---|--:|--:|--:|", ROUTES.join(" | "));
    let mut rows = Vec::new();
    for (job, commands) in jobs {
        let time = measure(&commands[0])?;
        let peers =
            commands[1..].iter().filter(|_| has_mlir).map(measure).collect::<Result<_>>()?;
        let row = Row { job, time, peers };
        row.print();
        rows.push(row);
    }
    Ok(rows)
}
