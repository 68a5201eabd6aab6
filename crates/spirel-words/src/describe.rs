//! Constructors for the types of [`reflect`](crate::reflect), which users can only read.

use crate::reflect::{Argument, ArgumentKind, Extent, Kernel, Layout, Place};

/// A kernel with no arguments, whose entry point has its name.
pub fn kernel(module: &str, name: &str, workgroup_size: [u32; 3]) -> Kernel {
    Kernel {
        entry_point: name.to_owned(),
        name: name.to_owned(),
        module: module.to_owned(),
        workgroup_size,
        push_constant_bytes: 0,
        arguments: Vec::new(),
        subgroups: Default::default(),
        max_dynamic_shared_bytes: None,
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
