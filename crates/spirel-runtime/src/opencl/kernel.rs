//! A compiled kernel on OpenCL.

use std::collections::BTreeMap;

use spirel_interp::{Launch, Machine};
use spirel_opencl::{Dispatch, Parameter};

use super::OpenCl;
use crate::buffer::Upload;
use crate::interface::Interface;
use crate::printer::Printer;
use crate::{Kernel, KernelSource, Monitor, Result, Times, lock};

pub(super) struct OpenClKernel {
    built: spirel_opencl::Kernel,
    device: OpenCl,
    interface: Interface,
    /// That of the binary, if it states one.
    workgroup_size: Option<[u32; 3]>,
}

impl OpenClKernel {
    pub fn new(device: &OpenCl, source: &KernelSource) -> Result<Self> {
        let entry = source.binary.entry_point();
        Ok(Self {
            interface: Interface::new(source)?,
            built: device.0.build(&source.binary.shader, entry, &BTreeMap::new())?,
            device: device.clone(),
            workgroup_size: entry.default_size(),
        })
    }
}

impl Kernel for OpenClKernel {
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        times: Option<Times>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let device = &self.device;
        let passed = self.interface.pass(device, launch, &mut machine.memory)?;
        let printer = self.interface.printer.as_ref();
        let empty_records =
            |it: &Printer| device.buffer(it.buffer_bytes(), Upload::Bytes(&Printer::header()));
        let records = printer.map(empty_records).transpose()?;
        let printing = printer.zip(records.as_ref());

        let buffers = passed.bindings.iter().map(|bound| {
            (bound.binding, Parameter::Buffer(&bound.part.memory.buffer, bound.part.bytes.clone()))
        });
        let values = passed.values.iter().map(|(number, bytes)| (*number, Parameter::Value(bytes)));
        let printed = printing.map(|(printer, records)| {
            (printer.binding, Parameter::Buffer(records, 0..printer.buffer_bytes()))
        });
        let dispatch = Dispatch {
            groups: launch.groups,
            workgroup_size: self.workgroup_size.unwrap_or(launch.workgroup_size),
            is_timed: times.is_some(),
        };
        let time =
            device.0.dispatch(&self.built, buffers.chain(values).chain(printed), dispatch)?;
        if let Some(times) = times {
            lock(&times).extend(time);
        }

        passed.mark_written()?;
        monitor.add_weights(passed.new_weights);
        match printing {
            Some((printer, records)) => {
                printer.print(|bytes| Ok(device.0.read(records, bytes)?), monitor)
            }
            None => Ok(()),
        }
    }
}
