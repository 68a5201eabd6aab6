//! What a host needs to know to launch a kernel.
//!
//! The `spirel` crate exports all of this file, and its JSON is a stored format. What only
//! spirel's own crates may do with these types is in [`describe`](crate::describe).

use serde::{Deserialize, Serialize};

/// One entry point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The name in the binary: `name`, with a number after it if another kernel has that already.
    pub entry_point: String,
    /// The name of the function in the source.
    pub name: String,
    /// The name of the module that holds the function; empty if that has none.
    pub module: String,
    /// The threads of one workgroup along x, y and z.
    pub workgroup_size: [u32; 3],
    /// The size of the push constants; 0 if there are none.
    pub push_constant_bytes: u32,
    /// On WebGPU, the uniform buffer that holds them. Its size is theirs, rounded up to 16 bytes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub push_constant_binding: Option<BindingPoint>,
    /// In the order of the function's arguments, or of the bindings of a hand-written module.
    pub arguments: Vec<Argument>,
    /// What it needs of the device's subgroups.
    #[serde(flatten)]
    pub subgroups: SubgroupNeeds,
    /// The most dynamic shared memory that a launch may ask for, in bytes; none if any will do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_dynamic_shared_bytes: Option<u32>,
    /// For a kernel of a program whose launch may take several dispatches: the byte of the push
    /// constants at which six 32-bit numbers begin. They are the first workgroup of the dispatch
    /// along x, y and z, and then how many the launch has beyond those of the dispatch. All are 0
    /// for a launch that is one dispatch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grid_part: Option<u32>,
    /// Where a kernel of a program leaves what it prints.
    #[serde(default, skip_serializing_if = "is_default")]
    pub printing: Option<Printing>,
}

/// The place of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BindingPoint {
    /// The number of its set, which WebGPU calls a group.
    pub set: u32,
    /// Its number in that set.
    pub binding: u32,
}

/// A storage buffer of 32-bit words, in which each `gpu.printf` leaves a record.
///
/// Word 0 starts as 0, and counts the words of all records. Word 1 is the room, which the host
/// gives. Records follow from word 2 on, and only one that starts within the room is written. It
/// has the number of its format, the x, y and z of its workgroup, and the bits of its values: two
/// words for one of over 32 bits, the low one first, and otherwise one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Printing {
    /// The binding of the buffer, in set 0; on OpenCL, the number of its parameter.
    pub binding: u32,
    /// One for each `gpu.printf`.
    pub formats: Vec<Format>,
}

/// What one `gpu.printf` prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Format {
    /// As C's `printf` takes it.
    pub text: String,
    /// The type of each value: `f32`, `f64`, or an integer such as `i8`.
    pub values: Vec<String>,
}

/// What a device must have to take a binary.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Requirements {
    /// Such as `1.3`.
    pub spirv_version: String,
    /// The SPIR-V capabilities that it declares.
    pub capabilities: Vec<String>,
    /// The SPIR-V extensions that it declares.
    pub extensions: Vec<String>,
    /// The first version of Vulkan that takes its version of SPIR-V; empty for OpenCL.
    pub vulkan_version: String,
    /// The features to enable, such as `shaderInt8`.
    pub vulkan_features: Vec<String>,
    /// The device extensions to enable at that version.
    pub vulkan_extensions: Vec<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The threads in each subgroup of a kernel. With no field set, any number will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SubgroupNeeds {
    /// The size that the kernel states, which the host must ask the device for.
    #[serde(rename = "subgroup_size", skip_serializing_if = "is_default")]
    pub size: Option<u32>,
    /// The least size at which its shuffles and clusters are right.
    #[serde(rename = "min_subgroup_size", skip_serializing_if = "is_default")]
    pub min_size: Option<u32>,
    /// The size of the subgroups that it emulates in workgroup memory, whatever the device has.
    #[serde(rename = "emulated_subgroup_size", skip_serializing_if = "is_default")]
    pub emulated_size: Option<u32>,
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Argument {
    /// What the host supplies.
    pub kind: ArgumentKind,
    /// Where it goes.
    pub place: Place,
    /// The type of one number as MLIR writes it, such as `f32`, `i1` or `index`.
    pub scalar: String,
    /// The bits that one number takes in memory: 8 for `i1`, and 32 for `index`.
    pub scalar_bits: u32,
    /// The shape of one element: empty for a number, and `[2]` for a complex one.
    pub element_shape: Vec<u64>,
    /// The sizes in elements, outermost first. An image's last one is its width.
    pub shape: Vec<Extent>,
    /// Where the elements lie; none if they are packed in row-major order from the start.
    pub layout: Option<Layout>,
    /// Whether the kernel may write to it.
    pub written: bool,
}

/// What the host supplies for an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ArgumentKind {
    /// One element. At a binding, it is in a storage buffer of its own.
    Scalar,
    /// A storage buffer, whose size is a multiple of 4 bytes.
    Buffer,
    /// A uniform buffer.
    UniformBuffer,
    /// A combined image and sampler.
    SampledImage,
    /// A storage image.
    StorageImage,
}

/// Where an argument goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// A descriptor.
    Binding {
        /// The number of its set.
        set: u32,
        /// Its number in that set.
        binding: u32,
    },
    /// The push constants, from this byte on.
    PushConstant(u32),
    /// The parameter with this number, of an OpenCL kernel.
    Parameter(u32),
}

/// A size, a stride or an offset, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extent {
    /// Fixed by the kernel.
    Static(i64),
    /// Given by the host as a 32-bit integer in this place.
    Dynamic(Place),
    /// Whatever the buffer's length makes it, as for a runtime array in a hand-written module.
    Unbounded,
}

/// Element `i` lies at `offset + sum(i[k] * strides[k])`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// Where the first element lies.
    pub offset: Extent,
    /// One for each size.
    pub strides: Vec<Extent>,
}
