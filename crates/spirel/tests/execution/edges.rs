//! Runs each op at each width on edge values, and compares it with [`references`](crate::references).

use std::fmt::Write;

use libtest_mimic::{Failed, Trial};
use regex_lite::Regex;
use spirel::run::Argument;
use spirel::{Compiler, Module};

use crate::hosts::Host;
use crate::number::{BOOL, F64, FLOATS, I64, INDEX, INTS, Type};
use crate::references::*;

/// One op, with the bits of its operands and of its result in each case.
struct Row {
    text: String,
    result: Type,
    accuracy: Accuracy,
    cases: Vec<([u64; 3], u64)>,
}

/// How the ops on one type are run.
#[derive(Clone, Copy)]
struct Setting {
    ty: Type,
    host: Host,
    /// On vectors of this length, unless it is 1.
    lanes: usize,
    /// On a target that has only 32-bit numbers.
    is_emulated: bool,
}

/// Operands and results travel as the bits of this type.
const CARRIER: Type = I64;

pub const ONLY_32_BITS: &str = "attributes {spirv.target_env = #spirv.target_env<\
    #spirv.vce<v1.4, [Shader, SignedZeroInfNanPreserve], []>, #spirv.resource_limits<>>}";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for ty in INTS.into_iter().chain([INDEX]).chain(FLOATS) {
        for lanes in [1, 3] {
            let name = format!("edge values of {lanes} x {}", ty.name);
            let test = |host, is_emulated| move || Setting { ty, host, lanes, is_emulated }.check();
            for host in [Host::Interpreter, Host::Vulkan, Host::OpenCl, Host::Wgsl] {
                trials.push(host.trial(name.clone(), test(host, false)));
            }
            if ty.width != 32 && ty != F64 {
                trials.push(crate::on_vulkan(name + " emulated", test(Host::Vulkan, true)));
            }
        }
    }
    trials
}

impl Type {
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
        Row { text: text.replace(" T", &format!(" {}", self.name)), result, accuracy, cases }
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
        add(&format!("%r = arith.cmpi {name}, %a, %b : T"), BOOL, &|a, b| Some(holds(a, b).into()));
        if ty == INDEX {
            add(&format!("%r = index.cmp {name}(%a, %b)"), BOOL, &|a, b| Some(holds(a, b).into()));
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
                [BOOL, INDEX].into_iter().find(|other| other.name == *result).unwrap_or(ty),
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
        exact(format!("%r = arith.cmpf {ordered}, %a, %b : T"), BOOL, &|a, b| {
            Some(holds(a, b).into())
        });
        exact(format!("%r = arith.cmpf {negation}, %a, %b : T"), BOOL, &|a, b| {
            Some((!holds(a, b)).into())
        });
    }
    for (name, holds) in FLOAT_CLASSES {
        exact(format!("%r = {name} %a : T"), BOOL, &|a, b| Some(holds(a, b).into()));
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
    let (source, from) = from;
    let (target, to) = to;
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
    let mut value = source.to_owned();
    let mut current = from.name.to_owned();
    for (at, (op, next)) in steps.iter().enumerate() {
        let name = if at + 1 == steps.len() { target.to_owned() } else { format!("{target}_{at}") };
        writeln!(text, "%{name} = arith.{op} %{value} : {current} to {next}")?;
        (value, current) = (name, next.clone());
    }
    Ok(())
}

impl Row {
    fn accepts(&self, found: u64, expected: u64) -> bool {
        if found == expected || !self.result.is_float() {
            return found == expected;
        }
        let found = self.result.decode(found);
        let expected = self.result.decode(expected);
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

impl Setting {
    fn rows(self) -> Vec<Row> {
        let mut rows = if self.ty.is_float() { float_rows(self.ty) } else { int_rows(self.ty) };
        let lacks_doubles = match self.host {
            Host::Interpreter | Host::OpenCl => false,
            Host::Vulkan => self.is_emulated || !crate::has_doubles(),
            Host::Wgsl => true,
        };
        rows.retain(|row| {
            let needs_scalars = row.text.contains("= index.");
            let is_refused = lacks_doubles && (self.ty == F64 || row.result == F64);
            !(row.cases.is_empty() || is_refused || needs_scalars && self.lanes > 1)
        });
        rows
    }

    /// Thread K works out case K of each row, or that many cases if there are several lanes.
    fn kernel(self, rows: &[Row], threads: usize) -> Result<String, std::fmt::Error> {
        let types = Regex::new(r" (i\d+|b?f\d+|index)([,\n ])").unwrap();
        let shape = if self.lanes == 1 {
            " $1$2".to_owned()
        } else {
            format!(" vector<{}x$1>$2", self.lanes)
        };
        let count = rows.len();
        let element = format!(" {} ", CARRIER.name);
        let element = types.replace(&element, &shape);
        let attributes = if self.is_emulated { ONLY_32_BITS } else { "" };
        let mut text = format!(
            "!in = memref<{count}x3x{threads}x{element}>
             !out = memref<{count}x{threads}x{element}>
             module {attributes} {{ gpu.module @edges {{ gpu.func @all(%in: !in, %out: !out) kernel {{
               %case = gpu.block_id x\n"
        );
        for (number, row) in rows.iter().enumerate() {
            let mut ops = String::new();
            writeln!(text, "scf.execute_region {{\n%row = index.constant {number}")?;
            for (at, name) in ["a", "b", "c"].into_iter().enumerate() {
                writeln!(text, "%{name}_at = index.constant {at}")?;
                writeln!(text, "%{name}_bits = memref.load %in[%row, %{name}_at, %case] : !in")?;
                convert(&mut ops, (&format!("{name}_bits"), CARRIER), (name, self.ty))?;
            }
            writeln!(ops, "{}", row.text)?;
            convert(&mut ops, ("r", row.result), ("bits", CARRIER))?;
            text += &types.replace_all(&ops, &shape);
            writeln!(text, "memref.store %bits, %out[%row, %case] : !out\nscf.yield\n}}")?;
        }
        Ok(text + "gpu.return } } }")
    }

    /// The bits of `count` results for each row, whose cases are repeated to make up that number.
    fn run(self, rows: &[Row], count: usize) -> Result<Vec<u64>, Failed> {
        let threads = count / self.lanes;
        let operands = rows.iter().flat_map(|row| {
            (0..3).flat_map(move |at| {
                row.cases.iter().cycle().take(count).map(move |case| case.0[at])
            })
        });
        let shape = &[rows.len(), 3, threads, self.lanes][..3 + usize::from(self.lanes > 1)];
        let arguments = [CARRIER.array(shape, operands)?.into(), Argument::Zeros];
        let module = Module::parse(&self.kernel(rows, threads)?)?;
        let groups = [threads as u32, 1, 1];
        let outcome = self.host.launch(Compiler::new(), module, groups, &arguments)?;
        Ok(CARRIER.bits_of(&outcome.arguments[&1]))
    }

    fn check(self) -> Result<(), Failed> {
        let show = |ty: Type, bits| {
            if ty.is_float() {
                format!("{:?}", ty.decode(bits))
            } else {
                ty.int(bits).s.to_string()
            }
        };
        let rows = self.rows();
        if rows.is_empty() {
            return Ok(());
        }
        let mut report = String::new();
        let count =
            rows.iter().map(|row| row.cases.len()).max().unwrap_or(0).next_multiple_of(self.lanes);
        for (row, results) in rows.iter().zip(self.run(&rows, count)?.chunks(count)) {
            let all = row.cases.iter().zip(results);
            // WGSL leaves the sign of a zero open.
            let is_open = |bits| {
                self.host == Host::Wgsl && row.result.is_float() && row.result.decode(bits) == 0.0
            };
            let is_right = |found, expected| {
                row.accepts(found, expected) || is_open(found) && is_open(expected)
            };
            for (&(operands, expected), &found) in
                all.filter(|(case, found)| !is_right(**found, case.1)).take(3)
            {
                let operands = operands.map(|bits| show(self.ty, bits)).join(", ");
                let [found, expected] = [found, expected].map(|bits| show(row.result, bits));
                writeln!(report, "{} on {operands} gives {found}, not {expected}", row.text)?;
            }
        }
        if report.is_empty() { Ok(()) } else { Err(report.into()) }
    }
}
