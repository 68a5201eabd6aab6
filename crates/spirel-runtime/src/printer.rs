//! Turns the records that a kernel leaves into text. [`Printing`] has their layout.

use spirel_interp::{Number, printf};
use spirel_ir::FloatKind;
use spirel_words::reflect::{Format, Printing};
use spirel_words::shader::words_of;

use crate::{Error, ErrorKind, Monitor, Result};

/// The words before the first record, and those of a record before its values.
pub(crate) const HEADER_WORDS: usize = 2;
const HEAD_WORDS: usize = 4;
/// The room for what one launch prints.
const ROOM_WORDS: usize = 4 << 20;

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

fn word_count(number: &Number) -> usize {
    number.width.div_ceil(32) as usize
}

fn record_words(numbers: &[Number]) -> usize {
    HEAD_WORDS + numbers.iter().map(word_count).sum::<usize>()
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

    /// The first bytes of a buffer that has no records yet.
    pub fn header() -> [u8; 4 * HEADER_WORDS] {
        // The words that are used, and then the room.
        ((ROOM_WORDS as u64) << 32).to_le_bytes()
    }

    /// The size of that buffer.
    pub fn buffer_bytes(&self) -> usize {
        4 * self.words_for(ROOM_WORDS)
    }

    /// Prints the records of a launch. `read` waits for it, and gives the start of the buffer.
    pub fn print(
        &self,
        read: impl Fn(&mut [u8]) -> Result<()>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let read = |words: usize| -> Result<Vec<u32>> {
            let mut bytes = vec![0; 4 * words];
            read(&mut bytes)?;
            Ok(words_of(&bytes))
        };
        let used = read(1)?[0] as usize;
        if used > ROOM_WORDS {
            monitor.note(
                "a launch printed more than its 16 MiB of records hold, and the rest is lost",
            );
        }
        let length = used.min(ROOM_WORDS);
        let words = read(self.words_for(length))?;
        monitor.print(&self.text(&words[HEADER_WORDS..], length))
    }

    /// The words of a buffer in which each record that starts within `room` has its place.
    fn words_for(&self, room: usize) -> usize {
        let longest = self.formats.iter().map(|(_, numbers)| record_words(numbers)).max();
        HEADER_WORDS + room + longest.unwrap_or(0)
    }

    /// The text of the records that start within the first `length` of `words`, workgroup by
    /// workgroup.
    fn text(&self, words: &[u32], length: usize) -> String {
        let mut lines = Vec::new();
        let mut at = 0;
        while at < length
            && let Some(&[number, x, y, z]) = words.get(at..at + HEAD_WORDS)
            && let Some((format, numbers)) = self.formats.get(number as usize)
            && let Some(mut rest) = words.get(at + HEAD_WORDS..at + record_words(numbers))
        {
            let values = numbers.iter().map(|&number| {
                let own = rest.split_off(..word_count(&number)).expect("the record is whole");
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
