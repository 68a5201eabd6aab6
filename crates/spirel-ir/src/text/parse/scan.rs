//! Tokens: punctuation, words, strings, and lists of things.

use std::borrow::Cow;

use super::Parser;
use crate::text::{continues_name, continues_word, starts_word};
use crate::{Attr, Diagnostic, Loc, Result};

impl<'s> Parser<'s> {
    #[inline]
    pub fn loc(&self) -> Loc {
        Loc::at(self.at)
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The first byte of the next token; 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    /// Consumes `length` bytes, and the space and comments after them.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) {
        let text = self.text.as_bytes();
        let mut at = self.at + length;
        self.token_end = at;
        at += usize::from(text.get(at) == Some(&b' '));
        self.at = at;
        if text.get(at).is_some_and(|&byte| byte <= b' ' || byte == b'/') {
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
        let mut rest = self.rest();
        loop {
            let length = match rest {
                [b' ', ..] => rest.first_chunk().map_or(1, |&next| {
                    (u64::from_le_bytes(next) ^ SPACES).trailing_zeros() as usize / 8
                }),
                [b'\n' | b'\t' | b'\r', ..] => 1,
                [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                _ => break,
            };
            rest = &rest[length..];
        }
        self.at = self.text.len() - rest.len();
    }

    #[inline]
    pub(super) fn take(&mut self, length: usize) -> &'s str {
        let token = &self.text[self.at..self.at + length];
        self.advance(length);
        token
    }

    /// How far bytes that `belong` reach, from `start` bytes ahead.
    #[inline]
    pub(super) fn span(&self, start: usize, belong: impl Fn(u8) -> bool) -> usize {
        let text = self.text.as_bytes();
        let mut end = self.at + start;
        while end < text.len() && belong(text[end]) {
            end += 1;
        }
        end - self.at
    }

    /// Whether the next token is `token`: punctuation, or a whole word.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        let token = token.as_bytes();
        self.peek() == token[0]
            && (token.len() == 1 || self.rest().starts_with(token))
            && match token[0] {
                b'-' if token.len() == 1 => self.peek_at(1) != b'>',
                b'{' if token.len() == 1 => !self.rest().starts_with(b"{-#"),
                first => !starts_word(first) || !continues_word(self.peek_at(token.len())),
            }
    }

    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    /// A punctuation mark that begins no longer token.
    #[inline]
    pub(in crate::text) fn expect_mark(&mut self, mark: u8) -> Result {
        if self.eat_mark(mark) { Ok(()) } else { Err(self.expected_token(char::from(mark))) }
    }

    #[inline(always)]
    pub(in crate::text) fn eat_mark(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.advance(1);
        }
        found
    }

    #[cold]
    fn expected_token(&self, token: impl std::fmt::Display) -> Diagnostic {
        self.expected(&format!("`{token}`"))
    }

    /// The error "expected WHAT, but found ...".
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let rest = &self.text[self.at..];
        let length = rest.chars().next().map(|first| {
            let is_name = first.is_ascii_alphanumeric() || "_%@#!^".contains(first);
            if is_name { self.span(1, continues_word).min(60) } else { first.len_utf8() }
        });
        let found = match length {
            Some(length) => {
                format!("`{}`", rest[..length].escape_debug().to_string().replace("\\\"", "\""))
            }
            None => "the end of the input".to_owned(),
        };
        // What is missing belongs to the text before it, if the next token is far away.
        let breaks = self.text[self.token_end.min(self.at)..self.at].matches('\n').count();
        let at = if breaks > 1 || self.at_end() { self.token_end } else { self.at };
        Loc::at(at).error(format!("expected {what}, but found {found}"))
    }

    /// The next token if it is a word, else nothing.
    #[inline]
    pub fn peek_word(&self) -> &'s str {
        let length = if starts_word(self.peek()) { self.span(1, continues_word) } else { 0 };
        &self.text[self.at..self.at + length]
    }

    /// A word; `what` says which kind is wanted.
    #[inline]
    pub fn word(&mut self, what: &str) -> Result<&'s str> {
        if !starts_word(self.peek()) {
            return Err(self.expected(what));
        }
        Ok(self.take(self.span(1, continues_word)))
    }

    /// The length of the next token, which is `%`, `^`, `#` or `!` and a name.
    #[inline(always)]
    pub(super) fn sigil_length(&self) -> usize {
        match self.peek_at(1) {
            b'0'..=b'9' => self.span(1, |byte| byte.is_ascii_digit()),
            _ => self.span(1, continues_name),
        }
    }

    /// Such a token, sigil and all.
    #[inline]
    pub(super) fn sigil_name(&mut self) -> Result<&'s str> {
        let length = self.sigil_length();
        if length > 1 { Ok(self.take(length)) } else { Err(self.lone_sigil()) }
    }

    #[cold]
    fn lone_sigil(&self) -> Diagnostic {
        self.loc().error(format!("expected a name after `{}`", char::from(self.peek())))
    }

    pub(super) fn string_bytes(&mut self) -> Result<Cow<'s, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let rest = self.rest();
        let mut at = 1;
        let mut decoded = Vec::new();
        loop {
            let end = self.span(at, |byte| !matches!(byte, b'"' | b'\\' | b'\n' | 0x0B | 0x0C));
            let place = Loc::at(self.at + end);
            if rest.get(end) == Some(&b'"') && at == 1 {
                self.advance(end + 1);
                return Ok(Cow::Borrowed(&rest[1..end]));
            }
            decoded.extend_from_slice(&rest[at..end]);
            let digit = |ahead| char::from(self.peek_at(end + ahead)).to_digit(16);
            let (byte, length) = match (self.peek_at(end), self.peek_at(end + 1), digit(1).zip(digit(2))) {
                (b'"', ..) => {
                    self.advance(end + 1);
                    return Ok(Cow::Owned(decoded));
                }
                (b'\\', _, Some((high, low))) => ((high * 16 + low) as u8, 3),
                (b'\\', b'n', _) => (b'\n', 2),
                (b'\\', b't', _) => (b'\t', 2),
                (b'\\', byte @ (b'"' | b'\\'), _) => (byte, 2),
                (b'\\', ..) => return Err(place.error("a string knows `\\n`, `\\t`, `\\\"`, `\\\\` and two hex digits, but not this escape")),
                _ => return Err(place.error("this string is not closed on its line")),
            };
            decoded.push(byte);
            at = end + length;
        }
    }

    /// `"text"`, as a string attribute.
    pub fn string(&mut self) -> Result<Attr> {
        let bytes = self.string_bytes()?;
        Ok(self.cx.byte_string(&bytes))
    }

    /// `@name` or `@"name"`, as a string attribute.
    pub fn symbol_name(&mut self) -> Result<Attr> {
        let next = self.peek_at(1);
        if self.peek() != b'@' || !(next == b'"' || starts_word(next)) {
            return Err(self.expected("a symbol such as `@name`"));
        }
        self.at += 1;
        self.word_or_string("a name")
    }

    /// A word or a string, as a string attribute.
    pub fn word_or_string(&mut self, what: &str) -> Result<Attr> {
        if self.peek() == b'"' { self.string() } else { Ok(self.cx.string(self.word(what)?)) }
    }

    /// One or more items, with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    /// Any number of items between two brackets, with commas between them.
    #[inline]
    pub fn list(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        self.expect(open)?;
        if !self.at(close) {
            self.separated(item)?;
        }
        self.expect(close)
    }

    /// What `read` reads, between two brackets.
    pub fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let inner = read(self)?;
        self.expect(close)?;
        Ok(inner)
    }
}
