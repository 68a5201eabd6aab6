//! Arrays of numbers, which carry arguments and results.

use std::fmt;

use spirel_runtime as runtime;

use super::errors::unplaced;
use crate::{Error, ErrorKind, Result};

/// The type of the numbers in an [`Array`].
///
/// A signless integer of MLIR takes either sign, and `index` takes 32 or 64 bits. A float with no
/// case here, such as `bf16`, is held as its bits in an unsigned integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// One byte that is 0 or 1.
    Bool,
    /// A signed integer of 8, 16, 32 or 64 bits.
    Signed(u32),
    /// An unsigned integer of 8, 16, 32 or 64 bits.
    Unsigned(u32),
    /// An IEEE float of 16, 32 or 64 bits.
    Float(u32),
}

/// Numbers in row-major order.
///
/// ```
/// let array = spirel::run::Array::from_slice(&[2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
/// assert_eq!(array.to_vec::<f32>()?[3], 4.0);
/// # Ok::<(), spirel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    scalar: Scalar,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

/// What is given for one argument of a kernel or a host function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// The contents of a memref, or one value. The axes of a vector or complex element come last.
    Array(Array),
    /// A picture for a memref: rows, columns and 1 to 4 channels (grey, grey and alpha, RGB or RGBA)
    /// of 8 or 16 bits. It is converted to the memref's channels; floats run from 0 to 1.
    Picture(Array),
    /// A number, `true` or `false`, which is read as the argument's type.
    Literal(String),
    /// All zeros, for an argument of static shape.
    Zeros,
}

/// A Rust type that an [`Array`] can hold.
pub trait Primitive: sealed::Bytes + fmt::Display {}

mod sealed {
    pub trait Bytes: Copy {
        const SCALAR: super::Scalar;
        fn append_to(self, bytes: &mut Vec<u8>);
        fn all_of(bytes: &[u8]) -> Vec<Self>;
    }
}

macro_rules! primitives {
    ($($($ty:ty),+ = $case:ident;)+) => {$($(
        impl Primitive for $ty {}

        impl sealed::Bytes for $ty {
            const SCALAR: Scalar = Scalar::$case(8 * size_of::<$ty>() as u32);

            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn all_of(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect()
            }
        }
    )+)+};
}

primitives! {
    i8, i16, i32, i64 = Signed;
    u8, u16, u32, u64 = Unsigned;
    f32, f64 = Float;
}

impl Scalar {
    /// The size of one number in bytes.
    pub fn bytes(self) -> usize {
        self.to_runtime().bytes()
    }

    pub(super) fn to_runtime(self) -> runtime::Scalar {
        match self {
            Self::Bool => runtime::Scalar::Bool,
            Self::Signed(bits) => runtime::Scalar::Signed(bits),
            Self::Unsigned(bits) => runtime::Scalar::Unsigned(bits),
            Self::Float(bits) => runtime::Scalar::Float(bits),
        }
    }

    pub(super) fn from_runtime(scalar: runtime::Scalar) -> Self {
        match scalar {
            runtime::Scalar::Bool => Self::Bool,
            runtime::Scalar::Signed(bits) => Self::Signed(bits),
            runtime::Scalar::Unsigned(bits) => Self::Unsigned(bits),
            runtime::Scalar::Float(bits) => Self::Float(bits),
        }
    }
}

/// NumPy's name, such as `float32`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_runtime().fmt(f)
    }
}

impl Array {
    /// An array of little-endian `bytes`, which must be as many as `shape` calls for.
    pub fn new(scalar: Scalar, shape: &[usize], bytes: Vec<u8>) -> Result<Self> {
        runtime::Array::new(scalar.to_runtime(), shape, bytes)
            .map(Self::from_runtime)
            .map_err(unplaced)
    }

    /// An array of `numbers`, which must be as many as `shape` calls for.
    pub fn from_slice<T: Primitive>(shape: &[usize], numbers: &[T]) -> Result<Self> {
        let mut bytes = Vec::with_capacity(size_of_val(numbers));
        numbers.iter().for_each(|number| number.append_to(&mut bytes));
        Self::new(T::SCALAR, shape, bytes)
    }

    /// The numbers, which must be of type `T`.
    pub fn to_vec<T: Primitive>(&self) -> Result<Vec<T>> {
        if self.scalar == T::SCALAR {
            Ok(T::all_of(&self.bytes))
        } else {
            let message = format!("the array holds {}, not {}", self.scalar, T::SCALAR);
            Err(Error::new(message).with_kind(ErrorKind::Argument))
        }
    }

    /// The type of its numbers.
    pub fn scalar(&self) -> Scalar {
        self.scalar
    }

    /// Its sizes, outermost first; empty for one number.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its numbers, little-endian.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its numbers, little-endian, with no copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The array as rows, columns and 1 to 4 channels of `uint8`, or of `uint16` if it holds
    /// 16-bit integers. Floats run from 0 to 1; what is out of range is clamped.
    pub fn to_picture(&self) -> Result<Self> {
        self.to_runtime().to_picture().map(Self::from_runtime).map_err(unplaced)
    }

    pub(super) fn to_runtime(&self) -> runtime::Array<'_> {
        runtime::Array {
            scalar: self.scalar.to_runtime(),
            shape: self.shape().into(),
            bytes: self.bytes().into(),
        }
    }

    pub(super) fn from_runtime(array: runtime::Array) -> Self {
        Self {
            scalar: Scalar::from_runtime(array.scalar),
            shape: array.shape.into_owned(),
            bytes: array.bytes.into_owned(),
        }
    }
}

impl From<Array> for Argument {
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

impl<T: Primitive> From<T> for Argument {
    fn from(number: T) -> Self {
        Self::Literal(number.to_string())
    }
}

impl From<bool> for Argument {
    fn from(truth: bool) -> Self {
        Self::Literal(truth.to_string())
    }
}

impl Argument {
    pub(super) fn to_runtime(&self) -> runtime::Argument<'_> {
        match self {
            Self::Array(array) => runtime::Argument::Array(array.to_runtime()),
            Self::Picture(array) => runtime::Argument::Picture(array.to_runtime()),
            Self::Literal(text) => runtime::Argument::Literal(text.into()),
            Self::Zeros => runtime::Argument::Zeros,
        }
    }
}
