//! NumPy's `.npy` files.
//!
//! The header's three fields are read here, because `npyz` 0.9 takes exponential time on nested
//! brackets and overflows on a large shape.

use spirel::run::{Array, Scalar};

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads either byte order and either order of axes. A complex number becomes a last axis of 2.
pub fn decode(file: &[u8]) -> Result<Array, String> {
    let (header, data) = split(file).ok_or("its header is cut short")?;
    let field = |key: &str, open, close| {
        let (_, rest) = header.split_once(key)?;
        Some(rest.split_once(':')?.1.trim_start().strip_prefix(open)?.split_once(close)?.0)
    };
    let quotes: &[char] = &['\'', '"'];
    let descr = field("descr", quotes, quotes).ok_or("it is no array of plain numbers")?;
    let (scalar, is_complex) =
        scalar_of(descr).ok_or_else(|| format!("its type `{descr}` is not supported"))?;
    let sizes =
        field("shape", &['('], &[')']).ok_or("its header has no shape")?.split(',').map(str::trim);
    let shape =
        sizes.filter(|size| !size.is_empty()).map(|size| size.trim_end_matches('L').parse());
    let shape: Vec<usize> =
        shape.collect::<Result<_, _>>().map_err(|_| "its shape is no list of sizes")?;
    let full_shape: Vec<_> = shape.iter().copied().chain(is_complex.then_some(2)).collect();
    let array =
        |bytes| Array::new(scalar, &full_shape, bytes).map_err(|error| error.message().to_owned());

    // The size is checked before the shape is trusted.
    let mut bytes = array(data.to_vec())?.into_bytes();
    if descr.starts_with('>') {
        bytes.chunks_exact_mut(scalar.bytes()).for_each(<[u8]>::reverse);
    }
    if field("fortran_order", &['T'], &['e']).is_some() {
        bytes = to_row_major(&bytes, &shape, scalar.bytes() << usize::from(is_complex));
    }
    array(bytes)
}

fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match file.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => (u16::from_le_bytes([*a, *b]).into(), rest),
        [_, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// The type of a number or of its parts, and whether it is complex.
fn scalar_of(descr: &str) -> Option<(Scalar, bool)> {
    let (kind, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
    let bits = 8 * u32::from(size.parse::<u8>().ok()?);
    let scalar = match (kind, bits) {
        ("b", 8) => Scalar::Bool,
        ("i", _) => Scalar::Signed(bits),
        // Extensions of NumPy save `bfloat16` as raw bytes.
        ("u" | "V", _) => Scalar::Unsigned(bits),
        ("f", _) => Scalar::Float(bits),
        ("c", _) => Scalar::Float(bits / 2),
        _ => return None,
    };
    Some((scalar, kind == "c"))
}

fn to_row_major(columns: &[u8], shape: &[usize], size: usize) -> Vec<u8> {
    let source = |mut rest: usize| {
        shape.iter().rfold(0, |position, length| {
            let index = rest % length;
            rest /= length;
            position * length + index
        })
    };
    (0..columns.len() / size)
        .flat_map(|at| &columns[source(at) * size..][..size])
        .copied()
        .collect()
}

pub fn encode(array: &Array) -> Vec<u8> {
    let kind = match array.scalar() {
        Scalar::Bool => 'b',
        Scalar::Signed(_) => 'i',
        Scalar::Float(_) => 'f',
        _ => 'u',
    };
    let size = array.scalar().bytes();
    let shape = array.shape().iter().map(|size| format!("{size}, ")).collect::<String>();
    let order = if size == 1 { '|' } else { '<' };
    let header =
        format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The data starts at a multiple of 64 bytes, after a line break.
    let preamble = MAGIC.len() + 4;
    let length = (preamble + header.len() + 1).next_multiple_of(64) - preamble;
    let header = format!("{header:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes(), array.bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn what_is_written_is_read_back() {
        for shape in [&[][..], &[1], &[1, 1, 1]] {
            let array = Array::from_slice(shape, &[-2.5f32]).unwrap();
            assert_eq!(decode(&encode(&array)).unwrap(), array);
        }
    }

    #[test]
    fn columns_of_big_endian_numbers_become_rows() {
        let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
        let array = decode(&file(header, &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0])).unwrap();
        assert_eq!(
            (array.shape(), array.to_vec::<i16>().unwrap()),
            (&[2, 3][..], vec![1, 2, 3, 4, 5, 256])
        );
    }

    #[test]
    fn a_shape_that_the_data_does_not_fill_is_refused() {
        let header = "{'descr': '<f4', 'fortran_order': True, 'shape': (4294967296, 4294967296), }";
        assert!(
            decode(&file(header, &[0; 4])).unwrap_err().contains("4 bytes are no float32 array")
        );
    }
}
