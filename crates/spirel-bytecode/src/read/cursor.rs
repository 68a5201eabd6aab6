//! Numbers, byte strings and sections. Nothing that the file says is trusted.

use std::fmt::Display;

use spirel_ir::{Diagnostic, Loc, Result, ensure};

use crate::format::{PADDING, SECTION_IS_ALIGNED, Section};

/// A part of the file that is being read from its start.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    /// Where `rest` begins in the file.
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: file, offset: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[cold]
    pub fn error(&self, problem: impl Display) -> Diagnostic {
        Loc::UNKNOWN.error(format!("the bytecode is damaged at byte {}: {problem}", self.offset))
    }

    /// Refuses bytes that are left after `what`.
    pub fn finish(&self, what: &str) -> Result {
        ensure!(self.is_empty(), self, "{} bytes are left after {what}", self.rest.len());
        Ok(())
    }

    /// The next `length` bytes, to be read on their own.
    #[inline]
    pub fn split(&mut self, length: u64) -> Result<Self> {
        let parts = usize::try_from(length).ok().and_then(|at| self.rest.split_at_checked(at));
        let Some((part, rest)) = parts else {
            let left = self.rest.len();
            return Err(self.error(format!("it is cut short, with {left} of {length} bytes left")));
        };
        let part = Self { rest: part, offset: self.offset };
        *self = Self { rest, offset: self.offset + part.rest.len() };
        Ok(part)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.split(1)?.rest[0])
    }

    /// The trailing zeros of a number's first byte count the bytes that follow it.
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        if first & 1 == 1 { Ok((first >> 1).into()) } else { self.long_number(first) }
    }

    fn long_number(&mut self, first: u8) -> Result<u64> {
        let following = first.trailing_zeros();
        let bytes = self.split(following.into())?.rest;
        let high = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (following + 1) })
    }

    /// A number with its sign in the lowest bit.
    pub fn signed(&mut self) -> Result<i64> {
        let zigzag = self.number()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number with a flag in the lowest bit.
    #[inline]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        let both = self.number()?;
        Ok((both >> 1, both & 1 == 1))
    }

    /// The same if `has_flag`, else a plain number.
    pub fn flagged_if(&mut self, has_flag: bool) -> Result<(u64, Option<bool>)> {
        if !has_flag {
            return Ok((self.number()?, None));
        }
        let (number, flag) = self.flagged()?;
        Ok((number, Some(flag)))
    }

    pub fn number_u32(&mut self) -> Result<u32> {
        let number = self.number()?;
        number.try_into().map_err(|_| self.error(format!("{number} does not fit 32 bits")))
    }

    /// The number of the items that follow. Each takes a byte, which bounds what is allocated.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.check_count(count)
    }

    #[inline]
    pub fn check_count(&self, count: u64) -> Result<usize> {
        let left = self.rest.len();
        ensure!(count <= left as u64, self, "{count} items cannot fit the {left} bytes left");
        Ok(count as usize)
    }

    /// An index into a table that has `length` of `what`.
    #[inline]
    pub fn index(&mut self, length: usize, what: &str) -> Result<usize> {
        let index = self.number()?;
        self.check_index(index, length, what)
    }

    #[inline]
    pub fn check_index(&self, index: u64, length: usize, what: &str) -> Result<usize> {
        ensure!(index < length as u64, self, "there is no {what} {index}, only {length} of them");
        Ok(index as usize)
    }

    /// The item of `table` whose index comes next.
    #[inline]
    pub fn pick<T: Copy>(&mut self, table: &[T], what: &str) -> Result<T> {
        Ok(table[self.index(table.len(), what)?])
    }

    /// A length, and as many bytes.
    pub fn sized(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.split(length)
    }

    /// Passes the padding up to a multiple of `alignment`.
    pub fn align(&mut self, alignment: u32) -> Result {
        ensure!(alignment.is_power_of_two(), self, "the alignment {alignment} is no power of two");
        let offset = self.offset as u64;
        let padding = self.split(offset.next_multiple_of(alignment.into()) - offset)?;
        ensure!(padding.rest.iter().all(|&byte| byte == PADDING), padding, "expected padding");
        Ok(())
    }

    pub fn section(&mut self) -> Result<(Section, Self)> {
        let first = self.byte()?;
        let code = first & !SECTION_IS_ALIGNED;
        let section = Section::from_code(code.into())
            .ok_or_else(|| self.error(format!("{code} is no kind of section")))?;
        let length = self.number()?;
        if first & SECTION_IS_ALIGNED != 0 {
            let alignment = self.number_u32()?;
            self.align(alignment)?;
        }
        Ok((section, self.split(length)?))
    }

    /// A section within another, which must be of the kind `wanted`.
    pub fn nested_section(&mut self, wanted: Section) -> Result<Self> {
        let (section, contents) = self.section()?;
        ensure!(section == wanted, contents, "expected a {wanted:?} section, not {section:?}");
        Ok(contents)
    }
}
