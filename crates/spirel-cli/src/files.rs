//! Reading inputs.

use std::io::{self, Read};
use std::path::Path;

use spirel_ir::{Input, Source};

use crate::failure::Failure;

/// `path`, unless it stands for a standard stream.
pub fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// What messages call the input at `path`.
pub fn input_name(path: Option<&Path>) -> String {
    file(path).map_or("<stdin>".to_owned(), |path| path.display().to_string())
}

/// The bytes of a file, which is mapped if it is large, or of standard input.
pub fn read(path: Option<&Path>) -> Result<Input, Failure> {
    read_with(path, Input::open)
}

/// The same for a command that is over before anyone edits the file.
pub fn read_briefly(path: Option<&Path>) -> Result<Input, Failure> {
    read_with(path, Input::open_briefly)
}

fn read_with(path: Option<&Path>, open: fn(&Path) -> io::Result<Input>) -> Result<Input, Failure> {
    let read_stdin = || {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes.into())
    };
    let bytes = file(path).map_or_else(read_stdin, open);
    bytes.map_err(|error| Failure::input(format!("cannot read {}: {error}", input_name(path))))
}

/// The text or bytecode of a file, or of standard input.
pub fn read_source(path: Option<&Path>) -> Result<Source, Failure> {
    let name = input_name(path);
    Source::decode(&name, read_briefly(path)?)
        .map_err(|error| Failure::rendered(format!("{name}: error: {}\n", error.message())))
}
