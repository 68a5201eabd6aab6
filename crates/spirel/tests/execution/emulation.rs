//! What is emulated for a target that has only 32-bit numbers, against the interpreter.

use std::fmt::Write;

use libtest_mimic::{Failed, Trial};
use spirel::run::{Argument, Device, Runner};
use spirel::{Compiler, Module};

use crate::edges::ONLY_32_BITS;
use crate::number::I64;

/// Each with its width.
const NARROW_FLOATS: [(&str, u32); 13] = [
    ("f16", 16),
    ("bf16", 16),
    ("f8E5M2", 8),
    ("f8E4M3", 8),
    ("f8E3M4", 8),
    ("f8E4M3FN", 8),
    ("f8E5M2FNUZ", 8),
    ("f8E4M3FNUZ", 8),
    ("f8E4M3B11FNUZ", 8),
    ("f8E8M0FNU", 8),
    ("f6E2M3FN", 6),
    ("f6E3M2FN", 6),
    ("f4E2M1FN", 4),
];

const ROUNDING_MODES: [&str; 5] =
    ["to_nearest_even", "to_nearest_away", "toward_zero", "upward", "downward"];

const CASES: usize = 1024;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (name, width) in NARROW_FLOATS {
        trials.push(crate::on_vulkan(format!("emulated {name}"), move || floats(name, width)));
    }
    for width in [33, 48, 64] {
        trials.push(crate::on_vulkan(format!("emulated i{width}"), move || integers(width)));
    }
    trials.push(crate::on_vulkan("f64 as f32".to_owned(), doubles));
    trials.push(Trial::test("--arith-emulate-wide-int keeps results", wide_int_pass));
    trials
}

/// Ops that make the `i64` `%r` of the `i64`s `%a` and `%b`.
type Row = String;

/// Thread K applies each row to the pair K.
fn kernel(rows: &[Row], attributes: &str) -> Result<Module, Failed> {
    let mut text = format!(
        "!in = memref<{CASES}x2xi64>
         !out = memref<{}x{CASES}xi64>
         module {attributes} {{ gpu.module @m {{
           gpu.func @k(%in: !in, %out: !out) kernel attributes {{known_block_size = array<i32: 64, 1, 1>}} {{
             %i = gpu.global_id x
             %c0 = index.constant 0
             %c1 = index.constant 1
             %a = memref.load %in[%i, %c0] : !in
             %b = memref.load %in[%i, %c1] : !in\n",
        rows.len()
    );
    for (number, row) in rows.iter().enumerate() {
        writeln!(
            text,
            "scf.execute_region {{\n{row}\n%row = index.constant {number}
             memref.store %r, %out[%row, %i] : !out\nscf.yield\n}}"
        )?;
    }
    Ok(Module::parse(&(text + "gpu.return } } }"))?)
}

fn run(mut runner: Runner, module: Module, pairs: &[[u64; 2]]) -> Result<Vec<u64>, Failed> {
    let operands = I64.array(&[CASES, 2], pairs.iter().flatten().copied())?;
    let groups = [CASES as u32 / 64, 1, 1];
    let outcome = runner.launch(module, groups, &[operands.into(), Argument::Zeros])?;
    Ok(I64.bits_of(&outcome.arguments[&1]))
}

fn interpret(module: Module, pairs: &[[u64; 2]]) -> Result<Vec<u64>, Failed> {
    run(Runner::new().device(Device::Interpreter), module, pairs)
}

fn compare(
    rows: &[Row],
    pairs: &[[u64; 2]],
    found: &[u64],
    expected: &[u64],
) -> Result<(), Failed> {
    let mut report = String::new();
    for (row, (found, expected)) in rows.iter().zip(found.chunks(CASES).zip(expected.chunks(CASES)))
    {
        if let Some(at) = (0..CASES).find(|&at| found[at] != expected[at]) {
            writeln!(
                report,
                "{row}\non {:x?} gives {:x}, not {:x}",
                pairs[at], found[at], expected[at]
            )?;
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}

fn check(rows: &[Row], pairs: &[[u64; 2]]) -> Result<(), Failed> {
    let module = kernel(rows, ONLY_32_BITS)?;
    let expected = interpret(module.clone(), pairs)?;
    compare(rows, pairs, &run(Runner::new().device(Device::Vulkan(0)), module, pairs)?, &expected)
}

/// `%r` from the `f32` `%f`. All NaNs count as one.
const SINGLE_RESULT: &str = "
    %word = arith.bitcast %f : f32 to i32
    %is_nan = math.isnan %f : f32
    %one = arith.constant 1 : i32
    %shown = arith.select %is_nan, %one, %word : i32
    %r = arith.extui %shown : i32 to i64";

/// `%a` has the bits of a narrow float, and `%b` those of an `f32` at or beside a tie.
fn floats(name: &str, width: u32) -> Result<(), Failed> {
    let mut random = fastrand::Rng::with_seed(3);
    let edges = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX, 65520.0, 464.0];
    let mut single = |case: usize| match edges.get(case) {
        Some(edge) => edge.to_bits(),
        None => {
            let digits = random.u32(..) << random.u32(12..=23) & 0x807F_FFFF;
            (digits | random.u32(100..146) << 23).wrapping_add_signed(random.i32(-1..=1))
        }
    };
    // An odd step visits all patterns of the short formats, and all exponents of the others.
    let pairs: Vec<_> = (0..CASES).map(|case| [case as u64 * 65, single(case).into()]).collect();

    let operands = format!(
        "%bits = arith.trunci %a : i64 to i{width}
         %x = arith.bitcast %bits : i{width} to {name}
         %b32 = arith.trunci %b : i64 to i32
         %y = arith.bitcast %b32 : i32 to f32\n"
    );
    // Through its bits and back.
    let result = format!(
        "\n%stored = arith.bitcast %n : {name} to i{width}
         %zero = arith.subi %bits, %bits : i{width}
         %same = arith.addi %stored, %zero : i{width}
         %loaded = arith.bitcast %same : i{width} to {name}
         %f = arith.extf %loaded : {name} to f32{SINGLE_RESULT}"
    );
    let mut rows = vec![
        format!("{operands}%f = arith.extf %x : {name} to f32{SINGLE_RESULT}"),
        format!("{operands}%n = arith.truncf %y : f32 to {name}{result}"),
    ];
    // An `f32` that is subnormal may be flushed, and these two formats have such numbers.
    if !matches!(name, "bf16" | "f8E8M0FNU") {
        rows.push(format!("{operands}%n = arith.mulf %x, %x : {name}{result}"));
    }
    if matches!(name, "f16" | "bf16" | "f8E5M2") {
        let rounded =
            |mode| format!("{operands}%n = arith.truncf %y {mode} : f32 to {name}{result}");
        rows.extend(ROUNDING_MODES.map(rounded));
        rows.push(format!("{operands}%n = arith.sitofp %b32 : i32 to {name}{result}"));
    }
    check(&rows, &pairs)
}

/// Numbers of all lengths, and with long runs of ones.
fn integer_pairs() -> Vec<[u64; 2]> {
    let mut random = fastrand::Rng::with_seed(5);
    let mut number = || {
        let digits = if random.u8(..4) == 0 { -1 } else { random.i64(..) };
        ((digits << random.u32(..8).pow(2)) >> random.u32(..64)) as u64 ^ random.u64(..2)
    };
    (0..CASES).map(|_| [number(), number()]).collect()
}

fn integer_rows(width: u32) -> Vec<Row> {
    let ty = format!("i{width}");
    let (narrow, widen) = if width == 64 { ("bitcast", "bitcast") } else { ("trunci", "extsi") };
    let row = |ops: &str| {
        format!(
            "%x = arith.{narrow} %a : i64 to T
             %y = arith.{narrow} %b : i64 to T
             %two = arith.constant 2 : T
             %width = arith.constant {width} : T
             %distance = arith.remui %y, %width : T
             %small = arith.shrsi %x, %two : T
             %divisor = arith.ori %y, %two : T
             {ops}
             %r = arith.{widen} %n : T to i64"
        )
        .replace(" T", &format!(" {ty}"))
    };
    let mut rows = Vec::new();
    let mut add =
        |ops: &[&str], text: &str| rows.extend(ops.iter().map(|op| row(&text.replace("OP", op))));
    add(&["addi", "subi", "muli", "xori", "minsi", "maxui"], "%n = arith.OP %x, %y : T");
    add(&["shli", "shrsi", "shrui"], "%n = arith.OP %x, %distance : T");
    add(&["divui", "remui", "ceildivui"], "%n = arith.OP %x, %divisor : T");
    add(&["divsi", "remsi", "ceildivsi", "floordivsi"], "%n = arith.OP %small, %divisor : T");
    add(&["mulsi", "mului"], "%low, %n = arith.OP_extended %x, %y : T");
    add(&["absi", "ctlz", "cttz", "ctpop"], "%n = math.OP %x : T");
    add(
        &["eq", "slt", "uge"],
        "%c = arith.cmpi OP, %x, %y : T\n%n = arith.select %c, %x, %two : T",
    );
    add(
        &["addui_extended"],
        "%s, %c = arith.OP %x, %y : T, i1\n%n = arith.select %c, %s, %two : T",
    );
    add(&["sitofp"], "%f = arith.OP %small : T to f32\n%n = arith.fptosi %f : f32 to T");
    add(
        &["uitofp"],
        "%f = arith.OP %x : T to f32\n%w = arith.bitcast %f : f32 to i32\n%n = arith.extui %w : i32 to T",
    );
    add(
        &["muli"],
        "%v = vector.from_elements %x, %y, %two : vector<3xT>
         %w = arith.OP %v, %v : vector<3xT>
         %n = vector.reduction <add>, %w : vector<3xT> into T"
            .replace("xT", &format!("x{ty}"))
            .as_str(),
    );
    add(
        &["addi"],
        "%end = arith.addi %small, %width : T
         %n = scf.for %k = %small to %end step %two iter_args(%sum = %y) -> ( T) : T {
           %next = arith.OP %sum, %k : T
           scf.yield %next : T
         }",
    );
    rows
}

fn integers(width: u32) -> Result<(), Failed> {
    check(&integer_rows(width), &integer_pairs())
}

fn wide_int_pass() -> Result<(), Failed> {
    let rows = integer_rows(64);
    let pairs = integer_pairs();
    let mut module = kernel(&rows, "")?;
    let expected = interpret(module.clone(), &pairs)?;
    module.run_passes("arith-emulate-wide-int")?;
    compare(&rows, &pairs, &interpret(module, &pairs)?, &expected)
}

fn doubles() -> Result<(), Failed> {
    let mut random = fastrand::Rng::with_seed(9);
    let edges =
        [0.0, -0.0, f64::INFINITY, f64::MAX, 1e-300, 3.402_823_6e38, 1.0 + 0.5_f64.powi(24)];
    let mut double = || (random.f64() - 0.5) * 2_f64.powi(random.i32(-60..60));
    let pairs: Vec<_> = (0..CASES)
        .map(|case| {
            [edges.get(case).copied().unwrap_or_else(&mut double), double()].map(f64::to_bits)
        })
        .collect();
    let rows = ["%x = arith.bitcast %a : i64 to f64
         %y = arith.bitcast %b : i64 to f64
         %sum = arith.addf %x, %y : f64
         %r = arith.bitcast %sum : f64 to i64"
        .to_owned()];
    let sum = |pair: &[u64; 2]| {
        let [x, y] = pair.map(|bits| f64::from_bits(bits) as f32);
        f64::from(x + y).to_bits()
    };
    let runner = Runner::new().device(Device::Vulkan(0)).compiler(Compiler::new().f64_as_f32(true));
    let found = run(runner, kernel(&rows, ONLY_32_BITS)?, &pairs)?;
    compare(&rows, &pairs, &found, &pairs.iter().map(sum).collect::<Vec<_>>())
}
