//! Maintenance commands, run as `cargo xtask`.

mod grammar;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
enum Task {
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
        Task::Grammar { headers } => grammar::generate(&headers),
    }
}
