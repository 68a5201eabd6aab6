//! Builtin types.

use super::Parser;
use crate::text::continues_word;
use crate::types::{Container, MAX_INT_WIDTH, MAX_VECTOR_RANK, Shape, TypeList};
use crate::{Attr, DYNAMIC, FloatKind, Result, Signedness, Type, TypeData, ensure};

const LONGEST_KNOWN_TYPE: usize = 400;
const COMPOSITE_TYPES: [&str; 5] = ["memref", "vector", "tensor", "complex", "tuple"];

fn int_type_parts(word: &str) -> Option<(Signedness, &str)> {
    let (prefix, digits) = word.split_once('i')?;
    let sign = match prefix {
        "" => Signedness::Signless,
        "s" => Signedness::Signed,
        "u" => Signedness::Unsigned,
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((sign, digits))
}

impl<'s> Parser<'s> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'!' | b'(')
            || matches!(word, "index" | "none")
            || COMPOSITE_TYPES.contains(&word)
            || FloatKind::from_name(word).is_some()
            || int_type_parts(word).is_some()
    }

    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let (common, length) = match self.rest() {
            [b'f', b'3', b'2', ..] => (Type::F32, 3),
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'i', b'n', b'd', b'e', b'x', ..] => (Type::INDEX, 5),
            [b'i', b'1', ..] => (Type::I1, 2),
            _ => return self.uncommon_type(),
        };
        if continues_word(self.peek_at(length)) {
            return self.uncommon_type();
        }
        self.advance(length);
        Ok(common)
    }

    fn uncommon_type(&mut self) -> Result<Type> {
        let word = self.peek_word();
        let text = self.bracketed_text(word);
        if let Some((text, &known)) =
            text.and_then(|text| Some((text, self.known_types.get(text)?)))
        {
            self.advance(text.len());
            return Ok(known);
        }
        let loc = self.loc();
        let start = self.at;
        self.type_depth += 1;
        let ty = self.nested(|p| p.new_type(word));
        self.type_depth -= 1;
        let ty = ty?;
        ty.summary(self.cx).check_size(loc)?;
        if let Some(text) = text.filter(|text| start + text.len() == self.token_end) {
            self.known_types.insert(text, ty);
        }
        Ok(ty)
    }

    /// The text from here to the `>` that closes the first `<`, if that is likely one type.
    fn bracketed_text(&self, word: &str) -> Option<&'s str> {
        let name = if self.peek() == b'!' { self.sigil_length() } else { word.len() };
        if self.peek_at(name) != b'<' || self.type_depth > 0 {
            return None;
        }
        let rest = self.rest();
        let mut open = 1;
        let mut from = name + 1;
        // Looking further would make a line of many unclosed brackets slow.
        let rest = &rest[..rest.len().min(LONGEST_KNOWN_TYPE)];
        // The portable search: to ask a virtual machine for its SIMD takes longer than this saves.
        let marks = memchr::arch::all::memchr::Three::new(b'<', b'>', b'"');
        while open > 0 {
            let at = from + marks.find(rest.get(from..)?)?;
            match rest[at] {
                b'<' => open += 1,
                b'>' => open -= usize::from(rest[at - 1] != b'-'),
                _ => return None,
            }
            from = at + 1;
        }
        Some(&self.text[self.at..self.at + from])
    }

    fn new_type(&mut self, word: &'s str) -> Result<Type> {
        let loc = self.loc();
        let cx = self.cx;
        let data = match word {
            "" if self.peek() == b'!' => return self.dialect_type(),
            "" if self.peek() == b'(' => {
                let inputs = self.parenthesized_types()?;
                self.expect("->")?;
                return Ok(cx.function_type(&inputs, &self.result_types()?));
            }
            _ if COMPOSITE_TYPES.contains(&word) => {
                self.advance(word.len());
                return self.between("<", ">", |p| p.composite_type(word));
            }
            "none" => TypeData::None,
            _ => match (FloatKind::from_name(word), int_type_parts(word)) {
                (Some(kind), _) => TypeData::Float(kind),
                (_, Some((sign, digits))) => {
                    let width = digits.parse().ok().filter(|&width| width <= MAX_INT_WIDTH);
                    let limit =
                        || loc.error(format!("an integer may have at most {MAX_INT_WIDTH} bits"));
                    TypeData::Int { width: width.ok_or_else(limit)?, sign }
                }
                _ => return Err(self.expected("a type")),
            },
        };
        self.advance(word.len());
        Ok(cx.intern_type(data))
    }

    fn composite_type(&mut self, name: &str) -> Result<Type> {
        let cx = self.cx;
        let data = match name {
            "tuple" if self.at(">") => TypeData::Tuple(TypeList::new()),
            "tuple" => TypeData::Tuple(self.types()?),
            "complex" => TypeData::Complex(self.element(Container::Complex)?),
            "vector" => self.vector_type()?,
            "tensor" => {
                let shape = self.shape_or_star()?;
                let element = self.element(Container::Tensor)?;
                match shape {
                    None => TypeData::UnrankedTensor(element),
                    Some(shape) => {
                        let encoding = if self.eat(",") { Some(self.attr()?) } else { None };
                        TypeData::Tensor { shape, element, encoding }
                    }
                }
            }
            _ => {
                let shape = self.shape_or_star()?;
                let element = self.element(Container::MemRef)?;
                return self.memref_type(shape, element);
            }
        };
        Ok(cx.intern_type(data))
    }

    fn element(&mut self, container: Container) -> Result<Type> {
        let loc = self.loc();
        let ty = self.ty()?;
        container.check_element(self.cx, ty).map_err(|problem| loc.error(problem))?;
        Ok(ty)
    }

    fn vector_type(&mut self) -> Result<TypeData> {
        let loc = self.loc();
        let mut shape = Shape::new();
        let mut scalable = 0;
        while self.peek().is_ascii_digit() || self.peek() == b'[' {
            ensure!(
                shape.len() < MAX_VECTOR_RANK,
                loc,
                "a vector may have at most {MAX_VECTOR_RANK} dimensions"
            );
            let is_scalable = self.eat("[");
            scalable |= u64::from(is_scalable) << shape.len();
            shape.push(self.dimension()?);
            if is_scalable {
                self.expect("]")?;
            }
            self.expect_x()?;
        }
        ensure!(
            shape.iter().all(|&size| size > 0),
            loc,
            "the sizes of a vector must be positive constants"
        );
        let element = self.element(Container::Vector)?;
        Ok(TypeData::Vector { shape, scalable, element })
    }

    fn memref_type(&mut self, shape: Option<Shape>, element: Type) -> Result<Type> {
        let cx = self.cx;
        let mut layout = None;
        let mut space = None::<Attr>;
        while self.eat(",") {
            let loc = self.loc();
            let attr = self.attr()?;
            ensure!(
                space.is_none(),
                loc,
                "the memory space must come last in a memref, and only once"
            );
            if attr.is_memory_space(cx) {
                space = Some(attr);
                continue;
            }
            let rank = attr.layout_rank(cx).ok_or_else(|| {
                loc.error(format!("{} is neither a layout nor a memory space", cx.show(attr)))
            })?;
            let Some(shape) = &shape else {
                return Err(loc.error("a memref of unknown rank can have no layout"));
            };
            ensure!(
                rank == shape.len(),
                loc,
                "this layout has {rank} dimensions, but the memref has {}",
                shape.len()
            );
            layout = Some(attr);
        }
        Ok(match shape {
            Some(shape) => cx.memref_type(&shape, element, layout, space),
            None => {
                let space = space.filter(|space| space.as_int(cx) != Some(0));
                cx.intern_type(TypeData::UnrankedMemRef { element, space })
            }
        })
    }

    fn shape_or_star(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") { self.expect_x().map(|()| None) } else { self.shape().map(Some) }
    }

    /// The `4x?x` before an element type.
    pub fn shape(&mut self) -> Result<Shape> {
        let mut shape = Shape::new();
        while self.peek().is_ascii_digit() || self.peek() == b'?' {
            shape.push(if self.eat("?") { DYNAMIC } else { self.dimension()? });
            self.expect_x()?;
        }
        Ok(shape)
    }

    fn dimension(&mut self) -> Result<i64> {
        let loc = self.loc();
        let length = self.span(0, |byte| byte.is_ascii_digit());
        if length == 0 {
            return Err(self.expected("a size"));
        }
        self.take(length).parse().map_err(|_| loc.error("this size does not fit 63 bits"))
    }

    /// The `x` after a size.
    pub fn expect_x(&mut self) -> Result {
        if self.peek() != b'x' {
            return Err(self.expected("`x` after a size"));
        }
        self.advance(1);
        Ok(())
    }

    /// One or more types, with commas between them.
    pub fn types(&mut self) -> Result<TypeList> {
        let mut types = TypeList::new();
        self.separated(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    pub fn parenthesized_types(&mut self) -> Result<TypeList> {
        let mut types = TypeList::new();
        self.list("(", ")", |p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// What follows a `->`: one type, or a list in parentheses.
    pub fn result_types(&mut self) -> Result<TypeList> {
        if self.peek() == b'(' {
            self.parenthesized_types()
        } else {
            Ok(TypeList::from_slice(&[self.ty()?]))
        }
    }

    /// `-> types`, or nothing.
    pub fn optional_arrow_types(&mut self) -> Result<TypeList> {
        if self.eat("->") { self.result_types() } else { Ok(TypeList::new()) }
    }

    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// A function type, as its inputs and results.
    pub fn function_type(&mut self) -> Result<(TypeList, TypeList)> {
        if self.peek() == b'(' {
            let inputs = self.parenthesized_types()?;
            self.expect("->")?;
            return Ok((inputs, self.result_types()?));
        }
        let loc = self.loc();
        let ty = self.ty()?;
        let error =
            || loc.error(format!("expected a function type, but found {}", self.cx.show(ty)));
        let function = ty.as_function(self.cx).ok_or_else(error)?;
        Ok((function.inputs.clone(), function.results.clone()))
    }
}
