//! The part of LLVM's FileCheck that the tests use, so that they need only Rust.
//!
//! `CHECK`, `-LABEL`, `-NEXT`, `-SAME`, `-NOT`, `-DAG`, `-COUNT-n`; `{{regex}}`, `[[NAME:regex]]`,
//! `[[NAME]]` and `[[@LINE+n]]`; the flags `--check-prefix(es)` and `--implicit-check-not`.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::{Captures, Regex, escape};

struct Matcher<'a> {
    input: &'a str,
    variables: HashMap<String, String>,
    /// The end of the last match that was in order, and of all matches so far.
    position: usize,
    reach: usize,
    /// The matches of the current run of `-DAG` lines.
    unordered: Vec<Range<usize>>,
    forbidden: Vec<&'a str>,
    always_forbidden: Vec<&'a str>,
}

fn squeeze(text: &str) -> String {
    Regex::new(r"[ \t]+").expect("the pattern is valid").replace_all(text, " ").replace('\r', "")
}

/// Replaces each `[[@LINE+n]]` by the number of the line that is `n` further on, or back with `-`.
fn number_lines(script: &str) -> String {
    let reference = Regex::new(r"\[\[@LINE([+-]\d)\]\]").expect("the pattern is valid");
    let replace = |(line, number): (&str, i32)| {
        let target = |found: &Captures| {
            (number + found[1].parse::<i32>().expect("it is a number")).to_string()
        };
        reference.replace_all(line, target).into_owned()
    };
    script.split_inclusive('\n').zip(1..).map(replace).collect()
}

pub fn check(arguments: &[&str], input: &str) -> Result<(), String> {
    let values = |flag: &'static str| {
        arguments
            .iter()
            .filter_map(move |word| word.strip_prefix(flag)?.split_once('='))
            .map(|(_, value)| value)
    };
    let prefixes = values("--check-prefix").collect::<Vec<_>>().join(",").replace(',', "|");
    let prefixes = if prefixes.is_empty() { "CHECK" } else { &prefixes };
    let directive = Regex::new(&format!(
        r"(?m)(?:^|[^\w-])(?:{prefixes})(?:-(LABEL|NEXT|SAME|NOT|DAG|COUNT-\d+))?:(.*)$"
    ));
    let file =
        arguments.iter().find(|word| !word.starts_with("--")).ok_or("FileCheck needs a file")?;
    let script = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
    let script = squeeze(&number_lines(&script));
    let input = squeeze(input);

    let mut matcher = Matcher {
        input: &input,
        variables: HashMap::new(),
        position: 0,
        reach: 0,
        unordered: Vec::new(),
        forbidden: Vec::new(),
        always_forbidden: values("--implicit-check-not").collect(),
    };
    let lines: Vec<_> =
        directive.map_err(|error| error.to_string())?.captures_iter(&script).collect();
    for line in &lines {
        let part = |group| line.get(group).map_or("", |part| part.as_str().trim());
        let context = |problem, at: usize| {
            format!(
                "{}: {problem}, in:\n{}",
                part(0),
                input[at..].lines().take(40).collect::<Vec<_>>().join("\n")
            )
        };
        let start = matcher.position;
        matcher.apply(part(1), part(2)).map_err(|problem| context(problem, start))?;
    }
    if lines.is_empty() {
        Err(format!("there is no {prefixes} line"))
    } else {
        matcher.check_forbidden(input.len())
    }
}

impl<'a> Matcher<'a> {
    fn apply(&mut self, kind: &str, pattern: &'a str) -> Result<(), String> {
        if kind == "DAG" {
            let mut found = self.find(pattern, self.position)?;
            while let Some(taken) = self
                .unordered
                .iter()
                .find(|other| other.start < found.end && found.start < other.end)
            {
                found = self.find(pattern, taken.end)?;
            }
            self.check_forbidden(found.start.max(self.reach))?;
            self.reach = self.reach.max(found.end);
            self.unordered.push(found);
            return Ok(());
        }
        self.position = self.reach;
        self.unordered.clear();
        if kind == "NOT" {
            self.forbidden.push(pattern);
            return Ok(());
        }
        for _ in 0..kind.strip_prefix("COUNT-").and_then(|count| count.parse().ok()).unwrap_or(1) {
            let found = self.find(pattern, self.position)?;
            match (kind, self.input[self.position..found.start].matches('\n').count()) {
                ("NEXT", 0 | 2..) | ("SAME", 1..) => return Err("it is on another line".to_owned()),
                _ => self.check_forbidden(found.start)?,
            }
            (self.position, self.reach) = (found.end, found.end);
        }
        Ok(())
    }

    fn check_forbidden(&mut self, end: usize) -> Result<(), String> {
        for pattern in std::mem::take(&mut self.forbidden).iter().chain(&self.always_forbidden) {
            if self.compile(pattern)?.is_match(&self.input[self.reach..end]) {
                return Err(format!("`{pattern}` should not be there"));
            }
        }
        Ok(())
    }

    fn find(&mut self, pattern: &str, start: usize) -> Result<Range<usize>, String> {
        let regex = self.compile(pattern)?;
        let found = regex.captures_at(self.input, start).ok_or("not found")?;
        self.variables.extend(
            regex.capture_names().flatten().map(|name| (name.to_owned(), found[name].to_owned())),
        );
        Ok(found.get(0).map_or(start..start, |all| all.range()))
    }

    fn compile(&self, pattern: &str) -> Result<Regex, String> {
        let special =
            Regex::new(r"\{\{(.*?\}*)\}\}|\[\[\$?([A-Za-z_]\w*)(?::((?:\[[^\]]*\]|.)*?))?\]\]")
                .expect("the pattern is valid");
        let mut regex = String::from("(?m)");
        let mut done = 0;
        for found in special.captures_iter(pattern) {
            let range = found.get(0).map_or(0..0, |all| all.range());
            regex += &escape(&pattern[done..range.start]);
            regex += &match (found.get(1), found.get(3)) {
                (Some(inner), _) => format!("(?:{})", inner.as_str()),
                (_, Some(inner)) => format!("(?P<{}>{})", &found[2], inner.as_str()),
                _ => escape(
                    self.variables
                        .get(&found[2])
                        .ok_or(format!("`{}` is not defined", &found[2]))?,
                ),
            };
            done = range.end;
        }
        Regex::new(&(regex + &escape(&pattern[done..]))).map_err(|error| error.to_string())
    }
}
