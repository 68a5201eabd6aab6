//! Walks the op table, and fails for an op that the files under `tests/` leave out.
//!
//! The `files` test runs those files. This one parses them, so a name in a comment counts for nothing.

mod encodings;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use spirel_compiler::REGISTRY;
use spirel_ir::text::{ParseOptions, parse};
use spirel_ir::{Context, Module, OpDef, OpRef, Source};

/// Old spellings, which the parser turns into other ops. `tests/run/old-vector-ops.mlir` runs them.
const NEVER_IN_THE_IR: [&str; 2] = ["vector.extractelement", "vector.insertelement"];

/// The `.mlir` files directly in a folder of `tests/`, by their names.
fn modules_in(folder: &str) -> Vec<(String, Module)> {
    let cx = Context::new(&REGISTRY);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "mlir"));
    let read = |path: &Path| {
        let name = path.display().to_string();
        let source = Source::new(name.clone(), fs::read_to_string(path).unwrap());
        match parse(&cx, &source, &ParseOptions::default()) {
            Ok(module) => (name, module),
            Err(error) => panic!("{name}: {}", error.message()),
        }
    };
    paths.map(|path| read(&path)).collect()
}

/// The names of the ops in a folder's files that are, or are inside, one that `counts`.
fn ops_in(folder: &str, counts: fn(OpRef) -> bool) -> HashSet<&'static str> {
    let mut names = HashSet::new();
    for (_, module) in modules_in(folder) {
        module.op().walk_deep(&mut |outer| {
            if counts(outer) {
                outer.walk_deep(&mut |op| _ = names.insert(op.def().name));
            }
        });
    }
    names
}

fn all_ops_in(folder: &str) -> HashSet<&'static str> {
    ops_in(folder, |op| op.def().name == "builtin.module")
}

fn op_table() -> impl Iterator<Item = &'static OpDef> {
    let all = REGISTRY.dialects().flat_map(|dialect| dialect.ops());
    all.filter(|def| !NEVER_IN_THE_IR.contains(&def.name))
}

fn is_spirv(def: &OpDef) -> bool {
    def.dialect() == "spirv"
}

#[track_caller]
fn assert_covers(tested: &HashSet<&str>, ops: impl Iterator<Item = &'static OpDef>, advice: &str) {
    let missing: Vec<_> = ops.map(|def| def.name).filter(|name| !tested.contains(name)).collect();
    assert!(missing.is_empty(), "there is no test of {}.\n{advice}", missing.join(", "));
}

#[test]
fn each_source_op_has_a_round_trip() {
    assert_covers(
        &all_ops_in("ops/source"),
        op_table().filter(|def| !is_spirv(def)),
        "Add each to its dialect's file in tests/ops/source/, as \
         `spirel opt --mlir-print-local-scope` prints it.",
    );
}

#[test]
fn each_spirv_op_has_a_round_trip() {
    assert_covers(
        &all_ops_in("ops/spirv"),
        op_table().filter(|def| is_spirv(def)),
        "Add each to a module in tests/ops/spirv/, as `spirel translate --deserialize-spirv` prints it.",
    );
}

#[test]
fn each_source_op_has_a_test_of_its_lowering() {
    let mut tested = all_ops_in("lowerings/kernels");
    // A program's other ops run on the host, which shows nothing of how they compile.
    tested.extend(ops_in("lowerings/programs", |op| {
        let dialect = op.def().dialect();
        matches!(
            dialect,
            "linalg" | "tensor" | "tm_tensor" | "bufferization" | "ml_program" | "llvm"
        )
    }));
    tested.extend(all_ops_in("lowerings"));
    assert_covers(
        &tested,
        op_table().filter(|def| !is_spirv(def)),
        "Add each, with the values that it must give, to a kernel in tests/lowerings/kernels/, or \
         if it works on whole tensors to a program in tests/lowerings/programs/. An op of the host \
         goes in tests/lowerings/host.mlir, and one that has no lowering in tests/lowerings/refused.mlir.",
    );
}
