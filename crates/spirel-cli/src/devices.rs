//! `spirel devices`.

use crate::failure::{Failure, say};
use crate::output;

pub fn list() -> Result<(), Failure> {
    let devices = spirel::run::devices().unwrap_or_else(|error| {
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
    output::write(
        None,
        (text + "interpreter  built in; runs source-level MLIR on the CPU\n").as_bytes(),
    )
}
