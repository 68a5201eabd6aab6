//! The integer ops of `arith` and `math`.

use spirel::run::Scalar;

use crate::{Case, Table, Text};

/// An operand, read both ways.
#[derive(Clone, Copy)]
struct Int {
    s: i128,
    u: i128,
    width: u32,
}

/// None where the op is undefined.
type Reference = fn(Int, Int) -> Option<i128>;

impl Int {
    fn new(bits: u64, width: u32) -> Self {
        let raised = i128::from(bits) << (128 - width);
        Self { s: raised >> (128 - width), u: bits.into(), width }
    }

    /// It as a signed divisor of `a`, unless it is zero or the quotient overflows.
    fn dividing(self, a: Self) -> Option<i128> {
        (self.s != 0 && a.s / self.s < 1 << (self.width - 1)).then_some(self.s)
    }

    fn shift(self) -> Option<i128> {
        (self.u < self.width.into()).then_some(self.u)
    }
}

fn floor(a: i128, b: i128) -> i128 {
    (a * b.signum()).div_euclid(b.abs())
}

macro_rules! binary {
    ($op:literal) => {
        concat!("%r = arith.", $op, " %a, %b : $T")
    };
}

macro_rules! compare {
    ($predicate:literal) => {
        concat!(
            "%t = arith.cmpi ",
            $predicate,
            ", %a, %b : $T; %r = arith.select %t, %a, %b : $<i1>, $T"
        )
    };
}

fn choose(condition: bool, a: Int, b: Int) -> Option<i128> {
    Some(if condition { a.u } else { b.u })
}

const ANY_TYPE: &[(Text, Reference)] = &[
    (binary!("addi"), |a, b| Some(a.s + b.s)),
    (binary!("subi"), |a, b| Some(a.s - b.s)),
    (binary!("muli"), |a, b| Some(a.s * b.s)),
    (binary!("andi"), |a, b| Some(a.u & b.u)),
    (binary!("ori"), |a, b| Some(a.u | b.u)),
    (binary!("xori"), |a, b| Some(a.u ^ b.u)),
    (binary!("divsi"), |a, b| Some(a.s / b.dividing(a)?)),
    (binary!("divui"), |a, b| a.u.checked_div(b.u)),
    (binary!("remsi"), |a, b| a.s.checked_rem(b.s)),
    (binary!("remui"), |a, b| a.u.checked_rem(b.u)),
    (binary!("floordivsi"), |a, b| Some(floor(a.s, b.dividing(a)?))),
    (binary!("ceildivsi"), |a, b| Some(-floor(-a.s, b.dividing(a)?))),
    (binary!("ceildivui"), |a, b| (a.u + b.u - 1).checked_div(b.u)),
    (binary!("minsi"), |a, b| Some(a.s.min(b.s))),
    (binary!("maxsi"), |a, b| Some(a.s.max(b.s))),
    (binary!("minui"), |a, b| Some(a.u.min(b.u))),
    (binary!("maxui"), |a, b| Some(a.u.max(b.u))),
    (binary!("shli"), |a, b| Some(a.u << b.shift()?)),
    (binary!("shrsi"), |a, b| Some(a.s >> b.shift()?)),
    (binary!("shrui"), |a, b| Some(a.u >> b.shift()?)),
    (compare!("slt"), |a, b| choose(a.s < b.s, a, b)),
    (compare!("sge"), |a, b| choose(a.s >= b.s, a, b)),
    (compare!("ule"), |a, b| choose(a.u <= b.u, a, b)),
    (compare!("ugt"), |a, b| choose(a.u > b.u, a, b)),
    ("%t = arith.addi %a, %b : $T; %r = arith.maxui %t, %b : $T", |a, b| {
        Some(((a.u + b.u) % (1 << a.width)).max(b.u))
    }),
    ("%r, %t = arith.addui_extended %a, %b : $T, $<i1>", |a, b| Some(a.u + b.u)),
    (
        "%t:2 = arith.addui_extended %a, %b : $T, $<i1>; %r = arith.select %t#1, %a, %b : $<i1>, $T",
        |a, b| choose((a.u + b.u) >> a.width != 0, a, b),
    ),
    ("%t, %r = arith.mulsi_extended %a, %b : $T", |a, b| Some((a.s * b.s) >> a.width)),
    ("%t, %r = arith.mului_extended %a, %b : $T", |a, b| Some(a.u.wrapping_mul(b.u) >> a.width)),
    ("%r = math.absi %a : $T", |a, _| Some(a.s.abs())),
    ("%r = math.ctpop %a : $T", |a, _| Some(a.u.count_ones().into())),
    ("%r = math.cttz %a : $T", |a, _| Some(a.u.trailing_zeros().min(a.width).into())),
    ("%r = math.ctlz %a : $T", |a, _| Some((a.u.leading_zeros() + a.width - 128).into())),
];

const NARROW: &[(Text, Reference)] = &[
    (
        "%t = arith.sitofp %a : $T to $<f32>; %t2 = arith.uitofp %b : $T to $<f32>
         %t3 = arith.cmpf olt, %t, %t2 : $<f32>; %r = arith.select %t3, %a, %b : $<i1>, $T",
        |a, b| choose(a.s < b.u, a, b),
    ),
    (
        "%t = arith.extsi %a : $T to $<i32>; %t2 = arith.extui %b : $T to $<i32>
         %t3 = arith.divsi %t, %t2 : $<i32>; %r = arith.trunci %t3 : $<i32> to $T",
        |a, b| a.s.checked_div(b.u),
    ),
    (
        "%t = arith.index_cast %a : $T to $<index>; %t2 = arith.index_castui %b : $T to $<index>
         %t3 = arith.minsi %t, %t2 : $<index>; %r = arith.index_cast %t3 : $<index> to $T",
        |a, b| Some(a.s.min(b.u)),
    ),
];

pub fn table(element: &'static str) -> Table {
    let width = element[1..].parse().unwrap_or(32);
    let (mask, lowest) = (u64::MAX >> (64 - width), 1_i64 << (width - 1));
    let edges = [0, 1, 2, 3, 7, -1, -2, -7, 100, i64::from(width) - 1, lowest, lowest | 1, !lowest];
    let case = |&(text, reference): &(Text, Reference)| Case {
        text,
        accepts: Box::new(move |a, b, result| {
            let expected = reference(Int::new(a, width), Int::new(b, width));
            expected.is_none_or(|expected| expected as u64 & mask == result)
        }),
    };
    Table {
        element,
        scalar: if width == 1 { Scalar::Bool } else { Scalar::Signed(width) },
        values: edges.iter().map(|&edge| edge as u64 & mask).collect(),
        cases: ANY_TYPE.iter().chain(if width < 32 { NARROW } else { &[] }).map(case).collect(),
    }
}
