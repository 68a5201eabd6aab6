//! Builtin attributes, and properties in their short forms.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Parser;
use crate::attrs::AttrList;
use crate::def::EnumStyle;
use crate::def::prop::{Form, Prop, PropKind, PropType};
use crate::types::Shape;
use crate::{Attr, AttrData, DYNAMIC, NamedAttr, OpState, Result, Type, ensure};

const ATTR_WORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "dense",
    "dense_resource",
    "sparse",
    "array",
    "affine_map",
    "affine_set",
    "strided",
    "distinct",
    "loc",
];

impl Parser<'_> {
    /// Whether an attribute other than a dictionary comes next.
    pub fn at_attr(&self) -> bool {
        matches!(self.peek(), b'"' | b'@' | b'#' | b'[')
            || self.at_number()
            || ATTR_WORDS.contains(&self.peek_word())
            || self.at_type()
    }

    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_of_type(None)
    }

    /// An attribute. If its type is given here, the text has none.
    pub fn attr_of_type(&mut self, ty: Option<Type>) -> Result<Attr> {
        if self.at_number() {
            let literal = self.literal()?;
            let default = if literal.is_float { Type::F64 } else { Type::I64 };
            let ty = self.type_suffix(ty)?.unwrap_or(default);
            return self.literal_attr(literal, ty);
        }
        let loc = self.loc();
        let attr = self.nested(|p| p.compound_attr(ty))?;
        attr.summary(self.cx).check_size(loc)?;
        Ok(attr)
    }

    pub(super) fn type_suffix(&mut self, given: Option<Type>) -> Result<Option<Type>> {
        if given.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(given) }
    }

    fn compound_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let cx = self.cx;
        let word = self.peek_word();
        match self.peek() {
            b'#' => return self.dialect_attr(ty),
            b'@' => return self.symbol_ref(),
            b'{' => return self.dict(),
            b'[' => {
                let mut items = AttrList::new();
                self.list("[", "]", |p| p.attr().map(|item| items.push(item)))?;
                return Ok(cx.intern_attr(AttrData::Array(items)));
            }
            b'"' => {
                let text = self.string()?;
                let ty = self.type_suffix(ty)?.filter(|&ty| ty != Type::NONE);
                return Ok(ty.map_or(text, |ty| cx.intern_attr(AttrData::TypedString(text, ty))));
            }
            _ if ATTR_WORDS.contains(&word) => self.advance(word.len()),
            _ if self.at_type() => return Ok(cx.type_attr(self.ty()?)),
            _ => return Err(self.expected("an attribute")),
        }
        match word {
            "true" | "false" => Ok(Attr::bool(word == "true")),
            "dense" => self.dense(ty),
            "dense_resource" => self.dense_resource(ty),
            "sparse" => self.sparse(ty),
            "array" => self.between("<", ">", Self::dense_array),
            "affine_map" => Ok(cx.map_attr(self.between("<", ">", Self::affine_map)?)),
            "affine_set" => Ok(cx.intern_attr(AttrData::IntegerSet(self.between(
                "<",
                ">",
                Self::integer_set,
            )?))),
            "strided" => self.between("<", ">", Self::strided),
            "distinct" => self.distinct(),
            "loc" => {
                cx.note_alias();
                self.between("(", ")", Self::location)
            }
            _ => Ok(Attr::UNIT),
        }
    }

    pub fn symbol_ref(&mut self) -> Result<Attr> {
        let mut path = AttrList::from_slice(&[self.symbol_name()?]);
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        Ok(self.cx.intern_attr(AttrData::SymbolRef(path)))
    }

    fn strided(&mut self) -> Result<Attr> {
        let number = |p: &mut Self| if p.eat("?") { Ok(DYNAMIC) } else { p.integer() };
        let mut strides = Shape::new();
        let mut offset = 0;
        self.list("[", "]", |p| number(p).map(|stride| strides.push(stride)))?;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = number(self)?;
        }
        Ok(self.cx.strided_layout(offset, &strides))
    }

    fn distinct(&mut self) -> Result<Attr> {
        let loc = self.loc();
        let cx = self.cx;
        let number = self.between("[", "]", Self::integer)?;
        let inner =
            self.between("<", ">", |p| if p.at(">") { Ok(Attr::UNIT) } else { p.attr() })?;
        let make = || cx.distinct(inner);
        let attr = *self.distinct.entry(number).or_insert_with(make);
        let same = matches!(attr.data(cx), AttrData::Distinct(_, first) if *first == inner);
        ensure!(same, loc, "`distinct[{number}]` held something else before");
        Ok(attr)
    }

    fn entries(&mut self) -> Result<SmallVec<[NamedAttr; 8]>> {
        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        let mut seen = FxHashSet::default();
        self.list("{", "}", |p| {
            let loc = p.loc();
            let name = p.word_or_string("the name of an attribute")?;
            ensure!(name.as_bytes(p.cx) != Some(b""), loc, "an attribute's name cannot be empty");
            // Only the tail of a long dictionary is worth a set.
            let head = &entries[..entries.len().min(entries.inline_size())];
            let is_new = head.iter().all(|entry| entry.name != name)
                && (head.len() < entries.inline_size() || seen.insert(name));
            ensure!(is_new, loc, "the attribute {} is given twice", p.cx.show(name));
            entries
                .push(NamedAttr { name, value: if p.eat("=") { p.attr()? } else { Attr::UNIT } });
            Ok(())
        })?;
        Ok(entries)
    }

    /// `{name = value, ...}`.
    pub fn dict(&mut self) -> Result<Attr> {
        Ok(self.cx.dict(self.entries()?))
    }

    /// A dictionary, if one comes next.
    pub fn optional_dict(&mut self) -> Result<Attr> {
        if self.at("{") { self.dict() } else { Ok(Attr::EMPTY_DICT) }
    }

    /// A dictionary if one comes next, whose entries become the op's properties and attributes.
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result {
        if self.at("{") { self.op_attrs(state) } else { Ok(()) }
    }

    /// `attributes` and such a dictionary, if they come next.
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> Result {
        if self.eat("attributes") { self.op_attrs(state) } else { Ok(()) }
    }

    fn op_attrs(&mut self, state: &mut OpState) -> Result {
        let loc = self.loc();
        let cx = self.cx;
        let mut others =
            SmallVec::<[NamedAttr; 8]>::from_slice(state.attrs.as_dict(cx).unwrap_or_default());
        let earlier = others.len();
        for entry in self.entries()? {
            let is_repeat = others[..earlier].iter().any(|other| other.name == entry.name);
            ensure!(!is_repeat, loc, "the attribute {} is given twice", cx.show(entry.name));
            if !state.set_property(cx, entry, loc)? {
                others.push(entry);
            }
        }
        state.attrs = cx.dict(others);
        Ok(())
    }

    /// Whether a property of this kind comes next, in its short form.
    pub fn at_prop(&self, kind: &PropKind) -> bool {
        match kind.form {
            Form::Full | Form::Typed(_) => self.at_attr(),
            Form::Flag => self.at("unit"),
            Form::String => self.peek() == b'"',
            Form::SymbolName | Form::SymbolRef => self.peek() == b'@',
            Form::Numbers(_) => self.peek() == b'[',
            Form::Enum(def) if def.style != EnumStyle::Bracketed => {
                self.peek() == b'"' || def.value_of(self.peek_word()).is_some()
            }
            Form::Enum(_) | Form::Record(_) => matches!(self.peek(), b'<' | b'#'),
        }
    }

    /// A property of this kind, in its short form. None stands for its default.
    pub fn short_attr(&mut self, kind: &PropKind) -> Result<Option<Attr>> {
        let loc = self.loc();
        let cx = self.cx;
        let attr = match kind.form {
            Form::Typed(ty) => self.attr_of_type(Some(ty))?,
            Form::String if self.peek() == b'"' => self.string()?,
            Form::SymbolName => self.symbol_name()?,
            Form::Numbers(ty) if self.peek() == b'[' => {
                let mut values = SmallVec::new();
                self.list("[", "]", |p| p.array_element(ty).map(|value| values.push(value)))?;
                cx.intern_attr(AttrData::DenseArray(ty, values))
            }
            Form::Enum(def) if self.peek() != b'#' => {
                cx.intern_attr(AttrData::Enum(def, self.enum_body(def)?))
            }
            Form::Record(def) if self.peek() != b'#' => {
                cx.intern_attr(AttrData::Record(def, self.record_body(def)?))
            }
            _ => self.attr()?,
        };
        ensure!(
            (kind.accepts)(cx, attr),
            loc,
            "expected {}, but found {}",
            kind.what,
            cx.show(attr)
        );
        Ok(kind.normalize(cx, attr))
    }

    /// Reads one property of an op, as a syntax string would.
    pub fn prop<T: PropType>(&mut self, state: &mut OpState, prop: Prop<T>) -> Result {
        state.props[prop.index] = self.short_attr(&T::KIND)?;
        Ok(())
    }
}
