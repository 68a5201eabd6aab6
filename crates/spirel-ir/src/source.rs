//! One input, and the lines of its text.

use std::ops::Range;
use std::sync::OnceLock;

use crate::input::WINDOW_BYTES;
use crate::{Input, Loc, Result, ensure};

/// How MLIR bytecode begins.
pub const BYTECODE_MAGIC: &[u8; 4] = b"ML\xEFR";
const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// Text is checked in blocks of this size.
const BLOCK_BYTES: usize = 16 << 10;

/// MLIR text or bytecode, with the name that messages call it by.
#[derive(Debug)]
pub struct Source {
    name: String,
    /// UTF-8. Empty for bytecode.
    text: Input,
    bytecode: Option<Input>,
    /// In order, long stretches of the text that hold only hex digits. They are nearly all of a
    /// model, and the parser and the search for lines pass over them without touching their pages.
    hex_runs: Vec<Range<usize>>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// The longest text whose offsets fit a [`Loc`].
    pub const MAX_BYTES: usize = (1 << 31) - 1;

    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into().into_bytes().into(),
            bytecode: None,
            hex_runs: Vec::new(),
            line_starts: OnceLock::new(),
        }
    }

    /// Takes a file as bytecode, or as text in UTF-8 or in what its byte order mark says.
    pub fn decode(name: impl Into<String>, input: impl Into<Input>) -> Result<Self> {
        let input = input.into();
        if input.starts_with(BYTECODE_MAGIC) {
            return Ok(Self { bytecode: Some(input), ..Self::new(name, "") });
        }
        let magic = crate::grammar::MAGIC;
        ensure!(
            !input.starts_with(&magic.to_le_bytes()) && !input.starts_with(&magic.to_be_bytes()),
            Loc::UNKNOWN,
            "this is a SPIR-V binary; `spirel translate --deserialize-spirv` turns it into text"
        );
        Self::check_length(input.len())?;

        let start = if input.starts_with(UTF8_BOM) { UTF8_BOM.len() } else { 0 };
        let text = input.part(start..input.len());
        Ok(match scan_utf8(&text) {
            Some(hex_runs) => Self { text, hex_runs, ..Self::new(name, "") },
            // It is UTF-16, or has bytes that must be replaced.
            None => Self::new(name, encoding_rs::UTF_8.decode(&input).0),
        })
    }

    pub(crate) fn check_length(length: usize) -> Result {
        let limit = Self::MAX_BYTES;
        ensure!(
            length <= limit,
            Loc::UNKNOWN,
            "the input is longer than {limit} bytes, the limit for text; bytecode has none"
        );
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Empty for bytecode.
    #[allow(unsafe_code)]
    pub fn text(&self) -> &str {
        // SAFETY: it came from a `String`, or `scan_utf8` has passed it. To check it again would
        // bring all of a mapped file into memory.
        unsafe { str::from_utf8_unchecked(&self.text) }
    }

    pub fn bytecode(&self) -> Option<&Input> {
        self.bytecode.as_ref()
    }

    /// The bytes of [`Source::text`].
    pub(crate) fn text_input(&self) -> &Input {
        &self.text
    }

    pub(crate) fn has_hex_runs(&self) -> bool {
        !self.hex_runs.is_empty()
    }

    /// The parts of `range` that may hold anything but hex digits.
    pub(crate) fn outside_hex_runs(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let first = self.hex_runs.partition_point(|run| run.end <= range.start);
        let runs = self.hex_runs[first..].iter().take_while(move |run| run.start < range.end);
        let starts = [range.start].into_iter().chain(runs.clone().map(|run| run.end));
        let ends = runs.map(|run| run.start).chain([range.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty())
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for gap in self.outside_hex_runs(0..self.text.len()) {
                let breaks = memchr::memchr_iter(b'\n', &self.text[gap.clone()]);
                starts.extend(breaks.map(|at| (gap.start + at + 1) as u32));
                self.text.release(gap);
            }
            starts
        })
    }

    /// The line and the column in bytes, both counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line, offset - starts[line - 1] as usize + 1)
    }

    /// The bytes of a line, without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts[line - 1] as usize;
        let Some(&next) = starts.get(line) else { return start..self.text.len() };
        let end = next as usize - 1;
        start..end - usize::from(self.text[start..end].ends_with(b"\r"))
    }
}

/// The runs of hex digits in `text`, if it is UTF-8.
fn scan_utf8(text: &Input) -> Option<Vec<Range<usize>>> {
    const LONGEST_CHARACTER: usize = 4;
    let mut hex_runs = Vec::<Range<usize>>::new();
    let mut released = 0;
    let mut at = 0;
    while at < text.len() {
        let end = text.len().min(at + BLOCK_BYTES);
        let block = &text[at..end];
        if block.len() == BLOCK_BYTES && const_hex::check_raw(block) {
            match hex_runs.last_mut() {
                Some(run) if run.end == at => run.end = end,
                _ => hex_runs.push(at..end),
            }
            at = end;
        } else {
            at += str::from_utf8(block).map_or_else(|error| error.valid_up_to(), str::len);
            // A character that the block cuts in two begins the next one.
            let may_be_cut = end < text.len() && end - at < LONGEST_CHARACTER;
            if at < end && !may_be_cut {
                return None;
            }
        }
        // The parser will want all of a small file again.
        if at - released >= WINDOW_BYTES && text.len() as u64 >= Input::LEAST_MAPPED_BYTES {
            text.release(released..at);
            released = at;
        }
    }
    Some(hex_runs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_may_lie_across_two_blocks() {
        for before in BLOCK_BYTES - 4..=BLOCK_BYTES {
            let text = " ".repeat(before) + "\u{1F600}x";
            let source = Source::decode("", text.clone().into_bytes()).unwrap();
            assert_eq!(source.text(), text);

            let mut damaged = text.into_bytes();
            damaged.remove(before + 3);
            let source = Source::decode("", damaged).unwrap();
            assert_eq!(source.text().trim_start(), "\u{FFFD}x");
        }
    }

    #[test]
    fn lines_are_counted_around_hex_runs() {
        let digits = "0A".repeat(2 * BLOCK_BYTES);
        let text = format!("\u{FEFF}a\r\n{digits}\n{digits}\nz");
        let source = Source::decode("", text.into_bytes()).unwrap();
        assert_eq!(source.hex_runs.len(), 2);
        assert_eq!(source.line_and_column(source.text().len() - 1), (4, 1));
        assert_eq!(&source.text()[source.line_range(1)], "a");
        assert_eq!(&source.text()[source.line_range(3)], digits);
    }
}
