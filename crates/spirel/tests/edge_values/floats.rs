//! The float ops of `arith` and `math` whose result is exactly defined.

use spirel::run::Scalar;
use spirel_ir::FloatKind;

use crate::{Case, Table, Text};

/// None where MLIR allows several results.
type Reference = fn(f64, f64) -> Option<f64>;

/// Gives 1 where the ops leave `%t` true, and else 0.
macro_rules! truth {
    ($($text:literal),+) => {
        concat!("%t = ", $($text,)+ " : $T; %r = arith.uitofp %t : $<i1> to $T")
    };
}

macro_rules! compare {
    ($predicate:literal) => {
        truth!("arith.cmpf ", $predicate, ", %a, %b")
    };
}

fn number(truth: bool) -> Option<f64> {
    Some(truth.into())
}

fn unordered(a: f64, b: f64) -> bool {
    a.is_nan() || b.is_nan()
}

fn extreme(a: f64, b: f64, pick_b: bool) -> Option<f64> {
    Some(if unordered(a, b) {
        f64::NAN
    } else if pick_b {
        b
    } else {
        a
    })
}

const CASES: &[(Text, Reference)] = &[
    ("%r = arith.addf %a, %b : $T", |a, b| Some(a + b)),
    ("%r = arith.subf %a, %b : $T", |a, b| Some(a - b)),
    ("%r = arith.mulf %a, %b : $T", |a, b| Some(a * b)),
    ("%r = arith.remf %a, %b : $T", |a, b| Some(a % b)),
    ("%r = arith.negf %a : $T", |a, _| Some(-a)),
    ("%r = arith.maximumf %a, %b : $T", |a, b| extreme(a, b, a.total_cmp(&b).is_lt())),
    ("%r = arith.minimumf %a, %b : $T", |a, b| extreme(a, b, a.total_cmp(&b).is_gt())),
    ("%r = arith.maxnumf %a, %b : $T", |a, b| (a != b).then(|| a.max(b))),
    ("%r = arith.minnumf %a, %b : $T", |a, b| (a != b).then(|| a.min(b))),
    ("%r = math.absf %a : $T", |a, _| Some(a.abs())),
    ("%r = math.copysign %a, %b : $T", |a, b| Some(a.copysign(b))),
    ("%r = math.floor %a : $T", |a, _| Some(a.floor())),
    ("%r = math.ceil %a : $T", |a, _| Some(a.ceil())),
    ("%r = math.trunc %a : $T", |a, _| Some(a.trunc())),
    ("%r = math.round %a : $T", |a, _| Some(a.round())),
    ("%r = math.roundeven %a : $T", |a, _| Some(a.round_ties_even())),
    (truth!("math.isnan %a"), |a, _| number(a.is_nan())),
    (truth!("math.isinf %a"), |a, _| number(a.is_infinite())),
    (truth!("math.isfinite %a"), |a, _| number(a.is_finite())),
    (truth!("math.isnormal %a"), |a, _| number(a.is_normal())),
    (compare!("oeq"), |a, b| number(a == b)),
    (compare!("one"), |a, b| number(a != b && !unordered(a, b))),
    (compare!("olt"), |a, b| number(a < b)),
    (compare!("oge"), |a, b| number(a >= b)),
    (compare!("ord"), |a, b| number(!unordered(a, b))),
    (compare!("ueq"), |a, b| number(a == b || unordered(a, b))),
    (compare!("une"), |a, b| number(a != b)),
    (compare!("ule"), |a, b| number(a <= b || unordered(a, b))),
    (compare!("ugt"), |a, b| number(a > b || unordered(a, b))),
    (compare!("uno"), |a, b| number(unordered(a, b))),
];

pub fn table(element: &'static str) -> Table {
    let kind = FloatKind::from_name(element).unwrap();
    let sizes = [0.0, 0.1, 0.5, 1.0, 2.5, 3.0, 1000.25, 60_000.0, f64::INFINITY];
    let edges = sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]);
    let case = |&(text, reference): &(Text, Reference)| Case {
        text,
        accepts: Box::new(move |a, b, result| {
            reference(kind.decode(a.into()), kind.decode(b.into())).is_none_or(|expected| {
                let both_nan = expected.is_nan() && kind.decode(result.into()).is_nan();
                both_nan || kind.encode(expected) == result.into()
            })
        }),
    };
    Table {
        element,
        scalar: Scalar::Float(kind.width()),
        values: edges.map(|edge| kind.encode(edge) as u64).collect(),
        cases: CASES.iter().map(case).collect(),
    }
}
