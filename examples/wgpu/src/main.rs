//! Compiles a kernel for WebGPU and launches it with wgpu. The reflection gives the whole layout.

use anyhow::{Result, bail, ensure};
use spirel::reflect::{Extent, Kernel, Place};
use spirel::{Compiler, Module, Target};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferBindingType, BufferUsages};

/// A buffer, and how the kernel binds it in group 0.
struct Bound {
    binding: u32,
    ty: BufferBindingType,
    buffer: wgpu::Buffer,
}

fn main() -> Result<()> {
    let module = Module::parse(include_str!("scale.mlir"))?;
    let binary = Compiler::new().target(Target::WebGpu).compile(module)?;
    let kernel = &binary.reflection().kernels[0];

    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let input = [1.0, 2.0, 3.0];
    let buffers = upload(&device, kernel, &[&[2.5], &input, &[0.0; 3]])?;
    let workgroups = (input.len() as u32).div_ceil(kernel.workgroup_size[0]);
    queue.submit([record_launch(&device, binary.words(), kernel, &buffers, workgroups)]);

    let output = download(&device, &queue, &buffers[2].buffer)?;
    println!("{} gives {output:?}", adapter.get_info().name);
    ensure!(output == [2.5, 5.0, 7.5], "those are the wrong numbers");
    Ok(())
}

/// A buffer for each argument, and after those the uniform buffer with the dynamic sizes.
fn upload(device: &wgpu::Device, kernel: &Kernel, arguments: &[&[f32]]) -> Result<Vec<Bound>> {
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let mut sizes = vec![0; kernel.push_constant_bytes.next_multiple_of(16) as usize];
    let mut buffers = Vec::new();
    for (argument, numbers) in kernel.arguments.iter().zip(arguments) {
        let Place::Binding { set: 0, binding } = argument.place else {
            bail!("this host binds only buffers of group 0");
        };
        if let [Extent::Dynamic(Place::PushConstant(byte))] = argument.shape[..] {
            let length = numbers.len() as u32;
            sizes[byte as usize..][..4].copy_from_slice(&length.to_le_bytes());
        }
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        buffers.push(Bound {
            binding,
            ty: BufferBindingType::Storage { read_only: !argument.written },
            buffer: buffer(&bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        });
    }
    buffers.extend(kernel.push_constant_binding.map(|point| Bound {
        binding: point.binding,
        ty: BufferBindingType::Uniform,
        buffer: buffer(&sizes, BufferUsages::UNIFORM),
    }));
    Ok(buffers)
}

fn record_launch(
    device: &wgpu::Device,
    words: &[u32],
    kernel: &Kernel,
    buffers: &[Bound],
    workgroups: u32,
) -> wgpu::CommandBuffer {
    let declare = |bound: &Bound| wgpu::BindGroupLayoutEntry {
        binding: bound.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: bound.ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &buffers.iter().map(declare).collect::<Vec<_>>(),
    });
    let entries = buffers.iter().map(|bound| wgpu::BindGroupEntry {
        binding: bound.binding,
        resource: bound.buffer.as_entire_binding(),
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &group_layout,
        entries: &entries.collect::<Vec<_>>(),
    });

    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group_layout)],
        ..Default::default()
    });
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::SpirV(words.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &module,
        entry_point: Some(&kernel.entry_point),
        compilation_options: Default::default(),
        cache: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(workgroups, 1, 1);
    drop(pass);
    encoder.finish()
}

fn download(device: &wgpu::Device, queue: &wgpu::Queue, buffer: &wgpu::Buffer) -> Result<Vec<f32>> {
    let staging = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
    queue.submit([encoder.finish()]);
    // If the mapping fails, so does `get_mapped_range`.
    staging.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = staging.get_mapped_range(..)?;
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
