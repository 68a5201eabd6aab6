//! MLIR's text form: the parser, the printer, and the interpreter of syntax strings.

pub mod format;
mod parse;
mod print;

pub use self::format::{Arg, Directive, Draft};
pub use self::parse::{
    Argument, OperandName, OperandNames, ParseOptions, Parser, Signature, parse, parse_fragment,
    parse_fragment_with, top_level_module,
};
pub use self::print::{
    Namer, PrintLimits, PrintOptions, Printer, RegionStyle, Shown, print, print_to,
};

#[inline]
fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// For each byte, whether it is a letter, a digit or one of `others`.
const fn alphanumeric_or(mut others: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    while let [byte, rest @ ..] = others {
        (table[*byte as usize], others) = (true, rest);
    }
    table
}

#[inline]
fn continues_word(byte: u8) -> bool {
    (const { &alphanumeric_or(b"_$.") })[usize::from(byte)]
}

/// The same for the name after a `%`, `^`, `#` or `!`.
#[inline]
fn continues_name(byte: u8) -> bool {
    (const { &alphanumeric_or(b"_$.-") })[usize::from(byte)]
}

/// Whether `text` needs no quotes as a name.
fn is_word(text: &[u8]) -> bool {
    text.first().copied().is_some_and(starts_word) && text.iter().copied().all(continues_word)
}

/// `a == b`. Most names are so short that a call of `memcmp` costs more than comparing them.
#[inline]
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    fn ends<const N: usize>(text: &str) -> [Option<&[u8; N]>; 2] {
        [text.as_bytes().first_chunk(), text.as_bytes().last_chunk()]
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => ends::<2>(a) == ends(b),
            4..8 => ends::<4>(a) == ends(b),
            8..16 => ends::<8>(a) == ends(b),
            16..=32 => ends::<16>(a) == ends(b),
            _ => a == b,
        }
}
