//! Each float function on a Vulkan device, against `f64` on the host. `docs/numerics.md` states
//! the same bounds.

use libtest_mimic::{Failed, Trial};
use spirel::Module;
use spirel::run::{Argument, Array, Device, Runner};

use crate::number::{F32, F64, Type};
use crate::references::FLOAT_OPS;

/// An op, the largest magnitude of its sampled operands, and the relative error that is allowed in
/// `f32` and in `f64`, in units of the last place.
const BOUNDS: &[(&str, f64, [f64; 2])] = &[
    ("math.exp", 80.0, [200.0, 2.0]),
    ("math.exp2", 120.0, [200.0, 2.0]),
    ("math.expm1", 10.0, [32.0, 4.0]),
    ("math.log", 1e30, [4.0, 2.0]),
    ("math.log2", 1e30, [4.0, 2.0]),
    ("math.log10", 1e30, [4.0, 2.0]),
    ("math.log1p", 1e30, [16.0, 4.0]),
    ("math.sin", 3.0, [4096.0, 2.0]),
    ("math.cos", 3.0, [4096.0, 2.0]),
    ("math.tan", 1.0, [16384.0, 4.0]),
    ("math.asin", 1.0, [8.0, 4.0]),
    ("math.acos", 1.0, [8.0, 4.0]),
    ("math.atan", 1e30, [8.0, 4.0]),
    ("math.atan2", 1e6, [8.0, 4.0]),
    ("math.sinh", 10.0, [32.0, 4.0]),
    ("math.cosh", 10.0, [32.0, 4.0]),
    ("math.tanh", 1e30, [32.0, 4.0]),
    ("math.asinh", 1e30, [16.0, 4.0]),
    ("math.acosh", 1e30, [16.0, 4.0]),
    ("math.atanh", 1.0, [16.0, 4.0]),
    ("math.erf", 10.0, [16.0, 4.0]),
    ("math.erfc", 8.0, [200.0, 64.0]),
    ("math.cbrt", 1e30, [4.0, 2.0]),
    ("math.powf", 4.0, [200.0, 64.0]),
    ("math.round", 1e9, [0.0, 0.0]),
    ("arith.remf", 1e9, [0.0, 0.0]),
];

/// Of these, a result below 1 counts as 1, as the error is absolute there.
const ABSOLUTE: &[&str] =
    &["math.log", "math.log2", "math.log10", "math.sin", "math.cos", "math.tan"];

const EDGES: [f64; 11] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 2.5, -3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

const SAMPLES: usize = 2048;

pub fn trials() -> Vec<Trial> {
    let trial = |&(op, reach, [single, double]): &(&'static str, f64, [f64; 2])| {
        crate::on_vulkan(format!("accuracy of {op}"), move || {
            check(op, F32, reach, single).and_then(|()| check(op, F64, reach, double))
        })
    };
    let of_large_angles = |(op, ulps): (&'static str, f64)| {
        crate::on_vulkan(format!("accuracy of {op} far from zero"), move || {
            check(op, F64, 1e300, ulps)
        })
    };
    let angles = [("math.sin", 2.0), ("math.cos", 2.0), ("math.tan", 4.0)];
    BOUNDS.iter().map(trial).chain(angles.map(of_large_angles)).collect()
}

/// Pairs of edge values, then half evenly spread numbers and half of all magnitudes.
fn operands(ty: Type, reach: f64) -> Vec<[u64; 2]> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut sample = || {
        let scale =
            if random.bool() { reach.min(12.0) } else { reach * (1e-6 / reach).powf(random.f64()) };
        scale * (random.f64() * 2.0 - 1.0)
    };
    let edges = EDGES.iter().flat_map(|&x| EDGES.map(|y| [x, y]));
    let all = edges.chain(std::iter::repeat_with(|| [sample(), sample()])).take(SAMPLES);
    all.map(|pair| pair.map(|x| ty.encode(x))).collect()
}

fn results(op: &str, arity: usize, ty: Type, operands: &[[u64; 2]]) -> spirel::Result<Array> {
    let name = ty.name;
    let names = ["%x", "%y"][..arity].join(", ");
    let module = Module::parse(&format!(
        "!all = memref<{SAMPLES}x{name}>
         gpu.module @m {{
           gpu.func @f(%xs: !all, %ys: !all, %results: !all)
               kernel attributes {{known_block_size = array<i32: 64, 1, 1>}} {{
             %i = gpu.global_id x
             %x = memref.load %xs[%i] : !all
             %y = memref.load %ys[%i] : !all
             %r = {op} {names} : {name}
             memref.store %r, %results[%i] : !all
             gpu.return
           }}
         }}"
    ))?;
    let column = |at: usize| ty.array(&[SAMPLES], operands.iter().map(|pair| pair[at]));
    let groups = [SAMPLES as u32 / 64, 1, 1];
    let arguments = [column(0)?.into(), column(1)?.into(), Argument::Zeros];
    Ok(Runner::new().device(Device::Vulkan(0)).launch(module, groups, &arguments)?.arguments[&2]
        .clone())
}

fn check(op: &str, ty: Type, reach: f64, ulps: f64) -> Result<(), Failed> {
    if ty == F64 && !crate::has_doubles() {
        return Ok(());
    }
    let &(_, arity, _, reference) =
        FLOAT_OPS.iter().find(|row| row.0 == op).ok_or("no reference")?;
    let (smallest, epsilon) = ty.scale();
    let operands = operands(ty, reach);
    let floor = if ABSOLUTE.contains(&op) { 1.0 } else { smallest / epsilon };
    for (pair, found) in operands.iter().zip(ty.bits_of(&results(op, arity, ty, &operands)?)) {
        let [x, y] = pair.map(|bits| ty.decode(bits));
        let found = ty.decode(found);
        let Some(expected) = reference(x, y, 0.0).map(|exact| ty.decode(ty.encode(exact))) else {
            continue;
        };
        let error = (found - expected).abs() / (expected.abs().max(floor) * epsilon);
        if !(found == expected || found.is_nan() && expected.is_nan() || error <= ulps) {
            let name = ty.name;
            return Err(format!("in {name}, ({x:e}, {y:e}) gives {found:e} and not {expected:e}: {error:.1} ulps off").into());
        }
    }
    Ok(())
}
