//! MLIR's text form: the parser, the printer, and the interpreter of syntax strings.

pub mod format;
mod parse;
mod print;

pub use self::format::{Arg, Directive, Draft};
pub use self::parse::{
    Argument, OperandName, OperandNames, ParseOptions, Parser, Signature, parse, parse_fragment,
};
pub use self::print::{Namer, PrintOptions, Printer, RegionStyle, Shown, print};

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline]
fn continues_word(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128 {
            table[byte] =
                (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether `text` needs no quotes as a name.
fn is_word(text: &[u8]) -> bool {
    text.first().copied().is_some_and(starts_word) && text.iter().copied().all(continues_word)
}
