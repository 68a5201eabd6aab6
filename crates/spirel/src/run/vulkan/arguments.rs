//! The arguments of a launch, put where the kernel's reflection says that it looks for them.

use std::rc::Rc;

use spirel_interp::{BufferId, Element, Launch, Memory, Number, Side, View};
use spirel_ir::Type;
use spirel_vulkan::{Resource, Texel};

use super::launcher::Compiled;
use super::mirror::{self, Form, Packing};
use super::{extent, put};
use crate::reflect::{Argument, ArgumentKind, Extent, Place};

pub(super) struct Arguments<'c> {
    compiled: &'c Compiled,
    /// Each with its set and binding.
    pub resources: Vec<((u32, u32), Rc<Resource>)>,
    pub push_constants: Vec<u8>,
    written: Vec<(BufferId, Form)>,
}

impl<'c> Arguments<'c> {
    pub fn new(
        compiled: &'c Compiled,
        launch: &Launch,
        memory: &mut Memory,
    ) -> Result<Self, String> {
        let mut this = Self {
            compiled,
            resources: Vec::new(),
            push_constants: Vec::new(),
            written: Vec::new(),
        };
        let cx = launch.kernel.cx();
        let types = launch.kernel.signature().map_or(&[][..], |signature| &signature.inputs);
        for (position, ((argument, slots), &ty)) in
            compiled.kernel.arguments.iter().zip(&launch.arguments).zip(types).enumerate()
        {
            let ty: Type = ty.as_memref(cx).map_or(ty, |memref| memref.element);
            let element = Element::of(cx, ty, Side::Kernel)
                .ok_or("an argument has a type that the host cannot hold")?;
            let packing = packing(argument, element);
            let added = match argument.kind {
                ArgumentKind::Scalar => this.add_numbers(argument.place, packing, slots),
                _ => this.add_memref(argument, packing, View(slots), memory),
            };
            added.map_err(|problem| format!("argument {position}: {problem}"))?;
        }
        Ok(this)
    }

    /// Notes which buffers the launch has left newer on the device.
    pub fn finish(self, memory: &mut Memory) -> Result<(), String> {
        for (buffer, _) in &self.written {
            let forms: Vec<_> = self
                .written
                .iter()
                .filter(|(other, _)| other == buffer)
                .map(|(_, form)| form)
                .collect();
            mirror::written(memory.get(*buffer)?, &forms);
        }
        Ok(())
    }

    fn add_numbers(
        &mut self,
        place: Place,
        packing: Packing,
        numbers: &[i64],
    ) -> Result<(), String> {
        let number = packing.element.number;
        let mut host = vec![0; numbers.len() * number.bytes()];
        host.chunks_exact_mut(number.bytes())
            .zip(numbers)
            .for_each(|(bytes, &bits)| number.write(bits, bytes));
        let bytes = packing.pack(&host);
        match place {
            Place::Binding { set, binding } => {
                let buffer = Resource::buffer(&self.compiled.prepared.device, &bytes)
                    .map_err(|error| error.to_string())?;
                self.resources.push(((set, binding), Rc::new(buffer)));
            }
            Place::PushConstant(offset) => put(&mut self.push_constants, offset as usize, &bytes),
            _ => return Err("it is a parameter, which Vulkan lacks".to_owned()),
        }
        Ok(())
    }

    fn add_extent(&mut self, extent: Extent, value: i64) -> Result<(), String> {
        let Extent::Dynamic(place) = extent else { return Ok(()) };
        i32::try_from(value)
            .map_err(|_| format!("{value} does not fit the 32 bits of a kernel's index"))?;
        let element = Element { number: Number::int(32), lanes: 1 };
        self.add_numbers(place, Packing { element, bits: 32 }, &[value])
    }

    fn add_memref(
        &mut self,
        argument: &Argument,
        packing: Packing,
        view: View,
        memory: &mut Memory,
    ) -> Result<(), String> {
        let layout = argument.layout.iter().flat_map(|layout| {
            layout
                .strides
                .iter()
                .zip(view.strides())
                .map(|(&a, &b)| (a, b))
                .chain([(layout.offset, view.offset())])
        });
        let mut extents =
            argument.shape.iter().copied().zip(view.sizes().iter().copied()).chain(layout);
        extents.try_for_each(|(extent, value)| self.add_extent(extent, value))?;

        let is_used = |used: &&spirel_vulkan::Binding| {
            argument.place == Place::Binding { set: used.set, binding: used.binding }
        };
        let Some(binding) = self.compiled.bindings.iter().find(is_used) else { return Ok(()) };
        let descriptor = &binding.descriptor;
        let buffer = memory.get(view.buffer())?;
        let image = descriptor
            .image()
            .map(|_| (extent(view.sizes().iter().map(|&size| size as u64)), descriptor.clone()));
        if image.is_some() && !view.descriptor().is_packed() {
            return Err(
                "an image must be whole and in row-major order; take views of it in the kernel"
                    .to_owned(),
            );
        }
        let start = usize::try_from(view.base()).unwrap_or(usize::MAX);
        let end =
            start.saturating_add((view.end() as usize).saturating_mul(packing.element.bytes()));
        // All views of a buffer share one copy of the whole, so that they alias on the device too.
        let is_whole =
            start == 0 && image.is_none() && buffer.element.bytes() == packing.element.bytes();
        let bytes = start..if is_whole { end.max(buffer.bytes.len()) } else { end };
        let form = Form { device: self.compiled.device, bytes, packing, image };
        let device = &self.compiled.prepared.device;
        let resource = mirror::resident(buffer, &form, |contents| {
            let texel = Texel { channels: packing.element.lanes as u32, bits: packing.bits as u32 };
            match &form.image {
                Some((extent, _)) => Resource::image(device, descriptor, texel, *extent, contents),
                None => Resource::buffer(device, contents),
            }
            .map_err(|error| error.to_string())
        })?;
        self.resources.push(((binding.set, binding.binding), resource));
        self.written.extend(argument.written.then_some((view.buffer(), form)));
        Ok(())
    }
}

fn packing(argument: &Argument, element: Element) -> Packing {
    Packing { element, bits: argument.scalar_bits as usize }
}
