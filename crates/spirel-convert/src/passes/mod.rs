//! The conversions under MLIR's pass names.

mod gpu;
mod storage_class;
mod targets;

use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::{Module, Result, Type};
use spirel_spirv::{TARGET_ENV, TargetEnv};

use crate::driver::convert_isolated;
use crate::rules::Dialect::{self, *};
use crate::settings::{Mode, Settings};

const fn flag(name: &'static str, default: &'static str, doc: &'static str) -> PassOption {
    PassOption::new(name, OptionKind::Flag, default, doc)
}

const NARROW: PassOption = flag(
    "emulate-lt-32-bit-scalar-types",
    "true",
    "Use 32 bits for a narrower type that the target lacks.",
);
const TINY_FLOATS: PassOption = flag(
    "emulate-unsupported-float-types",
    "true",
    "Keep an 8-bit float as an integer that holds its bits.",
);
const WIDE_INDEX: PassOption = flag("use-64bit-index", "false", "Convert `index` to 64 bits.");
const BOOL_BITS: PassOption =
    PassOption::new("bool-num-bits", OptionKind::Number, "8", "The bits of an `i1` in memory.");

/// Declares a pass that applies the rules of some dialects, and may insist on one.
macro_rules! conversion {
    ($name:literal $dialects:tt $(insists on $mandatory:literal)?, $options:tt, $summary:literal) => {{
        const OPTIONS: &[PassOption] = &$options;
        let run = |run: &mut PassRun| convert(run, &$dialects, &[$($mandatory)?], OPTIONS);
        Pass { options: OPTIONS, ..Pass::new($name, $summary, run) }
    }};
}

pub static PASSES: &[&Pass] = &[
    &targets::ATTACH_TARGET,
    &targets::SET_ENTRY_POINT_ABI,
    &conversion!("convert-arith-to-spirv" [Arith] insists on "arith", [NARROW, TINY_FLOATS],
        "Converts every `arith` op to SPIR-V, or fails."),
    &conversion!("convert-math-to-spirv"[Math], [], "Converts `math` ops to SPIR-V."),
    &conversion!("convert-index-to-spirv" [Index] insists on "index", [WIDE_INDEX],
        "Converts every `index` op to SPIR-V, or fails."),
    &conversion!(
        "convert-complex-to-spirv"[Complex],
        [],
        "Converts the `complex` ops that build a number or take it apart to SPIR-V."
    ),
    &conversion!("convert-ub-to-spirv"[Ub], [], "Converts `ub` ops to SPIR-V."),
    &conversion!(
        "convert-cf-to-spirv"[Cf],
        [NARROW, TINY_FLOATS],
        "Converts branches, and the arguments of their blocks, to SPIR-V."
    ),
    &conversion!("convert-scf-to-spirv" [Arith, MemRef, Scf, Func, Index], [],
        "Converts `scf` ops to SPIR-V, along with `arith`, `func`, `index` and `memref`."),
    &conversion!(
        "convert-func-to-spirv"[Func],
        [NARROW, TINY_FLOATS, WIDE_INDEX],
        "Converts functions, calls and returns to SPIR-V."
    ),
    &conversion!("convert-tensor-to-spirv" [Arith, Func, Tensor], [NARROW, TINY_FLOATS],
        "Converts reads of small constant tensors to SPIR-V, along with `arith` and `func`."),
    &conversion!("convert-vector-to-spirv"[Vector], [], "Converts `vector` ops to SPIR-V."),
    &conversion!(
        "convert-memref-to-spirv"[MemRef],
        [BOOL_BITS, WIDE_INDEX],
        "Converts allocations of, and accesses to, memrefs with a storage class to SPIR-V."
    ),
    &gpu::CONVERT_GPU,
    &gpu::CONVERT_ALL,
    &storage_class::PASS,
];

/// The target that holds at the op that the pass runs on.
fn target(run: &PassRun) -> TargetEnv {
    TargetEnv::new(run.cx, run.inherited_attr(TARGET_ENV))
}

fn index_type(run: &PassRun) -> Type {
    if run.options.flag(WIDE_INDEX.name) { Type::I64 } else { Type::I32 }
}

fn convert(
    run: &mut PassRun,
    dialects: &'static [Dialect],
    mandatory: &'static [&'static str],
    options: &[PassOption],
) -> Result {
    let target = target(run);
    let mut settings = Settings { mandatory, ..Settings::new(&target, Mode::Partial, dialects) };
    for &PassOption { name, .. } in options {
        match name {
            _ if name == NARROW.name => settings.widens_narrow_types = run.options.flag(name),
            _ if name == TINY_FLOATS.name => settings.keeps_floats_as_bits = run.options.flag(name),
            _ if name == BOOL_BITS.name => settings.bool_bits = run.options.number(name),
            _ => settings.index = index_type(run),
        }
    }
    convert_root(run.module, &settings)
}

fn convert_root(module: &mut Module, settings: &Settings) -> Result {
    let op = module.op();
    let Some(old) = op.nested() else {
        return Err(op.error("is neither a module nor a function, so it cannot be converted alone"));
    };
    let mut state = convert_isolated(settings, None, op, old)?.state;
    *module = Module::build(op.cx(), |b| _ = b.insert(&mut state));
    Ok(())
}
