//! A compiled kernel on Vulkan. Its arguments go where its reflection says that it looks for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use spirel_interp::{Element, Launch, Machine, Memory, Number, Side, View};
use spirel_vulkan::{Bound, Dispatch, Pipeline, Texel};
use spirel_words::reflect::{self, ArgumentKind, Extent, Place};
use spirel_words::shader::Binding;

use super::gpu::{Gpu, image_extent};
use crate::buffer::Form;
use crate::packing::Packing;
use crate::{Error, ErrorKind, Kernel, KernelSource, Monitor, Result, SharedBuffer, input_types};

pub(super) struct VulkanKernel {
    gpu: Gpu,
    pipeline: Arc<Pipeline>,
    entry_point: String,
    parameters: Vec<Parameter>,
    push_constant_bytes: usize,
    prints: bool,
}

struct Parameter {
    described: reflect::Argument,
    element: Element,
    /// `None` if it is in the push constants, or if the kernel never uses it.
    binding: Option<Binding>,
}

/// The arguments of one launch, as far as they are put together.
struct Arguments<'k> {
    gpu: &'k Gpu,
    resources: SmallVec<[Bound; 8]>,
    push_constants: SmallVec<[u8; 128]>,
    written: SmallVec<[(Arc<SharedBuffer>, Form); 2]>,
}

impl VulkanKernel {
    pub fn new(gpu: &Gpu, source: &KernelSource) -> Result<Self> {
        let unsupported = |message| Error::new(ErrorKind::Unsupported, message);
        let (binary, position) = source.compiled()?;
        if binary.is_for_opencl() {
            return Err(unsupported("its target is not Vulkan"));
        }
        let described = &binary.kernels[position];
        let entry = &binary.shader.entry_points[position];

        let cx = source.op.cx();
        let mut parameters = Vec::new();
        for (argument, &ty) in described.arguments.iter().zip(input_types(source.op)) {
            let element_type = ty.as_memref(cx).map_or(ty, |memref| memref.element);
            let element = Element::of(cx, element_type, Side::Kernel)
                .ok_or_else(|| unsupported("an argument has a type that the host cannot hold"))?;
            let is_its_place = |used: &&Binding| {
                argument.place == Place::Binding { set: used.set, binding: used.binding }
            };
            let binding = entry.bindings.iter().find(is_its_place).cloned();
            parameters.push(Parameter { described: argument.clone(), element, binding });
        }
        Ok(Self {
            gpu: gpu.clone(),
            pipeline: gpu.pipeline(&binary.shader, entry, &BTreeMap::new())?,
            entry_point: entry.name.clone(),
            parameters,
            push_constant_bytes: described.push_constant_bytes as usize,
            prints: binary.shader.requirements.prints,
        })
    }
}

impl Kernel for VulkanKernel {
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let mut arguments = Arguments {
            gpu: &self.gpu,
            resources: SmallVec::new(),
            push_constants: smallvec![0; self.push_constant_bytes],
            written: SmallVec::new(),
        };
        for (position, (parameter, slots)) in
            self.parameters.iter().zip(&launch.arguments).enumerate()
        {
            let added = match parameter.described.kind {
                ArgumentKind::Scalar => arguments.add_scalar(parameter, slots),
                _ => arguments.add_memref(parameter, View(slots), &mut machine.memory),
            };
            added.map_err(|error| error.context(format_args!("argument {position}")))?;
        }
        self.gpu.dispatch(&Dispatch {
            pipeline: &self.pipeline,
            groups: launch.groups,
            resources: &arguments.resources,
            push_constants: &arguments.push_constants,
            times: monitor.times_of(&self.entry_point),
        })?;
        arguments.mark_written();
        if self.prints { self.gpu.forward_printing(monitor) } else { Ok(()) }
    }
}

impl Parameter {
    fn packing(&self) -> Packing {
        Packing { number: self.element.number, bits: self.described.scalar_bits as usize }
    }
}

impl Arguments<'_> {
    fn add_scalar(&mut self, parameter: &Parameter, numbers: &[i64]) -> Result<()> {
        let packing = parameter.packing();
        if let Place::PushConstant(offset) = parameter.described.place {
            packing.write(numbers.iter().copied(), &mut self.push_constants[offset as usize..]);
        } else if let Some(&Binding { set, binding, .. }) = parameter.binding.as_ref() {
            let mut bytes = vec![0; packing.size_of(numbers.len())];
            packing.write(numbers.iter().copied(), &mut bytes);
            let resource = self.gpu.transient_buffer(&bytes)?;
            self.resources.push(Bound { set, binding, resource, is_written: false });
        }
        Ok(())
    }

    fn add_memref(&mut self, parameter: &Parameter, view: View, memory: &mut Memory) -> Result<()> {
        let described = &parameter.described;
        self.add_extents(&described.shape, view.sizes())?;
        if let Some(layout) = &described.layout {
            self.add_extents(&layout.strides, view.strides())?;
            self.add_extents(&[layout.offset], &[view.offset()])?;
        }

        let Some(binding) = &parameter.binding else { return Ok(()) };
        let buffer = SharedBuffer::share(memory, view.buffer())?;
        let allocated = memory.get(view.buffer()).map_err(Error::execution)?.element;
        let form = self.form(parameter, binding, view, allocated, buffer.size())?;
        let mirror = buffer.mirror(&form, |contents| match &form.image {
            Some((extent, descriptor)) => {
                let texel =
                    Texel { channels: parameter.element.lanes as u32, bits: described.scalar_bits };
                self.gpu.upload_image(descriptor, texel, *extent, contents)
            }
            None => self.gpu.upload(contents),
        })?;
        self.resources.push(Bound {
            set: binding.set,
            binding: binding.binding,
            resource: Arc::clone(&mirror.resource),
            is_written: described.written,
        });
        if described.written {
            self.written.push((buffer, form));
        }
        Ok(())
    }

    /// Supplies the sizes, strides or offset that the kernel leaves open.
    fn add_extents(&mut self, extents: &[Extent], values: &[i64]) -> Result<()> {
        const INDEX: Packing = Packing { number: Number::int(32), bits: 32 };
        for (extent, &value) in extents.iter().zip(values) {
            let &Extent::Dynamic(Place::PushConstant(offset)) = extent else { continue };
            if i32::try_from(value).is_err() {
                let message = format!("{value} does not fit the 32 bits of a kernel's index");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            INDEX.write([value], &mut self.push_constants[offset as usize..]);
        }
        Ok(())
    }

    /// The mirror that `view` needs of its buffer, which has `size` bytes and was made to hold
    /// elements of the type `allocated`.
    fn form(
        &self,
        parameter: &Parameter,
        binding: &Binding,
        view: View,
        allocated: Element,
        size: usize,
    ) -> Result<Form> {
        let mut image = None;
        if binding.descriptor.image().is_some() {
            if !view.descriptor().is_packed() {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    "an image must be whole and in row-major order; take views of it in the kernel",
                ));
            }
            let extent = image_extent(view.sizes().iter().map(|&size| size as u64));
            image = Some((extent, binding.descriptor.clone()));
        }

        // The kernel adds the view's offset itself, so the mirror starts at the base.
        let element_bytes = parameter.element.bytes();
        let start = usize::try_from(view.base()).unwrap_or(usize::MAX);
        let mut end = start.saturating_add((view.end() as usize).saturating_mul(element_bytes));
        // All views of a buffer share one mirror of the whole, so that they alias on the device too.
        if start == 0 && image.is_none() && allocated.bytes() == element_bytes {
            end = end.max(size);
        }
        let packing = Some(parameter.packing()).filter(|packing| !packing.is_plain());
        Ok(Form { device: self.gpu.id(), bytes: start..end, packing, image })
    }

    /// Notes which buffers the launch leaves newer on the device.
    fn mark_written(&self) {
        for (buffer, _) in &self.written {
            let of_buffer = self.written.iter().filter(|(other, _)| Arc::ptr_eq(other, buffer));
            buffer.mark_written(of_buffer.map(|(_, form)| form));
        }
    }
}
