//! Pipelines as text: `builtin.module(func.func(cse, canonicalize{max-iterations=2}))`.

use crate::pass::{Options, PassOption};
use crate::{MAX_NESTING, nearest_name};

use super::pipeline::{Catalog, Pipeline, Step};

impl Pipeline {
    /// Reads a pipeline: an op's name with its passes in parentheses, or just passes.
    pub fn parse(catalog: Catalog, text: &str) -> Result<Self, String> {
        let mut pipeline = Self::parse_steps(catalog, text, 0)?;
        Ok(match &mut pipeline.steps[..] {
            [Step::Nested(only)] => std::mem::take(only),
            _ => pipeline,
        })
    }

    /// Appends the pass `name`, with options such as `width=32 strict`.
    pub fn add(&mut self, catalog: Catalog, name: &str, options: &str) -> Result<(), String> {
        let pass = catalog.find(name).ok_or_else(|| {
            if is_beyond_spirv(name) {
                return format!(
                    "`{name}` is on the way to LLVM, which spirel does not go; \
                     end the pipeline before it, and give the result to `spirel run`"
                );
            }
            let nearest = nearest_name(name, catalog.passes().map(|pass| pass.name));
            let advice = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
            format!("there is no pass `{name}`{}", advice.unwrap_or_default())
        })?;
        let mut values = Options::defaults(pass);
        for setting in split_outside_brackets(options, char::is_whitespace)? {
            let (option, value) =
                setting.split_once('=').map_or((setting, None), |(a, b)| (a, Some(unwrap(b))));
            values
                .set(option, value)
                .map_err(|problem| format!("in the pass `{name}`, {problem}"))?;
        }
        self.push(&[], pass, values);
        Ok(())
    }

    fn parse_steps(catalog: Catalog, text: &str, depth: usize) -> Result<Self, String> {
        if depth > MAX_NESTING {
            return Err(format!("the pipeline is nested more than {MAX_NESTING} deep"));
        }
        let mut pipeline = Self::default();
        for item in split_outside_brackets(text, |c| c == ',')? {
            let (name, rest) = item.split_at(item.find(['(', '{']).unwrap_or(item.len()));
            match rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
                Some(inner) => {
                    let anchor = Some(name.trim().to_owned()).filter(|name| name != "any");
                    pipeline.steps.push(Step::Nested(Self {
                        anchor,
                        ..Self::parse_steps(catalog, inner, depth + 1)?
                    }));
                }
                None => pipeline.add(catalog, name.trim(), unwrap(rest))?,
            }
        }
        Ok(pipeline)
    }
}

impl Pipeline {
    /// Text that [`Pipeline::parse`] reads, with a line for each pass. `top` is the op that it is
    /// for, unless it names one itself.
    pub fn to_text(&self, top: &str) -> String {
        let step_text = |step: &Step| match step {
            Step::Pass(pass, options) => format!("{}{}", pass.name, options.to_text()),
            Step::Nested(group) => group.to_text("any"),
        };
        let steps: Vec<_> = self.steps.iter().map(step_text).collect();
        let steps = steps.join(",\n").replace('\n', "\n  ");
        format!("{}(\n  {steps}\n)", self.anchor.as_deref().unwrap_or(top))
    }
}

impl Options {
    /// `{name=value ...}` for those that are not at their defaults; nothing if all are.
    fn to_text(&self) -> String {
        let all = self.declared.iter().zip(&self.values);
        let changed = all.filter(|(option, value)| option.default != *value);
        let setting = |(option, value): (&PassOption, &String)| {
            let quote = if value.contains(char::is_whitespace) { "'" } else { "" };
            format!("{}={quote}{value}{quote}", option.name)
        };
        let settings: Vec<_> = changed.map(setting).collect();
        if settings.is_empty() { String::new() } else { format!("{{{}}}", settings.join(" ")) }
    }
}

/// Whether MLIR has such a pass to lower host code to LLVM, or kernels for another kind of GPU.
fn is_beyond_spirv(pass: &str) -> bool {
    pass.split('-')
        .any(|word| matches!(word, "llvm" | "libm" | "nvvm" | "rocdl" | "xevm" | "runner"))
}

/// `text` without the braces or quotes around it.
fn unwrap(text: &str) -> &str {
    let inner = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inner).unwrap_or(text)
}

/// The parts of `text` between separators that are in no brackets or quotes, but for empty ones.
fn split_outside_brackets(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> Result<Vec<&str>, String> {
    let mut open = Vec::new();
    let mut balanced = true;
    let parts = text.split(|c| {
        match c {
            _ if open.last() == Some(&c) => _ = open.pop(),
            _ if matches!(open.last(), Some('"' | '\'')) => {}
            '"' | '\'' => open.push(c),
            '(' => open.push(')'),
            '{' => open.push('}'),
            ')' | '}' => balanced = false,
            _ => return open.is_empty() && is_separator(c),
        }
        false
    });
    let parts = parts.map(str::trim).filter(|part| !part.is_empty()).collect();
    if balanced && open.is_empty() {
        Ok(parts)
    } else {
        Err(format!("the brackets in `{text}` are not balanced"))
    }
}
