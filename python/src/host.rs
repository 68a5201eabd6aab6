//! Arrays in Python's memory, reached through the buffer protocol.

// That protocol is a C API: it gives a pointer and a length.
#![allow(unsafe_code)]

use pyo3::buffer::PyUntypedBuffer;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use spirel::run::{ArrayView, Buffer, Scalar};

use crate::guard::{detached, raise};

/// Numbers in row-major order with no gaps, which stay where they are while this lives.
pub struct HostArray {
    buffer: PyUntypedBuffer,
    scalar: Scalar,
    /// Whether the one number in `buffer` stands for an array with no axes.
    has_no_axes: bool,
    /// The array that the caller gave and this copy of it, if its numbers lie otherwise.
    copied: Option<(Py<PyAny>, Py<PyAny>)>,
}

impl HostArray {
    /// `object` itself if that can be, and else a packed copy. Errors call it `subject`.
    pub fn of(object: &Bound<PyAny>, subject: &dyn Fn() -> String) -> PyResult<Self> {
        if let Some(array) = Self::borrow(object) {
            return Ok(array);
        }
        let py = object.py();
        let pack = py.import("spirel._arrays")?.getattr("pack")?;
        let (view, packed): (Bound<PyAny>, Bound<PyAny>) =
            pack.call1((object, subject()))?.extract()?;
        let Some(mut array) = Self::borrow_numpy(&packed)? else {
            let dtype = packed.getattr("dtype")?;
            return Err(raise(py, "argument", &format!("{} cannot hold {dtype}", subject())));
        };
        array.copied = (!view.is(&packed)).then(|| (view.unbind(), packed.unbind()));
        Ok(array)
    }

    fn borrow_numpy(array: &Bound<PyAny>) -> PyResult<Option<Self>> {
        if let Some(borrowed) = Self::borrow(array) {
            return Ok(Some(borrowed));
        }
        // `pyo3` takes no buffer that has no axes.
        let has_no_axes = array.getattr("shape")?.is_empty()?;
        let flat = Self::borrow(&array.call_method1("reshape", (-1,))?).filter(|_| has_no_axes);
        Ok(flat.map(|flat| Self { has_no_axes, ..flat }))
    }

    fn borrow(object: &Bound<PyAny>) -> Option<Self> {
        let buffer = PyUntypedBuffer::get(object).ok().filter(PyUntypedBuffer::is_c_contiguous)?;
        let bits = 8 * buffer.item_size() as u32;
        // These are the codes of Python's `struct`. spirel's arrays are little-endian.
        let scalar = match buffer.format().to_bytes() {
            [code] | [b'@' | b'=' | b'<', code] if cfg!(target_endian = "little") => match code {
                b'?' => Scalar::Bool,
                b'b' | b'h' | b'i' | b'l' | b'q' => Scalar::Signed(bits),
                b'B' | b'H' | b'I' | b'L' | b'Q' => Scalar::Unsigned(bits),
                b'e' | b'f' | b'd' => Scalar::Float(bits),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { buffer, scalar, has_no_axes: false, copied: None })
    }

    pub fn view(&self) -> spirel::Result<ArrayView<'_>> {
        let bytes = match self.buffer.len_bytes() {
            0 => &[],
            // SAFETY: the exporter keeps that many bytes there until the buffer is released. As
            // with any extension, Python code must not write to an array while a call uses it.
            length => unsafe { std::slice::from_raw_parts(self.buffer.buf_ptr().cast(), length) },
        };
        ArrayView::new(self.scalar, self.shape(), bytes)
    }

    fn shape(&self) -> &[usize] {
        if self.has_no_axes { &[] } else { self.buffer.shape() }
    }

    /// Whether both are the same numbers in the same memory.
    pub fn is_same(&self, other: &Self) -> bool {
        let originals = self.copied.as_ref().zip(other.copied.as_ref());
        originals.is_some_and(|((this, _), (other, _))| this.is(other))
            || self.buffer.buf_ptr() == other.buffer.buf_ptr()
                && self.scalar == other.scalar
                && self.shape() == other.shape()
    }

    /// Gives the caller's array the numbers of `source`, which has its type and shape.
    pub fn update(&mut self, py: Python, source: &Buffer, subject: &str) -> PyResult<()> {
        let is_writable = match &self.copied {
            Some((view, _)) => view.bind(py).getattr("flags")?.getattr("writeable")?.extract()?,
            None => !self.buffer.readonly(),
        };
        if !is_writable {
            return Err(raise(
                py,
                "argument",
                &format!("{subject} is written to, but is read-only"),
            ));
        }
        detached(py, || self.fill_from(source))?;
        match &self.copied {
            Some((view, packed)) => view.bind(py).set_item(py.Ellipsis(), packed),
            None => Ok(()),
        }
    }

    /// A new NumPy array of the type and the shape of `like`, whose numbers are undefined.
    pub fn empty<'py>(py: Python<'py>, like: &Buffer) -> PyResult<(Bound<'py, PyAny>, Self)> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let shape = PyTuple::new(py, like.shape())?;
        let array = EMPTY.import(py, "numpy", "empty")?.call1((shape, like.scalar().to_string()));
        let array = array.map_err(|error| raise(py, "out_of_memory", &error.to_string()))?;
        let host = Self::borrow_numpy(&array)?.expect("a new array is packed");
        Ok((array, host))
    }

    /// It must be writable.
    pub fn fill_from(&mut self, source: &Buffer) -> spirel::Result<()> {
        assert!(!self.buffer.readonly());
        let bytes = match self.buffer.len_bytes() {
            0 => &mut [],
            // SAFETY: as in `view`, and the exporter allows writing. No view of it is alive.
            length => unsafe {
                std::slice::from_raw_parts_mut(self.buffer.buf_ptr().cast(), length)
            },
        };
        source.read_into(bytes)
    }
}
