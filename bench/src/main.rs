//! Benchmarks, run as `cargo benchmark`. Each prints a Markdown table, but for `startup`.

mod chart;
mod commands;
mod launches;
mod phases;
mod shapes;
mod startup;
mod timing;
mod workload;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo benchmark")]
enum Benchmark {
    /// Times whole commands, with MLIR 22 beside them where it is installed
    Commands {
        /// The binary to time
        #[arg(default_value = "target/release/spirel")]
        spirel: PathBuf,
        /// Also draw the result in this SVG file
        #[arg(long, value_name = "FILE")]
        chart: Option<PathBuf>,
    },
    /// Times host loops of small launches, in whole commands
    Launches {
        /// The binaries to time, each in a column
        #[arg(default_value = "target/release/spirel")]
        spirel: Vec<PathBuf>,
        /// The launches in each loop
        #[arg(long, value_name = "N", default_value_t = 100_000)]
        count: u32,
    },
    /// Times each phase through the library
    Phases,
    /// Times inputs of the shapes that make compilers quadratic, at two sizes
    Shapes,
    /// Lists the functions that short commands run, in the command's linker script
    Startup {
        /// The binary to trace
        #[arg(default_value = "target/release/spirel")]
        spirel: PathBuf,
    },
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Commands { spirel, chart } => {
            let rows = commands::run(&spirel)?;
            Ok(chart.map_or(Ok(()), |path| std::fs::write(path, chart::draw(&rows)))?)
        }
        Benchmark::Launches { spirel, count } => launches::run(&spirel, count),
        Benchmark::Phases => phases::run(),
        Benchmark::Shapes => shapes::run(),
        Benchmark::Startup { spirel } => startup::run(&spirel),
    }
}
