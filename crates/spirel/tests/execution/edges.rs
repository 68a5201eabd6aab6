//! Runs each op at each width on edge values, and compares it with [`references`](crate::references).

use std::fmt::Write;

use half::{bf16, f16};
use libtest_mimic::{Failed, Trial};
use spirel::Module;
use spirel::run::{Argument, Array, Device, Runner};

use crate::references::*;

#[derive(Clone, Copy, PartialEq)]
struct Type {
    name: &'static str,
    width: u32,
}

const fn ty(name: &'static str, width: u32) -> Type {
    Type { name, width }
}

const INDEX: Type = ty("index", 32);
const INTS: [Type; 5] = [ty("i1", 1), ty("i8", 8), ty("i16", 16), ty("i32", 32), ty("i64", 64)];
const FLOATS: [Type; 4] = [ty("f16", 16), ty("bf16", 16), ty("f32", 32), ty("f64", 64)];

/// One op, with the bits of its operands and of its result in each case.
struct Row {
    text: String,
    result: Type,
    accuracy: Accuracy,
    cases: Vec<([u64; 3], u64)>,
}

pub fn trials() -> Vec<Trial> {
    let types = INTS.into_iter().chain([INDEX]).chain(FLOATS);
    let both = |ty: Type| {
        let name = |device| format!("edge values of {} {device}", ty.name);
        [
            Trial::test(name("in the interpreter"), move || check(ty, Device::Interpreter)),
            crate::on_vulkan(name("on Vulkan"), move || check(ty, Device::Vulkan(0))),
        ]
    };
    types.flat_map(both).collect()
}

impl Type {
    fn is_float(self) -> bool {
        FLOATS.contains(&self)
    }

    fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.width))
    }

    fn int(self, bits: u64) -> Int {
        let unused = 128 - self.width;
        Int { s: i128::from(bits) << unused >> unused, u: bits.into(), width: self.width }
    }

    fn encode(self, value: f64) -> u64 {
        match self.name {
            "f16" => f16::from_f64(value).to_bits().into(),
            "bf16" => bf16::from_f64(value).to_bits().into(),
            "f32" => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self.name {
            "f16" => f16::from_bits(bits as u16).into(),
            "bf16" => bf16::from_bits(bits as u16).into(),
            "f32" => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The smallest normal number, and the distance from 1 to the next.
    fn scale(self) -> (f64, f64) {
        let one = self.encode(1.0);
        (self.decode(self.encode(2.0) - one), self.decode(one + 1) - 1.0)
    }

    /// `None` for a subnormal number, which a device may flush to zero.
    fn encode_normal(self, value: f64) -> Option<u64> {
        (value == 0.0 || value.is_nan() || value.abs() >= self.scale().0)
            .then(|| self.encode(value))
    }

    fn edges(self) -> Vec<u64> {
        let mut edges: Vec<_> = if self.is_float() {
            let below = |value| self.decode(self.encode(value) - 1);
            let magnitudes = [
                0.0,
                self.scale().0,
                1e-4,
                below(0.5),
                0.5,
                1.0,
                1.5,
                2.5,
                3.0,
                100.25,
                below(f64::INFINITY),
                f64::INFINITY,
            ];
            magnitudes
                .into_iter()
                .flat_map(|x| [x, -x])
                .chain([f64::NAN])
                .map(|x| self.encode(x))
                .collect()
        } else {
            let (lowest, width) = (-1 << (self.width - 1), i128::from(self.width));
            [
                0,
                1,
                2,
                3,
                7,
                width - 1,
                100,
                0x5a5a_5a5a_5a5a_5a5a,
                -1,
                -2,
                -7,
                lowest,
                lowest + 1,
                !lowest,
            ]
            .map(|x| self.wrap(x))
            .into()
        };
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    fn row(
        self,
        text: &str,
        result: Type,
        accuracy: Accuracy,
        reference: impl Fn([u64; 3]) -> Option<u64>,
    ) -> Row {
        let edges = self.edges();
        let seconds = if text.contains("%b") { &edges[..] } else { &edges[..1] };
        let pairs = edges.iter().flat_map(|&a| seconds.iter().map(move |&b| (a, b)));
        let operands = pairs.zip(edges.iter().cycle().step_by(7)).map(|((a, b), &c)| [a, b, c]);
        let cases =
            operands.filter_map(|operands| Some((operands, reference(operands)?))).collect();
        Row { text: text.replace(": T", &format!(": {}", self.name)), result, accuracy, cases }
    }
}

fn int_rows(ty: Type) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |text: &str, result: Type, reference: &dyn Fn(Int, Int) -> Option<i128>| {
        rows.push(ty.row(text, result, Accuracy::Exact, |[a, b, _]| {
            Some(result.wrap(reference(ty.int(a), ty.int(b))?))
        }));
    };
    for (name, in_index, reference) in INT_BINARY {
        add(&format!("%r = {name} %a, %b : T"), ty, reference);
        if ty == INDEX && !in_index.is_empty() {
            add(&format!("%r = index.{in_index} %a, %b"), ty, reference);
        }
    }
    for (name, holds) in INT_PREDICATES {
        add(&format!("%r = arith.cmpi {name}, %a, %b : T"), INTS[0], &|a, b| {
            Some(holds(a, b).into())
        });
        if ty == INDEX {
            add(&format!("%r = index.cmp {name}(%a, %b)"), INTS[0], &|a, b| {
                Some(holds(a, b).into())
            });
        }
    }
    for to in INTS.into_iter().filter(|&to| to != ty) {
        let (signed, unsigned) = match ty {
            INDEX => ("index_cast", "index_castui"),
            _ if to.width > ty.width => ("extsi", "extui"),
            _ => ("trunci", "trunci"),
        };
        add(&format!("%r = arith.{signed} %a : T to {}", to.name), to, &|a, _| Some(a.s));
        add(&format!("%r = arith.{unsigned} %a : T to {}", to.name), to, &|a, _| Some(a.u));
    }
    if ty != INDEX {
        for (text, result, reference) in INT_OTHER {
            add(
                text,
                [INTS[0], INDEX].into_iter().find(|other| other.name == *result).unwrap_or(ty),
                reference,
            );
        }
        for to in FLOATS {
            let convert = |name, read: fn(Int) -> i128| {
                ty.row(
                    &format!("%r = arith.{name} %a : T to {}", to.name),
                    to,
                    Accuracy::Exact,
                    |[a, ..]| Some(to.encode(read(ty.int(a)) as f64)),
                )
            };
            rows.extend([convert("sitofp", |a| a.s), convert("uitofp", |a| a.u)]);
        }
    }
    rows
}

fn float_rows(ty: Type) -> Vec<Row> {
    let mut rows = Vec::new();
    for &(name, count, accuracy, reference) in FLOAT_OPS {
        rows.push(ty.row(
            &format!("%r = {name} {} : T", ["%a", "%b", "%c"][..count].join(", ")),
            ty,
            accuracy,
            |operands| {
                let [a, b, c] = operands.map(|bits| ty.decode(bits));
                ty.encode_normal(reference(a, b, c)?)
            },
        ));
    }
    let mut exact = |text: String, result: Type, reference: &dyn Fn(f64, f64) -> Option<u64>| {
        rows.push(ty.row(&text, result, Accuracy::Exact, |[a, b, _]| {
            reference(ty.decode(a), ty.decode(b))
        }));
    };
    for ((ordered, holds), negation) in FLOAT_PREDICATES {
        exact(format!("%r = arith.cmpf {ordered}, %a, %b : T"), INTS[0], &|a, b| {
            Some(holds(a, b).into())
        });
        exact(format!("%r = arith.cmpf {negation}, %a, %b : T"), INTS[0], &|a, b| {
            Some((!holds(a, b)).into())
        });
    }
    for (name, holds) in FLOAT_CLASSES {
        exact(format!("%r = {name} %a : T"), INTS[0], &|a, b| Some(holds(a, b).into()));
    }
    for to in FLOATS.into_iter().filter(|to| to.width != ty.width) {
        let name = if to.width > ty.width { "extf" } else { "truncf" };
        exact(format!("%r = arith.{name} %a : T to {}", to.name), to, &|a, _| to.encode_normal(a));
    }
    for to in INTS {
        let half = 2f64.powi(to.width as i32 - 1);
        for (name, range) in [("fptosi", -half..half), ("fptoui", 0.0..2.0 * half)] {
            exact(format!("%r = arith.{name} %a : T to {}", to.name), to, &|a, _| {
                range.contains(&a).then(|| to.wrap(a as i128))
            });
        }
    }
    rows
}

/// The op that makes `%to` of type `to` from the bits of `%from`, through an integer as wide.
fn convert(text: &mut String, from: (&str, Type), to: (&str, Type)) -> std::fmt::Result {
    let ((source, from), (target, to)) = (from, to);
    let mut steps = Vec::new();
    steps.extend(from.is_float().then(|| ("bitcast", format!("i{}", from.width))));
    let resize = match from.width.cmp(&to.width) {
        _ if from == INDEX || to == INDEX => "index_castui",
        std::cmp::Ordering::Less => "extui",
        std::cmp::Ordering::Equal => "bitcast",
        std::cmp::Ordering::Greater => "trunci",
    };
    steps.push((resize, if to.is_float() { format!("i{}", to.width) } else { to.name.to_owned() }));
    steps.extend(to.is_float().then(|| ("bitcast", to.name.to_owned())));
    let (mut value, mut current) = (source.to_owned(), from.name.to_owned());
    for (at, (op, next)) in steps.iter().enumerate() {
        let name = if at + 1 == steps.len() { target.to_owned() } else { format!("{target}_{at}") };
        writeln!(text, "%{name} = arith.{op} %{value} : {current} to {next}")?;
        (value, current) = (name, next.clone());
    }
    Ok(())
}

/// Thread K works out case K of each row. Operands and results travel as the bits of an `i64`.
fn kernel(ty: Type, rows: &[Row], cases: usize) -> Result<String, std::fmt::Error> {
    let (inputs, outputs) = (
        format!("memref<{}x{cases}x3xi64>", rows.len()),
        format!("memref<{}x{cases}xi64>", rows.len()),
    );
    let mut text = format!(
        "gpu.module @edges {{ gpu.func @all(%in: {inputs}, %out: {outputs}) kernel {{\n%case = gpu.block_id x\n"
    );
    for (number, row) in rows.iter().enumerate() {
        writeln!(text, "scf.execute_region {{\n%row = arith.constant {number} : index")?;
        for (at, name) in ["a", "b", "c"].into_iter().enumerate() {
            writeln!(text, "%{name}_at = arith.constant {at} : index")?;
            writeln!(text, "%{name}_bits = memref.load %in[%row, %case, %{name}_at] : {inputs}")?;
            convert(&mut text, (&format!("{name}_bits"), INTS[4]), (name, ty))?;
        }
        writeln!(text, "{}", row.text)?;
        convert(&mut text, ("r", row.result), ("bits", INTS[4]))?;
        writeln!(text, "memref.store %bits, %out[%row, %case] : {outputs}\nscf.yield\n}}")?;
    }
    Ok(text + "gpu.return } }")
}

impl Row {
    fn accepts(&self, found: u64, expected: u64) -> bool {
        if found == expected || !self.result.is_float() {
            return found == expected;
        }
        let (found, expected) = (self.result.decode(found), self.result.decode(expected));
        let share = (2.0 * self.result.scale().1).max(2f64.powi(-11));
        let is_near = |magnitude: f64| {
            found == expected
                || expected.is_finite() && (found - expected).abs() <= share * magnitude
        };
        match self.accuracy {
            _ if expected.is_nan() => found.is_nan(),
            Accuracy::Exact => false,
            Accuracy::Relative => is_near(expected.abs()),
            Accuracy::Absolute => is_near(expected.abs().max(1.0)),
        }
    }
}

fn check(ty: Type, device: Device) -> Result<(), Failed> {
    let mut rows = if ty.is_float() { float_rows(ty) } else { int_rows(ty) };
    rows.retain(|row| !row.cases.is_empty());
    let count = rows.iter().map(|row| row.cases.len()).max().unwrap_or(0);
    let operands: Vec<_> = rows
        .iter()
        .flat_map(|row| row.cases.iter().cycle().take(count))
        .flat_map(|case| case.0)
        .collect();
    let arguments =
        [Array::from_slice(&[rows.len(), count, 3], &operands)?.into(), Argument::Zeros];
    let module = Module::parse(&kernel(ty, &rows, count)?)?;
    let compiler = spirel::Compiler::new().workgroup_size([1, 1, 1]);
    let outcome = Runner::new().compiler(compiler).device(device).launch(
        module,
        [count as u32, 1, 1],
        &arguments,
    )?;

    let show = |ty: Type, bits| {
        if ty.is_float() { format!("{:?}", ty.decode(bits)) } else { ty.int(bits).s.to_string() }
    };
    let mut report = String::new();
    for (row, results) in rows.iter().zip(outcome.arguments[&1].to_vec::<i64>()?.chunks(count)) {
        let all = row.cases.iter().zip(results.iter().map(|bits| bits.cast_unsigned()));
        for ((operands, expected), found) in
            all.filter(|((_, expected), found)| !row.accepts(*found, *expected)).take(3)
        {
            let (operands, [found, expected]) = (
                operands.map(|bits| show(ty, bits)).join(", "),
                [found, *expected].map(|bits| show(row.result, bits)),
            );
            writeln!(report, "{} on {operands} gives {found}, not {expected}", row.text)?;
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}
