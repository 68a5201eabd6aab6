//! Times host loops of small launches, where all the time goes into launching.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Each figure is the median of this many runs.
const RUNS: usize = 3;

/// One iteration of each loop. It adds 1 to each number of `%total`, with one launch.
const LOOPS: [(&str, &str); 3] = [
    (
        "the same buffers",
        "gpu.launch_func @kernels::@add blocks in (%one, %one, %one) threads in (%size, %one, %one)
           args(%total : memref<64xi32>, %ones : memref<64xi32>)",
    ),
    (
        "a scalar argument",
        "gpu.launch_func @kernels::@add_scalar blocks in (%one, %one, %one) threads in (%size, %one, %one)
           args(%total : memref<64xi32>, %unit : i32)",
    ),
    (
        "a new buffer each time",
        "%scratch = memref.alloc() : memref<64xi32>
         gpu.launch_func @kernels::@add_through blocks in (%one, %one, %one) threads in (%size, %one, %one)
           args(%total : memref<64xi32>, %scratch : memref<64xi32>)
         memref.dealloc %scratch : memref<64xi32>",
    ),
];

const KERNELS: &str = "
gpu.module @kernels {
  gpu.func @add(%total: memref<64xi32>, %terms: memref<64xi32>) kernel {
    %i = gpu.global_id x
    %old = memref.load %total[%i] : memref<64xi32>
    %term = memref.load %terms[%i] : memref<64xi32>
    %new = arith.addi %old, %term : i32
    memref.store %new, %total[%i] : memref<64xi32>
    gpu.return
  }
  gpu.func @add_scalar(%total: memref<64xi32>, %term: i32) kernel {
    %i = gpu.global_id x
    %old = memref.load %total[%i] : memref<64xi32>
    %new = arith.addi %old, %term : i32
    memref.store %new, %total[%i] : memref<64xi32>
    gpu.return
  }
  gpu.func @add_through(%total: memref<64xi32>, %scratch: memref<64xi32>) kernel {
    %i = gpu.global_id x
    %unit = arith.constant 1 : i32
    %old = memref.load %total[%i] : memref<64xi32>
    %new = arith.addi %old, %unit : i32
    memref.store %new, %scratch[%i] : memref<64xi32>
    memref.store %new, %total[%i] : memref<64xi32>
    gpu.return
  }
}";

/// A program that prints the number of launches that have run.
fn program(iteration: &str, count: u32) -> String {
    format!(
        "module attributes {{gpu.container_module}} {{
           {KERNELS}
           memref.global @total : memref<64xi32> = dense<0>
           memref.global constant @ones : memref<64xi32> = dense<1>
           func.func @main() {{
             %zero = arith.constant 0 : index
             %one = arith.constant 1 : index
             %size = arith.constant 64 : index
             %count = arith.constant {count} : index
             %unit = arith.constant 1 : i32
             %total = memref.get_global @total : memref<64xi32>
             %ones = memref.get_global @ones : memref<64xi32>
             scf.for %step = %zero to %count step %one {{
               {iteration}
             }}
             %launches = memref.load %total[%zero] : memref<64xi32>
             vector.print %launches : i32
             return
           }}
         }}"
    )
}

/// The seconds that `spirel` takes to run `file` on device 0.
fn time(spirel: &Path, file: &Path, count: u32) -> Result<f64> {
    let start = Instant::now();
    let output = Command::new(spirel)
        .arg("run")
        .arg(file)
        .args(["--device", "0"])
        .output()
        .with_context(|| format!("cannot start {}", spirel.display()))?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(printed.trim() == count.to_string(), "{count} launches have added up to {printed}");
    Ok(seconds)
}

pub fn run(binaries: &[PathBuf], count: u32) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("loop.mlir");
    let names: Vec<_> = binaries.iter().map(|binary| binary.display().to_string()).collect();
    println!("| {count} launches with | {} |", names.join(" | "));
    println!("|---|{}", "--:|".repeat(binaries.len()));
    for (name, iteration) in LOOPS {
        fs::write(&file, program(iteration, count))?;
        // The binaries take turns, so that a busy spell of the machine falls on them alike.
        let mut times = vec![Vec::new(); binaries.len()];
        for _ in 0..RUNS {
            for (binary, times) in binaries.iter().zip(&mut times) {
                times.push(time(binary, &file, count)?);
            }
        }
        let median = |mut times: Vec<f64>| {
            times.sort_by(f64::total_cmp);
            format!("{:.2} s", times[RUNS / 2])
        };
        let cells: Vec<_> = times.into_iter().map(median).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}
