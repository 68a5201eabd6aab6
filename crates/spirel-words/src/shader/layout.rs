//! The sizes of a binary's types, and the descriptors that they call for.

use spirel_grammar::{Decoration, Dim, ImageFormat, Opcode, StorageClass};

use super::index::{Index, Instruction};
use super::{Block, Descriptor, Image, Scalar, ScalarKind};

/// The size of a type, and the type of its numbers if they have just one.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    bytes: u64,
    element: Option<Scalar>,
}

impl<'a> Index<'a> {
    pub(super) fn scalar(&self, ty: u32) -> Option<Scalar> {
        let i = self.globals.get(&ty)?;
        let (kind, bits) = match i.opcode {
            // A boolean is specialized as a `VkBool32`.
            Opcode::TypeBool => (ScalarKind::Bool, 32),
            Opcode::TypeInt if i.word(2) == 1 => (ScalarKind::Signed, i.word(1)),
            Opcode::TypeInt => (ScalarKind::Unsigned, i.word(1)),
            Opcode::TypeFloat if i.operands == [ty, 16, 0] => (ScalarKind::BFloat, 16),
            Opcode::TypeFloat => (ScalarKind::Float, i.word(1)),
            _ => return None,
        };
        matches!(bits, 8 | 16 | 32 | 64).then_some(Scalar { kind, bits })
    }

    /// The footprint of the type that `i` declares, from those of earlier types.
    pub(super) fn footprint(&self, i: &Instruction) -> Option<Footprint> {
        let id = i.word(0);
        let of = |ty| self.footprints.get(&ty).copied().unwrap_or_default();
        let repeated = |count: u32| {
            let Footprint { bytes, element } = of(i.word(1));
            let stride = self.decoration(id, Decoration::ArrayStride).map_or(bytes, u64::from);
            Footprint { bytes: stride.saturating_mul(count.into()), element }
        };
        Some(match i.opcode {
            Opcode::TypeBool | Opcode::TypeInt | Opcode::TypeFloat => {
                let scalar = self.scalar(id)?;
                Footprint { bytes: (scalar.bits / 8).into(), element: Some(scalar) }
            }
            Opcode::TypeVector | Opcode::TypeMatrix => repeated(i.word(2)),
            Opcode::TypeArray => repeated(self.constant(i.word(2)).unwrap_or(0)),
            Opcode::TypeRuntimeArray => repeated(0),
            Opcode::TypeStruct => {
                let mut whole = Footprint { bytes: 0, element: of(i.word(1)).element };
                for (member, &ty) in (0..).zip(i.operands.iter().skip(1)) {
                    let offset = self.member_offset(id, member).map_or(whole.bytes, u64::from);
                    whole.bytes = whole.bytes.max(offset.saturating_add(of(ty).bytes));
                    whole.element = whole.element.filter(|&first| of(ty).element == Some(first));
                }
                whole
            }
            _ => return None,
        })
    }

    /// The type of what a variable holds.
    pub(super) fn pointee(&self, variable: Instruction<'a>) -> u32 {
        match self.globals.get(&variable.word(0)) {
            Some(pointer) if pointer.opcode == Opcode::TypePointer => pointer.word(2),
            _ => variable.word(3),
        }
    }

    pub(super) fn block(&self, ty: u32) -> Block {
        let Footprint { bytes, element } = self.footprints.get(&ty).copied().unwrap_or_default();
        let members = self.globals.get(&ty).filter(|i| i.opcode == Opcode::TypeStruct);
        let scalars = members.and_then(|i| {
            let member = |(at, &member)| Some((self.member_offset(ty, at)?, self.scalar(member)?));
            (0..).zip(i.operands.iter().skip(1)).map(member).collect()
        });
        Block { bytes, element, scalars: scalars.unwrap_or_default() }
    }

    pub(super) fn descriptor(&self, ty: u32, class: StorageClass) -> Option<Descriptor> {
        let i = self.globals.get(&ty)?;
        let is_storage = class == StorageClass::StorageBuffer
            || self.decoration(ty, Decoration::BufferBlock).is_some();
        Some(match i.opcode {
            Opcode::TypeStruct if is_storage => Descriptor::StorageBuffer(self.block(ty)),
            Opcode::TypeStruct => Descriptor::UniformBuffer(self.block(ty)),
            Opcode::TypeSampler => Descriptor::Sampler,
            Opcode::TypeSampledImage => Descriptor::CombinedImageSampler(self.image(i.word(1))?),
            Opcode::TypeImage if i.word(6) == 2 => Descriptor::StorageImage(self.image(ty)?),
            Opcode::TypeImage => Descriptor::SampledImage(self.image(ty)?),
            _ => return None,
        })
    }

    /// How a host passes a parameter of this type to an OpenCL kernel.
    pub(super) fn parameter(&self, ty: u32) -> Option<Descriptor> {
        let i = self.globals.get(&ty)?;
        match i.opcode {
            Opcode::TypeInt | Opcode::TypeFloat => Some(Descriptor::Value(self.block(ty))),
            Opcode::TypeVector => {
                // Three lanes take the room of four.
                let block = self.block(ty);
                let bytes = block.bytes.checked_next_power_of_two()?;
                Some(Descriptor::Value(Block { bytes, ..block }))
            }
            Opcode::TypePointer => {
                let classes = [StorageClass::CrossWorkgroup, StorageClass::UniformConstant];
                let is_buffer = classes.contains(&StorageClass(i.word(1)));
                is_buffer.then(|| Descriptor::StorageBuffer(self.block(i.word(2))))
            }
            _ => None,
        }
    }

    fn image(&self, ty: u32) -> Option<Image> {
        // Neither arrayed nor multisampled.
        let &[_, sampled, dim, _, 0, 0, _, format, ..] = self.globals.get(&ty)?.operands else {
            return None;
        };
        (dim < Dim::Cube.0).then_some(Image {
            rank: dim as usize + 1,
            sampled: self.scalar(sampled)?.kind,
            format: ImageFormat(format),
        })
    }
}
