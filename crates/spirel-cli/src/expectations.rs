//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{text}}`.

use std::ops::Range;

use regex_lite::Regex;
use spirel_ir::{Context, Diagnostic, Source};

struct Expectation<'a> {
    /// The line of the comment.
    written: usize,
    /// The line that it is about; none for `@unknown`.
    line: Option<usize>,
    severity: &'a str,
    text: &'a str,
    is_pattern: bool,
}

/// The differences between `error` and what the comments in `range` announce, as messages.
pub fn check(
    cx: &Context,
    source: &Source,
    range: Range<usize>,
    error: Option<&Diagnostic>,
    strict: bool,
) -> String {
    let mut expected = announced(source, range);
    let mut problems = String::new();
    let mut fulfil = |severity, loc: spirel_ir::Loc, message: &str| {
        let line = loc.offset(cx).map(|offset| source.line_and_column(offset).0);
        let at = expected
            .iter()
            .position(|one| (one.severity, one.line) == (severity, line) && one.matches(message));
        at.map(|at| expected.remove(at)).is_some()
    };
    if let Some(error) = error {
        if !fulfil("error", error.loc(), error.message()) && strict {
            problems =
                Diagnostic::new(error.loc(), format!("unexpected error: {}", error.message()))
                    .render(cx, source);
        }
        error.notes().iter().for_each(|(loc, note)| _ = fulfil("note", *loc, note));
    }
    for Expectation { written, severity, text, .. } in expected {
        problems += &format!(
            "{}:{written}:1: error: the expected {severity} \"{text}\" did not come\n",
            source.name()
        );
    }
    problems
}

fn announced(source: &Source, range: Range<usize>) -> Vec<Expectation<'_>> {
    let comment = r"expected-(error|note|remark|warning)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    let comment = Regex::new(comment).expect("the pattern is valid");
    let first = source.line_and_column(range.start).0;
    let lines: Vec<_> = source.text()[range].lines().map(|line| comment.captures(line)).collect();
    let mut expected = Vec::new();
    for (at, found) in
        lines.iter().enumerate().filter_map(|(at, found)| Some((at, found.as_ref()?)))
    {
        let part = |group| found.get(group).map_or("", |part| part.as_str());
        let line = match part(3) {
            "unknown" => None,
            "above" => lines[..at].iter().rposition(Option::is_none).map(|above| first + above),
            "below" => lines[at..].iter().position(Option::is_none).map(|below| first + at + below),
            distance => (first + at).checked_add_signed(distance.parse().unwrap_or(0)),
        };
        expected.push(Expectation {
            written: first + at,
            line,
            severity: part(1),
            text: part(4),
            is_pattern: !part(2).is_empty(),
        });
    }
    expected
}

impl Expectation<'_> {
    fn matches(&self, message: &str) -> bool {
        if !self.is_pattern {
            return message.contains(self.text);
        }
        let piece = |piece: &str| match piece.split_once("}}") {
            Some((pattern, plain)) => format!("({pattern}){}", regex_lite::escape(plain)),
            None => regex_lite::escape(piece),
        };
        Regex::new(&self.text.split("{{").map(piece).collect::<String>())
            .is_ok_and(|pattern| pattern.is_match(message))
    }
}
