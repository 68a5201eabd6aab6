//! Puts the arguments of a launch where the kernel's reflection says that it looks for them.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use spirel_interp::{Element, Launch, Memory, Number, Side, View};
use spirel_words::reflect::{self, ArgumentKind, BindingPoint, Extent, Place};
use spirel_words::shader::{Binding, Descriptor};

use crate::buffer::{Form, ImageForm, Upload};
use crate::heap::{Heap, Part};
use crate::packing::Packing;
use crate::printer::Printer;
use crate::{Error, ErrorKind, KernelSource, Result, SharedBuffer};

const INDEX: Packing = Packing { number: Number::int(32), bits: 32 };

/// What a compiled kernel takes.
pub(crate) struct Interface {
    parameters: Vec<Parameter>,
    push_constant_bytes: usize,
    /// The uniform buffer that a kernel for WebGPU reads them from.
    push_constant_binding: Option<BindingPoint>,
    grid_part: Option<u32>,
    max_shared_bytes: Option<u32>,
    /// `None` if it prints nothing.
    pub printer: Option<Printer>,
}

struct Parameter {
    described: reflect::Argument,
    element: Element,
    /// `None` if it is in the push constants, or if the kernel never uses it.
    binding: Option<Binding>,
}

/// The arguments of one launch.
pub(crate) struct Passed<'h, H: Heap> {
    heap: &'h H,
    pub bindings: SmallVec<[BoundPart<H::Memory>; 8]>,
    pub push_constants: SmallVec<[u8; 32]>,
    /// The parameters of an OpenCL kernel that are passed by value, each with its number.
    pub values: Vec<(u32, SmallVec<[u8; 16]>)>,
    /// The bytes of weights that have gone to the device for this launch.
    pub new_weights: usize,
    written: SmallVec<[(Arc<SharedBuffer>, Form); 2]>,
}

pub(crate) struct BoundPart<M> {
    /// That of its argument, if it has one.
    pub position: Option<usize>,
    pub set: u32,
    pub binding: u32,
    pub part: Part<M>,
    pub is_written: bool,
}

impl Interface {
    pub fn new(source: &KernelSource) -> Result<Self> {
        let cx = source.cx;
        let described = &source.binary.reflection;
        let entry = source.binary.entry_point();
        let mut parameters = Vec::new();
        for (argument, &ty) in described.arguments.iter().zip(source.inputs) {
            let element_type = ty.as_memref(cx).map_or(ty, |memref| memref.element);
            let element = Element::of(cx, element_type, Side::Kernel).ok_or_else(|| {
                Error::new(
                    ErrorKind::Unsupported,
                    "an argument has a type that the host cannot hold",
                )
            })?;
            let binding = entry.binding_at(argument.place).cloned();
            let is_value = |it: &Binding| matches!(it.descriptor, Descriptor::Value(_));
            if argument.kind != ArgumentKind::Scalar && binding.as_ref().is_some_and(is_value) {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    "its binary takes a number for a memref",
                ));
            }
            parameters.push(Parameter { described: argument.clone(), element, binding });
        }
        let is_used = |set, binding| entry.binding_at(Place::Binding { set, binding }).is_some();
        let printing = described.printing.as_ref().filter(|it| is_used(0, it.binding));
        Ok(Self {
            parameters,
            push_constant_bytes: described.push_constant_bytes as usize,
            push_constant_binding: described
                .push_constant_binding
                .filter(|it| is_used(it.set, it.binding)),
            grid_part: described.grid_part,
            max_shared_bytes: described.max_dynamic_shared_bytes,
            printer: printing.map(Printer::new).transpose()?,
        })
    }

    /// Shows `dispatch` the workgroups and the push constants of each part of a launch. No part is
    /// over `limit`, if the kernel can run in parts.
    pub fn for_each_dispatch<H: Heap>(
        &self,
        passed: &mut Passed<H>,
        groups: [u32; 3],
        limit: [u32; 3],
        mut dispatch: impl FnMut(&Passed<H>, [u32; 3]) -> Result<()>,
    ) -> Result<()> {
        let is_large = (0..3).any(|axis| groups[axis] > limit[axis]);
        let Some(offset) = self.grid_part.filter(|_| is_large) else {
            self.bind_push_constants(passed)?;
            return dispatch(passed, groups);
        };
        if let Some(count) = groups.into_iter().find(|&count| i32::try_from(count).is_err()) {
            return Err(beyond_index(count.into()));
        }
        let starts = |axis: usize| (0..groups[axis]).step_by(limit[axis].max(1) as usize);
        let rows = starts(2).flat_map(|z| starts(1).map(move |y| (y, z)));
        for first in rows.flat_map(|(y, z)| starts(0).map(move |x| [x, y, z])) {
            let part = [0, 1, 2].map(|axis| limit[axis].min(groups[axis] - first[axis]));
            let others = [0, 1, 2].map(|axis| groups[axis] - part[axis]);
            let numbers = [first, others].map(|three| three.map(i64::from));
            passed.push(INDEX, numbers.as_flattened(), offset)?;
            self.bind_push_constants(passed)?;
            dispatch(passed, part)?;
        }
        Ok(())
    }

    fn bind_push_constants<H: Heap>(&self, passed: &mut Passed<H>) -> Result<()> {
        let Some(BindingPoint { set, binding }) = self.push_constant_binding else { return Ok(()) };
        let mut bytes = passed.push_constants.clone();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        let memory = Arc::new(passed.heap.allocate_scalar(&bytes)?);
        let part = Part { memory, bytes: 0..bytes.len() };
        // It replaces that of an earlier dispatch.
        passed.bindings.retain(|bound| bound.position.is_some());
        passed.bindings.push(BoundPart { position: None, set, binding, part, is_written: false });
        Ok(())
    }

    /// The memrefs of `launch` are in `memory`.
    pub fn pass<'h, H: Heap>(
        &self,
        heap: &'h H,
        launch: &Launch,
        memory: &mut Memory,
    ) -> Result<Passed<'h, H>> {
        let arguments = &launch.arguments;
        let asked = launch.dynamic_bytes;
        if let Some(most) = self.max_shared_bytes.filter(|&most| asked > most.into()) {
            let message = format!("it has {most} bytes of dynamic shared memory, and not {asked}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut passed = Passed {
            heap,
            bindings: SmallVec::new(),
            push_constants: smallvec![0; self.push_constant_bytes],
            values: Vec::new(),
            new_weights: 0,
            written: SmallVec::new(),
        };
        for (position, (parameter, slots)) in self.parameters.iter().zip(arguments).enumerate() {
            let added = match parameter.described.kind {
                ArgumentKind::Scalar => passed.add_scalar(parameter, slots),
                _ => passed.add_memref(parameter, View(slots), memory),
            };
            let part = added.map_err(|error| error.context(format_args!("argument {position}")))?;
            if let Some((part, &Binding { set, binding, .. })) =
                part.zip(parameter.binding.as_ref())
            {
                let is_written = parameter.described.written;
                passed.bindings.push(BoundPart {
                    position: Some(position),
                    set,
                    binding,
                    part,
                    is_written,
                });
            }
        }
        Ok(passed)
    }
}

impl Parameter {
    fn packing(&self) -> Packing {
        Packing { number: self.element.number, bits: self.described.scalar_bits as usize }
    }

    /// How it is declared and how large it is, if it is an image.
    fn image(&self, view: View) -> Result<Option<ImageForm>> {
        let Some(binding) = self.binding.as_ref().filter(|it| it.descriptor.image().is_some())
        else {
            return Ok(None);
        };
        if !view.descriptor().is_packed() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "an image must be whole and in row-major order; take views of it in the kernel",
            ));
        }
        Ok(Some(ImageForm {
            descriptor: binding.descriptor.clone(),
            extent: image_extent(view.sizes().iter().map(|&size| size as u64)),
            channels: self.element.lanes as u32,
            bits: self.described.scalar_bits,
        }))
    }
}

impl<H: Heap> Passed<'_, H> {
    /// Notes which buffers the launch leaves newer on the device. It must have been given.
    pub fn mark_written(&self) -> Result<()> {
        for (buffer, _) in &self.written {
            let of_buffer = self.written.iter().filter(|(other, _)| Arc::ptr_eq(other, buffer));
            buffer.mark_written(of_buffer.map(|(_, form)| form))?;
        }
        Ok(())
    }

    fn add_scalar(
        &mut self,
        parameter: &Parameter,
        numbers: &[i64],
    ) -> Result<Option<Part<H::Memory>>> {
        let packing = parameter.packing();
        if let Place::PushConstant(offset) = parameter.described.place {
            self.push(packing, numbers, offset)?;
        }
        let Some(used) = &parameter.binding else { return Ok(None) };
        let mut bytes = smallvec![0; packing.size_of(numbers.len())];
        packing.write(numbers.iter().copied(), &mut bytes);
        if let Descriptor::Value(block) = &used.descriptor {
            bytes.resize(bytes.len().max(block.bytes as usize), 0);
            self.values.push((used.binding, bytes));
            return Ok(None);
        }
        let memory = Arc::new(self.heap.allocate_scalar(&bytes)?);
        Ok(Some(Part { memory, bytes: 0..bytes.len() }))
    }

    fn add_memref(
        &mut self,
        parameter: &Parameter,
        view: View,
        memory: &mut Memory,
    ) -> Result<Option<Part<H::Memory>>> {
        let described = &parameter.described;
        self.add_extents(&described.shape, view.sizes())?;
        if let Some(layout) = &described.layout {
            self.add_extents(&layout.strides, view.strides())?;
            self.add_extents(&[layout.offset], &[view.offset()])?;
        }
        if parameter.binding.is_none() {
            return Ok(None);
        }

        let buffer = SharedBuffer::share(memory, view.buffer())?;
        let allocated = memory.get(view.buffer()).map_err(Error::execution)?.element;
        let size = buffer.size();
        let limits = self.heap.limits();
        let image = parameter.image(view)?;
        let packing = Some(parameter.packing()).filter(|packing| !packing.is_plain());

        // The kernel adds the view's offset itself, so it sees the buffer from the base on.
        let element_bytes = parameter.element.bytes();
        let start = usize::try_from(view.base()).unwrap_or(usize::MAX);
        let mut seen = buffer.whole();
        seen.bytes =
            start..start.saturating_add((view.end() as usize).saturating_mul(element_bytes));
        // A kernel may reach beyond its view, by `memref.reinterpret_cast`.
        let is_own_element = start == 0 && allocated.bytes() == element_bytes;
        if is_own_element && image.is_none() && size <= limits.binding {
            seen.bytes.end = seen.bytes.end.max(size);
        }
        seen.check()?;

        // All views that can share one mirror of the whole, so that they alias on the device too.
        let is_in_place =
            image.is_none() && packing.is_none() && limits.binds_in_place(&seen.bytes, size);
        let form = if is_in_place {
            Form::plain(self.heap.id(), size)
        } else {
            Form { device: self.heap.id(), bytes: seen.bytes.clone(), packing, image }
        };
        let bytes = if is_in_place { seen.bytes } else { 0..form.device_bytes() };
        let memory = buffer.mirror(&form, |contents| {
            if let Upload::Blob(_, range) = &contents {
                self.new_weights += range.len();
            }
            self.heap.allocate(&form, contents)
        })?;
        if described.written {
            self.written.push((buffer, form));
        }
        Ok(Some(Part { memory, bytes }))
    }

    /// Supplies the sizes, strides or offset that the kernel leaves open.
    fn add_extents(&mut self, extents: &[Extent], values: &[i64]) -> Result<()> {
        for (extent, &value) in extents.iter().zip(values) {
            let &Extent::Dynamic(place) = extent else { continue };
            let narrow = i32::try_from(value).map_err(|_| beyond_index(value))?;
            match place {
                Place::PushConstant(offset) => self.push(INDEX, &[value], offset)?,
                Place::Parameter(number) => {
                    self.values.push((number, SmallVec::from_slice(&narrow.to_le_bytes())));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn push(&mut self, packing: Packing, numbers: &[i64], offset: u32) -> Result<()> {
        let start = offset as usize;
        let bytes = self.push_constants.get_mut(start..start + packing.size_of(numbers.len()));
        // A stored kernel's reflection may say anything.
        let outside = || Error::new(ErrorKind::Unsupported, "it lies outside the push constants");
        packing.write(numbers.iter().copied(), bytes.ok_or_else(outside)?);
        Ok(())
    }
}

fn beyond_index(value: i64) -> Error {
    let message = format!("{value} does not fit the 32 bits of a kernel's index");
    Error::new(ErrorKind::Unsupported, message)
}

/// The extent of an image, x first, from its sizes. One that is too large stays too large.
pub(crate) fn image_extent(sizes: impl DoubleEndedIterator<Item = u64>) -> [u32; 3] {
    let mut sizes = sizes.rev().map(|size| size.try_into().unwrap_or(u32::MAX));
    [(); 3].map(|()| sizes.next().unwrap_or(1))
}
