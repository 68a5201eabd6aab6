//! The sizes of tensors, worked out from their operands, so that asking for one stores no tensor.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, tensor};
use spirel_ir::{Builder, DYNAMIC, Op, Type, Value};

/// The sizes of the ranked tensors that one block has used so far.
#[derive(Default)]
pub(super) struct Sizes {
    known: FxHashMap<Value, MixedList>,
}

impl Sizes {
    /// Any op that this needs goes where `b` stands, which must only move forward.
    pub fn of(&mut self, b: &mut Builder, tensor: Value) -> MixedList {
        let ask = || {
            let shape = b.ty(tensor).shape(b.cx).expect("the tensor is ranked");
            let size = |(dim, &size): (usize, &i64)| {
                if size != DYNAMIC {
                    return Mixed::Static(size);
                }
                let dim = b.index(dim as i64);
                Mixed::Dynamic(b.simple(tensor::Dim::DEF, Type::INDEX, &[tensor, dim]))
            };
            shape.iter().enumerate().map(size).collect()
        };
        self.known.entry(tensor).or_insert_with(ask).clone()
    }

    /// Notes the sizes of the results of `op`, and answers each `tensor.dim` of those.
    pub fn define(&mut self, b: &mut Builder, op: Op, sizes: &MixedList) {
        for result in b.op(op).results() {
            self.known.insert(result, sizes.clone());
            let questions = b.users(result).filter(|user| user.kind() == tensor::Dim::KIND);
            let questions: SmallVec<[(Op, Mixed); 2]> = questions
                .filter_map(|question| {
                    let dim = b.constant_int(question.operand(1))?;
                    Some((question.id, *sizes.get(usize::try_from(dim).ok()?)?))
                })
                .collect();
            for (question, size) in questions {
                let size = size.to_value(b);
                b.replace_op(question, &[size]);
            }
        }
    }
}

/// `sizes`, with the numbers that `shape` states in place of values.
pub(super) fn refined(b: &Builder, shape: &[i64], sizes: &[Mixed]) -> MixedList {
    let refine = |(&stated, size): (&i64, &Mixed)| {
        if stated == DYNAMIC { size.folded(b) } else { Mixed::Static(stated) }
    };
    shape.iter().zip(sizes).map(refine).collect()
}
