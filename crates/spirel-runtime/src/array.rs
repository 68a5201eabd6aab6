//! Arrays of numbers, which carry arguments and results.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use spirel_interp::Number;
use spirel_ir::FloatKind;

use crate::{Device, Error, Result, SharedBuffer};

/// The type of the numbers in an array, with its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

/// Numbers on the host: little-endian, in row-major order.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    pub scalar: Scalar,
    pub shape: Cow<'a, [usize]>,
    pub bytes: Cow<'a, [u8]>,
}

/// An array that stays where it was last used. Clones share its numbers.
#[derive(Clone)]
pub struct DeviceArray {
    pub scalar: Scalar,
    pub shape: Vec<usize>,
    /// It holds the array and nothing else.
    pub(crate) buffer: Arc<SharedBuffer>,
}

/// What is given for one argument of a kernel or a host function.
pub enum Argument<'a> {
    Array(Array<'a>),
    /// A memref is this array itself, and not a copy.
    Resident(&'a DeviceArray),
    /// Rows, columns and channels, to be converted to the memref's.
    Picture(Array<'a>),
    /// A number, `true` or `false`, which is read as the argument's type.
    Literal(Cow<'a, str>),
    Zeros,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits as usize / 8,
        }
    }

    /// How the interpreter holds such a number, if an array can.
    pub(crate) fn number(self) -> Option<Number> {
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

    /// The type of the arrays that hold `number`. A float that NumPy lacks goes as its bits.
    pub(crate) fn holding(number: Number, is_unsigned: bool) -> Self {
        let bits = 8 * number.bytes() as u32;
        match number.float {
            Some(FloatKind::F16 | FloatKind::F32 | FloatKind::F64) => Self::Float(bits),
            None if number.width == 1 => Self::Bool,
            None if !is_unsigned => Self::Signed(bits),
            _ => Self::Unsigned(bits),
        }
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

impl Array<'static> {
    /// Fails unless `bytes` are as many as `shape` calls for.
    pub fn new(scalar: Scalar, shape: &[usize], bytes: Vec<u8>) -> Result<Self> {
        Array::view(scalar, shape, &bytes)?;
        Ok(Self { scalar, shape: shape.to_vec().into(), bytes: bytes.into() })
    }

    /// An array of the low bits of `numbers`.
    pub(crate) fn from_numbers(
        scalar: Scalar,
        shape: &[usize],
        numbers: impl IntoIterator<Item = i64>,
    ) -> Result<Self> {
        // The interpreter has `true` as -1.
        let mask = if scalar == Scalar::Bool { 1 } else { -1 };
        let bytes_of = |bits: i64| (bits & mask).to_le_bytes().into_iter().take(scalar.bytes());
        Self::new(scalar, shape, numbers.into_iter().flat_map(bytes_of).collect())
    }
}

impl<'a> Array<'a> {
    /// As [`Array::new`], with no copy.
    pub fn view(scalar: Scalar, shape: &'a [usize], bytes: &'a [u8]) -> Result<Self> {
        if scalar.number().is_none() {
            return Err(Error::argument(format!("an array cannot hold {scalar}")));
        }
        let size = shape.iter().try_fold(scalar.bytes(), |size, &length| size.checked_mul(length));
        if size != Some(bytes.len()) {
            let count = bytes.len();
            return Err(Error::argument(format!(
                "{count} bytes are no {scalar} array of shape {shape:?}"
            )));
        }
        Ok(Self { scalar, shape: shape.into(), bytes: bytes.into() })
    }

    pub fn borrowed(&self) -> Array<'_> {
        Array {
            scalar: self.scalar,
            shape: Cow::Borrowed(&self.shape),
            bytes: Cow::Borrowed(&self.bytes),
        }
    }

    /// How the interpreter holds its numbers.
    pub(crate) fn number(&self) -> Number {
        self.scalar.number().expect("an array has a type that it can hold")
    }

    /// The bits of each number, extended as its sign asks.
    pub(crate) fn numbers(&self) -> impl ExactSizeIterator<Item = i64> {
        let number = self.number();
        let is_unsigned = matches!(self.scalar, Scalar::Unsigned(_));
        let signed = self.bytes.chunks_exact(number.bytes()).map(move |bytes| number.read(bytes));
        signed.map(move |bits| if is_unsigned { number.unsigned(bits) as i64 } else { bits })
    }

    pub(crate) fn describe(&self) -> String {
        describe_array(self.scalar, &self.shape)
    }
}

fn describe_array(scalar: Scalar, shape: &[usize]) -> String {
    format!("an array of {scalar} with shape {shape:?}")
}

impl DeviceArray {
    pub fn upload(device: &dyn Device, array: &Array) -> Result<Self> {
        let buffer = Arc::new(device.upload(&array.bytes)?);
        Ok(Self { scalar: array.scalar, shape: array.shape.to_vec(), buffer })
    }

    pub(crate) fn on_host(array: Array) -> Self {
        let buffer = Arc::new(SharedBuffer::on_host(array.bytes.into_owned()));
        Self { scalar: array.scalar, shape: array.shape.into_owned(), buffer }
    }

    /// Whether a call may have written to it since it was made.
    pub fn has_changed(&self) -> bool {
        self.buffer.has_changed()
    }

    /// Waits for the work that writes to it.
    pub fn read(&self) -> Result<Array<'static>> {
        Array::new(self.scalar, &self.shape, self.buffer.to_vec()?)
    }

    /// The same into memory of the caller's, which must have just its size.
    pub fn read_into(&self, target: &mut [u8]) -> Result<()> {
        Array::view(self.scalar, &self.shape, target)?;
        self.buffer.read_into(target)
    }
}

impl Argument<'_> {
    /// The same argument, with no copy of its numbers.
    pub fn borrowed(&self) -> Argument<'_> {
        match self {
            Self::Array(array) => Argument::Array(array.borrowed()),
            Self::Resident(array) => Argument::Resident(array),
            Self::Picture(array) => Argument::Picture(array.borrowed()),
            Self::Literal(text) => Argument::Literal(Cow::Borrowed(text)),
            Self::Zeros => Argument::Zeros,
        }
    }

    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Array(array) => array.describe(),
            Self::Resident(array) => describe_array(array.scalar, &array.shape),
            Self::Picture(array) => format!("a picture of shape {:?}", array.shape),
            Self::Literal(text) => format!("`{text}`"),
            Self::Zeros => "zeros, which need a static shape of less than 4 GiB".to_owned(),
        }
    }
}

/// The bits of `text` as a `number`. An integer may be in the signed or in the unsigned range.
pub(crate) fn parse_literal(text: &str, number: Number) -> Option<i64> {
    match number.float {
        // Rounding twice, by way of `f64`, could be off by one bit.
        Some(FloatKind::F32) => return Some(number.encode(text.parse::<f32>().ok()?.into())),
        Some(_) => return Some(number.encode(text.parse().ok()?)),
        None => {}
    }
    let value = match (text, text.strip_prefix("0x")) {
        ("true" | "false", _) if number.width == 1 => (text == "true").into(),
        (_, Some(digits)) => i128::from_str_radix(digits, 16).ok()?,
        _ => text.parse().ok()?,
    };
    let range = -1 << (number.width - 1)..1 << number.width;
    range.contains(&value).then(|| number.wrap(value as i64))
}
