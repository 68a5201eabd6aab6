//! The `spirel` command. The Python package installs the same one.

use std::process::ExitCode;

use spirel_cli::allocator::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn main() -> ExitCode {
    spirel_cli::main(std::env::args_os().collect()).into()
}
