//! An open device, and the arrays that stay on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use spirel::ErrorKind;
use spirel::run::{self, Buffer, OpenDevice};

use crate::function::Function;
use crate::guard::detached;
use crate::host::HostArray;
use crate::{Options, Source};

#[pyclass(frozen, module = "spirel._native")]
pub struct Device {
    open: OpenDevice,
    health: Health,
}

/// Whether a device has been lost. All that is made on the device shares it.
#[derive(Clone, Default)]
pub struct Health(Arc<AtomicBool>);

/// An array that stays on a device. As a memref it is updated in place.
///
/// `numpy.asarray` and `from_dlpack` copy it to the host.
#[pyclass(frozen, module = "spirel")]
pub struct DeviceArray {
    pub buffer: Buffer,
    pub health: Health,
}

impl Health {
    /// Does `work` as [`detached`] does, and notes if that finds the device lost.
    pub fn watch<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce() -> spirel::Result<T> + Send,
    ) -> PyResult<T> {
        let note = |error: &spirel::Error| {
            self.0.fetch_or(error.kind() == ErrorKind::DeviceLost, Relaxed);
        };
        detached(py, || work().inspect_err(note))
    }
}

#[pymethods]
impl Device {
    /// `name` is what `--device` takes; without one it is device 0, or else the interpreter.
    #[new]
    fn open(py: Python, name: Option<&str>) -> PyResult<Self> {
        let open = detached(py, || name.map_or(Ok(run::Device::Any), str::parse)?.open())?;
        Ok(Self { open, health: Health::default() })
    }

    #[getter]
    fn is_interpreter(&self) -> bool {
        self.open.target().is_none()
    }

    #[getter]
    fn is_lost(&self) -> bool {
        self.health.0.load(Relaxed)
    }

    /// The host functions of a program.
    fn load(&self, py: Python, source: Source, options: Options) -> PyResult<Vec<Function>> {
        let load = || self.open.load(source.parse()?, &options.compiler()?);
        let program = Arc::new(self.health.watch(py, load)?);
        let bind = |function| {
            Function::new(Arc::clone(&program), function, self.open.clone(), self.health.clone())
        };
        Ok(program.functions().into_iter().map(bind).collect())
    }

    fn upload(&self, py: Python, array: &Bound<PyAny>) -> PyResult<DeviceArray> {
        let array = HostArray::of(array, &|| "an upload".to_owned())?;
        let buffer = self.health.watch(py, || self.open.upload_view(array.view()?))?;
        Ok(DeviceArray { buffer, health: self.health.clone() })
    }
}

#[pymethods]
impl DeviceArray {
    /// Its sizes, outermost first.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.buffer.shape())
    }

    /// The NumPy type of its numbers.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("numpy")?.call_method1("dtype", (self.buffer.scalar().to_string(),))
    }

    /// Waits for the calls that write to it, and copies it to the host.
    fn numpy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (array, mut host) = HostArray::empty(py, &self.buffer)?;
        self.health.watch(py, || host.fill_from(&self.buffer))?;
        Ok(array)
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(PyValueError::new_err(ONLY_AS_COPY));
        }
        py.import("numpy")?.call_method1("asarray", (self.numpy(py)?, dtype))
    }

    #[pyo3(signature = (**options))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let copy = options.map(|options| options.get_item("copy")).transpose()?.flatten();
        if copy.is_some_and(|copy| copy.extract::<bool>().is_ok_and(|copy| !copy)) {
            return Err(PyBufferError::new_err(ONLY_AS_COPY));
        }
        self.numpy(py)?.call_method("__dlpack__", (), options)
    }

    /// What it exports is a copy on the host.
    fn __dlpack_device__(&self) -> (i32, i32) {
        const CPU: i32 = 1;
        (CPU, 0)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("DeviceArray(shape={}, dtype={})", self.shape(py)?, self.buffer.scalar()))
    }
}

const ONLY_AS_COPY: &str = "an array on a device reaches the host only as a copy";
