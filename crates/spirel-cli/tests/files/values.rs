//! `Values FILE FOLDER`: the arrays that `spirel run` left in the folder hold the file's numbers.
//!
//! Each `// GIVES: 1, 2, 3` line takes the next numbers of the arrays, which must be equal to its
//! own. A `// NEAR:` line allows the error of a device's math functions. No number may be left over.

use std::fs;
use std::path::Path;

/// Vulkan allows `sin` and `cos` an absolute error of 2^-11, and some formulas hold two of them.
const TOLERANCE: f64 = 1e-3;

pub fn check(file: &str, folder: &str) -> Result<(), String> {
    let text = fs::read_to_string(file).map_err(|error| error.to_string())?;
    let all = numbers_in(Path::new(folder))?;
    let mut rest = &all[..];
    let mut faults = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let (list, agree): (_, fn(f64, f64) -> bool) = match line.trim().split_once(':') {
            Some(("// GIVES", list)) => (list, are_equal),
            Some(("// NEAR", list)) => (list, are_near),
            _ => continue,
        };
        let expected: Result<Vec<f64>, _> =
            list.split(',').map(|item| item.trim().parse()).collect();
        let expected = expected.map_err(|error| format!("line {number}: {error}"))?;
        let found = rest.split_off(..expected.len());
        let found = found.ok_or(format!("the results end before line {number}"))?;
        if !expected.iter().zip(found).all(|(&expected, &found)| agree(expected, found)) {
            faults
                .push(format!("line {number} expects {expected:?}, but the results are {found:?}"));
        }
    }
    if !rest.is_empty() {
        faults.push(format!("no line expects the last results, {rest:?}"));
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}

fn are_equal(expected: f64, found: f64) -> bool {
    expected == found || (expected.is_nan() && found.is_nan())
}

fn are_near(expected: f64, found: f64) -> bool {
    (expected - found).abs() <= TOLERANCE * expected.abs().max(1.0)
}

/// The elements of a kernel's buffer, or of all results of a function.
fn numbers_in(folder: &Path) -> Result<Vec<f64>, String> {
    let read = |name: String| fs::read(folder.join(name)).ok();
    let buffers = (0..).map_while(|index| read(format!("arg{index}.npy")));
    let results = (0..).map_while(|index| read(format!("result{index}.npy")));
    let mut numbers = Vec::new();
    for array in buffers.chain(results) {
        numbers.extend(elements_of(&array).ok_or("a result is no array of `i32` or `f32`")?);
    }
    if numbers.is_empty() { Err("there are no results".to_owned()) } else { Ok(numbers) }
}

/// Reads version 1 of NumPy's format: eight bytes, the header's length, the header and the data.
fn elements_of(npy: &[u8]) -> Option<Vec<f64>> {
    let (length, rest) = npy.get(8..)?.split_first_chunk()?;
    let (header, data) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
    let header = str::from_utf8(header).ok()?;
    let words = data.as_chunks::<4>().0.iter().copied();
    if header.contains("'<i4'") {
        Some(words.map(|word| i32::from_le_bytes(word).into()).collect())
    } else if header.contains("'<f4'") {
        Some(words.map(|word| f32::from_le_bytes(word).into()).collect())
    } else {
        None
    }
}
