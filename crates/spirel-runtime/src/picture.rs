//! Between pictures and the texels of a memref.

use spirel_interp::Number;

use crate::{Array, Error, Result, Scalar};

impl Array<'_> {
    /// The rows, columns and channels of an array of two or three axes.
    fn picture_axes(&self) -> Option<[usize; 3]> {
        match *self.shape {
            [rows, columns] => Some([rows, columns, 1]),
            [rows, columns, channels @ 1..=4] => Some([rows, columns, channels]),
            _ => None,
        }
    }

    /// A picture as numbers of type `number` in an array of `scalar`, with `channels` as its last
    /// axis if that is given.
    pub(crate) fn to_texels(
        &self,
        number: Number,
        scalar: Scalar,
        channels: Option<usize>,
    ) -> Option<Array<'static>> {
        let [rows, columns, given] = self.picture_axes()?;
        let Scalar::Unsigned(bits @ (8 | 16)) = self.scalar else { return None };
        let full = f64::from((1 << bits) - 1);
        let wanted = channels.unwrap_or(1);
        let samples: Vec<_> = self.numbers().map(|sample| sample as f64).collect();
        let texels = samples.chunks(given).flat_map(|pixel| convert_pixel(pixel, full, wanted));
        // White stays white in an integer that has fewer bits than a sample.
        let white = f64::from((1 << number.width.min(bits)) - 1);
        let encode = |sample: f64| {
            let share = sample / full;
            number.encode(if number.float.is_some() { share } else { (share * white).round() })
        };
        let shape: Vec<_> = [rows, columns].into_iter().chain(channels).collect();
        Array::from_numbers(scalar, &shape, texels.map(encode)).ok()
    }

    /// As rows, columns and 1 to 4 channels of 8 or 16 bits. Floats run from 0 to 1, and what is
    /// out of range is clamped.
    pub fn to_picture(&self) -> Result<Array<'static>> {
        let no_picture = || Error::argument(format!("{} is no picture", self.describe()));
        let shape = self.picture_axes().ok_or_else(no_picture)?;
        if let Scalar::Signed(bits @ (8 | 16)) | Scalar::Unsigned(bits @ (8 | 16)) = self.scalar {
            return Array::new(Scalar::Unsigned(bits), &shape, self.bytes.to_vec());
        }
        let number = self.number();
        let sample = |bits: i64| match self.scalar {
            Scalar::Float(_) => (number.decode(bits) * 255.0).round() as u8,
            // `true` is -1, and so white.
            Scalar::Bool => bits as u8,
            _ => bits.clamp(0, 255) as u8,
        };
        Array::new(Scalar::Unsigned(8), &shape, self.numbers().map(sample).collect())
    }
}

/// One pixel with `channels` channels: grey, grey and alpha, RGB or RGBA. `full` is opaque.
fn convert_pixel(pixel: &[f64], full: f64, channels: usize) -> impl Iterator<Item = f64> + use<> {
    let alpha = match *pixel {
        [_, alpha] | [_, _, _, alpha] => alpha,
        _ => full,
    };
    let converted = match (pixel, channels) {
        (&[red, green, blue, ..], 3..) => [red, green, blue, alpha],
        // The weights of ITU-R BT.709.
        (&[red, green, blue, ..], _) => {
            [0.2126 * red + 0.7152 * green + 0.0722 * blue, alpha, 0.0, 0.0]
        }
        (_, 3..) => [pixel[0], pixel[0], pixel[0], alpha],
        _ => [pixel[0], alpha, 0.0, 0.0],
    };
    converted.into_iter().take(channels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_samples_are_scaled_to_narrow_integers() {
        let bytes = [0_u16, 0x8080, 0xFF00, 0xFFFF].map(u16::to_le_bytes).concat();
        let picture = Array::new(Scalar::Unsigned(16), &[1, 4], bytes).unwrap();
        let texels = picture.to_texels(Number::int(8), Scalar::Unsigned(8), None).unwrap();
        assert_eq!(*texels.bytes, [0, 128, 254, 255]);
    }
}
