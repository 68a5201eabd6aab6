//! A pass of one's own sees the module as it is, and cannot break it.

use fastrand::Rng;
use spirel::Module;
use spirel::ir::{Rewriter, Value};

use crate::message;

const SOURCE: &str = "func.func @sum(%data: memref<8xf32>, %n: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %view = memref.subview %data[%c1] [%n] [1] : memref<8xf32> to memref<?xf32, strided<[1], offset: ?>>
  %sum = scf.for %i = %c1 to %n step %c1 iter_args(%so_far = %zero) -> f32 {
    %x = memref.load %data[%i] : memref<8xf32>
    %next = arith.addf %so_far, %x fastmath<nnan> : f32
    scf.yield %next : f32
  }
  cf.br ^end(%sum : f32)
^end(%result: f32):
  return %result : f32
}
func.func @other(%x: vector<2xi32>) -> i32 {
  %y = vector.extract %x[1] : i32 from vector<2xi32>
  return %y : i32
}";

#[test]
fn a_walk_sees_arguments_attributes_and_places() {
    let mut seen = Vec::new();
    Module::parse(SOURCE).unwrap().walk(|op| match op.name() {
        "func.func" | "scf.for" => {
            seen.extend(op.block_arguments().into_iter().filter_map(|value| op.type_of(value)));
        }
        "arith.addf" => {
            seen.extend(op.attribute("fastmath"));
            seen.extend(op.location().map(|place| format!("line {}", place.line)));
        }
        _ => {}
    });
    let expected = "memref<8xf32> index f32 index f32 #arith.fastmath<nnan> line 7 vector<2xi32>";
    assert_eq!(seen.join(" "), expected);
}

#[test]
fn a_value_stays_in_its_function() {
    let mut module = Module::parse(SOURCE).unwrap();
    let mut first = None;
    let result = module.rewrite(|rewriter| match rewriter.op().name() {
        "vector.extract" => rewriter.replace(first.as_slice()),
        _ => {
            first = first.or(rewriter.op().results().first().copied());
            Ok(())
        }
    });
    assert!(message(result).contains("from another function"));
}

#[test]
fn a_value_stays_in_its_walk() {
    let mut module = Module::parse(SOURCE).unwrap();
    let mut kept = Vec::new();
    // A later copy of the module soon lies where an earlier one did.
    for _ in 0..8 {
        let earlier = kept.clone();
        let visit = |rewriter: &mut Rewriter| {
            assert!(earlier.iter().all(|&value| rewriter.op().type_of(value).is_none()));
            kept.extend(rewriter.op().results());
            Ok(())
        };
        module.rewrite(visit).unwrap();
    }
}

fn random_edit(
    rewriter: &mut Rewriter,
    values: &mut Vec<Value>,
    rng: &mut Rng,
) -> spirel::Result<()> {
    const OPS: &str = "arith.addf arith.constant memref.load memref.subview scf.yield func.return \
        func.call cf.br scf.if vector.extract gpu.launch_func spirv.Load spirv.Constant no.such";
    const TYPES: &str = "f32 index i32 memref<8xf32> vector<2xi32> none memref<";
    const NAMES: &str = "value fastmath function_type sym_name callee static_offsets static_position \
        operandSegmentSizes arg_attrs gpu.container_module";
    const ATTRIBUTES: &str = "1:index 1.0:f32 \"other\" @other ()->() array<i64:9,9> array<i32:1,0,0,0> \
        array<i32:-1,7> [] unit [";
    let word = |rng: &mut Rng, words: &'static str| {
        rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
    };
    let some = |rng: &mut Rng, count| {
        (0..count).filter_map(|_| rng.choice(&values[..]).copied()).collect::<Vec<_>>()
    };
    let count = rng.usize(..3);
    let results = rewriter.op().results().len();
    match rng.u8(..40) {
        0 => rewriter.replace(&some(rng, results)),
        1 => some(rng, 1).into_iter().try_for_each(|value| rewriter.set_operand(count, value)),
        2 => rewriter.set_attribute(word(rng, NAMES), (count > 0).then(|| word(rng, ATTRIBUTES))),
        3 => {
            let types = [word(rng, TYPES)];
            let attributes = [(word(rng, NAMES), word(rng, ATTRIBUTES))];
            let types = &types[..rng.usize(..2)];
            let attributes = &attributes[..rng.usize(..2)];
            let new = rewriter.insert(word(rng, OPS), &some(rng, count), types, attributes)?;
            values.extend(new);
            Ok(())
        }
        _ => Ok(()),
    }
}

#[test]
fn any_edits_are_refused_whole_or_leave_a_valid_module() {
    let original = Module::parse(SOURCE).unwrap();
    let mut changed = 0;
    for seed in 0..1500 {
        let mut module = original.clone();
        let mut values = Vec::new();
        let mut rng = Rng::with_seed(seed);
        let result = module.rewrite(|rewriter| {
            values.extend([rewriter.op().results(), rewriter.op().operands()].concat());
            // A pass may go on after an edit is refused.
            _ = random_edit(rewriter, &mut values, &mut rng);
            Ok(())
        });
        let text = module.to_string();
        if text != original.to_string() {
            assert!(result.is_ok(), "seed {seed}");
            Module::parse(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            changed += 1;
        }
    }
    assert!(changed > 50);
}
