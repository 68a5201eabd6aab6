//! Reading, compiling and importing: errors, names and limits.

use spirel::build::KernelBuilder;
use spirel::reflect::Reflection;
use spirel::{Binary, Compiler, Error, Module, ReadOptions};

use crate::message;

fn kernel(body: &str) -> String {
    format!(
        "gpu.module @m {{ gpu.func @k(%c: i1, %out: memref<i32>) kernel {{\n{body}\ngpu.return }} }}"
    )
}

#[test]
fn what_is_owned_can_go_to_another_thread() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Module, Compiler, Binary, Error, KernelBuilder, spirel::run::Outcome)>();
}

#[test]
fn an_error_has_its_place() {
    let options = ReadOptions::default().name("mine.mlir");
    let error =
        Module::parse_with(kernel("  %x = arith.addi %c, %nothing : i1"), &options).unwrap_err();
    let place = error.location().unwrap();
    assert_eq!((&*place.file, place.line, place.column), ("mine.mlir", 2, 23));
    assert!(
        error.to_string().starts_with(&format!("mine.mlir:2:23: error: {}\n", error.message()))
    );
}

#[test]
fn a_failed_pipeline_changes_nothing() {
    let mut module = Module::parse(&kernel("%dead = arith.addi %c, %c : i1")).unwrap();
    let before = module.to_string();
    assert!(message(module.run_passes("canonicalize,cze")).contains("cse"));
    module.run_passes("canonicalize,convert-gpu-to-spirv").unwrap_err();
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_name_stays_text() {
    for name in ["../../up", "a\"b\\c", "}\n// x", "%s{0}$(x)", "ядро 🙂", "a::b", "1"] {
        let module = KernelBuilder::new(name, [1, 1, 1]).finish().unwrap();
        let reread = Module::parse(&module.to_string()).unwrap();
        let binary = Compiler::new().kernel(name).compile(reread).unwrap();
        let reflection = Reflection::from_json(&binary.reflection().to_json()).unwrap();
        assert_eq!(reflection.kernel(name).unwrap().name, name);

        let imported = Module::import(&binary.to_bytes()).unwrap();
        let words = Module::parse(&imported.to_string()).unwrap().serialize().unwrap();
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let terminated = [name.as_bytes(), &[0]].concat();
        assert!(bytes.windows(terminated.len()).any(|window| window == terminated), "{name}");
    }
}

#[test]
fn a_name_that_a_binary_cannot_hold_is_refused() {
    for name in ["cut\0short".to_owned(), "long".repeat(70_000)] {
        let module = KernelBuilder::new(&name, [1, 1, 1]).finish().unwrap();
        Compiler::new().compile(module).unwrap_err();
    }
}

/// A test's thread has the 2 MiB of stack that any spawned thread has.
#[test]
fn the_deepest_nesting_fits_the_stack_of_any_thread() {
    let nested = |depth: usize| {
        let store = "%x = arith.constant 1 : i32\nmemref.store %x, %out[] : memref<i32>";
        kernel(&format!("{}{store}{}", "scf.if %c {\n".repeat(depth), "}\n".repeat(depth)))
    };
    assert!(message(Module::parse(&nested(300))).contains("256"));
    let mut module = Module::parse(&nested(250)).unwrap();
    module.run_passes("cse").unwrap();
    assert!(module.to_string().contains("memref.store"));
    let import = |module| Module::import(&Compiler::new().compile(module)?.to_bytes());
    assert!(message(import(module)).contains("224"));
    import(Module::parse(&nested(220)).unwrap()).unwrap();

    let around = |open: &str, core: &str, close: &str| open.repeat(250) + core + &close.repeat(250);
    let attributes = [
        around("tuple<", "f32", ">"),
        around("!spirv.array<1 x ", "f32", ">"),
        around("{a = ", "1", "}"),
        format!("affine_map<(d0) -> ({})>", around("(", "d0", " mod 7)")),
        format!("loc({})", around("\"name\"(", "unknown", ")")),
    ];
    for attribute in attributes {
        let module = Module::parse(&format!("module attributes {{a.b = {attribute}}} {{}}"));
        Module::parse(&module.unwrap().to_string()).unwrap();
    }
}

#[test]
fn reflection_of_a_later_version_is_refused() {
    assert!(message(Reflection::from_json(r#"{"version": 2}"#)).contains("version 2"));
}
