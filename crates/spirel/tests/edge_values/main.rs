//! Runs arithmetic on Vulkan on every pair of edge values, against results worked out here.
//!
//! Each table runs on scalars and on vectors, on a target that has the type and, for integers, on
//! one that has to emulate it.

mod floats;
mod integers;

use std::fmt::Write;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use spirel::Module;
use spirel::run::{Array, Device, Runner, Scalar};

/// Ops that leave `%r` given `%a` and `%b`. `$T` is their type, and `$<x>` the same shape of `x`.
type Text = &'static str;

/// One kernel, which has a row of results for each case.
struct Table {
    element: &'static str,
    scalar: Scalar,
    /// The bits of the edge values.
    values: Vec<u64>,
    cases: Vec<Case>,
}

struct Case {
    text: Text,
    /// Whether these bits are a right result for these two operands.
    accepts: Box<dyn Fn(u64, u64, u64) -> bool>,
}

const ONLY_32_BITS: &str = "attributes {spirv.target_env = #spirv.target_env<\
    #spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>}";

impl Table {
    fn source(&self, module_attrs: &str, lanes: usize, count: usize) -> String {
        let (open, close) =
            if lanes == 1 { (String::new(), "") } else { (format!("vector<{lanes}x"), ">") };
        let (ty, threads) = (format!("{open}{}{close}", self.element), count / lanes);
        let (row, rows) = (
            format!("memref<{threads}x{ty}>"),
            format!("memref<{}x{threads}x{ty}>", self.cases.len()),
        );
        let mut body = String::new();
        for (index, case) in self.cases.iter().enumerate() {
            let shaped = |rest: &str| format!("{open}{}", rest.replacen('>', close, 1));
            let mut parts = case.text.split("$<");
            let text = parts.next().unwrap().to_owned() + &parts.map(shaped).collect::<String>();
            let text = text.replace("$T", &ty).replace(';', "\n");
            let text =
                text.replace("%r", &format!("%r{index}_")).replace("%t", &format!("%t{index}_"));
            writeln!(body, "{text}\n%row{index} = arith.constant {index} : index").unwrap();
            writeln!(body, "memref.store %r{index}_, %out[%row{index}, %i] : {rows}").unwrap();
        }
        format!(
            "module {module_attrs} {{ gpu.module @edges {{
               gpu.func @all(%left: {row}, %right: {row}, %out: {rows})
                   kernel attributes {{known_block_size = array<i32: 1, 1, 1>}} {{
                 %i = gpu.global_id x
                 %a = memref.load %left[%i] : {row}
                 %b = memref.load %right[%i] : {row}
                 {body} gpu.return
               }}
             }} }}"
        )
    }

    fn array(&self, leading: &[usize], lanes: usize, bits: impl Iterator<Item = u64>) -> Array {
        let bytes = bits.flat_map(|bits| bits.to_le_bytes().into_iter().take(self.scalar.bytes()));
        let shape: Vec<_> = leading.iter().copied().chain((lanes > 1).then_some(lanes)).collect();
        Array::new(self.scalar, &shape, bytes.collect()).unwrap()
    }

    fn run(&self, module_attrs: &str, lanes: usize) -> Result<(), Failed> {
        let all = self.values.iter().flat_map(|&a| self.values.iter().map(move |&b| (a, b)));
        let count = self.values.len().pow(2).next_multiple_of(lanes);
        let pairs: Vec<_> = all.cycle().take(count).collect();
        let (threads, rows) = (count / lanes, self.cases.len());
        let arguments = [
            self.array(&[threads], lanes, pairs.iter().map(|pair| pair.0)).into(),
            self.array(&[threads], lanes, pairs.iter().map(|pair| pair.1)).into(),
            self.array(&[rows, threads], lanes, std::iter::repeat_n(1, rows * count)).into(),
        ];
        let module = Module::parse(&self.source(module_attrs, lanes, count))?;
        let mut runner = Runner::new().device(Device::Vulkan(0));
        let outcome = runner.launch(module, [threads as u32, 1, 1], &arguments)?;
        let number =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let results: Vec<_> =
            outcome.arguments[&2].bytes().chunks(self.scalar.bytes()).map(number).collect();

        let mut faults = String::new();
        for (case, row) in self.cases.iter().zip(results.chunks(count)) {
            let mut results = pairs.iter().zip(row);
            if let Some(((a, b), r)) = results.find(|&(&(a, b), &r)| !(case.accepts)(a, b, r)) {
                writeln!(faults, "{}: {a:#x} and {b:#x} give {r:#x}", case.text)?;
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
    }
}

fn main() -> ExitCode {
    let lacks_vulkan = spirel::run::devices().is_err() && std::env::var_os("CI").is_none();
    let reason = if lacks_vulkan { " (needs a Vulkan device)" } else { "" };
    let native = ["i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64"]
        .map(|element| (element, "native", ""));
    let emulated = ["i1", "i8", "i16"].map(|element| (element, "emulated", ONLY_32_BITS));
    let mut trials = Vec::new();
    for (element, target, module_attrs) in native.into_iter().chain(emulated) {
        for lanes in [1, 3, 4] {
            let table = if element.starts_with('f') { floats::table } else { integers::table };
            let run = move || table(element).run(module_attrs, lanes);
            let trial = Trial::test(format!("{target} {lanes} x {element}{reason}"), run);
            trials.push(trial.with_ignored_flag(lacks_vulkan));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
