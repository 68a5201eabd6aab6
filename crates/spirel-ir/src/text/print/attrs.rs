//! Attributes.

use super::Printer;
use super::aliases::Aliased;
use crate::attrs::dense::little_endian;
use crate::attrs::{Location, extend_bits};
use crate::def::prop::{Form, PropKind};
use crate::def::{EnumDef, EnumStyle, Enumeration, Fields, RecordDef};
use crate::{Attr, AttrData, NamedAttr, Type, TypeData};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suffix {
    Always,
    /// Not `: i64` or `: f64`, which the parser assumes.
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, Suffix::Always)
    }

    /// An attribute without the `: i64` or `: f64` that it may have.
    pub fn bare_attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, Suffix::UnlessDefault)
    }

    /// An attribute without its `: type`.
    pub fn untyped_attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, Suffix::Never)
    }

    fn attr_with(&mut self, attr: Attr, suffix: Suffix) -> &mut Self {
        if self.aliases.is_collecting() {
            self.visit_for_aliases(Aliased::Attr(attr), false);
        } else if !self.alias(Aliased::Attr(attr)) {
            self.attr_itself(attr, suffix);
        }
        self
    }

    pub(super) fn attr_itself(&mut self, attr: Attr, suffix: Suffix) -> &mut Self {
        let cx = self.cx;
        let mut ty = attr.ty(self.cx);
        match &*attr.view(cx) {
            AttrData::Unit => self.text("unit"),
            AttrData::Int(Type::I1, value) => {
                return self.text(if *value == 0 { "false" } else { "true" });
            }
            AttrData::Int(Type::I64, value) if suffix == Suffix::UnlessDefault => {
                return self.number(*value);
            }
            AttrData::Int(ty, value) if ty.is_unsigned_int(cx) => self.number(*value as u64),
            AttrData::Int(_, value) => self.number(*value),
            AttrData::WideInt(_, value) => write!(self, "{value}"),
            AttrData::Float(own, bits) => {
                let is_decimal = own.float_kind(cx).is_some_and(|kind| self.float(kind, *bits));
                ty.take_if(|ty| is_decimal && *ty == Type::F64 && suffix == Suffix::UnlessDefault);
                &mut *self
            }
            AttrData::String(_) | AttrData::Bytes(_) | AttrData::TypedString(..) => {
                self.quoted(attr.as_bytes(cx).unwrap_or_default())
            }
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Array(items) => {
                self.text("[").separated(items.iter().copied(), Self::bare_attr).text("]")
            }
            AttrData::Dict(entries) => self.entries(entries.iter().copied()),
            AttrData::DenseArray(ty, values) => {
                self.text("array<").ty(*ty).text(if values.is_empty() { "" } else { ": " });
                self.array_elements(*ty, values).text(">")
            }
            AttrData::Dense(dense) if !dense.is_splat() && self.is_elided(dense.ty()) => {
                self.text("dense_resource<__elided__>")
            }
            AttrData::Dense(_) | AttrData::DenseStrings(..) => {
                self.text("dense<").elements(attr, true).text(">")
            }
            AttrData::Sparse { indices, values, .. } => {
                self.text("sparse<");
                if indices.ty(cx).and_then(|ty| ty.element_count(cx)) != Some(0) {
                    self.elements(*indices, false).text(", ").elements(*values, true);
                }
                self.text(">")
            }
            AttrData::DenseResource(_, name) => {
                self.resources.push(*name);
                self.text("dense_resource<").word_or_string(*name).text(">")
            }
            AttrData::SymbolRef(path) => {
                path.iter().enumerate().fold(&mut *self, |p, (at, &name)| {
                    p.text(if at > 0 { "::" } else { "" }).symbol(name)
                })
            }
            AttrData::AffineMap(map) => self.text("affine_map<").affine_map(map).text(">"),
            AttrData::IntegerSet(set) => self.text("affine_set<").integer_set(set).text(">"),
            AttrData::Strided(layout) => {
                self.text("strided<[")
                    .separated(layout.strides.iter().copied(), Self::extent)
                    .text("]");
                if layout.offset != 0 {
                    self.text(", offset: ").extent(layout.offset);
                }
                self.text(">")
            }
            AttrData::Distinct(id, inner) => {
                let next = self.distinct_numbers.len();
                let number = *self.distinct_numbers.entry(*id).or_insert(next);
                write!(self, "distinct[{number}]<");
                if *inner == Attr::UNIT { self.text(">") } else { self.attr(*inner).text(">") }
            }
            AttrData::Location(location) => self.text("loc(").location_parts(location).text(")"),
            AttrData::Enum(def, bits) => match (def.style, def.name.split_once('.')) {
                (EnumStyle::Number(ty), _) => self.attr_with(cx.int(ty, (*bits).into()), suffix),
                (EnumStyle::Bare, Some((dialect, mnemonic))) => {
                    write!(self, "#{dialect}<{mnemonic} ").enum_cases(def, *bits).text(">")
                }
                _ => self.text("#").text(def.name).text("<").enum_cases(def, *bits).text(">"),
            },
            AttrData::Record(def, fields) => self.text("#").text(def.name).record_body(def, fields),
            AttrData::Opaque(text, _) => self.text("#").text(text),
        };
        match ty.filter(|&ty| ty != Type::NONE && suffix != Suffix::Never) {
            Some(ty) => self.text(" : ").ty(ty),
            None => self,
        }
    }

    fn is_elided(&self, ty: Type) -> bool {
        ty.element_count(self.cx).is_some_and(|count| count as u64 > self.options.limits.elements)
    }

    /// `{name = value, ...}`.
    pub fn entries(&mut self, entries: impl IntoIterator<Item = NamedAttr>) -> &mut Self {
        self.text("{").separated(entries, |p, entry| {
            p.word_or_string(entry.name);
            if entry.value == Attr::UNIT { p } else { p.text(" = ").attr(entry.value) }
        });
        self.text("}")
    }

    /// The name of a case, or those of flags with their separator.
    pub fn enumerant<E: Enumeration>(&mut self, value: E) -> &mut Self {
        self.enum_cases(E::DEF, value.bits())
    }

    pub fn enum_cases(&mut self, def: &EnumDef, bits: u32) -> &mut Self {
        for (at, case) in def.spell(bits).enumerate() {
            self.text(def.separator.filter(|_| at > 0).unwrap_or(""));
            match case {
                Ok(name) => self.text(name),
                Err(number) => self.number(number),
            };
        }
        self
    }

    /// What follows the mnemonic of a record.
    pub fn record_body(&mut self, def: &RecordDef, fields: &Fields) -> &mut Self {
        if let Some(print) = def.print {
            print(self, fields);
        } else if !fields.is_empty() {
            let present = def.fields.iter().zip(fields).filter(|(_, value)| value.is_some());
            self.text("<").separated(present, |p, (field, &value)| {
                p.text(field.name).text(" = ").short_attr(&field.kind, value)
            });
            self.text(">");
        }
        self
    }

    /// A property in its short form, as a syntax string would write it.
    pub fn short_attr(&mut self, kind: &PropKind, attr: Option<Attr>) -> &mut Self {
        let Some(attr) = attr.or_else(|| kind.default_attr(self.cx)) else { return self };
        match (kind.form, &*attr.view(self.cx)) {
            (Form::Typed(_) | Form::String, _) => self.untyped_attr(attr),
            (Form::SymbolName, _) => self.symbol(attr),
            (Form::Numbers(_), AttrData::DenseArray(ty, values)) => {
                self.text("[").array_elements(*ty, values).text("]")
            }
            (Form::Enum(_), AttrData::Enum(def, bits)) if def.style == EnumStyle::Bracketed => {
                self.text("<").enum_cases(def, *bits).text(">")
            }
            (Form::Enum(_), AttrData::Enum(def, bits)) => self.enum_cases(def, *bits),
            (Form::Record(_), AttrData::Record(def, fields)) => self.record_body(def, fields),
            _ => self.attr(attr),
        }
    }

    fn array_elements(&mut self, ty: Type, values: &[i64]) -> &mut Self {
        let size = crate::attrs::element_bytes(self.cx, ty).unwrap_or(8);
        self.separated(values, |p, value| p.element(ty, &value.to_le_bytes()[..size]))
    }

    fn element(&mut self, ty: Type, bytes: &[u8]) -> &mut Self {
        let bits = little_endian(bytes);
        match *ty.data(self.cx) {
            TypeData::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.text("(").element(part, real).text(",").element(part, imaginary).text(")")
            }
            TypeData::Float(kind) => {
                self.float(kind, bits);
                self
            }
            TypeData::Int { width: 1, .. } => self.text(if bits == 0 { "false" } else { "true" }),
            TypeData::Int { width: 65.., .. } => {
                self.untyped_attr(self.cx.scalar_from_bytes(ty, bytes))
            }
            _ if ty.is_unsigned_int(self.cx) => self.number(bits),
            _ => self.number(extend_bits(bits as i64, ty.bit_width(self.cx).unwrap_or(64), true)),
        }
    }

    fn elements(&mut self, attr: Attr, allow_hex: bool) -> &mut Self {
        let cx = self.cx;
        let ty = attr.ty(self.cx).unwrap_or(Type::NONE);
        let element = ty.element(cx).unwrap_or(ty);
        let count = ty.element_count(cx).unwrap_or(0);
        let shape = |is_splat| if is_splat { &[] } else { ty.shape(cx).unwrap_or_default() };
        match &*attr.view(cx) {
            AttrData::Dense(dense)
                if allow_hex
                    && !dense.is_splat()
                    && count as u64 > self.options.limits.decimal_elements =>
            {
                self.text("\"0x").hex_digits(&dense.packed_bytes(cx)).text("\"")
            }
            AttrData::Dense(dense) if !dense.bytes().is_empty() => self
                .nest(shape(dense.is_splat()), |p, at| p.element(element, dense.element_bytes(at))),
            AttrData::DenseStrings(_, all) if !all.is_empty() => {
                self.nest(shape(all.len() == 1), |p, at| p.attr(all[at]))
            }
            _ => self,
        }
    }

    fn nest(
        &mut self,
        shape: &[i64],
        element: impl Fn(&mut Self, usize) -> &mut Self,
    ) -> &mut Self {
        let strides = crate::types::row_major_strides(shape);
        let boundaries = |at: i64| {
            shape.iter().zip(&strides).filter(|&(size, stride)| at % (size * stride) == 0).count()
        };
        self.separated(0..shape.iter().product(), |p, at| {
            p.out.extend(std::iter::repeat_n(b'[', boundaries(at)));
            element(p, at as usize);
            p.out.extend(std::iter::repeat_n(b']', boundaries(at + 1)));
            p
        })
    }

    /// What stands in `loc(...)`.
    pub(super) fn location(&mut self, attr: Attr) -> &mut Self {
        match &*attr.view(self.cx) {
            AttrData::Location(location) if !self.alias(Aliased::Attr(attr)) => {
                self.location_parts(location)
            }
            _ => self,
        }
    }

    fn location_parts(&mut self, location: &Location) -> &mut Self {
        match location {
            Location::Unknown => self.text("unknown"),
            Location::File { file, position } => match position[..] {
                [line, column, end] => write!(self.attr(*file), ":{line}:{column} to :{end}"),
                [line, column, last, end] => {
                    write!(self.attr(*file), ":{line}:{column} to {last}:{end}")
                }
                _ => {
                    position.iter().fold(self.attr(*file), |p, &number| p.text(":").number(number))
                }
            },
            Location::Name { name, child: Attr::UNKNOWN_LOCATION } => self.attr(*name),
            Location::Name { name, child } => self.attr(*name).text("(").location(*child).text(")"),
            Location::CallSite { callee, caller } => {
                self.text("callsite(").location(*callee).text(" at ").location(*caller).text(")")
            }
            Location::Fused { metadata, parts } => {
                self.text("fused");
                metadata.iter().for_each(|&attr| _ = self.text("<").attr(attr).text(">"));
                self.text("[").separated(parts.iter().copied(), Self::location).text("]")
            }
        }
    }
}
