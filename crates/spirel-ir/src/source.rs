//! Input text, and places in it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use crate::{Attr, Context, Diagnostic, Result};

/// Where an op comes from: a byte offset in its source, and any `loc(...)` written after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc(u32);

/// A place that has a location attribute, which an alias may supply only at the end of the file.
pub(crate) struct Annotation {
    offset: Option<usize>,
    attr: OnceLock<Attr>,
}

impl Loc {
    pub const UNKNOWN: Self = Self(u32::MAX);
    /// Set where the other bits index the context's annotations.
    const ANNOTATED: u32 = 1 << 31;

    /// The place at this offset in the input, which must be below 2 GiB.
    pub const fn at(offset: usize) -> Self {
        Self(offset as u32)
    }

    /// This place, with the location attribute `attr`.
    pub fn with_attr(self, cx: &Context, attr: Attr) -> Self {
        let loc = self.awaiting_attr(cx);
        loc.supply_attr(cx, attr);
        loc
    }

    pub(crate) fn awaiting_attr(self, cx: &Context) -> Self {
        let annotation = Annotation { offset: self.offset(cx), attr: OnceLock::new() };
        Self(cx.0.annotations.push(annotation) as u32 | Self::ANNOTATED)
    }

    pub(crate) fn supply_attr(self, cx: &Context, attr: Attr) {
        if let Some(annotation) = self.annotation(cx) {
            annotation.attr.get_or_init(|| attr);
        }
    }

    #[inline]
    fn annotation(self, cx: &Context) -> Option<&Annotation> {
        let annotated = self != Self::UNKNOWN && self.0 & Self::ANNOTATED != 0;
        annotated.then(|| &cx.0.annotations[(self.0 & !Self::ANNOTATED) as usize])
    }

    pub fn offset(self, cx: &Context) -> Option<usize> {
        match self.annotation(cx) {
            Some(annotation) => annotation.offset,
            None => (self != Self::UNKNOWN).then_some(self.0 as usize),
        }
    }

    /// The location attribute, if one was written.
    #[inline]
    pub fn attr(self, cx: &Context) -> Option<Attr> {
        self.annotation(cx)?.attr.get().copied()
    }
}

/// The text of one input, with the name that messages call it by.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// The longest text whose offsets fit a [`Loc`].
    pub const MAX_BYTES: usize = (1 << 31) - 1;

    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    /// Reads a file's bytes as UTF-8, or as what its byte order mark says.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self> {
        let magic = crate::grammar::MAGIC;
        let problem = if bytes.starts_with(b"ML\xEFR") {
            "this is MLIR bytecode; turn it into text with MLIR's `mlir-opt` first"
        } else if bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes())
        {
            "this is a SPIR-V binary; `spirel translate --deserialize-spirv` turns it into text"
        } else {
            let text = match encoding_rs::UTF_8.decode(&bytes).0 {
                // The bytes are the text already, and a large input is not worth copying.
                Cow::Borrowed(text) if text.len() == bytes.len() => {
                    String::from_utf8(bytes).unwrap_or_default()
                }
                text => text.into_owned(),
            };
            return Ok(Self::new(name, text));
        };
        Err(Diagnostic::new(Loc::UNKNOWN, problem))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(breaks.map(|at| at as u32 + 1)).collect()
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
        let start = self.line_starts()[line - 1] as usize;
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }
}
