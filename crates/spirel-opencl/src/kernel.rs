//! Building an entry point, and launching it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::Mutex;
use std::time::Duration;

use opencl3::error_codes::ClError;
use opencl3::kernel::{self, set_kernel_arg};
use opencl3::program::Program;
use spirel_words::shader::{EntryPoint, Shader};

use crate::{Buffer, Device, Error, Result, lock};

/// An entry point that the driver has built.
pub struct Kernel {
    /// It holds its arguments, so one thread at a time sets them and launches it.
    inner: Mutex<kernel::Kernel>,
    parameter_count: usize,
    most_threads: usize,
}

pub enum Parameter<'a> {
    Buffer(&'a Buffer, Range<usize>),
    Value(&'a [u8]),
}

#[derive(Clone, Copy)]
pub struct Dispatch {
    pub groups: [u32; 3],
    pub workgroup_size: [u32; 3],
    /// Whether to wait for it, and tell its time.
    pub is_timed: bool,
}

impl Device {
    /// `specialization` has the bits of each constant that is set.
    pub fn build(
        &self,
        shader: &Shader,
        entry: &EntryPoint,
        specialization: &BTreeMap<u32, Vec<u8>>,
    ) -> Result<Kernel> {
        let adapter = self.adapter();
        adapter.check(&shader.requirements, shader.address_bits)?;
        let shared_limit = adapter.description.limits.workgroup_memory_bytes.unwrap_or(u32::MAX);
        adapter.check_limit(
            "bytes of workgroup memory",
            entry.workgroup_bytes,
            shared_limit.into(),
        )?;

        let id = adapter.device.id();
        let refusal = |code, log: String| Error::Build {
            device: adapter.description.name.clone(),
            code,
            log: log.trim_end().to_owned(),
        };
        let bytes: Vec<u8> = shader.words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        let mut program = Program::create_from_il(&self.context, &bytes)
            .map_err(|code| refusal(code, "it does not take the binary".to_owned()))?;
        for (&number, value) in specialization {
            // SAFETY: OpenCL copies so many bytes from there, before it returns.
            unsafe {
                program.set_specialization_constant(number, value.len(), value.as_ptr().cast())
            }?;
        }
        let options =
            if adapter.can_round_quotients { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
        if let Err(code) = program.build(&[id], options) {
            return Err(refusal(code, program.get_build_log(id)?));
        }
        let inner = kernel::Kernel::create(&program, &entry.name)?;
        Ok(Kernel {
            most_threads: inner.get_work_group_size(id)?,
            parameter_count: entry.bindings.len(),
            inner: Mutex::new(inner),
        })
    }

    /// Gives `kernel` each parameter by its number, and launches it. All must be given.
    pub fn dispatch<'a>(
        &self,
        kernel: &Kernel,
        parameters: impl Iterator<Item = (u32, Parameter<'a>)>,
        dispatch: Dispatch,
    ) -> Result<Option<Duration>> {
        let adapter = self.adapter();
        let threads =
            dispatch.workgroup_size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        adapter.check_limit("threads in a workgroup", threads, kernel.most_threads as u64)?;
        let local = dispatch.workgroup_size.map(|size| size as usize);
        let global =
            [0, 1, 2].map(|axis| local[axis].saturating_mul(dispatch.groups[axis] as usize));

        let inner = lock(&kernel.inner);
        let mut count = 0;
        for (number, parameter) in parameters {
            count += 1;
            match parameter {
                // SAFETY: the binary has a pointer there, and the handle is live.
                Parameter::Buffer(buffer, bytes) => unsafe {
                    inner.set_arg(number, &buffer.handle(&bytes)?)
                },
                // SAFETY: the binary has a value there. OpenCL checks its size, and copies it.
                Parameter::Value(bytes) => unsafe {
                    set_kernel_arg(inner.get(), number, bytes.len(), bytes.as_ptr().cast())
                        .map_err(ClError)
                },
            }?;
        }
        // One that was left from an earlier launch might be a buffer that is gone.
        adapter.check_limit("parameters", kernel.parameter_count as u64, count)?;
        // SAFETY: both sizes have three numbers, and each argument has just been set.
        let event = unsafe {
            self.queue.enqueue_nd_range_kernel(
                inner.get(),
                3,
                ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        }?;
        drop(inner);

        if !dispatch.is_timed {
            return self.count_command().map(|()| None);
        }
        event.wait()?;
        let nanoseconds =
            event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?);
        Ok(Some(Duration::from_nanos(nanoseconds)))
    }
}
