//! Seeded random programs print the same before and after a pass, and their text is stable.

mod program;
mod vectors;
mod views;

use spirel::run::{Device, Runner};
use spirel::{Module, PrintOptions};

const SEEDS: std::ops::Range<u64> = 0..40;

fn parse(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn output_of(text: &str) -> String {
    let mut printed = Vec::new();
    let mut runner = Runner::new().device(Device::Interpreter).print_to(&mut printed);
    runner.call(parse(text), "main", &[]).unwrap_or_else(|error| panic!("{error}\n{text}"));
    drop(runner);
    String::from_utf8(printed).unwrap()
}

/// Runs `pass`, checks that the program prints what it did, and returns its new text.
fn rewritten(text: &str, pass: &str) -> String {
    let mut module = parse(text);
    module
        .run_passes(&format!("builtin.module({pass})"))
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    let after = module.print(&PrintOptions::default());
    assert_eq!(output_of(text), output_of(&after), "{text}\n{after}");
    after
}

#[test]
fn folding_views_keeps_the_elements() {
    for seed in SEEDS {
        rewritten(&views::program(seed, true), "fold-memref-alias-ops");
    }
}

#[test]
fn every_view_folds_into_scalar_accesses() {
    for seed in SEEDS {
        let after = rewritten(&views::program(seed, false), "fold-memref-alias-ops");
        for view in ["subview", "_shape", "transpose"] {
            assert!(!after.contains(view), "{after}");
        }
    }
}

#[test]
fn legalizing_vectors_keeps_the_values() {
    for seed in SEEDS {
        let after = rewritten(&vectors::program(seed), "spirel-legalize-vectors");
        for shape in after.split("vector<").skip(1) {
            assert!(matches!(shape.as_bytes(), [b'2'..=b'4', b'x', b'i', ..]), "{after}");
        }
    }
}

#[test]
fn canonicalizing_keeps_the_values() {
    for seed in SEEDS {
        rewritten(&vectors::program(seed), "canonicalize");
        rewritten(&views::program(seed, true), "canonicalize");
    }
}

#[test]
fn text_is_stable_in_both_forms() {
    for text in SEEDS.flat_map(|seed| [vectors::program(seed), views::program(seed, true)]) {
        let custom = parse(&text).print(&PrintOptions::default());
        let generic = parse(&custom).print(&PrintOptions::default().generic(true));
        assert_eq!(parse(&generic).print(&PrintOptions::default()), custom);
    }
}
