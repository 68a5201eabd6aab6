//! The `spirel` command: flags, files and exit status. The work is done by the library.
//!
//! Internal to spirel: its API may change in any release.

pub mod allocator;
mod chunks;
mod compile;
mod devices;
mod expectations;
mod failure;
mod files;
mod mlir_flags;
mod npy;
mod opt;
mod output;
mod picture;
mod profile;
mod progress;
mod results;
mod roundtrip;
mod run;
mod runner_flags;
mod trace;
mod translate;
mod tune;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::failure::Failure;

/// Compiles MLIR kernels and models to SPIR-V, and runs them on Vulkan or OpenCL.
#[derive(Parser)]
#[command(
    name = "spirel",
    bin_name = "spirel",
    version,
    defer = true,
    args_override_self = true,
    after_help = "\
Examples:
  spirel compile kernel.mlir -o kernel.spv
  spirel run program.mlir
  spirel translate --deserialize-spirv kernel.spv
  source <(spirel completions bash)"
)]
enum Command {
    /// Compiles the kernels of an MLIR file to one SPIR-V binary
    Compile(compile::Compile),
    /// Runs a kernel or a whole program, on a Vulkan device or in the interpreter
    Run(run::Run),
    /// Tries schedules for the kernels of a program on a device, and writes the quickest to a file
    Tune(tune::Tune),
    /// Lists the devices that `run` can use
    Devices(devices::Devices),
    /// Reads MLIR, runs passes on it and prints it, as `mlir-opt` does
    Opt(opt::Opt),
    /// Writes and reads SPIR-V binaries, as `mlir-translate` does
    Translate(translate::Translate),
    /// Prints a script that completes spirel's commands in a shell
    Completions {
        /// The shell that is to read the script
        shell: clap_complete::Shell,
    },
}

/// Runs the command, whose own name is the first of `arguments`, and returns its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    match run(with_subcommand(arguments)) {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    }
}

/// The arguments, with the subcommand that the name of a link such as `mlir-opt` stands for.
fn with_subcommand(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let program = arguments.first().and_then(|path| Path::new(path).file_name()?.to_str());
    let is_called = |tool: &&str| {
        program
            .and_then(|name| name.strip_prefix("mlir-"))
            .is_some_and(|name| name.starts_with(tool))
    };
    // It was once called `mlir-cpu-runner`, and `mlir-vulkan-runner`.
    let is_runner =
        program.is_some_and(|name| name.starts_with("mlir-") && name.contains("-runner"));
    if let Some(tool) =
        ["opt", "translate"].into_iter().find(is_called).or(is_runner.then_some("run"))
    {
        arguments.insert(1, tool.into());
    }
    arguments
}

fn run(mut arguments: Vec<OsString>) -> Result<(), Failure> {
    if arguments.get(1).is_some_and(|word| word == "run") {
        runner_flags::normalize(&mut arguments);
    }
    let tool = arguments
        .get(1)
        .and_then(|word| word.to_str())
        .filter(|word| matches!(*word, "opt" | "translate"));
    let mut definition = Command::command();
    let pipeline = match tool.map(str::to_owned) {
        Some(tool) => mlir_flags::normalize(&mut definition, &tool, &mut arguments)?,
        None => Default::default(),
    };
    let command = Command::from_arg_matches(&definition.get_matches_from(arguments))
        .unwrap_or_else(|error| error.exit());
    if matches!(command, Command::Compile(_) | Command::Opt(_) | Command::Translate(_)) {
        allocator::start_pooling();
    }
    match command {
        Command::Compile(compile) => compile.run(),
        Command::Run(run) => run.run(),
        Command::Tune(tune) => tune.run(),
        Command::Devices(devices) => devices.run(),
        Command::Opt(opt) => opt.run(pipeline),
        Command::Translate(translate) => translate.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "spirel", &mut script);
            output::write(None, &script)
        }
    }
}
