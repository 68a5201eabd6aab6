//! Calling a host function.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyTuple};
use spirel::run::{self, Argument, ArrayView, Buffer, Input, OpenDevice, Program};

use crate::device::{DeviceArray, Health};
use crate::host::HostArray;

/// A host function of a loaded program. Any number of threads may call it at once.
///
/// It takes arrays and numbers, and returns None, one array, or a tuple of them. With
/// `to_host=False` those are `DeviceArray`s, and the call does not wait for the device.
#[pyclass(frozen, module = "spirel")]
pub struct Function {
    program: Arc<Program>,
    described: run::Function,
    device: OpenDevice,
    health: Health,
}

/// An argument, as Python has given it.
enum Given {
    Number(Argument),
    Host(HostArray),
    Resident(Buffer),
}

/// The same as the library takes it.
enum Passed<'a> {
    Number(&'a Argument),
    View(ArrayView<'a>),
    Resident(&'a Buffer),
    /// A copy of a host array for a memref, which goes back if the call changes it.
    Uploaded(Buffer),
}

struct Returned {
    results: Vec<Buffer>,
    /// The new numbers of memref arguments, by their positions.
    changed: Vec<(usize, Buffer)>,
}

impl Function {
    pub fn new(
        program: Arc<Program>,
        described: run::Function,
        device: OpenDevice,
        health: Health,
    ) -> Self {
        Self { program, described, device, health }
    }

    fn subject(&self, position: usize) -> String {
        format!("argument {position} of @{}", self.described.name)
    }

    fn accept(&self, position: usize, object: &Bound<PyAny>) -> PyResult<Given> {
        let literal = if let Ok(array) = object.cast::<DeviceArray>() {
            return Ok(Given::Resident(array.get().buffer.clone()));
        } else if let Ok(truth) = object.cast::<PyBool>() {
            truth.is_true().to_string()
        } else if let Ok(number) = object.cast::<PyFloat>() {
            // With its point, so that an integer argument refuses it.
            format!("{:?}", number.value())
        } else if let Some(Ok(number)) = object.cast::<PyInt>().ok().map(|it| it.extract::<i128>())
        {
            number.to_string()
        } else {
            return HostArray::of(object, &|| self.subject(position)).map(Given::Host);
        };
        Ok(Given::Number(Argument::Literal(literal)))
    }

    fn pass<'a>(&self, given: &'a [Given]) -> spirel::Result<Vec<Passed<'a>>> {
        let mut passed: Vec<Passed> = Vec::with_capacity(given.len());
        for (position, argument) in given.iter().enumerate() {
            passed.push(match argument {
                Given::Number(number) => Passed::Number(number),
                Given::Resident(buffer) => Passed::Resident(buffer),
                Given::Host(array) if !self.described.memrefs.contains(&position) => {
                    Passed::View(array.view()?)
                }
                Given::Host(array) => {
                    // One array that is given twice is one buffer.
                    let earlier = given.iter().zip(&passed).find_map(|pair| match pair {
                        (Given::Host(other), Passed::Uploaded(buffer)) if other.is_same(array) => {
                            Some(buffer.clone())
                        }
                        _ => None,
                    });
                    Passed::Uploaded(
                        earlier.map_or_else(|| self.device.upload_view(array.view()?), Ok)?,
                    )
                }
            });
        }
        Ok(passed)
    }

    fn call(&self, given: &[Given], printed: &mut Vec<u8>) -> spirel::Result<Returned> {
        let passed = self.pass(given)?;
        let inputs: Vec<&dyn Input> = passed.iter().map(Passed::input).collect();
        let results = self.program.call_printing(&self.described.name, &inputs, printed)?;
        let changed =
            passed.into_iter().enumerate().filter_map(|(position, passed)| match passed {
                Passed::Uploaded(buffer) if buffer.has_changed() => Some((position, buffer)),
                _ => None,
            });
        Ok(Returned { results, changed: changed.collect() })
    }

    fn to_host<'py>(
        &self,
        py: Python<'py>,
        results: &[Buffer],
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let empty = results.iter().map(|result| HostArray::empty(py, result));
        let (arrays, mut hosts): (Vec<_>, Vec<_>) = empty.collect::<PyResult<_>>()?;
        self.health.watch(py, || {
            hosts.iter_mut().zip(results).try_for_each(|(host, result)| host.fill_from(result))
        })?;
        Ok(arrays)
    }
}

impl Passed<'_> {
    fn input(&self) -> &dyn Input {
        match self {
            Self::Number(number) => *number,
            Self::View(view) => view,
            Self::Resident(buffer) => *buffer,
            Self::Uploaded(buffer) => buffer,
        }
    }
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*arguments, to_host = true))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        to_host: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = arguments.py();
        let given = arguments.iter().enumerate().map(|(position, it)| self.accept(position, &it));
        let mut given = given.collect::<PyResult<Vec<_>>>()?;

        let mut printed = Vec::new();
        let returned = self.health.watch(py, || self.call(&given, &mut printed));
        if !printed.is_empty() {
            let stdout = py.import("sys")?.getattr("stdout")?;
            stdout.call_method1("write", (String::from_utf8_lossy(&printed),))?;
        }
        let Returned { results, changed } = returned?;
        for (position, buffer) in changed {
            if let Given::Host(array) = &mut given[position] {
                array.update(py, &buffer, &self.subject(position))?;
            }
        }

        let mut results = if to_host {
            self.to_host(py, &results)?
        } else {
            let keep = |buffer| Bound::new(py, DeviceArray { buffer, health: self.health.clone() });
            results.into_iter().map(|it| keep(it).map(Bound::into_any)).collect::<PyResult<_>>()?
        };
        match results.len() {
            0 => Ok(py.None().into_bound(py)),
            1 => Ok(results.remove(0)),
            _ => Ok(PyTuple::new(py, results)?.into_any()),
        }
    }

    /// Its name in the module.
    #[getter]
    fn name(&self) -> &str {
        &self.described.name
    }

    fn __repr__(&self) -> String {
        format!("<spirel.Function @{}>", self.described.name)
    }
}
