//! The module `spirel._native`. The package around it has the functions that users call.

mod device;
mod function;
mod guard;
mod host;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use spirel::{Compiler, Module, ReadOptions};

use self::guard::detached;

/// MLIR text, bytecode, or a file of either.
#[derive(FromPyObject)]
enum Source {
    Text(PyBackedStr),
    Bytecode(PyBackedBytes),
    File(PathBuf),
}

/// The keywords that `compile` and `load` share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    target: Option<String>,
    kernel: Option<String>,
    workgroup_size: Option<[u32; 3]>,
    optimize: bool,
    fast_math: bool,
}

impl Source {
    fn parse(&self) -> spirel::Result<Module> {
        match self {
            Self::Text(text) => Module::parse(text),
            Self::Bytecode(bytes) => Module::parse_with(&bytes[..], &ReadOptions::default()),
            Self::File(path) => Module::open(path),
        }
    }
}

impl Options {
    fn compiler(&self) -> spirel::Result<Compiler> {
        let mut compiler = Compiler::new().optimize(self.optimize).fast_math(self.fast_math);
        if let Some(target) = &self.target {
            compiler = compiler.target_description(target.parse()?);
        }
        compiler = self.workgroup_size.into_iter().fold(compiler, Compiler::workgroup_size);
        Ok(self.kernel.iter().fold(compiler, Compiler::kernel))
    }
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::device::{Device, DeviceArray};
    #[pymodule_export]
    use super::function::Function;
    use super::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The bytes of the binary, and its reflection as JSON.
    #[pyfunction]
    fn compile(py: Python, source: Source, options: Options) -> PyResult<(Vec<u8>, String)> {
        detached(py, || {
            let binary = options.compiler()?.compile(source.parse()?)?;
            Ok((binary.to_bytes(), binary.reflection().to_json()))
        })
    }

    #[pyfunction]
    fn opt(py: Python, source: Source, pipeline: &str) -> PyResult<String> {
        detached(py, || {
            let mut module = source.parse()?;
            module.run_passes(pipeline)?;
            Ok(module.to_string())
        })
    }

    /// Runs the `spirel` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| spirel_cli::main(arguments))
    }
}
