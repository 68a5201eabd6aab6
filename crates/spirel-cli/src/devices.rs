//! `spirel devices`.

use spirel::run::{Device, devices, opencl_devices};

use crate::failure::{Failure, say};
use crate::output;
use crate::run::parse_device;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  spirel devices
  spirel devices --json 0 > device.json && spirel compile kernel.mlir --target device.json -o kernel.spv")]
pub struct Devices {
    /// Write the features and limits of device N, as a file for `--target`
    #[arg(long, value_name = "N|opencl[:N]", value_parser = parse_device)]
    json: Option<Device>,
}

impl Devices {
    pub fn run(self) -> Result<(), Failure> {
        self.json.map_or_else(list, describe)
    }
}

fn describe(device: Device) -> Result<(), Failure> {
    let (api, devices, number) = match device {
        Device::Vulkan(number) => ("Vulkan", devices()?, number),
        Device::OpenCl(number) => ("OpenCL", opencl_devices()?, number),
        _ => return Err(Failure::usage("the interpreter runs the source, so it is no target")),
    };
    let device = devices.get(number).ok_or_else(|| {
        let last = devices.len() - 1;
        Failure::input(format!("there is no {api} device {number}; the last one is {last}"))
    })?;
    output::write(None, device.target.to_json().as_bytes())
}

fn list() -> Result<(), Failure> {
    let devices = devices().unwrap_or_else(|error| {
        say(&format!("note: {}\n", error.message()));
        Vec::new()
    });
    let mut text = String::new();
    for (number, device) in devices.iter().enumerate() {
        let name = &device.name;
        let kind = device.kind;
        let (major, minor) = device.version;
        let subgroup = device.subgroup_size;
        text += &format!(
            "{number:<13}{name}: {kind}, Vulkan {major}.{minor}, subgroups of {subgroup}\n"
        );
    }
    for (number, device) in opencl_devices().unwrap_or_default().iter().enumerate() {
        let name = &device.name;
        let kind = device.kind;
        let (major, minor) = device.version;
        text += &format!("opencl:{number:<6}{name}: {kind}, OpenCL {major}.{minor}\n");
    }
    output::write(
        None,
        (text + "interpreter  built in; runs source-level MLIR on the CPU\n").as_bytes(),
    )
}
