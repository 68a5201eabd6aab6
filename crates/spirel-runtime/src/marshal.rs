//! From arguments to the machine's values, checked against their types, and back to arrays.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use spirel_interp::{BufferId, Contents, Descriptor, Element, Memory, Side, View};
use spirel_ir::types::MemRefType;
use spirel_ir::{Context, DYNAMIC, OpRef, Type, TypeData};
use spirel_program::takes_tensor;

use crate::array::parse_literal;
use crate::buffer::HostBytes;
use crate::{
    Argument, Array, Device, DeviceArray, Error, ErrorKind, Result, Scalar, SharedBuffer, Span,
};

/// A host function or a kernel.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'c> {
    /// The function, or the `gpu.binary` that holds it.
    pub op: OpRef<'c>,
    pub name: &'c str,
    pub types: &'c [Type],
    pub side: Side,
}

/// The arguments of one call, in a machine.
#[derive(Default)]
pub(crate) struct Arguments<'g> {
    /// The slots of each.
    pub values: Vec<Vec<i64>>,
    memrefs: Vec<PassedMemRef<'g>>,
    /// The arrays that the machine works on in place. One that is given twice is one buffer.
    lent: Vec<(&'g DeviceArray, BufferId)>,
}

struct PassedMemRef<'g> {
    position: usize,
    array: ArrayView,
    /// The caller's array, if the machine has a converted copy of it.
    original: Option<&'g DeviceArray>,
}

/// An array that lies in a machine's memory.
struct ArrayView {
    /// The slots of a memref that has its elements in the array's order.
    memref: Vec<i64>,
    element: Element,
    scalar: Scalar,
    shape: Vec<usize>,
}

/// A type, as far as an array of it is concerned.
struct ArrayType<'a> {
    memref: Option<&'a MemRefType>,
    element: Element,
    /// The axes of one element.
    element_shape: &'a [i64],
    /// The type of the array that a result goes into.
    scalar: Scalar,
    is_index: bool,
}

/// How an array becomes a memref.
struct Placement {
    /// What the callee gets, but for its buffer.
    memref: Descriptor,
    /// The elements that the array has, and that the buffer needs.
    count: i64,
    capacity: i64,
    /// Whether the array's order is that of the buffer.
    is_packed: bool,
}

impl<'a> ArrayType<'a> {
    fn of(cx: &'a Context, ty: Type, side: Side) -> Option<Self> {
        let memref = ty.as_memref(cx);
        let element_type = if ty.is_memref(cx) { ty.element(cx)? } else { ty };
        let element = Element::of(cx, element_type, side)?;
        let number_type = element_type.element(cx).unwrap_or(element_type);
        let element_shape: &[i64] = match element_type.data(cx) {
            TypeData::Complex(_) => &[2],
            TypeData::Vector { shape, .. } => shape,
            _ => &[],
        };
        Some(Self {
            memref,
            element,
            element_shape,
            scalar: Scalar::holding(element.number, number_type.is_unsigned_int(cx)),
            is_index: number_type == Type::INDEX,
        })
    }

    fn accepts(&self, given: Scalar) -> bool {
        match (self.scalar, given) {
            (_, Scalar::Signed(32) | Scalar::Unsigned(32)) if self.is_index => true,
            (Scalar::Signed(wanted), Scalar::Unsigned(given)) => wanted == given,
            (wanted, given) => wanted == given,
        }
    }

    /// The shape of its array, in which a size may be dynamic.
    fn shape(&self) -> impl Iterator<Item = i64> {
        self.memref.into_iter().flat_map(|memref| &memref.shape).chain(self.element_shape).copied()
    }

    fn has_shape(&self, given: &[usize]) -> bool {
        let fits = |(wanted, &given): (i64, &usize)| wanted == DYNAMIC || wanted == given as i64;
        self.shape().count() == given.len() && self.shape().zip(given).all(fits)
    }

    fn describe(&self) -> String {
        let size = |size: i64| if size == DYNAMIC { "?".to_owned() } else { size.to_string() };
        let sizes: Vec<_> = self.shape().map(size).collect();
        match (self.memref, self.element.number.float) {
            (None, Some(_)) if sizes.is_empty() => "a number".to_owned(),
            (None, None) if sizes.is_empty() => "an integer in its range".to_owned(),
            _ => format!("an array of {} with shape [{}]", self.scalar, sizes.join(", ")),
        }
    }

    /// `given` as an array on the host, unless it cannot have numbers of this type.
    fn array<'g>(&self, given: &'g Argument) -> Result<Option<Array<'g>>> {
        let number = self.element.number;
        let array = match given {
            Argument::Array(array) => Some(array.borrowed()),
            Argument::Resident(array) => Some(array.read()?),
            Argument::Literal(_) if self.memref.is_some() => None,
            Argument::Literal(text) => parse_literal(text, number)
                .and_then(|bits| Array::from_numbers(self.scalar, &[], [bits]).ok()),
            Argument::Picture(pixels) => {
                // A dynamic number of channels becomes RGBA.
                let channels = self.shape().nth(2).map(|size| usize::try_from(size).unwrap_or(4));
                pixels.to_texels(number, self.scalar, channels)
            }
            Argument::Zeros => self.zeros(),
        };
        Ok(array.filter(|array| self.accepts(array.scalar)))
    }

    fn zeros(&self) -> Option<Array<'static>> {
        let shape: Vec<usize> =
            self.shape().map(|size| size.try_into().ok()).collect::<Option<_>>()?;
        // No device can bind more than 32 bits count.
        let multiply = |bytes: u32, &size: &usize| bytes.checked_mul(size.try_into().ok()?);
        let bytes = shape.iter().try_fold(self.scalar.bytes() as u32, multiply)?;
        Array::new(self.scalar, &shape, vec![0; bytes as usize]).ok()
    }

    /// `None` if an array of `shape` does not fit `memref`, which is this type.
    fn place(
        &self,
        cx: &Context,
        memref: &MemRefType,
        shape: &[usize],
    ) -> Result<Option<Placement>> {
        let layout = memref.strides(cx);
        let layout = layout
            .ok_or_else(|| Error::new(ErrorKind::Unsupported, "its layout has no strides"))?;
        let sizes: Vec<_> = shape.iter().map(|&size| size as i64).collect();
        let count = (shape.iter().product::<usize>() / self.element.lanes.max(1)) as i64;

        if self.has_shape(shape) {
            let memref = Descriptor::with_layout(&sizes[..memref.rank()], &layout);
            let capacity = View(&memref.slots()).end().max(count);
            return Ok(Some(Placement { is_packed: memref.is_packed(), memref, count, capacity }));
        }
        // For a memref with a static layout, the array may also be the whole buffer that it views.
        if memref.layout.is_none()
            || !memref.has_static_shape()
            || !sizes.ends_with(self.element_shape)
        {
            return Ok(None);
        }
        let memref = Descriptor::with_layout(&memref.shape, &layout);
        let is_large_enough = count >= View(&memref.slots()).end();
        Ok(is_large_enough.then_some(Placement { memref, count, capacity: count, is_packed: true }))
    }

    /// Whether an array of `scalar` has the very bytes of the buffer.
    fn is_verbatim(&self, scalar: Scalar, placement: &Placement) -> bool {
        placement.is_packed && scalar.bytes() == self.element.number.bytes()
    }
}

impl<'g> Arguments<'g> {
    /// Checks `given` against what `callee` takes, and puts it in `memory`.
    pub fn pass(
        callee: Callee,
        given: &'g [Argument],
        device: &dyn Device,
        memory: &mut Memory,
    ) -> Result<Self> {
        let Callee { op: function, name, types, side } = callee;
        let cx = function.cx();
        if types.len() != given.len() {
            let message =
                format!("@{name} takes {} arguments, but was given {}", types.len(), given.len());
            return Err(Error::argument(message).at(function.loc()));
        }
        let mut this = Self::default();
        for (position, (&ty, given)) in types.iter().zip(given).enumerate() {
            let entry = function.regions().next().and_then(|region| region.entry());
            let declared = entry.map(|entry| entry.body.value_loc(entry.arguments()[position]));
            let loc = declared.unwrap_or(function.loc());
            let subject = || format!("argument {position} of @{name} is {}", cx.show(ty));

            let ty = as_buffer(cx, ty);
            let is_unranked = ty.is_memref(cx) && ty.as_memref(cx).is_none();
            let Some(wanted) = ArrayType::of(cx, ty, side).filter(|_| !is_unranked) else {
                let message = format!("{}, which no array can hold", subject());
                return Err(Error::new(ErrorKind::Unsupported, message).at(loc));
            };
            let value = match wanted.memref {
                Some(memref) => {
                    // Kernels, and not host code, are what reads a tensor as a rule.
                    let is_tensor = side == Side::Host && takes_tensor(function, position);
                    let reader = Some(device).filter(|it| is_tensor && it.target().is_some());
                    this.pass_memref(cx, &wanted, memref, given, reader, memory)
                }
                None => pass_numbers(&wanted, given),
            };
            let Some(value) = value.map_err(|error| error.context(subject()).at(loc))? else {
                let wanted = wanted.describe();
                let message = format!(
                    "{}, so it takes {wanted}, but was given {}",
                    subject(),
                    given.describe()
                );
                return Err(Error::argument(message).at(loc));
            };
            this.values.push(value);
        }
        // A tensor is a value, so there is nothing to hand back.
        this.memrefs
            .retain(|passed| side == Side::Kernel || !takes_tensor(function, passed.position));
        Ok(this)
    }

    /// `None` if `given` does not fit the type. A large array goes straight to its likely `reader`.
    fn pass_memref(
        &mut self,
        cx: &Context,
        wanted: &ArrayType,
        memref: &MemRefType,
        given: &'g Argument,
        reader: Option<&dyn Device>,
        memory: &mut Memory,
    ) -> Result<Option<Vec<i64>>> {
        let element = wanted.element;
        let resident = if let Argument::Resident(array) = given { Some(*array) } else { None };
        if let Some(array) = resident.filter(|array| wanted.accepts(array.scalar))
            && let Some(mut placement) = wanted.place(cx, memref, &array.shape)?
            && wanted.is_verbatim(array.scalar, &placement)
        {
            placement.memref.buffer = self.lend(array, element, memory);
            return Ok(Some(placement.memref.slots().to_vec()));
        }

        let Some(array) = wanted.array(given)? else { return Ok(None) };
        let Some(mut placement) = wanted.place(cx, memref, &array.shape)? else { return Ok(None) };
        let scalar = array.scalar;
        let shape = array.shape.to_vec();
        let in_array_order;
        if wanted.is_verbatim(scalar, &placement) {
            /// To copy a smaller one twice costs less than to risk fetching it from a device.
            const LEAST_UPLOADED_BYTES: usize = 16 << 10;
            let contents = match reader.filter(|_| array.bytes.len() >= LEAST_UPLOADED_BYTES) {
                Some(device) => Contents::External(Arc::new(device.upload(&array.bytes)?)),
                None => Contents::Bytes(array.bytes.into_owned()),
            };
            placement.memref.buffer = memory.adopt(element, contents);
            in_array_order = placement.in_array_order();
        } else {
            let allocated = memory.allocate(element, placement.capacity);
            placement.memref.buffer =
                allocated.map_err(|message| Error::of_memory(memory, message))?;
            in_array_order = placement.in_array_order();
            memory
                .scatter(View(&in_array_order), element, array.numbers())
                .map_err(|message| Error::of_memory(memory, message))?;
        }
        self.memrefs.push(PassedMemRef {
            position: self.values.len(),
            array: ArrayView { memref: in_array_order, element, scalar, shape },
            original: resident,
        });
        Ok(Some(placement.memref.slots().to_vec()))
    }

    fn lend(&mut self, array: &'g DeviceArray, element: Element, memory: &mut Memory) -> BufferId {
        let earlier = self.lent.iter().find(|(other, _)| Arc::ptr_eq(&other.buffer, &array.buffer));
        if let Some(&(_, id)) = earlier {
            return id;
        }
        let id = memory.adopt(element, Contents::External(array.buffer.clone()));
        self.lent.push((array, id));
        id
    }

    /// Updates the caller's arrays that had to be converted, and returns what all copied memrefs
    /// hold now. Those that have been freed are left out.
    pub fn take_back(self, memory: &mut Memory) -> Result<BTreeMap<usize, DeviceArray>> {
        let mut arrays = BTreeMap::new();
        for PassedMemRef { position, array, original } in self.memrefs {
            if memory.get(View(&array.memref).buffer()).is_err() {
                continue;
            }
            let array = array.capture(memory)?;
            if let Some(original) = original {
                let bytes = array.buffer.to_vec()?;
                // An array that the call has only read keeps its mirrors.
                if bytes != original.buffer.to_vec()? {
                    original.buffer.replace(HostBytes::Owned(bytes));
                }
            }
            arrays.insert(position, array);
        }
        Ok(arrays)
    }
}

/// The type whose slots a value of type `ty` has: for a tensor, a packed memref.
fn as_buffer(cx: &Context, ty: Type) -> Type {
    match *ty.data(cx) {
        TypeData::Tensor { ref shape, element, .. } => cx.memref_type(shape, element, None, None),
        TypeData::UnrankedTensor(element) => {
            cx.intern_type(TypeData::UnrankedMemRef { element, space: None })
        }
        _ => ty,
    }
}

/// The slots of a number, a complex number or a vector; `None` if `given` does not fit the type.
fn pass_numbers(wanted: &ArrayType, given: &Argument) -> Result<Option<Vec<i64>>> {
    let array = wanted.array(given)?.filter(|array| wanted.has_shape(&array.shape));
    Ok(array.map(|array| array.numbers().map(|bits| wanted.element.number.wrap(bits)).collect()))
}

impl Placement {
    /// The slots of a memref that has the array's elements, in its order.
    fn in_array_order(&self) -> Vec<i64> {
        let flat = Descriptor::packed(self.memref.buffer, &[self.count]);
        if self.is_packed { &flat } else { &self.memref }.slots().to_vec()
    }
}

impl ArrayView {
    /// The array. It shares the machine's buffer if it is all of that, and is a copy otherwise.
    fn capture(self, memory: &mut Memory) -> Result<DeviceArray> {
        let view = View(&self.memref);
        if let Some(bytes) = self.verbatim_bytes() {
            let buffer = SharedBuffer::share(memory, view.buffer())?;
            if bytes == (0..buffer.size()) {
                return Ok(DeviceArray { scalar: self.scalar, shape: self.shape, buffer });
            }
        }
        let numbers = memory
            .gather(view, self.element)
            .map_err(|message| Error::of_memory(memory, message))?;
        Array::from_numbers(self.scalar, &self.shape, numbers).map(DeviceArray::on_host)
    }

    /// The array, in a buffer that nothing else can change once the call has ended.
    fn take(self, memory: &mut Memory, device: &dyn Device) -> Result<DeviceArray> {
        let Some(bytes) = self.verbatim_bytes() else { return self.capture(memory) };
        let mut buffer = SharedBuffer::share(memory, View(&self.memref).buffer())?;
        // The machine has one reference and this function another. Any more are of a global, an
        // argument or an earlier result.
        if bytes != (0..buffer.size()) || Arc::strong_count(&buffer) > 2 {
            let source = Span { buffer: &buffer, bytes };
            source.check()?;
            let copy = SharedBuffer::new(source.bytes.len(), HostBytes::Zeros);
            device.copy(copy.whole(), source)?;
            buffer = Arc::new(copy);
        }
        Ok(DeviceArray { scalar: self.scalar, shape: self.shape, buffer })
    }

    /// The bytes of the buffer that are the array's as they lie, if there are such.
    fn verbatim_bytes(&self) -> Option<Range<usize>> {
        let has_same_width = self.scalar.bytes() == self.element.number.bytes();
        View(&self.memref).contiguous_bytes(self.element).filter(|_| has_same_width)
    }
}

/// The results of `function`, from the slots of each.
pub(crate) fn take_results(
    function: OpRef,
    values: Vec<Vec<i64>>,
    memory: &mut Memory,
    device: &dyn Device,
) -> Result<Vec<DeviceArray>> {
    let cx = function.cx();
    let types = &function.signature().expect("a function has a signature").results;
    let take = |(&ty, slots): (&Type, Vec<i64>)| {
        let ty = as_buffer(cx, ty);
        let Some(ArrayType { element, scalar, element_shape, .. }) =
            ArrayType::of(cx, ty, Side::Host)
        else {
            let message = format!("returns {}, which no array can hold", cx.show(ty));
            return Err(Error::placed(ErrorKind::Unsupported, function.error(message)));
        };
        let sizes = if ty.is_memref(cx) { View(&slots).sizes() } else { &[] };
        let shape: Vec<_> = sizes.iter().chain(element_shape).map(|&size| size as usize).collect();
        if ty.is_memref(cx) {
            ArrayView { memref: slots, element, scalar, shape }.take(memory, device)
        } else {
            Array::from_numbers(scalar, &shape, slots).map(DeviceArray::on_host)
        }
    };
    types.iter().zip(values).map(take).collect()
}
