//! Between pictures and the texels of a memref.

use spirel_interp::Number;

use super::{Array, Scalar};
use crate::{Error, Result};

/// The rows, columns and channels of an array of two or three axes.
fn axes(array: &Array) -> Option<[usize; 3]> {
    match *array.shape() {
        [rows, columns] => Some([rows, columns, 1]),
        [rows, columns, channels @ 1..=4] => Some([rows, columns, channels]),
        _ => None,
    }
}

/// `picture` as numbers of type `number`, with `channels` as its last axis if that is given.
pub(super) fn to_texels(
    picture: &Array,
    number: Number,
    scalar: Scalar,
    channels: Option<usize>,
) -> Option<Array> {
    let ([rows, columns, given], Scalar::Unsigned(bits @ (8 | 16))) =
        (axes(picture)?, picture.scalar())
    else {
        return None;
    };
    let full = f64::from((1 << bits) - 1);
    let wanted = channels.unwrap_or(1);
    let samples: Vec<_> = picture.numbers().map(|sample| sample as f64).collect();
    let texels = samples.chunks(given).flat_map(|pixel| {
        let alpha = if given % 2 == 0 { pixel[given - 1] } else { full };
        let ([red, green, blue], grey) = match *pixel {
            [red, green, blue, ..] => {
                ([red, green, blue], 0.2126 * red + 0.7152 * green + 0.0722 * blue)
            }
            _ => ([pixel[0]; 3], pixel[0]),
        };
        let all = if wanted > 2 { [red, green, blue, alpha] } else { [grey, alpha, 0.0, 0.0] };
        all.into_iter().take(wanted)
    });
    let encode = |sample: f64| {
        number.encode(if number.float.is_some() { sample / full } else { sample.round() })
    };
    let shape: Vec<_> = [rows, columns].into_iter().chain(channels).collect();
    Array::from_numbers(scalar, &shape, texels.map(encode)).ok()
}

impl Array {
    /// The array as rows, columns and 1 to 4 channels of `uint8`, or of `uint16` if it holds
    /// 16-bit integers. Floats run from 0 to 1; what is out of range is clamped.
    pub fn to_picture(&self) -> Result<Self> {
        let shape =
            axes(self).ok_or_else(|| Error::new(format!("{} is no picture", self.describe())))?;
        let number = self.number();
        match self.scalar() {
            Scalar::Signed(bits @ (8 | 16)) | Scalar::Unsigned(bits @ (8 | 16)) => {
                Self::new(Scalar::Unsigned(bits), &shape, self.bytes().to_vec())
            }
            scalar => {
                let sample = |bits: i64| match scalar {
                    Scalar::Float(_) => (number.decode(bits) * 255.0).round() as u8,
                    Scalar::Bool => bits as u8,
                    _ => bits.clamp(0, 255) as u8,
                };
                Self::new(Scalar::Unsigned(8), &shape, self.numbers().map(sample).collect())
            }
        }
    }
}
