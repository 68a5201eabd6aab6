//! The binary encoding of builtin attributes. Each is checked as its text would be.

use smallvec::SmallVec;
use spirel_ir::attrs::{AttrList, Location, element_bytes, extend_bits};
use spirel_ir::{Attr, AttrData, DYNAMIC, NamedAttr, Result, Type, ensure};

use super::{Cursor, Entries};
use crate::format::AttrCode;

impl Entries<'_> {
    pub(super) fn builtin_attr(&mut self, at: &mut Cursor) -> Result<Attr> {
        let cx = self.cx;
        let code = at.number()?;
        let code = AttrCode::from_code(code)
            .ok_or_else(|| at.error(format!("{code} is no kind of attribute in MLIR 22")))?;
        match code {
            AttrCode::Unit => Ok(Attr::UNIT),
            AttrCode::Array => Ok(cx.intern_attr(AttrData::Array(self.list(at, Self::attr)?))),
            AttrCode::Dict => self.dict(at),
            AttrCode::String => self.string(at),
            AttrCode::TypedString => self.typed_string(at),
            AttrCode::FlatSymbolRef => Ok(cx.symbol_ref(self.string_attr(at)?)),
            AttrCode::SymbolRef => self.symbol_path(at),
            AttrCode::Type => Ok(cx.type_attr(self.ty(at)?)),
            AttrCode::Int | AttrCode::Float => self.scalar(at, code),
            AttrCode::Distinct => Ok(cx.distinct(self.attr(at)?)),
            AttrCode::DenseResource => self.dense_resource(at),
            AttrCode::DenseArray => self.dense_array(at),
            AttrCode::Dense => self.dense(at),
            AttrCode::DenseStrings => self.dense_strings(at),
            AttrCode::Sparse => self.sparse(at),
            AttrCode::UnknownLocation => Ok(Attr::UNKNOWN_LOCATION),
            AttrCode::FileLineColumn | AttrCode::FileRange => self.file_location(at, code),
            AttrCode::NameLocation => self.name_location(at),
            AttrCode::CallSite => self.call_site(at),
            AttrCode::Fused | AttrCode::FusedWithMetadata => self.fused_location(at, code),
        }
    }

    /// An index into the table of strings.
    fn string(&self, at: &mut Cursor) -> Result<Attr> {
        Ok(self.cx.byte_string(at.pick(&self.tables.strings, "string")?))
    }

    /// The index of an attribute that must be a string.
    fn string_attr(&mut self, at: &mut Cursor) -> Result<Attr> {
        let attr = self.attr(at)?;
        let is_string = matches!(attr.data(self.cx), AttrData::String(_) | AttrData::Bytes(_));
        ensure!(is_string, at, "expected a string, not {}", self.cx.show(attr));
        Ok(attr)
    }

    fn typed_string(&mut self, at: &mut Cursor) -> Result<Attr> {
        let text = self.string(at)?;
        Ok(match self.ty(at)? {
            Type::NONE => text,
            ty => self.cx.intern_attr(AttrData::TypedString(text, ty)),
        })
    }

    fn dict(&mut self, at: &mut Cursor) -> Result<Attr> {
        let cx = self.cx;
        let mut entries = SmallVec::<[NamedAttr; 4]>::new();
        for _ in 0..at.count()? {
            let name = self.string_attr(at)?;
            ensure!(name.as_bytes(cx) != Some(b""), at, "an attribute's name cannot be empty");
            entries.push(NamedAttr { name, value: self.attr(at)? });
        }
        entries.sort_by_key(|entry| entry.name.as_bytes(cx));
        match entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => Err(at.error(format!("{} is given twice", cx.show(pair[0].name)))),
            None => Ok(cx.dict(entries)),
        }
    }

    fn symbol_path(&mut self, at: &mut Cursor) -> Result<Attr> {
        let mut path = AttrList::from_slice(&[self.string_attr(at)?]);
        for _ in 0..at.count()? {
            let nested = self.attr(at)?.as_flat_symbol(self.cx);
            path.push(nested.ok_or_else(|| at.error("expected a symbol such as `@name`"))?);
        }
        Ok(self.cx.intern_attr(AttrData::SymbolRef(path)))
    }

    /// A type, then the bits of a number: a byte, one word, or a count and words from the lowest.
    fn scalar(&mut self, at: &mut Cursor, code: AttrCode) -> Result<Attr> {
        let cx = self.cx;
        let ty = self.ty(at)?;
        let fits = ty.is_scalar(cx) && ty.is_float(cx) == (code == AttrCode::Float);
        let width = ty.bit_width(cx).filter(|_| fits);
        let width = width.ok_or_else(|| at.error(format!("this is no {}", cx.show(ty))))?;
        match width {
            ..=8 => return Ok(cx.scalar_from_bits(ty, at.byte()?.into())),
            9..=64 => return Ok(cx.scalar_from_bits(ty, at.signed()? as u64)),
            _ => {}
        }
        let mut bytes = Vec::new();
        for _ in 0..at.count()? {
            bytes.extend(at.signed()?.to_le_bytes());
        }
        let highest = bytes.iter().rposition(|&byte| byte != 0);
        let bits = highest.map_or(0, |at| 8 * (at + 1) - bytes[at].leading_zeros() as usize);
        ensure!(bits <= width as usize, at, "this number does not fit {}", cx.show(ty));
        Ok(cx.scalar_from_bytes(ty, &bytes))
    }

    fn dense_array(&mut self, at: &mut Cursor) -> Result<Attr> {
        let cx = self.cx;
        let ty = self.ty(at)?;
        let is_whole = |&bits: &u32| bits == 1 || bits % 8 == 0 && (8..=64).contains(&bits);
        let width = ty.bit_width(cx).filter(is_whole).filter(|_| ty != Type::INDEX);
        let width = width.ok_or_else(|| at.error(format!("no array holds {}", cx.show(ty))))?;
        let count = at.count()?;
        let bytes = at.sized()?.rest();
        let size = width.div_ceil(8) as usize;
        ensure!(bytes.len() == count * size, at, "these bytes do not make {count} elements");

        let is_signed = ty.is_int(cx) && !ty.is_unsigned_int(cx);
        let value = |element: &[u8]| {
            let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
            extend_bits(bits, width, is_signed)
        };
        Ok(cx.intern_attr(AttrData::DenseArray(ty, bytes.chunks(size).map(value).collect())))
    }

    /// The type of a constant that has elements, with their number.
    fn shaped_type(&mut self, at: &mut Cursor) -> Result<(Type, u64)> {
        let cx = self.cx;
        let ty = self.ty(at)?;
        let is_static = ty.shape(cx).is_some_and(|shape| !shape.contains(&DYNAMIC));
        match ty.element_count(cx).filter(|_| is_static) {
            Some(count) => Ok((ty, count as u64)),
            None => Err(at.error(format!("no constant can have the type {}", cx.show(ty)))),
        }
    }

    fn dense_resource(&mut self, at: &mut Cursor) -> Result<Attr> {
        let (ty, _) = self.shaped_type(at)?;
        let name = at.pick(&self.resources, "resource")?;
        Ok(self.cx.intern_attr(AttrData::DenseResource(ty, name)))
    }

    fn dense(&mut self, at: &mut Cursor) -> Result<Attr> {
        let cx = self.cx;
        let (ty, _) = self.shaped_type(at)?;
        let bytes = at.sized()?.rest();
        cx.dense_from_packed_bytes(ty, bytes.to_vec())
            .ok_or_else(|| at.error(format!("{} bytes do not make {}", bytes.len(), cx.show(ty))))
    }

    fn dense_strings(&mut self, at: &mut Cursor) -> Result<Attr> {
        let cx = self.cx;
        let (ty, count) = self.shaped_type(at)?;
        let holds_numbers = ty.element(cx).and_then(|element| element_bytes(cx, element)).is_some();
        ensure!(!holds_numbers, at, "{} holds no strings", cx.show(ty));
        let is_splat = at.number()? != 0;
        let count = at.check_count(if is_splat { 1 } else { count })?;
        let mut strings: AttrList = (0..count).map(|_| self.string(at)).collect::<Result<_>>()?;
        if strings.iter().all(|&text| text == strings[0]) {
            strings.truncate(1);
        }
        Ok(cx.intern_attr(AttrData::DenseStrings(ty, strings)))
    }

    fn sparse(&mut self, at: &mut Cursor) -> Result<Attr> {
        let (ty, _) = self.shaped_type(at)?;
        let indices = self.attr(at)?;
        let values = self.attr(at)?;
        let fits = self.sparse_parts_fit(ty, indices, values) == Some(true);
        ensure!(fits, at, "these indices and values do not make {}", self.cx.show(ty));
        Ok(self.cx.intern_attr(AttrData::Sparse { ty, indices, values }))
    }

    /// Whether there is a value for each index, and each index lies inside `ty`.
    fn sparse_parts_fit(&self, ty: Type, indices: Attr, values: Attr) -> Option<bool> {
        let cx = self.cx;
        let AttrData::Dense(indices) = indices.data(cx) else { return None };
        let (AttrData::Dense(_) | AttrData::DenseStrings(..)) = values.data(cx) else {
            return None;
        };
        let shape = ty.shape(cx)?;
        let count = match *indices.ty().shape(cx)? {
            [count] if shape.len() == 1 => count,
            [count, rank] if rank == shape.len() as i64 => count,
            _ => return None,
        };
        if indices.ty().element(cx)? != Type::I64 {
            return None;
        }
        // A splat stores one number, which stands for each dimension.
        let stored = (indices.bytes().len() / size_of::<i64>()).max(shape.len());
        let numbers = (0..stored).map(|at| indices.bits(at));
        let is_inside = |(number, &size): (u64, &i64)| number < size as u64;
        let are_inside = count == 0 || numbers.zip(shape.iter().cycle()).all(is_inside);
        Some(are_inside && values.ty(cx)? == cx.tensor_type(&[count], ty.element(cx)?))
    }

    fn location_attr(&self, location: Location) -> Attr {
        self.cx.intern_attr(AttrData::Location(location))
    }

    fn file_location(&mut self, at: &mut Cursor, code: AttrCode) -> Result<Attr> {
        let file = self.string_attr(at)?;
        let count = if code == AttrCode::FileRange { at.count()? } else { 2 };
        ensure!(count <= 4, at, "a location has at most 4 numbers, not {count}");
        let mut position: SmallVec<_> =
            (0..count).map(|_| at.number_u32()).collect::<Result<_>>()?;
        // A line or a column of 0 may be left out.
        position.resize(count.max(2), 0);
        Ok(self.location_attr(Location::File { file, position }))
    }

    fn name_location(&mut self, at: &mut Cursor) -> Result<Attr> {
        let name = self.string_attr(at)?;
        let child = self.location(at)?;
        Ok(self.location_attr(Location::Name { name, child }))
    }

    fn call_site(&mut self, at: &mut Cursor) -> Result<Attr> {
        let callee = self.location(at)?;
        let caller = self.location(at)?;
        Ok(self.location_attr(Location::CallSite { callee, caller }))
    }

    fn fused_location(&mut self, at: &mut Cursor, code: AttrCode) -> Result<Attr> {
        let parts = self.list(at, Self::location)?;
        let metadata = (code == AttrCode::FusedWithMetadata).then(|| self.attr(at)).transpose()?;
        Ok(self.location_attr(Location::Fused { metadata, parts }))
    }
}
