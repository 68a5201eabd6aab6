//! The declarations against the grammar, and seeded properties of types and folds.

use fastrand::Rng;
use spirel_ir::grammar::{Kind, Quantifier};
use spirel_ir::prelude::*;
use spirel_ir::text::{ParseOptions, PrintOptions, parse, print};
use spirel_ir::{Module, Registry, Source};
use spirel_spirv as spirv;

static REGISTRY: Registry = Registry::new(&[&[&spirv::DIALECT]]);

#[test]
fn each_op_has_the_result_of_its_instruction() {
    for def in spirv::DIALECT.ops().filter(|def| !def.has(DefinesSymbol)) {
        let Some(Encoding::Core(opcode)) = def.encoding else { continue };
        let Some(instruction) = opcode.info() else { continue };
        let is_result = |operand: &spirel_ir::grammar::Operand| {
            operand.kind == Kind::IdResult && operand.quantifier == Quantifier::One
        };
        assert_eq!(
            instruction.operands().iter().any(is_result),
            def.results.len() == 1,
            "{}",
            def.name
        );
    }
}

#[test]
fn each_decoration_is_found_by_its_attribute_name() {
    for (_, value) in spirel_ir::grammar::Decoration::DEF.cases() {
        let decoration = spirel_ir::grammar::Decoration(value);
        assert_eq!(
            spirv::decoration_named(&spirv::decoration_attr_name(decoration)),
            Some(decoration)
        );
    }
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A type as the printer writes it. `names` counts the named structs so far.
fn random_type(rng: &mut Rng, depth: u32, names: &mut u32) -> String {
    let number = pick(rng, &["i8", "ui16", "si32", "i64", "f16", "bf16", "f32"]);
    let stride = pick(rng, &["", ", stride=16"]);
    match rng.u8(..if depth == 0 { 6 } else { 11 }) {
        0 => number.to_owned(),
        1 => format!("vector<{}x{number}>", pick(rng, &["2", "3", "4", "8", "16"])),
        2 => format!("!spirv.matrix<{} x vector<{}xf32>>", rng.u8(2..5), rng.u8(2..5)),
        3 => format!("!spirv.coopmatrix<8x{}x{number}, Subgroup, MatrixAcc>", rng.u8(1..)),
        4 => format!("!spirv.arm.tensor<{}x{number}>", pick(rng, &["*", "?x?", "2x3"])),
        5 => format!(
            "!spirv.image<{number}, Cube, IsDepth, Arrayed, SingleSampled, NoSampler, R32f>"
        ),
        6 => format!(
            "!spirv.array<{} x {}{stride}>",
            rng.u32(1..),
            random_type(rng, depth - 1, names)
        ),
        7 => format!("!spirv.rtarray<{}{stride}>", random_type(rng, depth - 1, names)),
        8 => format!("!spirv.ptr<{}, Uniform>", random_type(rng, depth - 1, names)),
        9 => {
            let place = pick(rng, &["", " [8]", " [0, MatrixStride=16, NonWritable]", " [Flat]"]);
            let members: Vec<_> =
                (0..rng.u8(..4)).map(|_| random_type(rng, depth - 1, names) + place).collect();
            format!("!spirv.struct<({}){}>", members.join(", "), pick(rng, &["", ", Block"]))
        }
        _ => {
            let member = random_type(rng, depth - 1, names);
            *names += 1;
            format!(
                "!spirv.struct<s{names}, ({member}, !spirv.ptr<!spirv.struct<s{names}>, Generic>)>"
            )
        }
    }
}

#[test]
fn types_print_as_they_were_read() {
    let cx = Context::new(&REGISTRY);
    let mut rng = Rng::with_seed(7);
    let mut names = 0;
    for _ in 0..500 {
        let line = format!("%0 = spirv.Undef : {}\n", random_type(&mut rng, 4, &mut names));
        let module =
            parse(&cx, &Source::new("types", line.clone()), &ParseOptions::default()).unwrap();
        assert_eq!(
            print(module.op(), &PrintOptions::default()),
            format!("module {{\n  {line}}}\n")
        );
    }
}

#[test]
fn named_structs_that_double_through_aliases_are_refused() {
    let mut text = String::from("!s0 = f32\n");
    text.extend(
        (0..40).map(|at| format!("!s{} = !spirv.struct<s{at}, (!s{at}, !s{at})>\n", at + 1)),
    );
    let outcome =
        parse(&Context::new(&REGISTRY), &Source::new("doubling", text), &ParseOptions::default());
    assert!(outcome.is_err_and(|error| error.message().contains("parts")));
}

type Reference = fn(i8, i8) -> Option<i8>;

/// What each op gives for two bytes; none where SPIR-V leaves that undefined.
const REFERENCES: [(&LazyDef, Reference); 12] = [
    (spirv::IAdd::DEF, |x, y| Some(x.wrapping_add(y))),
    (spirv::ISub::DEF, |x, y| Some(x.wrapping_sub(y))),
    (spirv::IMul::DEF, |x, y| Some(x.wrapping_mul(y))),
    (spirv::SDiv::DEF, i8::checked_div),
    (spirv::SRem::DEF, i8::checked_rem),
    (spirv::SMod::DEF, |x, y| {
        x.checked_rem(y).map(|r| if r != 0 && (r < 0) != (y < 0) { r + y } else { r })
    }),
    (spirv::UDiv::DEF, |x, y| (x as u8).checked_div(y as u8).map(u8::cast_signed)),
    (spirv::UMod::DEF, |x, y| (x as u8).checked_rem(y as u8).map(u8::cast_signed)),
    (spirv::BitwiseXor::DEF, |x, y| Some(x ^ y)),
    (spirv::ShiftLeftLogical::DEF, |x, y| x.checked_shl((y as u8).into())),
    (spirv::ShiftRightArithmetic::DEF, |x, y| x.checked_shr((y as u8).into())),
    (spirv::ShiftRightLogical::DEF, |x, y| {
        (x as u8).checked_shr((y as u8).into()).map(u8::cast_signed)
    }),
];

#[test]
fn folds_agree_with_native_arithmetic() {
    let cx = &Context::new(&REGISTRY);
    let mut rng = Rng::with_seed(11);
    let ty = cx.vector_type(&[2], Type::I8);
    let vector = |lanes: [i8; 2]| cx.dense(ty, lanes.map(|lane| cx.int(Type::I8, lane.into())));
    let mut byte =
        || if rng.bool() { rng.i8(..) } else { [i8::MIN, -1, 0, 1, 3, 7, 8][rng.usize(..7)] };
    Module::build(cx, |b| {
        for (def, reference) in REFERENCES.into_iter().cycle().take(6000) {
            let [x, y] = [[byte(), byte()], [byte(), byte()]];
            let operands = [x, y].map(|lanes| spirv::Constant::build(b, ty, vector(lanes)));
            let result = b.simple(def, ty, &operands);
            let found =
                def.fold.unwrap()(b.defining_op(result).unwrap()).map(|folded| match folded {
                    Folded::Constant(attr) => attr,
                    Folded::Value(value) => b.constant(value).unwrap(),
                });
            let wanted =
                reference(x[0], y[0]).zip(reference(x[1], y[1])).map(|lanes| vector(lanes.into()));
            assert_eq!(found, wanted, "{} of {x:?} and {y:?}", def.name);
        }
    });
}
