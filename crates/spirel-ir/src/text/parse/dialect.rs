//! Aliases, and the attributes and types of dialects: `#dialect.name<...>`, `!dialect.name<...>`.

use super::Parser;
use crate::def::prop::Presence;
use crate::def::{EnumDef, EnumStyle, Enumeration, Fields, RecordDef};
use crate::text::continues_word;
use crate::{
    Attr, AttrData, Diagnostic, Dialect, Loc, Result, Type, TypeData, ensure, nearest_name,
};

/// What follows a `#` or a `!`.
enum Reference<'s> {
    Alias(&'s str),
    /// `wrapped` for `#dialect<mnemonic ...>`, where a `>` is still to come.
    Known {
        dialect: &'static Dialect,
        mnemonic: &'s str,
        wrapped: bool,
    },
    Unknown(Box<str>),
}

fn mnemonic_of(name: &'static str) -> &'static str {
    name.split_once('.').map_or(name, |(_, mnemonic)| mnemonic)
}

fn unknown<'a>(
    loc: Loc,
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let advice = nearest_name(name, known).map(|nearest| format!("; did you mean `{nearest}`?"));
    loc.error(format!("unknown {what} `{name}`{}", advice.unwrap_or_default()))
}

impl<'s> Parser<'s> {
    fn reference(&mut self) -> Result<Reference<'s>> {
        let loc = self.loc();
        let length = self.sigil_length();
        let name = &self.text[self.at + 1..self.at + length];
        let has_body = self.peek_at(length) == b'<';
        let (prefix, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        if prefix == name && !has_body {
            return self.sigil_name().map(Reference::Alias);
        }
        if let Some(dialect) = self.cx.registry().complete_dialect(prefix) {
            self.advance(length);
            let wrapped = prefix == name && self.eat("<");
            let mnemonic = if wrapped { self.word("a name")? } else { mnemonic };
            return Ok(Reference::Known { dialect, mnemonic, wrapped });
        }
        ensure!(prefix != "spv", loc, "the dialect `spv` is now called `spirv`");
        // Front ends put data layouts on their modules. Those pass through unread.
        if !self.allow_unregistered && prefix != "dlti" {
            return Err(self.cx.registry().unknown_dialect(prefix, name, loc));
        }
        let valid =
            !prefix.is_empty() && !prefix.contains('-') && !prefix.starts_with(char::is_numeric);
        ensure!(valid, loc, "`{prefix}` is no valid name for a dialect");
        let end = if has_body { self.balanced_end(length)? } else { length };
        let text = self.take(end)[1..].replace("\r\n", "\n");
        Ok(Reference::Unknown(prettier(&text, prefix).unwrap_or(text).into()))
    }

    /// How far ahead the bracket that lies `start` bytes ahead is closed.
    fn balanced_end(&self, start: usize) -> Result<usize> {
        let rest = self.rest();
        let mut open = Vec::new();
        let mut at = start;
        let mut quoted = false;
        while let Some(&byte) = rest.get(at) {
            match byte {
                b'\\' if quoted => at += 1,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b'-' if rest.get(at + 1) == Some(&b'>') => at += 1,
                b'(' => open.push(b')'),
                b'<' | b'[' | b'{' => open.push(byte + 2),
                b'>' | b']' | b'}' | b')' if open.pop() != Some(byte) => break,
                _ => {}
            }
            at += 1;
            if open.is_empty() {
                return Ok(at);
            }
        }
        Err(self.loc().error("the brackets that follow are not balanced"))
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let loc = self.loc();
        let cx = self.cx;
        match self.reference()? {
            Reference::Alias(name) => {
                let found = self.type_aliases.get(name).copied();
                found.ok_or_else(|| {
                    unknown(loc, "type alias", name, self.type_aliases.keys().copied())
                })
            }
            Reference::Unknown(text) => Ok(cx.intern_type(TypeData::Opaque(text))),
            Reference::Known { dialect, mnemonic, wrapped } => {
                let ty = match dialect.types.iter().find(|def| mnemonic_of(def.name) == mnemonic) {
                    Some(def) => {
                        Some(cx.intern_type(TypeData::Record(def, self.record_body(def)?)))
                    }
                    None => dialect.parse_type.map_or(Ok(None), |parse| parse(self, mnemonic))?,
                };
                let names = dialect.types.iter().map(|def| def.name);
                let ty = ty.ok_or_else(|| {
                    unknown(loc, "type", &format!("{}.{mnemonic}", dialect.name), names)
                })?;
                if wrapped { self.expect(">").map(|()| ty) } else { Ok(ty) }
            }
        }
    }

    pub(super) fn dialect_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let loc = self.loc();
        let cx = self.cx;
        match self.reference()? {
            Reference::Alias(name) => {
                let found = self.attr_aliases.get(name).copied();
                found.ok_or_else(|| unknown(loc, "alias", name, self.attr_aliases.keys().copied()))
            }
            Reference::Unknown(text) => {
                let ty = self.type_suffix(ty)?.filter(|&ty| ty != Type::NONE);
                Ok(cx.intern_attr(AttrData::Opaque(text, ty)))
            }
            Reference::Known { dialect, mnemonic, wrapped } => {
                let is_named = |name| mnemonic_of(name) == mnemonic;
                let data = if let Some(def) = dialect.enums.iter().find(|def| is_named(def.name)) {
                    AttrData::Enum(def, self.enum_body(def)?)
                } else if let Some(def) = dialect.attrs.iter().find(|def| is_named(def.name)) {
                    AttrData::Record(def, self.record_body(def)?)
                } else {
                    let names = dialect
                        .enums
                        .iter()
                        .map(|def| def.name)
                        .chain(dialect.attrs.iter().map(|def| def.name));
                    return Err(unknown(
                        loc,
                        "attribute",
                        &format!("{}.{mnemonic}", dialect.name),
                        names,
                    ));
                };
                if wrapped {
                    self.expect(">")?;
                }
                Ok(cx.intern_attr(data))
            }
        }
    }

    /// What follows the mnemonic of an enumeration.
    pub(super) fn enum_body(&mut self, def: &EnumDef) -> Result<u32> {
        match def.style {
            EnumStyle::Bracketed => self.between("<", ">", |p| p.enum_bits(def)),
            EnumStyle::Bare | EnumStyle::Number(_) => self.enum_bits(def),
        }
    }

    /// A case, or flags with their separator: as words, or all in one string.
    pub fn enumerant<E: Enumeration>(&mut self) -> Result<E> {
        self.enum_bits(E::DEF).map(E::from_bits)
    }

    pub fn enum_bits(&mut self, def: &EnumDef) -> Result<u32> {
        let loc = self.loc();
        let separator = def.separator.map(str::trim);
        let value_of = |name: &str| {
            let what = || format!("value of `{}`:", def.name);
            def.value_of(name)
                .ok_or_else(|| unknown(loc, &what(), name, def.cases().map(|case| case.0)))
        };
        if self.peek() == b'"' {
            let bytes = self.string_bytes()?;
            let text = str::from_utf8(&bytes).unwrap_or_default();
            let Some(separator) = separator else { return value_of(text.trim_ascii()) };
            let mut names = text.split(separator);
            return names.try_fold(0, |bits, name| Ok(bits | value_of(name.trim())?));
        }
        let mut bits = 0;
        loop {
            if self.peek_word().is_empty() {
                return Err(self.expected(&format!("a value of `{}`", def.name)));
            }
            bits |= value_of(self.word("a name")?)?;
            if !separator.is_some_and(|separator| self.eat(separator)) {
                return Ok(bits);
            }
        }
    }

    /// What follows the mnemonic of a record.
    pub fn record_body(&mut self, def: &RecordDef) -> Result<Box<Fields>> {
        let loc = self.loc();
        let mut fields = vec![None; def.fields.len()].into_boxed_slice();
        match def.parse {
            Some(parse) => parse(self, &mut fields)?,
            None if fields.is_empty() => {}
            None => self.named_fields(def, &mut fields)?,
        }
        for (field, value) in def.fields.iter().zip(&fields) {
            let fits = value.map_or(field.kind.presence != Presence::Required, |attr| {
                (field.kind.accepts)(self.cx, attr)
            });
            ensure!(fits, loc, "`{}` needs {} as `{}`", def.name, field.kind.what, field.name);
        }
        def.verify
            .map_or(Ok(()), |verify| verify(self.cx, &fields))
            .map_err(|message| loc.error(message))?;
        Ok(fields)
    }

    fn named_fields(&mut self, def: &RecordDef, fields: &mut Fields) -> Result {
        let mut seen = 0_u64;
        self.list("<", ">", |p| {
            let loc = p.loc();
            let name = p.word("the name of a field")?;
            let names = || def.fields.iter().map(|field| field.name);
            let at = names()
                .position(|other| other == name)
                .ok_or_else(|| unknown(loc, "field", name, names()))?;
            ensure!(seen & 1 << at == 0, loc, "`{name}` is given twice");
            seen |= 1 << at;
            p.expect("=")?;
            fields[at] = p.short_attr(&def.fields[at].kind)?;
            Ok(())
        })
    }
}

/// `dialect<name<...>>` as `dialect.name<...>`, which is how MLIR prints it.
fn prettier(text: &str, dialect: &str) -> Option<String> {
    let body = text[dialect.len()..].strip_prefix('<')?.strip_suffix('>')?;
    let rest =
        body.trim_start_matches(|c: char| c != '$' && u8::try_from(c).is_ok_and(continues_word));
    let is_simple = rest.is_empty() || rest.starts_with('<') && rest.ends_with('>');
    (body.starts_with(|c: char| c.is_ascii_alphabetic()) && is_simple)
        .then(|| format!("{dialect}.{body}"))
}
