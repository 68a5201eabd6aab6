//! Each float function on a Vulkan device, against `f64` on the host. `docs/numerics.md` states
//! the same bounds.

use libtest_mimic::{Arguments, Failed, Trial};
use spirel::Module;
use spirel::run::{Array, Device, Primitive, Runner};

struct Function {
    op: &'static str,
    reference: fn(f64, f64) -> f64,
    /// The largest magnitude of the sampled operands.
    reach: f64,
    /// The relative error that is allowed in `f32` and in `f64`, in units of the last place.
    ulps: [f64; 2],
    /// Results below this count as this large, as the error is absolute there.
    floor: f64,
}

const fn function(
    op: &'static str,
    reference: fn(f64, f64) -> f64,
    reach: f64,
    ulps: [f64; 2],
) -> Function {
    Function { op, reference, reach, ulps, floor: 0.0 }
}

const BINARY: [&str; 3] = ["math.atan2", "math.powf", "arith.remf"];

const FUNCTIONS: &[Function] = &[
    function("math.exp", |x, _| x.exp(), 80.0, [200.0, 2.0]),
    function("math.exp2", |x, _| x.exp2(), 120.0, [200.0, 2.0]),
    function("math.expm1", |x, _| x.exp_m1(), 10.0, [32.0, 4.0]),
    Function { floor: 1.0, ..function("math.log", |x, _| x.ln(), 1e30, [4.0, 2.0]) },
    Function { floor: 1.0, ..function("math.log2", |x, _| x.log2(), 1e30, [4.0, 2.0]) },
    Function { floor: 1.0, ..function("math.log10", |x, _| x.log10(), 1e30, [4.0, 2.0]) },
    function("math.log1p", |x, _| x.ln_1p(), 1e30, [16.0, 4.0]),
    Function { floor: 1.0, ..function("math.sin", |x, _| x.sin(), 3.0, [4096.0, 2.0]) },
    Function { floor: 1.0, ..function("math.cos", |x, _| x.cos(), 3.0, [4096.0, 2.0]) },
    Function { floor: 1.0, ..function("math.tan", |x, _| x.tan(), 1.0, [16384.0, 4.0]) },
    function("math.asin", |x, _| x.asin(), 1.0, [8.0, 4.0]),
    function("math.acos", |x, _| x.acos(), 1.0, [8.0, 4.0]),
    function("math.atan", |x, _| x.atan(), 1e30, [8.0, 4.0]),
    function("math.atan2", f64::atan2, 1e6, [8.0, 4.0]),
    function("math.sinh", |x, _| x.sinh(), 10.0, [32.0, 4.0]),
    function("math.cosh", |x, _| x.cosh(), 10.0, [32.0, 4.0]),
    function("math.tanh", |x, _| x.tanh(), 1e30, [32.0, 4.0]),
    function("math.asinh", |x, _| libm::asinh(x), 1e30, [16.0, 4.0]),
    function(
        "math.acosh",
        |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
        1e30,
        [16.0, 4.0],
    ),
    function("math.atanh", |x, _| libm::atanh(x), 1.0, [16.0, 4.0]),
    function("math.erf", |x, _| libm::erf(x), 10.0, [16.0, 4.0]),
    function("math.erfc", |x, _| libm::erfc(x), 8.0, [200.0, 64.0]),
    function("math.cbrt", |x, _| x.cbrt(), 1e30, [4.0, 2.0]),
    function("math.powf", f64::powf, 4.0, [200.0, 64.0]),
    function("math.round", |x, _| x.round(), 1e9, [0.0, 0.0]),
    function("arith.remf", |x, y| x % y, 1e9, [0.0, 0.0]),
];

/// Vulkan leaves these to the driver in `f32`, where an instruction does the whole job.
const INSTRUCTIONS: [&str; 8] = [
    "math.exp",
    "math.exp2",
    "math.log",
    "math.log2",
    "math.log10",
    "math.sin",
    "math.cos",
    "math.tan",
];

const EDGES: [f64; 11] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 2.5, -3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

trait Real: Primitive + Into<f64> {
    const NAME: &str;
    const EPSILON: f64;
    const SMALLEST: f64;

    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    const NAME: &str = "f32";
    const EPSILON: f64 = f32::EPSILON as f64;
    const SMALLEST: f64 = f32::MIN_POSITIVE as f64;

    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const NAME: &str = "f64";
    const EPSILON: f64 = f64::EPSILON;
    const SMALLEST: f64 = f64::MIN_POSITIVE;

    fn nearest(value: f64) -> Self {
        value
    }
}

fn main() {
    let is_ignored = spirel::run::devices().is_err() && std::env::var_os("CI").is_none();
    let trial = |function: &'static Function| {
        let name =
            format!("{}{}", function.op, if is_ignored { " (needs a Vulkan device)" } else { "" });
        let run = || {
            check::<f32>(function, function.ulps[0])
                .and_then(|()| check::<f64>(function, function.ulps[1]))
        };
        Trial::test(name, run).with_ignored_flag(is_ignored)
    };
    libtest_mimic::run(&Arguments::from_args(), FUNCTIONS.iter().map(trial).collect()).exit();
}

/// Pairs of edge values, then half evenly spread numbers and half of all magnitudes.
fn operands<T: Real>(function: &Function) -> (Vec<T>, Vec<T>) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut sample = || {
        let scale = if random.bool() {
            function.reach.min(12.0)
        } else {
            function.reach * (1e-6 / function.reach).powf(random.f64())
        };
        scale * (random.f64() * 2.0 - 1.0)
    };
    let edges = EDGES.iter().flat_map(|&x| EDGES.map(|y| (x, y)));
    let all = edges.chain(std::iter::repeat_with(|| (sample(), sample()))).take(2048);
    all.map(|(x, y)| (T::nearest(x), T::nearest(y))).unzip()
}

fn check<T: Real>(function: &Function, ulps: f64) -> Result<(), Failed> {
    let (op, ty, (xs, ys)) = (function.op, T::NAME, operands::<T>(function));
    let module = Module::parse(&format!(
        "!all = memref<?x{ty}>
         gpu.module @m {{ gpu.func @f(%xs: !all, %ys: !all) kernel attributes {{known_block_size = array<i32: 64, 1, 1>}} {{
           %i = gpu.global_id x
           %x = memref.load %xs[%i] : !all
           %y = memref.load %ys[%i] : !all
           %r = {op} {} : {ty}
           memref.store %r, %xs[%i] : !all
           gpu.return
         }} }}",
        if BINARY.contains(&op) { "%x, %y" } else { "%x" }
    ))?;
    let arguments =
        [Array::from_slice(&[xs.len()], &xs)?.into(), Array::from_slice(&[ys.len()], &ys)?.into()];
    let outcome = Runner::new().device(Device::Vulkan(0)).launch(
        module,
        [xs.len() as u32 / 64, 1, 1],
        &arguments,
    )?;
    for ((&x, &y), got) in xs.iter().zip(&ys).zip(outcome.arguments[&0].to_vec::<T>()?) {
        let (x, y, got): (f64, f64, f64) = (x.into(), y.into(), got.into());
        let want: f64 = T::nearest((function.reference)(x, y)).into();
        let is_drivers =
            ty == "f32" && INSTRUCTIONS.contains(&op) && !(x.is_finite() && want.is_finite());
        let error = (got - want).abs()
            / (want.abs().max(function.floor).max(T::SMALLEST / T::EPSILON) * T::EPSILON);
        if !(got == want || got.is_nan() && want.is_nan() || error <= ulps || is_drivers) {
            return Err(format!(
                "in {ty}, ({x:e}, {y:e}) gives {got:e} and not {want:e}: {error:.1} ulps off"
            )
            .into());
        }
    }
    Ok(())
}
