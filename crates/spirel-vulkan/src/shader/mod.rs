//! What a SPIR-V binary asks of the program that runs it.

mod index;
mod layout;

use std::collections::BTreeMap;

use spirel_grammar::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, ImageFormat, Opcode,
    StorageClass, Version,
};

use crate::{Error, Result};
use index::{Index, Instruction};

/// A binary, with what it declares.
#[derive(Debug)]
pub struct Shader {
    pub(crate) words: Vec<u32>,
    pub(crate) version: Version,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) extensions: Vec<String>,
    pub(crate) uses_float_atomics: bool,
    pub(crate) uses_local_size_id: bool,
    /// Whether it calls `NonSemantic.DebugPrintf`.
    pub prints: bool,
    /// The type of each specialization constant, by its id.
    pub spec_constants: BTreeMap<u32, Scalar>,
    /// One more than the highest number of a binding, used or not.
    pub binding_bound: usize,
    /// Its compute entry points.
    pub entry_points: Vec<EntryPoint>,
}

/// A compute entry point, with the resources that it reaches.
#[derive(Debug)]
pub struct EntryPoint {
    pub name: String,
    /// In order of set, then of binding.
    pub bindings: Vec<Binding>,
    pub push_constants: Option<Block>,
    pub(crate) workgroup_size: [Extent; 3],
    pub(crate) workgroup_bytes: u64,
}

/// One dimension of a workgroup, which a specialization constant may override.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) default: u32,
    pub(crate) spec_id: Option<u32>,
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
    pub(crate) sampled: ScalarKind,
    pub(crate) format: ImageFormat,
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
            Self::StorageBuffer(block) | Self::UniformBuffer(block) => Some(block),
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
    /// Reads the declarations of a binary. It does not validate the functions.
    pub fn new(words: &[u32]) -> Result<Self> {
        let index = Index::new(words)?;
        let all = |opcode| index.instructions.iter().filter(move |i| i.opcode == opcode);
        let is_float = |ty| index.scalar(ty).is_some_and(|scalar| scalar.kind == ScalarKind::Float);
        let is_atomic = |i: &Instruction| i.opcode.info().is_some_and(|i| i.class == "Atomic");
        let spec_constant = |i: &Instruction| {
            Some((index.decoration(i.word(1), Decoration::SpecId)?, index.scalar(i.word(0))?))
        };
        let spec_opcodes =
            [Opcode::SpecConstant, Opcode::SpecConstantTrue, Opcode::SpecConstantFalse];
        Ok(Self {
            words: words.to_vec(),
            version: Version((words[1] >> 8) as u8),
            capabilities: all(Opcode::Capability).map(|i| Capability(i.word(0))).collect(),
            extensions: all(Opcode::Extension).map(|i| i.string(0)).collect(),
            uses_float_atomics: index
                .instructions
                .iter()
                .any(|i| is_float(i.word(0)) && is_atomic(i)),
            uses_local_size_id: all(Opcode::ExecutionModeId).next().is_some(),
            prints: all(Opcode::ExtInstImport).any(|i| i.string(1) == "NonSemantic.DebugPrintf"),
            spec_constants: spec_opcodes
                .into_iter()
                .flat_map(all)
                .filter_map(spec_constant)
                .collect(),
            binding_bound: all(Opcode::Decorate)
                .filter(|i| i.word(1) == Decoration::Binding.0)
                .fold(0, |bound, i| bound.max(i.word(2) as usize + 1)),
            entry_points: all(Opcode::EntryPoint)
                .filter(|i| i.word(0) == ExecutionModel::GLCompute.0)
                .map(|i| entry_point(&index, i))
                .collect::<Result<_>>()?,
        })
    }

    pub fn entry_point(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry| entry.name == name)
    }
}

fn entry_point(index: &Index, declaration: &Instruction) -> Result<EntryPoint> {
    let function = declaration.word(1);
    let name = declaration.string(2);
    let workgroup_size = workgroup_size(index, function).ok_or_else(|| {
        Error::Malformed(format!("the entry point '{name}' has no workgroup size"))
    })?;
    let mut bindings = Vec::new();
    let mut push_constants = None;
    let mut workgroup_bytes = 0u64;
    for variable in index.variables_reached_from(function) {
        let id = variable.word(1);
        let class = StorageClass(variable.word(2));
        let pointee = index.pointee(variable);
        if class == StorageClass::PushConstant {
            push_constants = Some(index.block(pointee));
        } else if class == StorageClass::Workgroup {
            workgroup_bytes = workgroup_bytes.saturating_add(index.block(pointee).bytes);
        } else if let Some(binding) = index.decoration(id, Decoration::Binding) {
            let set = index.decoration(id, Decoration::DescriptorSet).unwrap_or(0);
            let descriptor = index.descriptor(pointee, class).ok_or_else(|| {
                Error::Mismatch(format!(
                    "binding {binding} of '{name}' is neither one buffer nor one plain image of 1 to 3 dimensions"
                ))
            })?;
            bindings.push(Binding { set, binding, descriptor });
        }
    }
    bindings.sort_by_key(|b| (b.set, b.binding));
    // Variables that alias one buffer share its descriptor.
    bindings.dedup_by_key(|b| (b.set, b.binding));
    Ok(EntryPoint { name, bindings, push_constants, workgroup_size, workgroup_bytes })
}

fn workgroup_size(index: &Index, function: u32) -> Option<[Extent; 3]> {
    let constant = |id| Extent {
        default: index.constant(id).unwrap_or(1),
        spec_id: index.decoration(id, Decoration::SpecId),
    };
    let is_built_in = |i: &&Instruction| {
        matches!(i.opcode, Opcode::ConstantComposite | Opcode::SpecConstantComposite)
            && index.decoration(i.word(1), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0)
    };
    let last_three = |i: &Instruction| [2, 3, 4].map(|at| i.word(at));
    // The built-in constant overrides the execution modes.
    if let Some(composite) = index.instructions.iter().find(is_built_in) {
        return Some(last_three(composite).map(constant));
    }
    index.instructions.iter().filter(|i| i.word(0) == function).find_map(|i| {
        match (i.opcode, ExecutionMode(i.word(1))) {
            (Opcode::ExecutionMode, ExecutionMode::LocalSize) => {
                Some(last_three(i).map(|default| Extent { default, spec_id: None }))
            }
            (Opcode::ExecutionModeId, ExecutionMode::LocalSizeId) => {
                Some(last_three(i).map(constant))
            }
            _ => None,
        }
    })
}
