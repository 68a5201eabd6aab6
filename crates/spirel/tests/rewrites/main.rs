//! Seeded random programs print the same before and after a pass, and their text is stable.

mod control;
mod loops;
mod program;
mod tensors;
mod vectors;
mod views;

use spirel::run::{Device, Runner};
use spirel::{Module, PrintOptions};

const SEEDS: std::ops::Range<u64> = 0..40;
/// For the tests that run a program through many passes.
const FEWER_SEEDS: std::ops::Range<u64> = 0..12;

fn parse(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn output_of(text: &str) -> String {
    let mut printed = Vec::new();
    let mut runner = Runner::new().device(Device::Interpreter).check(true).print_to(&mut printed);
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

/// Runs each of `passes` on what the one before it left, and returns the last text.
fn rewritten_in_turn(text: String, passes: &[&str]) -> String {
    passes.iter().fold(text, |text, pass| rewritten(&text, pass))
}

#[track_caller]
fn assert_lacks(text: &str, words: &[&str]) {
    for word in words {
        assert!(!text.contains(word), "`{word}` is left in\n{text}");
    }
}

#[test]
fn variables_become_values_in_regions_and_in_blocks() {
    for seed in FEWER_SEEDS {
        let text = control::program(seed);
        let after =
            rewritten_in_turn(text.clone(), &["sroa", "mem2reg", "sccp", "convert-scf-to-cf"]);
        assert_lacks(&after, &["memref", "scf."]);
        let passes = [
            "convert-scf-to-cf",
            "sroa,mem2reg",
            "sccp",
            "strip-debuginfo,reconcile-unrealized-casts",
        ];
        assert_lacks(&rewritten_in_turn(text, &passes), &["memref"]);
    }
}

#[test]
fn emulating_numbers_keeps_their_bits() {
    for seed in FEWER_SEEDS {
        let passes = [
            "arith-emulate-unsupported-floats{source-types=bf16}",
            "math-extend-to-supported-types",
            "sroa,mem2reg,arith-emulate-wide-int",
        ];
        let after = rewritten_in_turn(control::program(seed), &passes);
        let mut arithmetic = after.lines().filter(|line| line.contains("arith."));
        assert!(!arithmetic.any(|line| line.contains("i64")), "{after}");
        rewritten(&control::program(seed), "convert-scf-to-cf,arith-emulate-wide-int");
    }
}

#[test]
fn expanding_views_and_transfers_keeps_the_elements() {
    for seed in SEEDS {
        let passes = ["convert-vector-to-scf", "memref-expand,expand-strided-metadata"];
        let after = rewritten_in_turn(views::program(seed, true), &passes);
        assert_lacks(&after, &["subview", "_shape", "memref.transpose"]);
        let passes = format!("convert-vector-to-scf{{target-rank={}}},sccp", seed % 3);
        rewritten(&vectors::program(seed), &passes);
    }
}

#[test]
fn the_route_from_tensors_keeps_the_values() {
    for seed in FEWER_SEEDS {
        let passes = [
            "convert-elementwise-to-linalg,convert-tensor-to-linalg",
            "linalg-generalize-named-ops",
            "linalg-fuse-elementwise-ops",
            "empty-tensor-to-alloc-tensor,one-shot-bufferize{bufferize-function-boundaries}",
        ];
        let on_buffers = rewritten_in_turn(tensors::program(seed), &passes);
        assert_lacks(&on_buffers, &["tensor"]);
        let to_loops = [
            "convert-linalg-to-loops,convert-scf-to-cf",
            "convert-linalg-to-affine-loops,convert-affine-for-to-gpu",
            "convert-linalg-to-parallel-loops,scf-parallel-loop-fusion",
        ];
        let passes = [
            to_loops[seed as usize % 3],
            "buffer-deallocation-pipeline,convert-bufferization-to-memref",
        ];
        assert_lacks(&rewritten_in_turn(on_buffers, &passes), &["linalg", "bufferization"]);
        rewritten(&tensors::program(seed), "one-shot-bufferize");
    }
}

#[test]
fn reshaping_parallel_loops_keeps_the_elements() {
    for seed in FEWER_SEEDS {
        let sizes = format!("parallel-loop-tile-sizes={},{}", 1 + seed % 4, 1 + seed % 3);
        let tiling = format!("scf-parallel-loop-tiling{{{sizes} no-min-max-bounds={}}}", seed % 2);
        let passes = [
            "normalize-memrefs",
            "scf-forall-to-parallel,scf-parallel-loop-fusion",
            &tiling,
            "gpu-map-parallel-loops,convert-parallel-loops-to-gpu",
        ];
        assert_lacks(
            &rewritten_in_turn(loops::program(seed), &passes),
            &["scf.parallel", "strided"],
        );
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
