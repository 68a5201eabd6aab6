//! Bytecode through the library, files that are damaged, and files that are large.

use spirel::{ErrorKind, Module, PrintOptions, ReadOptions};

const SAMPLES: [&str; 3] = [
    include_str!("../../../../tests/bytecode/builtin.mlir"),
    include_str!("../../../../tests/ops/source/memref.mlir"),
    include_str!("../../../../tests/ops/source/scf.mlir"),
];

fn read(bytes: impl Into<Vec<u8>>) -> spirel::Result<Module> {
    Module::parse_with(bytes, &ReadOptions::default().allow_unregistered_dialects(true))
}

fn bytecode_of(module: &Module) -> Vec<u8> {
    let mut bytes = Vec::new();
    module.write_bytecode(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_module_comes_back_with_its_locations() {
    let with_locations = PrintOptions::default().locations(true);
    for sample in SAMPLES {
        let module = read(sample).unwrap();
        let bytes = bytecode_of(&module);
        let again = read(bytes.clone()).unwrap();
        assert_eq!(again.print(&with_locations), module.print(&with_locations));
        assert!(bytecode_of(&again).len() <= bytes.len());
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let bytes = bytecode_of(&read(SAMPLES[0]).unwrap());
    for length in 4..bytes.len() {
        let error = read(&bytes[..length]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Parse);
        assert!(error.message().starts_with("the bytecode is damaged at byte"), "{error}");
    }
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    let mut bytes = bytecode_of(&read("").unwrap());
    bytes[4] = 7 << 1 | 1;
    let error = read(bytes).unwrap_err();
    assert!(error.message().contains("has version 7, but spirel reads up to 6"), "{error}");
}

#[test]
fn a_file_from_another_release_is_named_as_such() {
    let error = read(*b"ML\xEFR\x0DMLIR24.0.0git\0\x7F").unwrap_err();
    assert!(
        error.message().starts_with("cannot read this bytecode from `MLIR24.0.0git`"),
        "{error}"
    );
}

#[test]
fn an_error_has_the_location_of_its_op() {
    let bytes = bytecode_of(&read(r#""other.op"() : () -> () loc("model.py":12:3)"#).unwrap());
    let error = Module::parse_with(bytes, &ReadOptions::default()).unwrap_err();
    let location = error.location().unwrap();
    assert_eq!((location.file.as_str(), location.line, location.column), ("model.py", 12, 3));
}

#[test]
fn a_mutant_is_refused_or_is_a_sound_module() {
    let mut random = fastrand::Rng::with_seed(1);
    let generic = PrintOptions::default().generic(true);
    for sample in SAMPLES {
        let original = bytecode_of(&read(sample).unwrap());
        let mut accepted = 0;
        for _ in 0..150 {
            let mut bytes = original.clone();
            let at = random.usize(4..bytes.len());
            // Most bytes are small numbers, and one that stays so gets further into the reader.
            bytes[at] = if random.bool() { random.u8(..32) << 1 | 1 } else { random.u8(..) };
            let Ok(module) = read(bytes) else { continue };
            accepted += 1;
            let again = read(bytecode_of(&module)).unwrap();
            assert_eq!(again.print(&generic), module.print(&generic));
            read(module.to_string()).unwrap();
        }
        assert!(accepted > 0);
    }
}

#[test]
fn a_mapped_file_may_be_removed_while_its_weights_are_in_use() {
    // Its text is long enough to be mapped.
    const COUNT: usize = 3 << 20;
    let digits = "0123456789ABCDEF01234567".repeat(COUNT / 3);
    let text = format!(
        "memref.global @w : memref<{COUNT}xi32> = dense_resource<w>\r\n\
         {{-# dialect_resources: {{ builtin: {{\r\nw: \"0x40000000{digits}\" }} }} #-}}\r\n"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.mlir");
    std::fs::write(&path, format!("\u{FEFF}{text}")).unwrap();
    let module = Module::open(&path).unwrap();
    std::fs::remove_file(&path).unwrap();
    let printed = read(bytecode_of(&module)).unwrap().to_string();
    assert!(printed.split('"').nth(1).unwrap() == format!("0x40000000{digits}"));

    let mut damaged = text.into_bytes();
    damaged[COUNT] = b'g';
    std::fs::write(&path, damaged).unwrap();
    let error = Module::open(&path).unwrap_err();
    assert_eq!(error.location().unwrap().line, 3);
    assert!(error.message().contains("hex digits"), "{error}");
}
