//! From arguments to the interpreter's values, checked against their types, and back to arrays.

use std::borrow::Cow;

use spirel_interp::{Descriptor, Element, Memory, Side, View};
use spirel_ir::types::MemRefType;
use spirel_ir::{Context, DYNAMIC, Diagnostic, FloatKind, OpRef, Type, TypeData};

use super::array::parse_literal;
use super::{Argument, Array, Failure, Scalar, picture};
use crate::Error;

/// A value in the interpreter, and how to read a memref back.
pub(super) struct Passed {
    pub slots: Vec<i64>,
    contents: Option<Contents>,
}

struct Contents {
    view: Vec<i64>,
    element: Element,
    scalar: Scalar,
    shape: Vec<usize>,
}

/// A type, as far as an array of it is concerned.
struct Form<'a> {
    memref: Option<&'a MemRefType>,
    element: Element,
    /// The axes of one element.
    inner: Vec<i64>,
    /// The type of the array that a result goes into.
    scalar: Scalar,
    is_index: bool,
}

impl<'a> Form<'a> {
    fn of(cx: &'a Context, ty: Type, side: Side) -> Option<Self> {
        let memref = ty.as_memref(cx);
        let ty = if ty.is_memref(cx) { ty.element(cx)? } else { ty };
        let element = Element::of(cx, ty, side)?;
        let part = ty.element(cx).unwrap_or(ty);
        let inner = match ty.data(cx) {
            TypeData::Complex(_) => vec![2],
            _ => ty.shape(cx).unwrap_or_default().to_vec(),
        };
        let bits = 8 * element.number.bytes() as u32;
        let scalar = match element.number.float {
            Some(FloatKind::F16 | FloatKind::F32 | FloatKind::F64) => Scalar::Float(bits),
            None if element.number.width == 1 => Scalar::Bool,
            None if !part.is_unsigned_int(cx) => Scalar::Signed(bits),
            _ => Scalar::Unsigned(bits),
        };
        Some(Self { memref, element, inner, scalar, is_index: part == Type::INDEX })
    }

    fn accepts(&self, scalar: Scalar) -> bool {
        match (self.scalar, scalar) {
            (_, Scalar::Signed(32) | Scalar::Unsigned(32)) if self.is_index => true,
            (Scalar::Signed(wanted), Scalar::Unsigned(given)) => wanted == given,
            (wanted, given) => wanted == given,
        }
    }

    /// The shape of its array, in which a size may be dynamic.
    fn shape(&self) -> Vec<i64> {
        self.memref.iter().flat_map(|memref| &memref.shape).chain(&self.inner).copied().collect()
    }

    fn describe(&self) -> String {
        let size = |&size: &i64| if size == DYNAMIC { "?".to_owned() } else { size.to_string() };
        let sizes: Vec<_> = self.shape().iter().map(size).collect();
        match (self.memref, self.element.number.float) {
            (None, Some(_)) if sizes.is_empty() => "a number".to_owned(),
            (None, None) if sizes.is_empty() => "an integer in its range".to_owned(),
            _ => format!("an array of {} with shape [{}]", self.scalar, sizes.join(", ")),
        }
    }

    fn array<'g>(&self, given: &'g Argument) -> Option<Cow<'g, Array>> {
        let number = self.element.number;
        let shape = self.shape();
        let array = match given {
            Argument::Array(array) => {
                return self.accepts(array.scalar()).then_some(Cow::Borrowed(array));
            }
            Argument::Literal(_) if self.memref.is_some() => return None,
            Argument::Literal(text) => {
                Array::from_numbers(self.scalar, &[], [parse_literal(text, number)?]).ok()?
            }
            Argument::Picture(pixels) => {
                let channels = shape.get(2).map(|&size| usize::try_from(size).unwrap_or(4));
                picture::to_texels(pixels, number, self.scalar, channels)?
            }
            Argument::Zeros => {
                let shape =
                    shape.iter().map(|&size| size.try_into().ok()).collect::<Option<Vec<_>>>()?;
                // No device can bind more than 32 bits count.
                let bytes = shape.iter().try_fold(self.scalar.bytes() as u32, |bytes, &size| {
                    bytes.checked_mul(u32::try_from(size).ok()?)
                })?;
                Array::new(self.scalar, &shape, vec![0; bytes as usize]).ok()?
            }
        };
        Some(Cow::Owned(array))
    }

    /// `Ok(None)` if `given` does not fit the type.
    fn pass(
        &self,
        cx: &Context,
        given: &Argument,
        memory: &mut Memory,
    ) -> Result<Option<Passed>, String> {
        let Some(array) = self.array(given) else { return Ok(None) };
        let found = array.shape().iter().map(|&size| size as i64).collect::<Vec<_>>();
        let wanted = self.shape();
        let fits = found.len() == wanted.len()
            && found
                .iter()
                .zip(&wanted)
                .all(|(found, &wanted)| wanted == DYNAMIC || *found == wanted);
        let Some(memref) = self.memref else {
            let slots = array.numbers().map(|bits| self.element.number.wrap(bits)).collect();
            return Ok(fits.then_some(Passed { slots, contents: None }));
        };
        let layout = memref.strides(cx).ok_or("its layout has no strides")?;
        let mut value = Descriptor::with_layout(
            if fits { &found[..memref.rank()] } else { &memref.shape },
            &layout,
        );
        let end = View(&value.slots()).end();
        let count = (array.numbers().len() / self.element.lanes.max(1)) as i64;
        // For a memref with a static layout, the array may also be the whole buffer that it views.
        let is_whole_buffer = memref.layout.is_some()
            && memref.has_static_shape()
            && found.ends_with(&self.inner)
            && count >= end;
        if !fits && !is_whole_buffer {
            return Ok(None);
        }
        let is_packed = !fits || value.is_packed();
        if is_packed && array.scalar().bytes() == self.element.number.bytes() {
            value.buffer = memory.adopt(self.element, array.bytes().to_vec());
        } else {
            value.buffer = memory.allocate(self.element, end.max(count))?;
        }
        let view =
            if is_packed { Descriptor::packed(value.buffer, &[count]) } else { value.clone() }
                .slots()
                .to_vec();
        if !is_packed || array.scalar().bytes() != self.element.number.bytes() {
            memory.scatter(View(&view), self.element, array.numbers())?;
        }
        let contents = Contents {
            view,
            element: self.element,
            scalar: array.scalar(),
            shape: array.shape().to_vec(),
        };
        Ok(Some(Passed { slots: value.slots().to_vec(), contents: Some(contents) }))
    }
}

impl Contents {
    fn read(&self, memory: &mut Memory) -> Result<Array, Error> {
        let view = View(&self.view);
        let bytes =
            memory.get(view.buffer()).and_then(|buffer| buffer.current()).map_err(Error::new)?;
        if view.descriptor().is_packed()
            && view.base() == 0
            && self.scalar.bytes() == self.element.number.bytes()
            && let Some(bytes) =
                bytes.get(..(view.count() as usize).saturating_mul(self.element.bytes()))
        {
            return Array::new(self.scalar, &self.shape, bytes.to_vec());
        }
        Array::from_numbers(
            self.scalar,
            &self.shape,
            memory.gather(view, self.element).map_err(Error::new)?,
        )
    }
}

impl Passed {
    /// What a memref holds now; `None` for any other value, and for a memref that has been freed.
    pub fn read_back(&self, memory: &mut Memory) -> Result<Option<Array>, Error> {
        let live = self
            .contents
            .as_ref()
            .filter(|contents| memory.get(View(&contents.view).buffer()).is_ok());
        live.map(|contents| contents.read(memory)).transpose()
    }
}

pub(super) fn name_of(function: OpRef<'_>) -> &str {
    function.symbol_name().and_then(|name| name.as_str(function.cx())).unwrap_or_default()
}

pub(super) fn pass_arguments(
    function: OpRef,
    side: Side,
    given: &[Argument],
    memory: &mut Memory,
) -> Result<Vec<Passed>, Diagnostic> {
    let cx = function.cx();
    let name = name_of(function);
    let types = function.signature().map_or(&[][..], |signature| &signature.inputs);
    if types.len() != given.len() {
        return Err(function.loc().error(format!(
            "@{name} takes {} arguments, but was given {}",
            types.len(),
            given.len()
        )));
    }
    let pass = |(position, (&ty, given)): (usize, (&Type, &Argument))| {
        let region = function.region(0);
        let loc = region
            .entry()
            .map_or(function.loc(), |entry| region.body.value_loc(entry.arguments()[position]));
        let error = |problem: &str| {
            loc.error(format!("argument {position} of @{name} is {}{problem}", cx.show(ty)))
        };
        let form = Form::of(cx, ty, side).filter(|form| form.memref.is_some() || !ty.is_memref(cx));
        let form = form.ok_or_else(|| error(", which no array can hold"))?;
        let passed =
            form.pass(cx, given, memory).map_err(|problem| error(&format!(": {problem}")))?;
        passed.ok_or_else(|| {
            error(&format!(", so it takes {}, but was given {}", form.describe(), given.describe()))
        })
    };
    types.iter().zip(given).enumerate().map(pass).collect()
}

pub(super) fn read_results(
    function: OpRef,
    values: Vec<Vec<i64>>,
    memory: &mut Memory,
) -> Result<Vec<Array>, Failure> {
    let cx = function.cx();
    let types = function.signature().map_or(&[][..], |signature| &signature.results);
    let read = |(&ty, slots): (&Type, Vec<i64>)| {
        let Form { element, scalar, inner, .. } =
            Form::of(cx, ty, Side::Host).ok_or_else(|| {
                function.error(format!("returns {}, which no array can hold", cx.show(ty)))
            })?;
        let outer = if ty.is_memref(cx) { View(&slots).sizes() } else { &[] };
        let shape: Vec<_> = outer.iter().chain(&inner).map(|&size| size as usize).collect();
        Ok(if ty.is_memref(cx) {
            Contents { view: slots, element, scalar, shape }.read(memory)?
        } else {
            Array::from_numbers(scalar, &shape, slots)?
        })
    };
    types.iter().zip(values).map(read).collect()
}
