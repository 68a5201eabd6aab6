//! What the fuzz targets for text share: a mutator that knows MLIR's words and lines.
//!
//! Almost no change of bytes gets past the parser, so most changes here keep the syntax.

use std::num::NonZeroUsize;

use fastrand::Rng;
use spirel::{Module, ReadOptions};
use spirel_compiler::REGISTRY;

const NUMBERS: &str = "0 1 2 3 4 5 7 8 16 31 32 33 64 255 65536 -1 -2 2147483647 2147483648 \
    4294967295 4294967296 9223372036854775807 -9223372036854775808 ?";

const TYPES: &str = "i1 i4 i8 i16 i32 i64 i0 i7 i33 i128 si32 ui8 index f16 bf16 f32 f64 f80 \
    f8E4M3FN f4E2M1FN complex<f32> vector<f32> vector<1xi8> vector<3xf16> vector<4xi32> \
    vector<5xf32> vector<2x2xf32> vector<4xi1> memref<2xf32> tensor<2xf32>";

/// Reads text on the calling thread alone, which keeps the coverage repeatable.
pub fn parse(text: &[u8]) -> spirel::Result<Module> {
    let options = ReadOptions::default().allow_unregistered_dialects(true);
    Module::parse_with(text, &options.threads(NonZeroUsize::MIN))
}

/// Changes `data[..size]` in place, and returns its new size.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let changed = str::from_utf8(&data[..size]).ok().and_then(|text| match rng.u8(..8) {
        0 | 1 => None,
        2 => change_line(text, rng),
        _ => change_word(text, rng),
    });
    match changed.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

/// Removes a line, moves it or repeats it.
fn change_line(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let at = rng.choice(0..lines.len())?;
    let line = if rng.bool() { lines.remove(at) } else { lines[at] };
    if rng.u8(..4) > 0 {
        lines.insert(rng.usize(..=lines.len()), line);
    }
    Some(lines.join("\n"))
}

/// Replaces a word by another of its kind: in one place, or in all so that types still agree.
fn change_word(text: &str, rng: &mut Rng) -> Option<String> {
    let mut words = words_of(text);
    let at = rng.choice(0..words.len())?;
    let (at, old) = (at..words.len()).map(|at| (at, words[at])).find(|(_, word)| is_word(word))?;
    let mut others: Vec<_> =
        words.iter().copied().filter(|new| new.get(..1) == old.get(..1)).collect();
    if old.parse::<u64>().is_ok() {
        others.extend(NUMBERS.split(' '));
    } else if TYPES.split(' ').any(|ty| ty == old) {
        others = TYPES.split(' ').collect();
    } else if let Some(op) = REGISTRY.op(old) {
        let alike = REGISTRY
            .dialects()
            .flat_map(|dialect| dialect.ops())
            .filter(|other| other.syntax == op.syntax && other.operands.len() == op.operands.len());
        others = alike.map(|other| other.name).collect();
    }
    let new = rng.choice(others)?;
    words[at] = new;
    if rng.bool() && !old.starts_with(['%', '^', '@']) {
        words.iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
    }
    Some(words.concat())
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || "%^@#!_.".contains(c))
}

/// Words and single other characters, which together are `text`. `4xf32` is three.
fn words_of(mut text: &str) -> Vec<&str> {
    let mut words: Vec<&str> = Vec::new();
    while let Some(first) = text.chars().next() {
        let is_size = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit() || c == '?');
        let length = match first {
            'x' if words.last().is_some_and(is_size) => Some(1),
            '0'..='9' => text.find(|c: char| !c.is_ascii_digit()),
            _ if is_word(text) => text.find(|c: char| !is_word(c.encode_utf8(&mut [0; 4]))),
            _ => Some(first.len_utf8()),
        };
        let (word, rest) = text.split_at(length.unwrap_or(text.len()));
        words.push(word);
        text = rest;
    }
    words
}
