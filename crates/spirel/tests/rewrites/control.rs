//! Programs that compute with 64-bit variables, in branches and loops.

use crate::program::Program;

const VARIABLES: usize = 4;
const NUMBERS: [i64; 8] = [0, 1, -1, 7, 0xFFFF_FFFF, 1 << 32, i64::MAX, i64::MIN];

pub fn program(seed: u64) -> String {
    let mut p = Program::new(seed);
    p.line(format_args!("%cells = memref.alloca() : memref<{VARIABLES}xi64>"));
    for variable in 0..VARIABLES {
        let number = constant(&mut p);
        store(&mut p, &number, variable);
    }
    statements(&mut p, 3);
    for variable in 0..VARIABLES {
        let value = load(&mut p, variable);
        p.line(format_args!("vector.print {value} : i64"));
    }
    p.finish()
}

fn constant(p: &mut Program) -> String {
    let random = p.rng.i64(..) >> p.rng.u32(..64);
    let number = if p.rng.bool() { random } else { NUMBERS[p.rng.usize(..NUMBERS.len())] };
    p.op(format_args!("arith.constant {number} : i64"))
}

fn load(p: &mut Program, variable: usize) -> String {
    let index = p.op(format_args!("arith.constant {variable} : index"));
    p.op(format_args!("memref.load %cells[{index}] : memref<{VARIABLES}xi64>"))
}

fn store(p: &mut Program, value: &str, variable: usize) {
    let index = p.op(format_args!("arith.constant {variable} : index"));
    p.line(format_args!("memref.store {value}, %cells[{index}] : memref<{VARIABLES}xi64>"));
}

fn operand(p: &mut Program) -> String {
    let variable = p.rng.usize(..=VARIABLES);
    if variable == VARIABLES { constant(p) } else { load(p, variable) }
}

fn with_constant(p: &mut Program, op: &str, value: &str, number: i64) -> String {
    let number = p.op(format_args!("arith.constant {number} : i64"));
    p.op(format_args!("arith.{op} {value}, {number} : i64"))
}

fn condition(p: &mut Program) -> String {
    let predicate = p.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
    let [left, right] = [(); 2].map(|()| operand(p));
    p.op(format_args!("arith.cmpi {predicate}, {left}, {right} : i64"))
}

fn expression(p: &mut Program) -> String {
    let [left, mut right] = [(); 2].map(|()| operand(p));
    let op = match p.rng.usize(..8) {
        0 => return through_narrower(p, &left),
        1 => return through_float(p, &left),
        2 => {
            right = with_constant(p, "andi", &right, 63);
            p.pick(&["shli", "shrsi", "shrui"])
        }
        3 => {
            // Neither 0 nor -1.
            right = with_constant(p, "andi", &right, -2);
            right = with_constant(p, "ori", &right, 2);
            p.pick(&["divsi", "divui", "remsi", "remui"])
        }
        4 => p.pick(&["maxsi", "minsi", "maxui", "minui", "andi", "ori"]),
        _ => p.pick(&["addi", "subi", "muli", "xori"]),
    };
    p.op(format_args!("arith.{op} {left}, {right} : i64"))
}

fn through_narrower(p: &mut Program, value: &str) -> String {
    let (down, ty, up) = p.pick(&[
        ("trunci", "i32", "extsi"),
        ("trunci", "i8", "extui"),
        ("index_cast", "index", "index_cast"),
        ("index_castui", "index", "index_castui"),
    ]);
    let narrow = p.op(format_args!("arith.{down} {value} : i64 to {ty}"));
    p.op(format_args!("arith.{up} {narrow} : {ty} to i64"))
}

fn through_float(p: &mut Program, value: &str) -> String {
    let ty = p.pick(&["f32", "f64"]);
    let (sign, shift) = p.pick(&[("si", "shrsi"), ("ui", "shrui")]);
    // Even after rounding up, it fits again.
    let smaller = with_constant(p, shift, value, 1);
    let mut float = p.op(format_args!("arith.{sign}tofp {smaller} : i64 to {ty}"));
    if p.rng.bool() {
        let narrow = p.op(format_args!("arith.truncf {float} : {ty} to bf16"));
        let size = p.op(format_args!("math.absf {narrow} : bf16"));
        let root = p.op(format_args!("math.sqrt {size} : bf16"));
        let sum = p.op(format_args!("arith.addf {narrow}, {root} : bf16"));
        float = p.op(format_args!("arith.extf {sum} : bf16 to {ty}"));
    }
    p.op(format_args!("arith.fpto{sign} {float} : {ty} to i64"))
}

fn statements(p: &mut Program, depth: usize) {
    for _ in 0..p.rng.usize(1..=3) + depth / 2 {
        match p.rng.usize(..if depth == 0 { 1 } else { 9 }) {
            5 => branch(p, depth - 1),
            6 => switch(p, depth - 1),
            7 => counted_loop(p, depth - 1),
            8 => while_loop(p, depth - 1),
            _ => {
                let value = expression(p);
                let variable = p.rng.usize(..VARIABLES);
                p.line(format_args!("vector.print {value} : i64"));
                store(p, &value, variable);
            }
        }
    }
}

fn branch(p: &mut Program, depth: usize) {
    let condition = condition(p);
    p.line(format_args!("scf.if {condition} {{"));
    statements(p, depth);
    if p.rng.bool() {
        p.line("} else {");
        statements(p, depth);
    }
    p.line("}");
}

fn switch(p: &mut Program, depth: usize) {
    let selector = p.indices([3]);
    p.line(format_args!("scf.index_switch {selector}"));
    for label in ["case 0", "case 2", "default"] {
        p.line(format_args!("{label} {{"));
        statements(p, depth);
        p.line("scf.yield }");
    }
}

fn counted_loop(p: &mut Program, depth: usize) {
    let [lower, upper] = [2, 4].map(|bound| p.indices([bound]));
    let step = p.index(1);
    let counter = p.name();
    p.line(format_args!("scf.for {counter} = {lower} to {upper} step {step} {{"));
    statements(p, depth);
    p.line("}");
}

fn while_loop(p: &mut Program, depth: usize) {
    let count = p.indices([3]);
    let [zero, one] = [0, 1].map(|number| p.index(number));
    let [left, rest, result] = [(); 3].map(|()| p.name());
    p.line(format_args!("{result} = scf.while ({left} = {count}) : (index) -> index {{"));
    statements(p, depth.saturating_sub(1));
    let goes_on = p.op(format_args!("arith.cmpi ne, {left}, {zero} : index"));
    p.line(format_args!("scf.condition({goes_on}) {left} : index }} do {{ ^bb0({rest}: index):"));
    statements(p, depth);
    let next = p.op(format_args!("arith.subi {rest}, {one} : index"));
    p.line(format_args!("scf.yield {next} : index }}"));
}
