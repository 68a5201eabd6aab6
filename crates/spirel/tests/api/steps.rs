//! The compiler's steps, a user's code among them, and targets.

use std::fs;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use spirel::ir::Op;
use spirel::{Compiler, ErrorKind, Limit, Module, Observer, Target, TargetDescription};

use crate::message;

const ADD: &str = "
gpu.module @kernels {
  gpu.func @add(%data: memref<4xi64>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<4xi64>
    %y = arith.addi %x, %x : i64
    memref.store %y, %data[%i] : memref<4xi64>
    gpu.return
  }
}";

fn add() -> Module {
    Module::parse(ADD).unwrap()
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn each_step_has_a_file_test() {
    for step in Compiler::steps() {
        let name = step.strip_prefix("spirel-").unwrap_or(step);
        let path = format!("tests/steps/{name}.mlir");
        assert!(workspace().join(&path).is_file(), "the step `{step}` needs {path}");
    }
}

/// A user's pass gets verified IR, so one after each step checks them all.
#[test]
fn each_step_leaves_valid_ir_and_stopping_there_changes_nothing() {
    let steps = Compiler::steps().into_iter();
    let stopping =
        steps.fold(Compiler::new(), |compiler, step| compiler.pass_after(step, |_| Ok(())));
    let folders = [
        "examples",
        "tests/compile",
        "tests/lowerings/kernels",
        "tests/offload",
        "tests/run",
        "tests/steps",
    ];
    let files = folders.iter().flat_map(|folder| fs::read_dir(workspace().join(folder)).unwrap());
    let mut compared = 0;
    for path in files.map(|entry| entry.unwrap().path()) {
        // Some files there are meant to be refused.
        let Ok(module) = Module::open(&path) else { continue };
        let Ok(expected) = Compiler::new().compile(module.clone()) else { continue };
        match stopping.compile(module) {
            Ok(binary) => assert!(binary == expected, "{} differs", path.display()),
            Err(error) => panic!("{error}"),
        }
        compared += 1;
    }
    assert!(compared > 30, "only {compared} files compile");
}

#[test]
fn a_users_pass_changes_the_result() {
    let compiler = Compiler::new().pass_after("spirel-flatten-memrefs", |module| {
        module.rewrite(|rewriter| {
            if rewriter.op().name() != "arith.addi" {
                return Ok(());
            }
            let operands = rewriter.op().operands();
            let product = rewriter.insert("arith.muli", &operands, &["i64"], &[])?;
            rewriter.replace(&product)
        })
    });
    let text = compiler.lower(add()).unwrap().0.to_string();
    assert!(text.contains("spirv.IMul") && !text.contains("spirv.IAdd"), "{text}");
}

#[test]
fn a_pass_needs_a_step_that_exists() {
    let error =
        Compiler::new().pass_after("spirel-simplfy", |_| Ok(())).compile(add()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Argument);
    assert_eq!(
        error.message(),
        "there is no step `spirel-simplfy`; did you mean `spirel-simplify`?"
    );
}

#[test]
fn an_observer_sees_the_steps_that_run() {
    #[derive(Default)]
    struct Log(Mutex<Vec<(&'static str, String)>>);
    impl Observer for Log {
        fn after(&self, step: &'static str, op: Op<'_>, _: Duration) {
            self.0.lock().unwrap().push((step, op.name().to_owned()));
        }
    }
    let log = Arc::new(Log::default());
    Compiler::new().observer(log.clone()).compile(add()).unwrap();
    let log = log.0.lock().unwrap();
    let mut expected = Compiler::steps();
    let left_out = [
        "spirel-allow-fast-math",
        "spirel-demote-doubles",
        "spirel-fold-constants",
        "spirel-share-arenas",
    ];
    expected.retain(|step| !left_out.contains(step));
    assert_eq!(log.iter().map(|(step, _)| *step).collect::<Vec<_>>(), expected);
    assert!(log.contains(&("spirel-flatten-memrefs", "gpu.func".to_owned())));
}

#[test]
fn a_compiler_keeps_its_auto_traits() {
    fn has_them<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(compiler: T) -> T {
        compiler
    }
    assert!(has_them(Compiler::new()).compile(add()).is_ok());
}

#[test]
fn a_built_target_holds() {
    let small = TargetDescription::new(Target::Vulkan1_1)
        .named("small")
        .limit(Limit::WorkgroupInvocations(2));
    let refused = Compiler::new().target_description(small).compile(add());
    assert_eq!(message(refused), "`gpu.func` needs 4 threads in a workgroup, but small has only 2");

    let narrow = TargetDescription::new(Target::Vulkan1_1).without_capability("Int64").unwrap();
    assert!(!narrow.has_capability("Int64") && !narrow.has_capability("Int64Atomics"));
    assert!(narrow.with_capability("Int64Atomics").unwrap().has_capability("Int64"));
}

#[test]
fn a_target_file_of_a_later_version_is_refused() {
    let json = TargetDescription::new(Target::Vulkan1_1).to_json();
    let later = json.replace("\"version\": 1", "\"version\": 2");
    let error = TargetDescription::from_json(&later).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Parse);
    assert!(error.message().contains("version 2"), "{error}");
}
