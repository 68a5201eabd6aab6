//! Dense, sparse and array constants.

use smallvec::SmallVec;

use super::Parser;
use crate::attrs::dense::{Bytes, MAX_ELEMENT_BYTES, finish_element, push_element};
use crate::attrs::{AttrList, element_bytes, extend_bits};
use crate::types::Shape;
use crate::{Attr, AttrData, DYNAMIC, Loc, Result, Type, TypeData, ensure};

/// A nest of brackets that has been looked over; its elements are read once their type is known.
struct Nest {
    start: usize,
    /// None for one element with no brackets.
    shape: Option<Shape>,
}

impl Parser<'_> {
    pub(super) fn dense(&mut self, ty: Option<Type>) -> Result<Attr> {
        let nest =
            self.between("<", ">", |p| if p.at(">") { Ok(None) } else { p.survey().map(Some) })?;
        let loc = self.loc();
        let ty = self.shaped_suffix(ty)?;
        match nest {
            Some(nest) => self.elements(&nest, ty),
            None => {
                ensure!(
                    ty.element_count(self.cx) == Some(0),
                    loc,
                    "{} needs elements",
                    self.cx.show(ty)
                );
                Ok(self.no_elements(ty))
            }
        }
    }

    fn no_elements(&self, ty: Type) -> Attr {
        match ty.element(self.cx).and_then(|element| element_bytes(self.cx, element)) {
            Some(_) => self.cx.dense(ty, []),
            None => self.cx.intern_attr(AttrData::DenseStrings(ty, AttrList::new())),
        }
    }

    pub(super) fn dense_resource(&mut self, ty: Option<Type>) -> Result<Attr> {
        let name = self.between("<", ">", |p| p.word_or_string("the name of a resource"))?;
        Ok(self.cx.intern_attr(AttrData::DenseResource(self.shaped_suffix(ty)?, name)))
    }

    pub(super) fn sparse(&mut self, ty: Option<Type>) -> Result<Attr> {
        let loc = self.loc();
        let cx = self.cx;
        let nests = self.between("<", ">", |p| {
            if p.at(">") {
                return Ok(None);
            }
            let indices = p.survey()?;
            p.expect(",")?;
            Ok(Some((indices, p.survey()?)))
        })?;
        let ty = self.shaped_suffix(ty)?;
        let shape = ty.shape(cx).unwrap_or_default();
        let element = ty.element(cx).unwrap_or(ty);
        let rank = shape.len() as i64;
        let Some((indices, values)) = nests else {
            let indices = cx.tensor_type(&[0, rank], Type::I64);
            let values = cx.tensor_type(&[0], element);
            let indices = self.no_elements(indices);
            let values = self.no_elements(values);
            return Ok(cx.intern_attr(AttrData::Sparse { ty, indices, values }));
        };
        let listed = indices.shape.clone().unwrap_or_else(|| Shape::from_slice(&[1, rank]));
        ensure!(
            listed[1..] == [rank] || listed.len() == 1 && rank == 1,
            loc,
            "each index needs {rank} numbers"
        );
        let indices = self.elements(&indices, cx.tensor_type(&listed, Type::I64))?;
        let values = self.elements(&values, cx.tensor_type(&listed[..1], element))?;
        let numbers = indices
            .as_dense(cx)
            .into_iter()
            .flat_map(|all| (0..(listed[0] * rank) as usize).map(|at| all.bits(at)));
        let inside = numbers.zip(shape.iter().cycle()).all(|(number, &size)| number < size as u64);
        ensure!(inside, loc, "an index lies outside {}", cx.show(ty));
        Ok(cx.intern_attr(AttrData::Sparse { ty, indices, values }))
    }

    fn shaped_suffix(&mut self, given: Option<Type>) -> Result<Type> {
        let loc = self.loc();
        let cx = self.cx;
        let ty = self.type_suffix(given)?.ok_or_else(|| self.expected("`:` and a type"))?;
        let is_static = ty.shape(cx).is_some_and(|shape| !shape.contains(&DYNAMIC));
        ensure!(is_static, loc, "a constant needs a static shape, which {} lacks", cx.show(ty));
        ensure!(
            ty.element_count(cx).is_some(),
            loc,
            "{} has too many elements to count",
            cx.show(ty)
        );
        Ok(ty)
    }

    fn survey(&mut self) -> Result<Nest> {
        let start = self.at;
        let is_list = self.peek() == b'[';
        let mut shape = self.survey_level()?;
        shape.reverse();
        Ok(Nest { start, shape: is_list.then_some(shape) })
    }

    /// Skips one element or list, and returns its shape with the outermost size last.
    fn survey_level(&mut self) -> Result<Shape> {
        match self.peek() {
            b'[' => {
                let mut inner = None;
                let mut count = 0;
                self.nested(|p| {
                    p.list("[", "]", |p| {
                        let loc = p.loc();
                        let shape = p.survey_level()?;
                        count += 1;
                        let alike = inner.as_ref().is_none_or(|first| *first == shape);
                        ensure!(alike, loc, "this differs in shape from the items before it");
                        inner = Some(shape);
                        Ok(())
                    })
                })?;
                let mut shape = inner.unwrap_or_default();
                shape.push(count);
                return Ok(shape);
            }
            b'(' => self.nested(|p| p.list("(", ")", |p| p.survey_level().map(drop)))?,
            b'"' if self.plain_hex_string().is_some() => {}
            b'"' => drop(self.string_bytes()?),
            _ if self.eat("true") || self.eat("false") => {}
            _ => _ = self.literal()?,
        }
        Ok(Shape::new())
    }

    fn elements(&mut self, nest: &Nest, ty: Type) -> Result<Attr> {
        let loc = Loc::at(nest.start);
        let cx = self.cx;
        if let Some(shape) = &nest.shape {
            ensure!(
                Some(&shape[..]) == ty.shape(cx),
                loc,
                "these elements have the shape {shape:?}, unlike {}",
                cx.show(ty)
            );
        }
        let resume = (std::mem::replace(&mut self.at, nest.start), self.token_end);
        let element = ty.element(cx).unwrap_or(ty);
        let attr = match element_bytes(cx, element) {
            None => {
                let mut strings = AttrList::new();
                self.each_element(&mut |p| p.string().map(|text| strings.push(text)))?;
                if strings.iter().all(|&text| text == strings[0]) {
                    strings.truncate(1);
                }
                cx.intern_attr(AttrData::DenseStrings(ty, strings))
            }
            Some(size) if size > MAX_ELEMENT_BYTES => {
                return Err(
                    loc.error(format!("an element may have at most {MAX_ELEMENT_BYTES} bytes"))
                );
            }
            Some(_) if self.peek() == b'"' => self.hex_elements(ty)?,
            Some(_) => {
                let mut bytes = Bytes::new();
                self.each_element(&mut |p| p.number_element(element, &mut bytes))?;
                cx.dense_from_bytes(ty, bytes)
            }
        };
        (self.at, self.token_end) = resume;
        Ok(attr)
    }

    fn each_element(&mut self, read: &mut impl FnMut(&mut Self) -> Result) -> Result {
        if self.peek() == b'[' { self.list("[", "]", |p| p.each_element(read)) } else { read(self) }
    }

    fn number_element(&mut self, ty: Type, bytes: &mut Bytes) -> Result {
        let cx = self.cx;
        match *ty.data(cx) {
            TypeData::Complex(part) => self.between("(", ")", |p| {
                p.number_element(part, bytes)?;
                p.expect(",")?;
                p.number_element(part, bytes)
            })?,
            TypeData::Int { width: 65.., .. } => {
                let literal = self.literal()?;
                push_element(cx, bytes, self.literal_attr(literal, ty)?);
            }
            _ => {
                let start = bytes.len();
                bytes.extend_from_slice(&self.scalar_bits(ty)?.to_le_bytes());
                finish_element(bytes, start, ty.bit_width(cx).unwrap_or(0), 0);
            }
        }
        Ok(())
    }

    fn scalar_bits(&mut self, ty: Type) -> Result<u128> {
        let loc = self.loc();
        let word = self.peek_word();
        if self.eat("true") || self.eat("false") {
            ensure!(
                ty.int_width(self.cx) == Some(1),
                loc,
                "`{word}` is no value of {}",
                self.cx.show(ty)
            );
            return Ok((word == "true").into());
        }
        let literal = self.literal()?;
        self.literal_bits(literal, ty)
    }

    /// `"0x..."`: the bytes of one element or of all. Booleans are packed, eight to a byte.
    fn hex_elements(&mut self, ty: Type) -> Result<Attr> {
        let loc = self.loc();
        let cx = self.cx;
        let blob = self.hex_string()?;
        cx.dense_from_packed_bytes(ty, blob.to_vec())
            .ok_or_else(|| loc.error(format!("{} bytes do not make {}", blob.len(), cx.show(ty))))
    }

    pub(super) fn dense_array(&mut self) -> Result<Attr> {
        let loc = self.loc();
        let ty = self.ty()?;
        let mut values = SmallVec::new();
        let fits = ty != Type::INDEX
            && ty.bit_width(self.cx).is_some_and(|bits| bits == 1 || bits % 8 == 0 && bits <= 64);
        ensure!(
            fits,
            loc,
            "an array holds i1, or numbers of 1 to 8 whole bytes, but not {}",
            self.cx.show(ty)
        );
        if self.eat(":") {
            self.separated(|p| p.array_element(ty).map(|value| values.push(value)))?;
        }
        Ok(self.cx.intern_attr(AttrData::DenseArray(ty, values)))
    }

    pub(super) fn array_element(&mut self, ty: Type) -> Result<i64> {
        let signed = ty.is_int(self.cx) && !ty.is_unsigned_int(self.cx);
        Ok(extend_bits(self.scalar_bits(ty)? as i64, ty.bit_width(self.cx).unwrap_or(64), signed))
    }
}
