//! The sizes of tensors, worked out from their operands, so that asking for one stores no tensor.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, arith, cf, tensor};
use spirel_ir::{Body, Builder, DYNAMIC, Op, Type, Value};

use super::index::View;

/// The sizes of the ranked tensors that one block has used so far.
#[derive(Default)]
pub(super) struct Sizes {
    known: FxHashMap<Value, MixedList>,
    /// For a size that an assertion has found to equal another, that one.
    asserted: FxHashMap<Value, Mixed>,
}

impl Sizes {
    /// Those of a tensor that a producer has read or made.
    pub fn known(&self, tensor: Value) -> MixedList {
        self.known[&tensor].clone()
    }

    /// Notes what holds after `assertion`.
    pub fn assume(&mut self, assertion: cf::Assert) {
        let body = assertion.body;
        let Some(test) = body.defined_by::<arith::CmpI>(assertion.operand(0)) else { return };
        let [left, right] =
            [test.lhs(), test.rhs()].map(|it| self.canonical(body, Mixed::of(body, it)));
        if test.predicate() == arith::CmpIPredicate::Eq
            && left != right
            && let (Mixed::Dynamic(size), other) | (other, Mixed::Dynamic(size)) = (right, left)
        {
            self.asserted.insert(size, other);
        }
    }

    /// The same for all sizes that are known to be equal.
    fn canonical(&self, body: &Body, mut size: Mixed) -> Mixed {
        while let Mixed::Dynamic(value) = size {
            let is_exact = |cast: &arith::IndexCast| {
                [cast.operand_type(0), cast.result_type()].contains(&Type::I64)
            };
            size = match (body.defined_by(value).filter(is_exact), self.asserted.get(&value)) {
                (Some(cast), _) => Mixed::of(body, cast.operand(0)),
                (None, Some(&other)) => other,
                (None, None) => break,
            };
        }
        size
    }

    pub fn are_equal(&self, body: &Body, left: Mixed, right: Mixed) -> bool {
        self.canonical(body, left) == self.canonical(body, right)
    }

    /// The view that lists the same elements in another shape. The last dimensions stay apart as far
    /// as they are equal, and so need no division.
    pub fn regroup(&self, body: &Body, view_sizes: MixedList, source_sizes: MixedList) -> View {
        let pairs = view_sizes.iter().rev().zip(source_sizes.iter().rev());
        let equal =
            pairs.take_while(|&(&view, &source)| self.are_equal(body, view, source)).count();
        let [view, source] = [&view_sizes, &source_sizes].map(|sizes| sizes.len() - equal);
        let last =
            (0..equal).map(|dim| (view + dim..view + dim + 1, source + dim..source + dim + 1));
        let groups = [(0..view, 0..source)].into_iter().chain(last).collect();
        View::Regroup { groups, view_sizes, source_sizes }
    }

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
