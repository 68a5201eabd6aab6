//! The section at the end of a file that holds the bytes of `dense_resource` constants, and the
//! strings of hex digits that spell bytes.

use super::Parser;
use crate::{Blob, Loc, Result, ensure};

/// What stands before the digits of a string of bytes.
const HEX_OPENER: &str = "\"0x";

impl Parser<'_> {
    /// `{-# dialect_resources: {...}, external_resources: {...} #-}`.
    pub(super) fn resources(&mut self) -> Result {
        self.list("{-#", "#-}", |p| {
            let of_dialects = p.eat("dialect_resources");
            if !of_dialects && !p.eat("external_resources") {
                return Err(p.expected("`dialect_resources` or `external_resources`"));
            }
            p.expect(":")?;
            p.list("{", "}", |p| p.resource_group(of_dialects))
        })
    }

    fn resource_group(&mut self, of_dialect: bool) -> Result {
        let loc = self.loc();
        let owner = self.word("the name of a group of resources")?;
        ensure!(
            !of_dialect || owner == "builtin",
            loc,
            "`{owner}` is no dialect that has resources"
        );
        self.expect(":")?;
        self.list("{", "}", |p| {
            let name = p.word_or_string("the name of a resource")?;
            p.expect(":")?;
            // External resources are other tools' settings, which MLIR too passes over.
            if of_dialect {
                p.blob().map(|blob| p.cx.define_resource(name, blob))
            } else {
                p.attr().map(drop)
            }
        })
    }

    fn blob(&mut self) -> Result<Blob> {
        let loc = self.loc();
        self.hex_string()?.split_off_alignment().ok_or_else(|| {
            loc.error("a resource begins with its alignment, a power of two in four bytes")
        })
    }

    /// The bytes that a string such as `"0x00FF"` spells.
    pub(super) fn hex_string(&mut self) -> Result<Blob> {
        if let Some(blob) = self.plain_hex_string() {
            return Ok(blob);
        }
        let start = self.at;
        let first_odd = start + self.span(HEX_OPENER.len(), |byte| byte.is_ascii_hexdigit());
        let text = self.string_bytes()?;
        let problem = "expected `0x` and pairs of hex digits in this string";
        match text.strip_prefix(b"0x") {
            Some(digits) if digits.len() % 2 == 0 && const_hex::check_raw(digits) => {
                Ok(Blob::of_hex(digits.to_vec().into()))
            }
            Some(_) => Err(Loc::at(first_odd).error(problem)),
            None => Err(Loc::at(start).error(problem)),
        }
    }

    /// Such a string as a part of the source, if it comes next, is well formed and has no escape.
    pub(super) fn plain_hex_string(&mut self) -> Option<Blob> {
        let source = self.source.filter(|_| self.at(HEX_OPENER))?;
        let input = source.text_input();
        let start = self.at + HEX_OPENER.len();
        for gap in source.outside_hex_runs(start..self.text.len()) {
            let text = &input[gap.clone()];
            let quote = memchr::memchr(b'"', text);
            if !const_hex::check_raw(&text[..quote.unwrap_or(text.len())]) {
                return None;
            }
            if let Some(quote) = quote {
                let end = gap.start + quote;
                if !(end - start).is_multiple_of(2) {
                    return None;
                }
                self.advance(end + 1 - self.at);
                input.release(start..end);
                return Some(Blob::of_hex(input.part(start..end)));
            }
        }
        None
    }
}
