//! The phases of a compilation, through the library in a process that is warm.

use anyhow::Result;
use spirel::{Compiler, Module};

use crate::timing::median;
use crate::workload::SIZES;

const PHASES: [&str; 6] =
    ["Read, verify", "Lower, verify", "Write", "Text to binary", "Print", "Import, verify"];

pub fn run() -> Result<()> {
    println!("| Input | {} |\n|---|{}", PHASES.join(" | "), "--:|".repeat(PHASES.len()));
    for size in &SIZES {
        let times = time_phases(&size.generate())?.map(|time| format!("{time:.2} ms"));
        println!("| {} | {} |", size.description, times.join(" | "));
    }
    Ok(())
}

fn time_phases(text: &str) -> Result<[f64; PHASES.len()]> {
    let compiler = Compiler::new();
    let module = Module::parse(text)?;
    let lowered = compiler.lower(module.clone())?.0;
    let binary = compiler.compile(module.clone())?.to_bytes();
    Ok([
        median(|| (), |()| Ok(Module::parse(text)?))?,
        median(|| module.clone(), |module| Ok(compiler.lower(module)?))?,
        median(|| (), |()| Ok(lowered.serialize()?))?,
        median(|| (), |()| Ok(compiler.compile(Module::parse(text)?)?))?,
        median(|| (), |()| Ok(module.to_string()))?,
        median(|| (), |()| Ok(Module::import(&binary)?))?,
    ])
}
