//! The conversions under MLIR's pass names.

mod gpu;
mod storage_class;
mod targets;

use spirel_ir::grammar::{AddressingModel, Capability};
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::{Module, Result, Type};
use spirel_spirv::{TARGET_ENV, TargetEnv};

use crate::conversion::{Conversion, Legality, Options};
use crate::driver::{Table, convert_isolated};
use crate::rules::{
    ARITH, CF, COMPLEX, FOLD, FORMULAS, FUNC, INDEX, MATH, MEMREF, SCF, TENSOR, UB, VECTOR,
};
use crate::types::{MLIR_TYPES, MemoryUsage};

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

/// Declares a partial conversion by the rules of some tables. It fails if an op of the `illegal`
/// dialect remains.
macro_rules! conversion {
    (
        $name:literal [$($table:ident),+] $(illegal $illegal:literal)?,
        $options:tt,
        $summary:literal
    ) => {{
        const OPTIONS: &[PassOption] = &$options;
        let run = |run: &mut PassRun| {
            let legality = Legality::AllBut(&[$($illegal)?]);
            convert(run, &[&FOLD, $(&$table),+], legality, OPTIONS)
        };
        Pass { options: OPTIONS, ..Pass::new($name, $summary, run) }
    }};
}

pub static PASSES: &[&Pass] = &[
    &targets::ATTACH_TARGET,
    &targets::SET_ENTRY_POINT_ABI,
    &conversion!("convert-arith-to-spirv" [ARITH] illegal "arith", [NARROW, TINY_FLOATS],
        "Converts every `arith` op to SPIR-V, or fails."),
    &conversion!("convert-math-to-spirv"[FORMULAS, MATH], [], "Converts `math` ops to SPIR-V."),
    &conversion!("convert-index-to-spirv" [INDEX] illegal "index", [WIDE_INDEX],
        "Converts every `index` op to SPIR-V, or fails."),
    &conversion!(
        "convert-complex-to-spirv"[COMPLEX],
        [],
        "Converts the `complex` ops that build a number or take it apart to SPIR-V."
    ),
    &conversion!("convert-ub-to-spirv"[UB], [], "Converts `ub` ops to SPIR-V."),
    &conversion!(
        "convert-cf-to-spirv"[CF],
        [NARROW, TINY_FLOATS],
        "Converts branches, and the arguments of their blocks, to SPIR-V."
    ),
    &conversion!("convert-scf-to-spirv" [ARITH, MEMREF, SCF, FUNC, INDEX], [],
        "Converts `scf` ops to SPIR-V, along with `arith`, `func`, `index` and `memref`."),
    &conversion!(
        "convert-func-to-spirv"[FUNC],
        [NARROW, TINY_FLOATS, WIDE_INDEX],
        "Converts functions, calls and returns to SPIR-V."
    ),
    &conversion!("convert-tensor-to-spirv" [ARITH, FUNC, TENSOR], [NARROW, TINY_FLOATS],
        "Converts reads of small constant tensors to SPIR-V, along with `arith` and `func`."),
    &conversion!("convert-vector-to-spirv"[VECTOR], [], "Converts `vector` ops to SPIR-V."),
    &conversion!(
        "convert-memref-to-spirv"[MEMREF],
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

/// The values of the options that the pass has declared, and the defaults of the others.
fn read_options(run: &PassRun, declared: &[PassOption]) -> Options {
    let mut options = Options::default();
    for &PassOption { name, .. } in declared {
        if name == NARROW.name {
            options.emulates_narrow_types = run.options.flag(name);
        } else if name == TINY_FLOATS.name {
            options.emulates_8_bit_floats = run.options.flag(name);
        } else if name == BOOL_BITS.name {
            options.bool_bits = run.options.number(name);
        } else if name == WIDE_INDEX.name && run.options.flag(name) {
            options.index = Type::I64;
        }
    }
    options
}

/// A conversion with MLIR's types and addressing model.
fn conversion_for<'a>(
    target: &'a TargetEnv,
    tables: &'a [&'static Table],
    legality: Legality,
    options: Options,
) -> Conversion<'a> {
    let is_opencl = target.allows(Capability::Kernel);
    let addressing = match options.index {
        Type::I64 if is_opencl => AddressingModel::Physical64,
        _ if is_opencl => AddressingModel::Physical32,
        _ if target.allows(Capability::PhysicalStorageBufferAddresses) => {
            AddressingModel::PhysicalStorageBuffer64
        }
        _ => AddressingModel::Logical,
    };
    Conversion {
        target,
        tables,
        type_rules: &MLIR_TYPES,
        legality,
        options,
        addressing,
        is_opencl,
        splits_functions: false,
    }
}

fn convert(
    run: &mut PassRun,
    tables: &[&'static Table],
    legality: Legality,
    declared: &[PassOption],
) -> Result {
    let target = target(run);
    let options = read_options(run, declared);
    convert_root(run.module, &conversion_for(&target, tables, legality, options))
}

fn convert_root(module: &mut Module, conversion: &Conversion) -> Result {
    let op = module.op();
    let Some(old) = op.nested() else {
        return Err(op.error("is neither a module nor a function, so it cannot be converted alone"));
    };
    let mut state = convert_isolated(conversion, None, op, old, MemoryUsage::default())?.state;
    *module = Module::build(op.cx(), |b| _ = b.insert(&mut state));
    Ok(())
}
