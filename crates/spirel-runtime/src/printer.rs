//! Turns the records that a kernel leaves into text. [`Printing`] has their layout.

use spirel_interp::{Number, printf};
use spirel_ir::FloatKind;
use spirel_words::reflect::{Format, Printing};

use crate::{Error, ErrorKind, Result};

/// The words before the first record, and those of a record before its values.
pub(crate) const HEADER_WORDS: usize = 2;
const HEAD_WORDS: usize = 4;

pub(crate) struct Printer {
    pub binding: u32,
    formats: Vec<(String, Vec<Number>)>,
}

fn number_named(name: &str) -> Option<Number> {
    match name {
        "f32" => Some(Number::float(FloatKind::F32)),
        "f64" => Some(Number::float(FloatKind::F64)),
        _ => name
            .strip_prefix('i')?
            .parse()
            .ok()
            .filter(|bits| (1..=64).contains(bits))
            .map(Number::int),
    }
}

fn words_of(number: &Number) -> usize {
    number.width.div_ceil(32) as usize
}

fn record_words(numbers: &[Number]) -> usize {
    HEAD_WORDS + numbers.iter().map(words_of).sum::<usize>()
}

impl Printer {
    pub fn new(printing: &Printing) -> Result<Self> {
        let read = |format: &Format| {
            let numbers = format.values.iter().map(|name| number_named(name));
            Some((format.text.clone(), numbers.collect::<Option<_>>()?))
        };
        let formats = printing.formats.iter().map(read).collect::<Option<_>>();
        let unknown =
            || Error::new(ErrorKind::Unsupported, "it prints a number of an unknown type");
        Ok(Self { binding: printing.binding, formats: formats.ok_or_else(unknown)? })
    }

    /// The words of a buffer in which each record that starts within `room` has its place.
    pub fn words_for(&self, room: usize) -> usize {
        let longest = self.formats.iter().map(|(_, numbers)| record_words(numbers)).max();
        HEADER_WORDS + room + longest.unwrap_or(0)
    }

    /// The text of the records that start within the first `length` of `words`, workgroup by
    /// workgroup.
    pub fn text(&self, words: &[u32], length: usize) -> String {
        let mut lines = Vec::new();
        let mut at = 0;
        while at < length
            && let Some(&[number, x, y, z]) = words.get(at..at + HEAD_WORDS)
            && let Some((format, numbers)) = self.formats.get(number as usize)
            && let Some(mut rest) = words.get(at + HEAD_WORDS..at + record_words(numbers))
        {
            let values = numbers.iter().map(|&number| {
                let own = rest.split_off(..words_of(&number)).expect("the record is whole");
                let bits = own.iter().rfold(0, |high, &low| high << 32 | i64::from(low));
                (number, number.wrap(bits))
            });
            lines.push(([z, y, x], printf(format, values)));
            at += record_words(numbers);
        }
        lines.sort_by_key(|&(workgroup, _)| workgroup);
        lines.into_iter().map(|(_, line)| line).collect()
    }
}
