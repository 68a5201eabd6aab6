//! PNG files, as arrays of rows, columns and channels.

use std::error::Error;
use std::io::Cursor;

use png::{BitDepth, ColorType, Transformations};
use spirel::run::{Array, Scalar};

pub const MAGIC: &[u8] = b"\x89PNG";

/// Deflate makes no data more than this many times smaller, and a palette 32 times more.
const MAX_RATIO: usize = 1032 * 32;

pub fn decode(file: &[u8]) -> Result<Array, Box<dyn Error>> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let size = reader.output_buffer_size().filter(|&size| size / MAX_RATIO <= file.len());
    let mut bytes = vec![0; size.ok_or("it is too short for its width and height")?];
    let frame = reader.next_frame(&mut bytes)?;
    let scalar = Scalar::Unsigned(frame.bit_depth as u32);
    bytes.truncate(frame.buffer_size());
    swap_byte_order(&mut bytes, scalar);
    Ok(Array::new(
        scalar,
        &[frame.height as usize, frame.width as usize, frame.color_type.samples()],
        bytes,
    )?)
}

/// `picture` is what [`Array::to_picture`] gives.
pub fn encode(picture: &Array) -> Result<Vec<u8>, Box<dyn Error>> {
    let &[height, width, channels] = picture.shape() else { return Err("it is no picture".into()) };
    let mut file = Vec::new();
    let mut bytes = picture.bytes().to_vec();
    swap_byte_order(&mut bytes, picture.scalar());
    let mut encoder = png::Encoder::new(&mut file, width.try_into()?, height.try_into()?);
    encoder.set_color(
        [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba]
            [channels - 1],
    );
    encoder.set_depth(if picture.scalar().bytes() == 2 {
        BitDepth::Sixteen
    } else {
        BitDepth::Eight
    });
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    writer.finish()?;
    Ok(file)
}

/// PNG is big-endian.
fn swap_byte_order(bytes: &mut [u8], scalar: Scalar) {
    bytes.chunks_exact_mut(scalar.bytes()).for_each(<[u8]>::reverse);
}
