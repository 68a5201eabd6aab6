//! Reading the declarations of a binary.

use std::collections::BTreeMap;

use spirel_grammar::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, Opcode, StorageClass,
};

use super::index::{Index, Instruction};
use super::{Binding, DecodeError, EntryPoint, Requirements, Scalar, Shader, Specializable};

impl Shader {
    /// Reads the declarations of a binary. It does not validate the functions.
    pub fn decode(words: &[u32]) -> Result<Self, DecodeError> {
        let index = Index::new(words)?;
        let binding_bound = index
            .all(Opcode::Decorate)
            .filter(|i| i.word(1) == Decoration::Binding.0)
            .fold(0, |bound, i| bound.max(i.word(2) as usize + 1));
        let requirements = Requirements::from_index(&index, words);
        let is_for_opencl = requirements.is_for_opencl();
        let entry_points = index
            .all(Opcode::EntryPoint)
            .filter_map(|i| match ExecutionModel(i.word(0)) {
                ExecutionModel::GLCompute if !is_for_opencl => Some(entry_point(&index, i)),
                ExecutionModel::Kernel if is_for_opencl => Some(opencl_kernel(&index, i)),
                _ => None,
            })
            .collect::<Result<_, _>>()?;
        let addressing = index.all(Opcode::MemoryModel).next().map(|i| AddressingModel(i.word(0)));
        Ok(Self {
            address_bits: match addressing {
                Some(AddressingModel::Physical32) => 32,
                Some(AddressingModel::Physical64) => 64,
                _ => 0,
            },
            words: words.to_vec(),
            requirements,
            spec_constants: spec_constants(&index),
            binding_bound,
            entry_points,
        })
    }
}

fn spec_constants(index: &Index) -> BTreeMap<u32, Scalar> {
    let opcodes = [Opcode::SpecConstant, Opcode::SpecConstantTrue, Opcode::SpecConstantFalse];
    let id_and_type = |i: &Instruction| {
        let spec_id = index.decoration(i.word(1), Decoration::SpecId)?;
        Some((spec_id, index.scalar(i.word(0))?))
    };
    opcodes.into_iter().flat_map(|opcode| index.all(opcode)).filter_map(id_and_type).collect()
}

fn entry_point(index: &Index, declaration: &Instruction) -> Result<EntryPoint, DecodeError> {
    let function = declaration.word(1);
    let name = declaration.string(2);
    let workgroup_size = workgroup_size(index, function).ok_or_else(|| {
        DecodeError::Malformed(format!("the entry point '{name}' has no workgroup size"))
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
            let descriptor = index
                .descriptor(pointee, class)
                .ok_or_else(|| DecodeError::Unbindable { entry_point: name.clone(), binding })?;
            bindings.push(Binding { set, binding, descriptor });
        }
    }
    bindings.sort_by_key(|b| (b.set, b.binding));
    // Variables that alias one buffer share its descriptor.
    bindings.dedup_by_key(|b| (b.set, b.binding));
    let workgroup_size = Some(workgroup_size);
    Ok(EntryPoint { name, bindings, push_constants, workgroup_size, workgroup_bytes })
}

fn opencl_kernel(index: &Index, declaration: &Instruction) -> Result<EntryPoint, DecodeError> {
    let function = declaration.word(1);
    let name = declaration.string(2);
    let bind = |(position, ty)| {
        let unpassable = || DecodeError::Unpassable { entry_point: name.clone(), position };
        let descriptor = index.parameter(ty).ok_or_else(unpassable)?;
        Ok(Binding { set: 0, binding: position, descriptor })
    };
    let bindings =
        (0..).zip(index.parameter_types(function)).map(bind).collect::<Result<_, _>>()?;
    let workgroup_bytes = (index.variables_reached_from(function).into_iter())
        .filter(|variable| variable.word(2) == StorageClass::Workgroup.0)
        .map(|variable| index.block(index.pointee(variable)).bytes)
        .fold(0, u64::saturating_add);
    let workgroup_size = workgroup_size(index, function);
    Ok(EntryPoint { name, bindings, push_constants: None, workgroup_size, workgroup_bytes })
}

fn workgroup_size(index: &Index, function: u32) -> Option<[Specializable; 3]> {
    let constant = |id| Specializable {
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
                Some(last_three(i).map(Specializable::fixed))
            }
            (Opcode::ExecutionModeId, ExecutionMode::LocalSizeId) => {
                Some(last_three(i).map(constant))
            }
            _ => None,
        }
    })
}
