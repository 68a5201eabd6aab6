//! The `spirel` command. The Python package installs the same one.

use std::process::ExitCode;

fn main() -> ExitCode {
    spirel_cli::main(std::env::args_os().collect()).into()
}
