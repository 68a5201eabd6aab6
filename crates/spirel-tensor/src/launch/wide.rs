//! The host's `index` has 64 bits, and a kernel's has 32.
//!
//! Sums and products are right in their low 32 bits whatever the high ones were, and an index that is
//! in bounds has no others. So a loop needs nothing, unless it divides, compares, stores or widens
//! an index that may not fit. One that does gets all its arithmetic in `i64`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{Emit, Values, arith, memref, scf};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Builder, Context, Op, OpRef, Position, RegionRef, Trait, Type, Value};

use super::ranges::{Range, Ranges};
use crate::marks;
use crate::nest::{captures, ops_of, values_in};

#[derive(Default)]
pub(super) struct IndexNeeds {
    /// Whether 32 bits may give another result than 64.
    pub are_wide: bool,
    pub can_widen: bool,
    /// The values from outside that are taken to fit, which the host has to check.
    pub sizes: Values,
    /// The loops that can keep counting in `index`.
    pub narrow_loops: FxHashSet<Op>,
}

impl IndexNeeds {
    /// Those of a normalized parallel loop, whose lengths the host checks.
    pub fn of(nest: OpRef) -> Self {
        let mut needs = Self { can_widen: true, ..Self::default() };
        let mut ranges = Ranges::new(nest.body);
        for &length in scf::Parallel(nest).upper_bound() {
            ranges.assume(length, Range::SIZE);
        }
        let inside = values_in(nest);
        nest.region(0).walk(&mut |op| {
            let size = op.cast::<scf::For>().map(scf::For::upper_bound);
            let size =
                size.filter(|size| op.attr(marks::UNORDERED).is_some() && !inside.contains(size));
            if let Some(size) = size.filter(|&size| !ranges.of(size).is_narrow()) {
                ranges.assume(size, Range::SIZE);
                needs.sizes.push(size);
            }
        });
        needs.narrow_loops.insert(nest.id);
        needs.are_wide = nest.result_types().any(|ty| ty == Type::INDEX);
        nest.region(0).walk(&mut |op| needs.add(op, &mut ranges));
        needs
    }

    pub fn of_function(region: RegionRef) -> Self {
        let mut needs = Self::default();
        let mut ranges = Ranges::new(region.body);
        region.walk(&mut |op| needs.add(op, &mut ranges));
        needs
    }

    fn add(&mut self, op: OpRef, ranges: &mut Ranges) {
        let cx = op.cx();
        let types = || op.operand_types().chain(op.result_types());
        let mut indices =
            op.operands().iter().copied().filter(|&value| op.ty(value) == Type::INDEX);
        let has_index = types().any(|ty| ty == Type::INDEX);
        if types().any(|ty| ty.is_vector(cx) && ty.scalar(cx) == Type::INDEX) {
            self.are_wide = true;
            self.can_widen = false;
        }
        if types().any(|ty| holds_indices(cx, ty)) {
            self.are_wide = true;
            self.can_widen &= op.def().dialect() != "vector" && op.as_call().is_none();
        }
        // Neither has a form in `i64`.
        self.can_widen &= !(has_index && (op.as_call().is_some() || op.def().dialect() == "index"));

        if let Some(repeated) = op.as_loop().filter(|it| !it.induction_vars().is_empty()) {
            let bounds = repeated.ranges().into_iter().flatten();
            // The counter passes the upper bound by less than one step.
            let is_narrow = bounds.into_iter().all(|range| {
                let [lower, upper, step] =
                    [range.lower, range.upper, range.step].map(|bound| match bound.as_dynamic() {
                        Some(value) if op.ty(value) == Type::INDEX => ranges.of(value),
                        _ => Range { least: 0, most: bound.as_static().unwrap_or(0) },
                    });
                let last =
                    Range { least: upper.least, most: upper.most.saturating_add(step.most - 1) };
                lower.is_narrow() && last.is_narrow() && step.is_narrow()
            });
            if is_narrow {
                self.narrow_loops.insert(op.id);
            }
            self.are_wide |= !is_narrow;
            self.can_widen &= is_narrow || op.kind() == scf::For::KIND;
            return;
        }
        self.are_wide |= match sensitivity(op) {
            Sensitivity::LowBits => false,
            Sensitivity::Value => !indices.all(|index| ranges.of(index).is_narrow()),
            Sensitivity::Bits => {
                !indices.all(|index| ranges.of(index).is_narrow() && ranges.of(index).least >= 0)
            }
            Sensitivity::Width => has_index,
        };
    }
}

/// What of its `index` operands the result of an op depends on.
enum Sensitivity {
    LowBits,
    /// The number, so it is right if each fits.
    Value,
    /// The bits, so it is right if each fits and has no sign to extend.
    Bits,
    Width,
}

fn sensitivity(op: OpRef) -> Sensitivity {
    let is_address = op.as_access().is_some() || op.def().dialect() == "memref";
    let only_passes_on =
        op.has(Trait::Terminator) || op.as_call().is_some() || op.as_loop().is_some();
    match op.kind() {
        _ if op.attr(marks::IN_RANGE).is_some() || is_address || only_passes_on => {
            Sensitivity::LowBits
        }
        arith::Constant::KIND
        | arith::AddI::KIND
        | arith::SubI::KIND
        | arith::MulI::KIND
        | arith::AndI::KIND
        | arith::OrI::KIND
        | arith::XOrI::KIND
        | arith::Select::KIND => Sensitivity::LowBits,
        arith::IndexCast::KIND | arith::IndexCastUI::KIND
            if op.result_type().int_width(op.cx()).is_some_and(|bits| bits <= 32) =>
        {
            Sensitivity::LowBits
        }
        arith::IndexCast::KIND
        | arith::CmpI::KIND
        | arith::DivSI::KIND
        | arith::RemSI::KIND
        | arith::CeilDivSI::KIND
        | arith::FloorDivSI::KIND
        | arith::MinSI::KIND
        | arith::MaxSI::KIND
        | scf::IndexSwitch::KIND => Sensitivity::Value,
        arith::ShLI::KIND | arith::ShRSI::KIND | arith::ShRUI::KIND => {
            let is_short =
                op.body.constant_int(op.operand(1)).is_some_and(|by| (0..32).contains(&by));
            if is_short { Sensitivity::Bits } else { Sensitivity::Width }
        }
        // The high half of a product, a count of leading zeros, and the size of an index.
        _ if op.results().len() > 1 && op.def().dialect() == "arith" => Sensitivity::Width,
        _ if matches!(op.def().dialect(), "math" | "index") => Sensitivity::Width,
        _ => Sensitivity::Bits,
    }
}

fn holds_indices(cx: &Context, ty: Type) -> bool {
    ty.as_memref(cx).is_some_and(|memref| memref.element == Type::INDEX)
}

/// Has a parallel loop compute in `i64`, which on the host changes nothing.
pub(super) fn widen(b: &mut Builder, nest: Op, narrow_loops: &FxHashSet<Op>) {
    let cx = b.cx;
    let ops = ops_of(b.op(nest));
    let outside = Position::before(b.op(nest));
    // Which operands are numbers to compute with, judged while all still have their old types.
    let mut uses = Vec::new();
    for &id in &ops {
        let op = b.op(id);
        for (position, ty) in op.operand_types().enumerate() {
            if ty == Type::INDEX || holds_indices(cx, ty) {
                uses.push((
                    id,
                    position,
                    ty != Type::INDEX || is_computed_with(op, position, narrow_loops),
                ));
            }
        }
    }

    // A value from outside is converted there, since as an argument it would be cut to 32 bits.
    let mut converted = FxHashMap::<Value, Value>::default();
    for value in captures(b.op(nest)) {
        if b.ty(value) == Type::INDEX || holds_indices(cx, b.ty(value)) {
            converted.insert(value, b.at(outside, |b| to_wide(b, value)));
        }
    }
    for &op in &ops {
        retype_definitions(b, op, narrow_loops);
    }
    for (op, position, wants_wide) in uses {
        let operand = b.op(op).operand(position);
        b.go_before(op);
        let new = match (wants_wide, b.ty(operand) == Type::I64) {
            (true, false) => {
                converted.get(&operand).copied().unwrap_or_else(|| to_wide(b, operand))
            }
            (false, true) => b.simple(arith::IndexCast::DEF, Type::INDEX, &[operand]),
            _ => operand,
        };
        b.set_operand(op, position, new);
    }
    for op in ops {
        mend_cast(b, op);
    }

    b.position = Position::after(b.op(nest));
    for result in b.results_of(nest) {
        if b.ty(result) == Type::INDEX {
            let wide = b.placeholder(Type::I64);
            let narrow = b.simple(arith::IndexCast::DEF, Type::INDEX, &[wide]);
            b.replace_uses(result, narrow);
            b.set_type(result, Type::I64);
            b.replace_uses(wide, result);
        }
    }
    b.go_before(nest);
}

fn is_polymorphic(op: OpRef) -> bool {
    // What is in range is the arithmetic of addresses, which gains nothing.
    matches!(op.def().dialect(), "arith" | "math" | "scf" | "ub")
        && op.attr(marks::IN_RANGE).is_none()
}

fn is_computed_with(op: OpRef, position: usize, narrow_loops: &FxHashSet<Op>) -> bool {
    match op.kind() {
        memref::Store::KIND => position == 0,
        scf::IndexSwitch::KIND => false,
        // The carried values follow the bounds.
        _ if narrow_loops.contains(&op.id) => position >= op.operands().len() - op.results().len(),
        _ => is_polymorphic(op),
    }
}

fn to_wide(b: &mut Builder, value: Value) -> Value {
    match (b.ty(value), b.constant_int(value)) {
        (Type::INDEX, Some(number)) => arith::int_constant(b, Type::I64, number),
        (Type::INDEX, None) => b.simple(arith::IndexCast::DEF, Type::I64, &[value]),
        (ty, _) if holds_indices(b.cx, ty) => {
            b.simple(UnrealizedCast::DEF, ty.with_element(b.cx, Type::I64), &[value])
        }
        _ => value,
    }
}

/// Retypes the results of `op`, unless it is the nest itself, and the arguments of its regions.
fn retype_definitions(b: &mut Builder, id: Op, narrow_loops: &FxHashSet<Op>) {
    let cx = b.cx;
    let op = b.op(id);
    let computes = is_polymorphic(op) || op.kind() == memref::Load::KIND;
    let counters = op
        .as_loop()
        .filter(|_| narrow_loops.contains(&id))
        .map_or(&[][..], |it| it.induction_vars());
    let arguments =
        op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
    let results = op.results().filter(|_| !crate::nest::is_marked(op));
    let defined: Values =
        results.chain(arguments.copied().filter(|it| !counters.contains(it))).collect();
    let constant = op.cast::<arith::Constant>().and_then(|constant| constant.value().as_int(cx));
    for value in defined {
        let ty = b.ty(value);
        if holds_indices(cx, ty) {
            b.set_type(value, ty.with_element(cx, Type::I64));
        } else if ty == Type::INDEX && computes {
            b.set_type(value, Type::I64);
            if let Some(number) = constant {
                b.set_prop(id, arith::Constant::PROPS.value, cx.int(Type::I64, number));
            }
        }
    }
}

/// A cast to or from what was an `index` is now one between integers.
fn mend_cast(b: &mut Builder, id: Op) {
    let op = b.op(id);
    let is_signed = match op.kind() {
        arith::IndexCast::KIND => true,
        arith::IndexCastUI::KIND => false,
        _ => return,
    };
    let source = op.operand(0);
    let ty = op.result_type();
    let [Some(from), Some(to)] = [op.ty(source), ty].map(|ty| ty.int_width(b.cx)) else { return };
    let def = match from.cmp(&to) {
        std::cmp::Ordering::Equal => return b.replace_op(id, &[source]),
        std::cmp::Ordering::Greater => arith::TruncI::DEF,
        std::cmp::Ordering::Less if is_signed => arith::ExtSI::DEF,
        std::cmp::Ordering::Less => arith::ExtUI::DEF,
    };
    b.go_before(id);
    let cast = b.simple(def, ty, &[source]);
    b.replace_op(id, &[cast]);
}
