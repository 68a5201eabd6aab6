//! The text and the lists that the tables refer to by position.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;

use super::{Availability, HEADER, Operand};

#[derive(Default)]
pub struct Pools {
    words: Vec<String>,
    word_starts: HashMap<String, usize>,
    text_length: usize,
    operands: Pool,
    aliases: Pool,
    availabilities: Pool,
}

/// Entries as Rust, in runs. Equal runs are shared.
#[derive(Default)]
struct Pool {
    entries: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Pool {
    /// Where `run` starts.
    fn add(&mut self, run: Vec<String>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.entries.extend_from_slice(run);
            self.entries.len() - run.len()
        })
    }

    fn write(&self, out: &mut String, name: &str, ty: &str) -> Result<()> {
        writeln!(out, "\npub(crate) static {name}: [{ty}; {}] = [", self.entries.len())?;
        for entry in &self.entries {
            writeln!(out, "    {entry},")?;
        }
        Ok(writeln!(out, "];")?)
    }
}

impl Pools {
    pub fn text(&mut self, word: &str) -> String {
        let start = *self.word_starts.entry(word.to_owned()).or_insert_with(|| {
            self.words.push(word.to_owned());
            self.text_length += word.len();
            self.text_length - word.len()
        });
        format!("Text({start}, {})", word.len())
    }

    pub fn operands(&mut self, operands: &[Operand]) -> String {
        let entries = operands.iter().map(|Operand { kind, quantifier, name }| {
            let quantifier = match quantifier.as_str() {
                "?" => "Optional",
                "*" => "Many",
                _ => "One",
            };
            let name = name.lines().next().unwrap_or("").trim_matches(['\'', ',', '+', ' ']);
            format!("operand(Kind::{kind}, Quantifier::{quantifier}, {})", self.text(name))
        });
        let entries = entries.collect();
        format!("Run({}, {})", self.operands.add(entries), operands.len())
    }

    pub fn aliases(&mut self, aliases: &[String]) -> String {
        let entries = aliases.iter().map(|alias| self.text(alias)).collect();
        format!("Run({}, {})", self.aliases.add(entries), aliases.len())
    }

    pub fn availability(&mut self, availability: &Availability) -> usize {
        self.availabilities.add(vec![availability.to_rust()])
    }

    pub fn to_rust(&self) -> Result<String> {
        let mut out = format!("{HEADER}\npub(crate) const TEXT: &str = concat!(\n");
        for word in &self.words {
            writeln!(out, "    {word:?},")?;
        }
        writeln!(out, ");")?;
        self.operands.write(&mut out, "OPERANDS", "Operand")?;
        self.aliases.write(&mut out, "ALIASES", "Text")?;
        self.availabilities.write(&mut out, "AVAILABILITIES", "Availability")?;
        Ok(out)
    }
}

impl Availability {
    fn to_rust(&self) -> String {
        let version = |text: &str| match text.strip_prefix("1.") {
            Some(minor) => format!("Some(Version::V1_{minor})"),
            None => "None".to_owned(),
        };
        let since = self.version.as_deref().unwrap_or("1.0");
        let until = self.last_version.as_deref().unwrap_or("None");
        let unrestricted = self.capabilities.is_empty() && self.extensions.is_empty();
        if (since, until) == ("1.0", "None") && unrestricted {
            return "Availability::ALWAYS".to_owned();
        }
        let capability = |name: &String| match name.parse::<u32>() {
            Ok(number) => format!("Capability({number})"),
            Err(_) => format!("Capability::{name}"),
        };
        let capabilities: Vec<_> = self.capabilities.iter().map(capability).collect();
        let since = version(since);
        let until = version(until);
        let capabilities = capabilities.join(", ");
        format!("needs({since}, {until}, &[{capabilities}], &{:?})", self.extensions)
    }
}
