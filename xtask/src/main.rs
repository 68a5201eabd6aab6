//! Maintenance commands, run as `cargo xtask`.

mod bench;
mod grammar;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Times a release build, beside MLIR 22 where that is installed.
    Bench {
        /// The binary to time.
        #[arg(default_value = "target/release/spirel")]
        spirel: PathBuf,
    },
    /// Regenerates the tables of `spirel-grammar`.
    Grammar {
        /// The `include/spirv/unified1` folder of SPIRV-Headers.
        headers: PathBuf,
    },
}

fn workspace_root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench { spirel } => bench::bench(&spirel),
        Task::Grammar { headers } => grammar::generate(&headers),
    }
}
