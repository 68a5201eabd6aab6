//! Errors as values, and their rendering with a source excerpt.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::attrs::Location;
use crate::{Attr, AttrData, Context, FilePosition, Loc, Source};

pub type Result<T = (), E = Diagnostic> = std::result::Result<T, E>;

/// An error at a place in the input. One word wide, so that results stay cheap on hot paths.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    loc: Loc,
    message: String,
    notes: Vec<(Loc, String)>,
}

/// Returns an error at `$at`, an op or a [`Loc`], unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $at:expr, $($message:tt)+) => {
        if !$condition {
            return Err($at.error(format!($($message)+)));
        }
    };
}

impl Loc {
    #[cold]
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self, message)
    }
}

impl Diagnostic {
    #[cold]
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self(Box::new(Report { loc, message: message.into(), notes: Vec::new() }))
    }

    #[must_use]
    pub fn with_note(mut self, loc: Loc, note: impl Into<String>) -> Self {
        self.0.notes.push((loc, note.into()));
        self
    }

    pub fn loc(&self) -> Loc {
        self.0.loc
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn notes(&self) -> &[(Loc, String)] {
        &self.0.notes
    }

    /// `FILE:LINE:COLUMN: error: MESSAGE` and an excerpt, then the same for each note.
    pub fn render(&self, cx: &Context, source: &Source) -> String {
        let mut out = String::new();
        render_part(&mut out, cx, source, self.loc(), "error", self.message());
        for (loc, note) in self.notes() {
            render_part(&mut out, cx, source, *loc, "note", note);
        }
        out
    }
}

fn render_part(out: &mut String, cx: &Context, source: &Source, loc: Loc, level: &str, text: &str) {
    let name = source.name();
    let Some(offset) = loc.offset(cx).filter(|&at| source.text().is_char_boundary(at)) else {
        // Bytecode has no lines, but its ops remember those of the file that they came from.
        _ = match loc.attr(cx).and_then(|attr| attr.file_position(cx)) {
            Some(FilePosition { file, line, column }) => {
                let file = String::from_utf8_lossy(file);
                writeln!(out, "{file}:{line}:{column}: {level}: {text}\n  (as {name} records it)")
            }
            None => writeln!(out, "{name}: {level}: {text}"),
        };
        return;
    };
    let (line, column) = source.line_and_column(offset);
    _ = writeln!(out, "{name}:{line}:{column}: {level}: {text}");
    _ = writeln!(out, "{}", excerpt(&source.text()[source.line_range(line)], line, column - 1));
    if let Some(location) = loc.attr(cx) {
        render_origin(out, cx, location, name);
    }
}

/// Notes for the places that a front end gave in a `loc(...)`, unless they are in the file `own`.
fn render_origin(out: &mut String, cx: &Context, location: Attr, own: &str) {
    const MOST_CALLERS: usize = 8;
    let mut frames = Vec::new();
    let mut unvisited = vec![location];
    while let Some(location) = unvisited.pop().filter(|_| frames.len() <= MOST_CALLERS) {
        match location.data(cx) {
            AttrData::Location(Location::CallSite { callee, caller }) => {
                unvisited.extend([*caller, *callee]);
            }
            _ => frames.push(location),
        }
    }
    for (depth, frame) in frames.into_iter().enumerate() {
        let label = match frame.data(cx) {
            AttrData::Location(Location::Name { name, .. }) => name.as_str(cx),
            _ => None,
        };
        let Some(FilePosition { file, line, column }) = frame.file_position(cx) else {
            label.into_iter().for_each(|label| _ = writeln!(out, "note: it comes from `{label}`"));
            continue;
        };
        if file != own.as_bytes() {
            let file = String::from_utf8_lossy(file);
            let relation = if depth == 0 { "it comes from here" } else { "called from here" };
            let label = label.map(|label| format!(", in `{label}`")).unwrap_or_default();
            _ = writeln!(out, "{file}:{line}:{column}: note: {relation}{label}");
        }
    }
}

/// Draws `text` with the word at `at` underlined.
fn excerpt(text: &str, line: usize, at: usize) -> String {
    // The renderer takes time for all of a line, and a generated line can be megabytes long.
    const REACH: usize = 200;
    let at = at.min(text.len());
    let start = text.floor_char_boundary(at.saturating_sub(REACH));
    let text = &text[start..text.ceil_char_boundary(at + REACH)];
    let at = at - start;
    let in_word = |c: &u8| c.is_ascii_alphanumeric() || b"_.%@#!^$".contains(c);
    let length = text[at..].bytes().take_while(in_word).count();
    let mark = AnnotationKind::Primary.span(at..at + length);
    let snippet = Snippet::source(text).line_start(line).annotation(mark);
    Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)])
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 100;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let lowercase = name.to_ascii_lowercase();
    let distance = |other: &str| strsim::osa_distance(&lowercase, &other.to_ascii_lowercase());
    let (distance, best) = candidates.into_iter().map(|other| (distance(other), other)).min()?;
    (distance <= (name.len() / 4).max(1)).then_some(best)
}
