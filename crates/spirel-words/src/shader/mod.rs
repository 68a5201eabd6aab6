//! What a SPIR-V binary asks of the program that runs it.

mod decode;
mod index;
mod layout;
mod needs;
mod vulkan;

use std::collections::BTreeMap;

use spirel_grammar::{Capability, ImageFormat, Version};

pub use self::vulkan::{DeviceExtension, VulkanNeed};
use crate::reflect::Place;

/// Why a binary cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("not a usable SPIR-V binary: {0}")]
    Malformed(String),
    #[error(
        "binding {binding} of '{entry_point}' is neither one buffer nor one plain image of 1 to 3 dimensions"
    )]
    Unbindable { entry_point: String, binding: u32 },
    #[error(
        "parameter {position} of '{entry_point}' is neither a number, a vector nor a pointer to a buffer"
    )]
    Unpassable { entry_point: String, position: u32 },
}

/// A binary, with what it declares.
#[derive(Debug)]
pub struct Shader {
    pub words: Vec<u32>,
    pub requirements: Requirements,
    /// The width of a pointer; 0 where pointers have none, as on Vulkan.
    pub address_bits: u32,
    /// The type of each specialization constant, by its id.
    pub spec_constants: BTreeMap<u32, Scalar>,
    /// One more than the highest number of a binding, used or not.
    pub binding_bound: usize,
    /// Its compute entry points, or for OpenCL its kernels.
    pub entry_points: Vec<EntryPoint>,
}

/// What a device must have to run a binary.
#[derive(Debug, Default)]
pub struct Requirements {
    pub version: Version,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    /// The features of Vulkan that its capabilities do not show, as for each kind of atomic.
    pub undeclared: Vec<VulkanNeed>,
    /// Its types of cooperative matrices, unless a specialization constant gives their size.
    pub matrices: Vec<Matrix>,
    /// The A, B and C of each product of such matrices.
    pub products: Vec<[Matrix; 3]>,
    /// Whether it calls [`DEBUG_PRINTF`].
    pub prints: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub rows: u32,
    pub columns: u32,
    /// 0 for A, 1 for B, and 2 for a sum.
    pub role: u32,
    pub scalar: Scalar,
}

/// The name of the instruction set that prints on Vulkan.
pub const DEBUG_PRINTF: &str = "NonSemantic.DebugPrintf";

/// A compute entry point, with the resources that it reaches.
#[derive(Debug)]
pub struct EntryPoint {
    pub name: String,
    /// In order of set, then of binding. Parameter K of an OpenCL kernel is binding K of set 0.
    pub bindings: Vec<Binding>,
    pub push_constants: Option<Block>,
    /// An OpenCL kernel may leave it to the launch.
    pub workgroup_size: Option<[Specializable; 3]>,
    pub workgroup_bytes: u64,
}

/// A number that a specialization constant may override.
#[derive(Clone, Copy, Debug)]
pub struct Specializable {
    pub default: u32,
    pub spec_id: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub descriptor: Descriptor,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Descriptor {
    StorageBuffer(Block),
    UniformBuffer(Block),
    StorageImage(Image),
    SampledImage(Image),
    CombinedImageSampler(Image),
    Sampler,
    /// A parameter of an OpenCL kernel that is passed by value.
    Value(Block),
}

/// The contents of a buffer or of the push constants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The size without a trailing runtime array.
    pub bytes: u64,
    /// The type of all its numbers, if they have one type.
    pub element: Option<Scalar>,
    /// The offset and type of each member, if all are scalars.
    pub scalars: Vec<(u32, Scalar)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Image {
    pub rank: usize,
    pub sampled: ScalarKind,
    pub format: ImageFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: ScalarKind,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    Bool,
    Signed,
    Unsigned,
    Float,
    BFloat,
}

/// The words of a little-endian binary. Bytes that fill no word are left out.
pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

impl Descriptor {
    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::StorageImage(image)
            | Self::SampledImage(image)
            | Self::CombinedImageSampler(image) => Some(image),
            _ => None,
        }
    }

    pub fn block(&self) -> Option<&Block> {
        match self {
            Self::StorageBuffer(block) | Self::UniformBuffer(block) | Self::Value(block) => {
                Some(block)
            }
            _ => None,
        }
    }
}

impl Image {
    /// Whether a shader reads its texels as floats.
    pub fn is_float(&self) -> bool {
        self.sampled == ScalarKind::Float
    }
}

impl Shader {
    pub fn entry_point(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry| entry.name == name)
    }
}

impl Requirements {
    pub fn is_for_opencl(&self) -> bool {
        self.capabilities.contains(&Capability::Kernel)
    }
}

impl EntryPoint {
    /// What it has at `place`, if that is a binding or a parameter that it uses.
    pub fn binding_at(&self, place: Place) -> Option<&Binding> {
        let wanted = match place {
            Place::Binding { set, binding } => (set, binding),
            Place::Parameter(number) => (0, number),
            Place::PushConstant(_) => return None,
        };
        let found = self.bindings.binary_search_by_key(&wanted, |it| (it.set, it.binding));
        Some(&self.bindings[found.ok()?])
    }

    /// The workgroup size that it states, before specialization.
    pub fn default_size(&self) -> Option<[u32; 3]> {
        self.workgroup_size.map(|size| size.map(|extent| extent.default))
    }
}

impl Specializable {
    pub fn fixed(default: u32) -> Self {
        Self { default, spec_id: None }
    }
}
