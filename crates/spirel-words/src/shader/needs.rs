//! Reading what a binary needs of a device.

use rustc_hash::FxHashMap;
use spirel_grammar::{Capability, Kind, Opcode, StorageClass, Version};

use super::index::{HEADER_WORDS, Index, Instruction};
use super::{DEBUG_PRINTF, DecodeError, Matrix, Requirements, Scalar, ScalarKind, VulkanNeed};

impl Requirements {
    /// Of most binaries, this decodes only the first instructions.
    pub fn of(words: &[u32]) -> Result<Self, DecodeError> {
        let telling = words.get(..telling_length(words)).unwrap_or(words);
        Ok(Self::from_index(&Index::new(telling)?, words))
    }

    pub(super) fn from_index(index: &Index, words: &[u32]) -> Self {
        let matrix_types = index.all(Opcode::TypeCooperativeMatrixKHR);
        let mut this = Self {
            version: Version((words[1] >> 8) as u8),
            capabilities: index.all(Opcode::Capability).map(|i| Capability(i.word(0))).collect(),
            extensions: index.all(Opcode::Extension).map(|i| i.string(0)).collect(),
            undeclared: Vec::new(),
            matrices: matrix_types.filter_map(|i| matrix(index, i.word(0))).collect(),
            products: Vec::new(),
            prints: index.all(Opcode::ExtInstImport).any(|i| i.string(1) == DEBUG_PRINTF),
        };
        if index.all(Opcode::ExecutionModeId).next().is_some() {
            this.undeclared.push(VulkanNeed::local_size_id());
        }
        if index.instructions.iter().any(|i| depends_on_types(i.opcode)) {
            this.add_uses(index);
        }
        this
    }

    fn add_uses(&mut self, index: &Index) {
        let has_type = |i: &&Instruction| {
            let first = i.opcode.info().and_then(|info| info.operands().first());
            first.is_some_and(|operand| operand.kind == Kind::IdResultType)
        };
        let typed = index.instructions.iter().filter(has_type);
        let types: FxHashMap<u32, u32> = typed.map(|i| (i.word(1), i.word(0))).collect();
        let type_of = |id| types.get(&id).copied().unwrap_or(0);

        for i in index.instructions.iter().filter(|i| depends_on_types(i.opcode)) {
            match i.opcode {
                Opcode::CooperativeMatrixMulAddKHR => {
                    if let [Some(a), Some(b), Some(c)] =
                        [2, 3, 4].map(|at| matrix(index, type_of(i.word(at))))
                    {
                        add_once(&mut self.products, Some([a, b, c]));
                    }
                }
                opcode if is_atomic(opcode) => {
                    let (pointer, value) = match opcode {
                        Opcode::AtomicStore => (i.word(0), type_of(i.word(3))),
                        _ => (i.word(2), i.word(0)),
                    };
                    let class = index.globals.get(&type_of(pointer)).map(|ty| ty.word(1));
                    let need = (index.scalar(value).zip(class)).and_then(|(it, class)| {
                        VulkanNeed::of_atomic(opcode, it, StorageClass(class))
                    });
                    add_once(&mut self.undeclared, need);
                }
                _ if lane_of(index, i.word(0)).is_some_and(is_extended) => {
                    add_once(&mut self.undeclared, Some(VulkanNeed::subgroup_types()));
                }
                _ => {}
            }
        }
    }
}

fn add_once<T: PartialEq>(all: &mut Vec<T>, one: Option<T>) {
    let new = one.filter(|one| !all.contains(one));
    all.extend(new);
}

fn is_atomic(opcode: Opcode) -> bool {
    (Opcode::AtomicLoad.0..=Opcode::AtomicXor.0).contains(&opcode.0)
        || matches!(opcode, Opcode::AtomicFAddEXT | Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT)
}

/// Whether what the instruction needs of a device depends on the types of its operands.
fn depends_on_types(opcode: Opcode) -> bool {
    is_atomic(opcode)
        || (Opcode::GroupNonUniformElect.0..=Opcode::GroupNonUniformQuadSwap.0).contains(&opcode.0)
        || matches!(opcode, Opcode::GroupNonUniformRotateKHR | Opcode::CooperativeMatrixMulAddKHR)
}

/// The words before the first function, or all if a function has more to tell.
fn telling_length(words: &[u32]) -> usize {
    let mut end = None;
    let mut at = HEADER_WORDS;
    while let Some(&first) = words.get(at) {
        let opcode = Opcode(first as u16);
        if depends_on_types(opcode) || opcode == Opcode::TypeCooperativeMatrixKHR {
            return words.len();
        }
        // Decorations and types follow all that a binary declares of itself.
        if matches!(opcode, Opcode::Decorate | Opcode::TypeVoid | Opcode::Function) {
            end.get_or_insert(at);
        }
        at += (first >> 16).max(1) as usize;
    }
    end.unwrap_or(words.len())
}

fn lane_of(index: &Index, ty: u32) -> Option<Scalar> {
    let vector = index.globals.get(&ty).filter(|i| i.opcode == Opcode::TypeVector);
    index.scalar(vector.map_or(ty, |vector| vector.word(1)))
}

/// Whether subgroup operations on it are a feature of their own.
fn is_extended(scalar: Scalar) -> bool {
    scalar.bits < 32 || scalar.bits == 64 && scalar.kind != ScalarKind::Float
}

fn matrix(index: &Index, ty: u32) -> Option<Matrix> {
    let i = index.globals.get(&ty).filter(|i| i.opcode == Opcode::TypeCooperativeMatrixKHR)?;
    let fixed = |at: usize| {
        let constant = index.globals.get(&i.word(at))?;
        (constant.opcode == Opcode::Constant).then(|| constant.word(2))
    };
    let scalar = index.scalar(i.word(1))?;
    Some(Matrix { rows: fixed(3)?, columns: fixed(4)?, role: fixed(5)?, scalar })
}
