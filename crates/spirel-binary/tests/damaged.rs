//! What the reader says about binaries that are not whole, and that byte order does not matter.

use spirel_binary::{ReadOptions, WriteOptions, read, to_bytes, write};
use spirel_ir::grammar::Opcode;
use spirel_ir::text::{ParseOptions, PrintOptions, parse, print};
use spirel_ir::{Context, Registry, Source};

static REGISTRY: Registry = Registry::new(&[&[&spirel_spirv::DIALECT]]);

/// A binary with phis, selections and a loop.
fn sample() -> Vec<u32> {
    let text = include_str!("../../../tests/binary/write-flow.mlir");
    let options = ParseOptions { no_implicit_module: true, ..ParseOptions::default() };
    let module = parse(&Context::new(&REGISTRY), &Source::new("sample", text), &options).unwrap();
    write(module.op(), &WriteOptions::default()).unwrap()
}

fn import(bytes: &[u8]) -> Result<String, String> {
    let module = read(&Context::new(&REGISTRY), bytes, &ReadOptions::default());
    let module = module.map_err(|error| error.message().to_owned())?;
    Ok(print(module.op(), &PrintOptions::default()))
}

fn offset_of(words: &[u32], opcode: Opcode) -> usize {
    let mut starts =
        std::iter::successors(Some(5), |&at| Some(at + (words.get(at)? >> 16) as usize));
    starts.find(|&at| words[at] as u16 == opcode.0).unwrap()
}

#[test]
fn both_byte_orders_give_one_text() {
    let swapped: Vec<_> = sample().into_iter().map(u32::swap_bytes).collect();
    assert_eq!(import(&to_bytes(&swapped)).unwrap(), import(&to_bytes(&sample())).unwrap());
}

#[test]
fn an_error_names_the_word_and_the_instruction() {
    let mut words = sample();
    let at = offset_of(&words, Opcode::IMul);
    words[at + 3] = 999;
    let wanted = format!("at word {at}, in OpIMul: the id %999 is not defined");
    assert_eq!(import(&to_bytes(&words)), Err(wanted));
}

#[test]
fn the_bound_sizes_nothing() {
    let mut words = sample();
    words[3] = u32::MAX;
    words.extend([2 << 16 | u32::from(Opcode::TypeSampler.0), u32::MAX - 1]);
    assert_eq!(import(&to_bytes(&words)).unwrap(), import(&to_bytes(&sample())).unwrap());
}

#[test]
fn a_cut_within_a_function_is_refused() {
    let words = sample();
    let bytes = to_bytes(&sample());
    let function =
        offset_of(&words, Opcode::Function) * 4 + 1..=offset_of(&words, Opcode::FunctionEnd) * 4;
    for length in (0..20).chain(function) {
        assert!(import(&bytes[..length]).is_err(), "{length} bytes were accepted");
    }
}

#[test]
fn what_is_read_from_a_mutant_can_be_parsed() {
    let original = sample();
    let mut random = fastrand::Rng::with_seed(1);
    let options = ParseOptions { no_implicit_module: true, ..ParseOptions::default() };
    for _ in 0..1000 {
        let mut words = original.clone();
        words[random.usize(5..original.len())] = random.u32(..original[3]);
        if let Ok(text) = import(&to_bytes(&words)) {
            let parsed = parse(&Context::new(&REGISTRY), &Source::new("mutant", &*text), &options);
            assert!(parsed.is_ok_and(|module| spirel_ir::verify(module.op()).is_ok()), "{text}");
        }
    }
}
