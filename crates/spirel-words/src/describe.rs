//! Constructors for the types of [`reflect`](crate::reflect), which users can only read.

use spirel_grammar::Version;

use crate::reflect::{
    Argument, ArgumentKind, Extent, Format, Kernel, Layout, Place, Printing, Requirements,
};
use crate::shader;

/// A kernel with no arguments, whose entry point has its name.
pub fn kernel(module: &str, name: &str, workgroup_size: [u32; 3]) -> Kernel {
    Kernel {
        entry_point: name.to_owned(),
        name: name.to_owned(),
        module: module.to_owned(),
        workgroup_size,
        push_constant_bytes: 0,
        push_constant_binding: None,
        arguments: Vec::new(),
        subgroups: Default::default(),
        max_dynamic_shared_bytes: None,
        grid_part: None,
        printing: None,
    }
}

/// An argument of one number, which the kernel only reads.
pub fn argument(kind: ArgumentKind, place: Place, scalar: String, scalar_bits: u32) -> Argument {
    Argument {
        kind,
        place,
        scalar,
        scalar_bits,
        element_shape: Vec::new(),
        shape: Vec::new(),
        layout: None,
        written: false,
    }
}

pub fn layout(offset: Extent, strides: Vec<Extent>) -> Layout {
    Layout { offset, strides }
}

pub fn printing(binding: u32, formats: Vec<Format>) -> Printing {
    Printing { binding, formats }
}

pub fn format(text: String, values: Vec<String>) -> Format {
    Format { text, values }
}

pub fn requirements(required: &shader::Requirements) -> Requirements {
    let mut described = Requirements {
        spirv_version: required.version.to_string(),
        capabilities: required.capabilities.iter().map(|one| format!("{one:?}")).collect(),
        extensions: required.extensions.clone(),
        ..Requirements::default()
    };
    if required.is_for_opencl() {
        return described;
    }
    let minor = match required.version {
        Version::V1_0 => 0,
        version if version <= Version::V1_3 => 1,
        version if version <= Version::V1_5 => 2,
        _ => 3,
    };
    described.vulkan_version = format!("1.{minor}");
    for need in required.vulkan_needs() {
        described.vulkan_features.extend(need.feature);
        let extension = need.extension.filter(|extension| minor < extension.absorbed_in);
        described.vulkan_extensions.extend(extension.map(|extension| extension.name.to_owned()));
    }
    for names in [&mut described.vulkan_features, &mut described.vulkan_extensions] {
        names.sort_unstable();
        names.dedup();
    }
    described
}
