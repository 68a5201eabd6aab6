//! Compiles a kernel into the build's output folder.

use std::path::PathBuf;
use std::{env, fs};

use spirel::{Compiler, Module, Target};

const KERNEL: &str = "../saxpy.mlir";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={KERNEL}");
    let binary = Compiler::new().target(Target::Vulkan1_1).compile(Module::open(KERNEL)?)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("saxpy.spv"), binary.to_bytes())?;
    fs::write(folder.join("saxpy.json"), binary.reflection().to_json())?;
    Ok(())
}
