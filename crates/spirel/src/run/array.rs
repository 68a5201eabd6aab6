//! Arrays of numbers, which carry arguments and results.

use std::fmt;

use spirel_interp::Number;
use spirel_ir::FloatKind;

use crate::{Error, Result};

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
        match self {
            Self::Bool => 1,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits as usize / 8,
        }
    }

    pub(super) fn number(self) -> Option<Number> {
        Some(match self {
            Self::Bool => Number::int(1),
            Self::Signed(bits @ (8 | 16 | 32 | 64)) | Self::Unsigned(bits @ (8 | 16 | 32 | 64)) => {
                Number::int(bits)
            }
            Self::Float(16) => Number::float(FloatKind::F16),
            Self::Float(32) => Number::float(FloatKind::F32),
            Self::Float(64) => Number::float(FloatKind::F64),
            _ => return None,
        })
    }
}

/// NumPy's name, such as `float32`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bits) => write!(f, "int{bits}"),
            Self::Unsigned(bits) => write!(f, "uint{bits}"),
            Self::Float(bits) => write!(f, "float{bits}"),
        }
    }
}

impl Array {
    /// An array of little-endian `bytes`, which must be as many as `shape` calls for.
    pub fn new(scalar: Scalar, shape: &[usize], bytes: Vec<u8>) -> Result<Self> {
        scalar.number().ok_or_else(|| Error::new(format!("an array cannot hold {scalar}")))?;
        if shape.iter().try_fold(scalar.bytes(), |size, &length| size.checked_mul(length))
            != Some(bytes.len())
        {
            return Err(Error::new(format!(
                "{} bytes are no {scalar} array of shape {shape:?}",
                bytes.len()
            )));
        }
        Ok(Self { scalar, shape: shape.to_vec(), bytes })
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
            Err(Error::new(format!("the array holds {}, not {}", self.scalar, T::SCALAR)))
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

    /// How the interpreter holds its numbers.
    pub(super) fn number(&self) -> Number {
        self.scalar.number().unwrap_or(Number::int(8))
    }

    /// The bits of each number, extended as its sign asks.
    pub(super) fn numbers(&self) -> impl ExactSizeIterator<Item = i64> {
        let number = self.number();
        let is_unsigned = matches!(self.scalar, Scalar::Unsigned(_));
        let signed = self.bytes.chunks_exact(number.bytes()).map(move |bytes| number.read(bytes));
        signed.map(move |bits| if is_unsigned { number.unsigned(bits) as i64 } else { bits })
    }

    pub(super) fn from_numbers(
        scalar: Scalar,
        shape: &[usize],
        numbers: impl IntoIterator<Item = i64>,
    ) -> Result<Self> {
        let mask = if scalar == Scalar::Bool { 1 } else { -1 };
        let bytes = numbers
            .into_iter()
            .flat_map(|bits| (bits & mask).to_le_bytes().into_iter().take(scalar.bytes()));
        Self::new(scalar, shape, bytes.collect())
    }

    pub(super) fn describe(&self) -> String {
        format!("an array of {} with shape {:?}", self.scalar, self.shape)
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
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Array(array) => array.describe(),
            Self::Picture(array) => format!("a picture of shape {:?}", array.shape),
            Self::Literal(text) => format!("`{text}`"),
            Self::Zeros => "zeros, which need a static shape of less than 4 GiB".to_owned(),
        }
    }
}

/// The bits of `text` as a `number`. An integer may be in the signed or in the unsigned range.
pub(super) fn parse_literal(text: &str, number: Number) -> Option<i64> {
    if let Some(kind) = number.float {
        // Rounding twice could be off by one bit.
        let value = if kind == FloatKind::F32 {
            text.parse::<f32>().ok()?.into()
        } else {
            text.parse().ok()?
        };
        return Some(number.encode(value));
    }
    let value = match (text, text.strip_prefix("0x")) {
        ("true" | "false", _) if number.width == 1 => (text == "true").into(),
        (_, Some(digits)) => i128::from_str_radix(digits, 16).ok()?,
        _ => text.parse().ok()?,
    };
    (-1 << (number.width - 1)..1 << number.width)
        .contains(&value)
        .then(|| number.wrap(value as i64))
}
