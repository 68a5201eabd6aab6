//! The binary encoding of builtin attributes.

use spirel_ir::attrs::Location;
use spirel_ir::def::EnumStyle;
use spirel_ir::{Attr, AttrData, Type};

use super::Buffer;
use super::entries::{Encoded, Entries};
use crate::format::AttrCode;

impl Buffer {
    fn attr_code(&mut self, code: AttrCode) -> &mut Self {
        self.number(code as u64)
    }
}

impl<'a> Entries<'a> {
    /// None for an attribute that is stored as its text.
    pub(super) fn builtin_attr(&mut self, attr: Attr) -> Option<Encoded<'a>> {
        let cx = self.cx;
        let mut head = Buffer::default();
        let out = &mut head;
        match attr.data(cx) {
            AttrData::Unit => _ = out.attr_code(AttrCode::Unit),
            AttrData::Int(ty, _) | AttrData::WideInt(ty, _) => {
                self.scalar(out.attr_code(AttrCode::Int), *ty, attr);
            }
            AttrData::Float(ty, _) => self.scalar(out.attr_code(AttrCode::Float), *ty, attr),
            AttrData::Enum(def, bits) => {
                let EnumStyle::Number(ty) = def.style else { return None };
                self.scalar(out.attr_code(AttrCode::Int), ty, cx.int(ty, (*bits).into()));
            }
            AttrData::String(_) | AttrData::Bytes(_) => {
                out.attr_code(AttrCode::String).size(self.string(attr));
            }
            AttrData::TypedString(text, ty) => {
                out.attr_code(AttrCode::TypedString).size(self.string(*text)).size(self.ty(*ty));
            }
            AttrData::Type(ty) => _ = out.attr_code(AttrCode::Type).size(self.ty(*ty)),
            AttrData::Array(items) => self.attr_list(out.attr_code(AttrCode::Array), items),
            AttrData::Dict(entries) => {
                out.attr_code(AttrCode::Dict).size(entries.len());
                for entry in entries {
                    out.size(self.attr(entry.name)).size(self.attr(entry.value));
                }
            }
            AttrData::SymbolRef(path) => self.symbol_ref(out, path),
            AttrData::Distinct(_, inner) => {
                out.attr_code(AttrCode::Distinct).size(self.attr(*inner));
            }
            AttrData::Location(location) => self.location(out, location),
            AttrData::DenseArray(ty, values) => self.dense_array(out, *ty, values),
            // Its elements take a byte here, and none in MLIR.
            AttrData::Dense(dense) if dense.ty().scalar(cx).bit_width(cx) == Some(0) => {
                return None;
            }
            AttrData::Dense(dense) => {
                let tail = dense.packed_bytes(cx);
                out.attr_code(AttrCode::Dense).size(self.ty(dense.ty())).size(tail.len());
                return Some(Encoded { head, tail });
            }
            AttrData::DenseStrings(ty, strings) => {
                let is_splat = strings.len() == 1;
                out.attr_code(AttrCode::DenseStrings).size(self.ty(*ty)).number(is_splat.into());
                for &text in strings {
                    out.size(self.string(text));
                }
            }
            AttrData::Sparse { ty, indices, values } => {
                out.attr_code(AttrCode::Sparse).size(self.ty(*ty));
                out.size(self.attr(*indices)).size(self.attr(*values));
            }
            AttrData::DenseResource(ty, name) => {
                out.attr_code(AttrCode::DenseResource).size(self.ty(*ty));
                out.size(self.resources.index(name));
            }
            AttrData::AffineMap(_)
            | AttrData::IntegerSet(_)
            | AttrData::Strided(_)
            | AttrData::Record(..)
            | AttrData::Opaque(..) => return None,
        }
        Some(head.into())
    }

    /// The index of the bytes of a string attribute.
    pub(super) fn string(&mut self, text: Attr) -> usize {
        self.strings.index(text.as_bytes(self.cx).expect("it is a string"))
    }

    fn attr_list(&mut self, out: &mut Buffer, items: &[Attr]) {
        out.size(items.len());
        for &item in items {
            out.size(self.attr(item));
        }
    }

    /// A type, then the bits of a number: a byte, one word, or a count and words from the lowest.
    fn scalar(&mut self, out: &mut Buffer, ty: Type, value: Attr) {
        out.size(self.ty(ty));
        let bytes = self.cx.scalar_to_bytes(value);
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |all, &one| all << 8 | i64::from(one));
        match bytes.len() {
            1 => _ = out.byte(bytes[0]),
            ..=8 => _ = out.signed(word(&bytes)),
            _ => {
                let length = bytes.iter().rposition(|&byte| byte != 0).map_or(1, |last| last + 1);
                let words = bytes[..length].chunks(8);
                out.size(words.len());
                words.for_each(|bytes| _ = out.signed(word(bytes)));
            }
        }
    }

    fn symbol_ref(&mut self, out: &mut Buffer, path: &[Attr]) {
        let (&root, nested) = path.split_first().expect("a reference names a symbol");
        if nested.is_empty() {
            out.attr_code(AttrCode::FlatSymbolRef).size(self.attr(root));
            return;
        }
        out.attr_code(AttrCode::SymbolRef).size(self.attr(root)).size(nested.len());
        for &name in nested {
            out.size(self.attr(self.cx.symbol_ref(name)));
        }
    }

    fn dense_array(&mut self, out: &mut Buffer, ty: Type, values: &[i64]) {
        let width = ty.bit_width(self.cx).expect("an array holds numbers");
        let size = width.div_ceil(8) as usize;
        out.attr_code(AttrCode::DenseArray).size(self.ty(ty));
        out.size(values.len()).size(values.len() * size);
        for &value in values {
            // `true` is -1 here, and 1 in the file.
            let bits = if width == 1 { value & 1 } else { value };
            out.bytes(&bits.to_le_bytes()[..size]);
        }
    }

    fn location(&mut self, out: &mut Buffer, location: &Location) {
        match location {
            Location::Unknown => _ = out.attr_code(AttrCode::UnknownLocation),
            Location::File { file, position } => {
                let file = self.attr(*file);
                match position.len() {
                    2 => out.attr_code(AttrCode::FileLineColumn).size(file),
                    count => out.attr_code(AttrCode::FileRange).size(file).size(count),
                };
                position.iter().for_each(|&number| _ = out.number(number.into()));
            }
            Location::Name { name, child } => {
                out.attr_code(AttrCode::NameLocation).size(self.attr(*name));
                out.size(self.attr(*child));
            }
            Location::CallSite { callee, caller } => {
                out.attr_code(AttrCode::CallSite).size(self.attr(*callee));
                out.size(self.attr(*caller));
            }
            Location::Fused { metadata: None, parts } => {
                self.attr_list(out.attr_code(AttrCode::Fused), parts);
            }
            Location::Fused { metadata: Some(metadata), parts } => {
                self.attr_list(out.attr_code(AttrCode::FusedWithMetadata), parts);
                out.size(self.attr(*metadata));
            }
        }
    }
}
