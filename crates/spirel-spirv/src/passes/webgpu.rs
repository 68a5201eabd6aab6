//! Expands the ops that WebGPU's shading language lacks.

use crate as spirv;
use spirel_ir::pass::Pass;
use spirel_ir::prelude::*;

use super::rewrites::rewrite_and_fold;

pub static WEBGPU_PREPARE: Pass = Pass {
    anchor: super::ON_MODULE,
    ..Pass::new(
        "spirv-webgpu-prepare",
        "Expands 32-bit extended products and carries into plain arithmetic, and makes `spirv.IsInf` and `spirv.IsNan` false, as WebGPU assumes.",
        |run| rewrite_and_fold(run, expand),
    )
};

fn expand(b: &mut Builder, id: Op) -> Option<()> {
    let op = b.op(id);
    if !matches!(op.kind(), spirv::IsInf::KIND | spirv::IsNan::KIND) {
        return expand_extended_arithmetic(b, id);
    }
    let ty = op.result_type();
    let never = spirv::Constant::build(b, ty, b.cx.splat(ty, Attr::FALSE));
    b.replace_op(id, &[never]);
    Some(())
}

/// Replaces an extended product or sum of 32-bit words by plain arithmetic. None for another op.
pub fn expand_extended_arithmetic(b: &mut Builder, id: Op) -> Option<()> {
    let op = b.op(id);
    let kind = op.kind();
    let ty = op.result_types().next()?;
    let &[x, y] = op.operands() else { return None };
    let word = Some(b.ty(x)).filter(|word| word.scalar(b.cx).int_width(b.cx) == Some(32))?;
    let mut words = Words { b, ty: word };
    let halves = match kind {
        spirv::IAddCarry::KIND => words.sum(x, y),
        spirv::UMulExtended::KIND => words.product(x, y, false),
        spirv::SMulExtended::KIND => words.product(x, y, true),
        _ => return None,
    };
    let pair = spirv::CompositeConstruct::build(b, ty, &halves);
    b.replace_op(id, &[pair]);
    Some(())
}

/// A 16-bit digit in the low half of a word; none where it is known to be 0.
type Digit = Option<Value>;

/// Builds arithmetic on one type of 32-bit words.
struct Words<'a, 'b> {
    b: &'a mut Builder<'b>,
    ty: Type,
}

impl Words<'_, '_> {
    fn constant(&mut self, number: i64) -> Value {
        let cx = self.b.cx;
        spirv::Constant::build(
            self.b,
            self.ty,
            cx.splat(self.ty, cx.int(self.ty.scalar(cx), number)),
        )
    }

    fn apply(&mut self, def: &'static OpDef, x: Value, y: Value) -> Value {
        self.b.simple(def, self.ty, &[x, y])
    }

    fn with_constant(&mut self, def: &'static OpDef, x: Value, number: i64) -> Value {
        let y = self.constant(number);
        self.apply(def, x, y)
    }

    fn low(&mut self, x: Value) -> Value {
        self.with_constant(spirv::BitwiseAnd::DEF, x, 0xFFFF)
    }

    fn high(&mut self, x: Value) -> Value {
        self.with_constant(spirv::ShiftRightLogical::DEF, x, 16)
    }

    fn add(&mut self, x: Digit, y: Value) -> Value {
        x.map_or(y, |x| self.apply(spirv::IAdd::DEF, x, y))
    }

    fn sum(&mut self, x: Value, y: Value) -> [Value; 2] {
        let sum = self.add(Some(x), y);
        let one = self.constant(1);
        let zero = self.constant(0);
        let wrapped =
            spirv::ULessThan::build(self.b, self.ty.with_element(self.b.cx, Type::I1), sum, x);
        [sum, spirv::Select::build(self.b, self.ty, wrapped, one, zero)]
    }

    /// The digits of a word that is extended to 64 bits, the least first.
    fn digits(&mut self, x: Value, is_signed: bool) -> [Digit; 4] {
        let low = self.low(x);
        let high = self.high(x);
        let sign = is_signed.then(|| self.with_constant(spirv::ShiftRightArithmetic::DEF, x, 16));
        let sign = sign.map(|extended| self.high(extended));
        [Some(low), Some(high), sign, sign]
    }

    /// Long multiplication: the product of two digits and two carries fits a word.
    fn product(&mut self, x: Value, y: Value, is_signed: bool) -> [Value; 2] {
        let xs = self.digits(x, is_signed);
        let ys = self.digits(y, is_signed);
        let mut sums = [None; 4];
        for (i, j) in (0..4).flat_map(|i| (0..4 - i).map(move |j| (i, j))) {
            let Some((x, y)) = xs[i].zip(ys[j]) else { continue };
            let product = self.apply(spirv::IMul::DEF, x, y);
            let sum = self.add(sums[i + j], product);
            sums[i + j] = Some(self.low(sum));
            if i + j < 3 {
                let carry = self.high(sum);
                sums[i + j + 1] = Some(self.add(sums[i + j + 1], carry));
            }
        }
        let sums = sums.map(|digit| digit.expect("each digit takes a product or a carry"));
        [0, 2].map(|at| {
            let high = self.with_constant(spirv::ShiftLeftLogical::DEF, sums[at + 1], 16);
            self.apply(spirv::BitwiseOr::DEF, sums[at], high)
        })
    }
}
