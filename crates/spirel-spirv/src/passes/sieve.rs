//! Finds, on all cores, the few places in a module that may need more of a target than those before.

use rustc_hash::FxHashSet;
use spirel_ir::OpKind;
use spirel_ir::def::MAX_KINDS;
use spirel_ir::grammar::Opcode;
use spirel_ir::prelude::*;

use crate as spirv;
use crate::extended::InstructionId;
use crate::reach::add_names;

/// What may be new about an op.
#[derive(Clone, Copy)]
pub(super) enum Finding {
    Op,
    Attributes,
    Type(Type),
    Symbol,
}

type Findings<'a> = Vec<(OpRef<'a>, Finding)>;

/// Each piece of a module finds its kinds and types anew, so there are few pieces.
const PIECES_PER_THREAD: usize = 4;

#[derive(Default)]
pub(super) struct Sifted<'a> {
    /// In the order of the ops. An op comes after those in its regions.
    pub findings: Findings<'a>,
    /// The symbols that each function names.
    pub names: Vec<(Op, Vec<Attr>)>,
}

pub(super) fn sift(module: OpRef<'_>) -> Sifted<'_> {
    let cx = module.cx();
    let members: Vec<_> = module.region(0).blocks().flat_map(|block| block.ops()).collect();
    let weight = module.nested().map_or(0, Body::weight);
    let pieces = if cx.is_parallel(weight) { PIECES_PER_THREAD * cx.thread_count() } else { 1 };
    let pieces = members.chunks(members.len() / pieces + 1).collect();
    let found = cx.map_parallel(pieces, weight, |piece| {
        let mut sieve = Sieve::new();
        let mut names = Vec::new();
        for &op in piece {
            if let Some(body) = op.nested() {
                body.fetch();
            }
            sieve.visit_all(op);
            let named = std::mem::take(&mut sieve.names);
            names.extend(op.has_regions().then_some((op.id, named)));
        }
        Sifted { findings: sieve.findings, names }
    });
    let mut all = Sifted::default();
    for mut piece in found {
        all.findings.append(&mut piece.findings);
        all.names.append(&mut piece.names);
    }
    let mut own = Sieve::new();
    own.visit(module);
    all.findings.append(&mut own.findings);
    all
}

/// When an op can need more than the first one of its kind did.
#[derive(Clone, Copy)]
enum Look {
    Never,
    IfPropsAreNew,
    IfNotScalar,
    Always,
}

impl Look {
    fn of(op: OpRef) -> Self {
        if op.kind() != spirv::Select::KIND && spirv::needs_vary_with_operands(op) {
            return Look::Always;
        } else if passes_pointers(op) {
            return Look::IfNotScalar;
        }
        let has_enumerant =
            op.def().props.iter().any(|prop| matches!(prop.kind.form, prop::Form::Enum(_)));
        if has_enumerant { Look::IfPropsAreNew } else { Look::Never }
    }
}

struct Sieve<'a> {
    findings: Findings<'a>,
    names: Vec<Attr>,
    /// By kind, once it has been seen.
    looks: [Option<Look>; MAX_KINDS],
    seen_props: FxHashSet<(OpKind, &'a [Option<Attr>])>,
    seen_types: Vec<bool>,
    /// Whether a value in scope may have a type that is not seen yet. If none has, the types of
    /// operands need no look.
    has_unseen_values: bool,
    last_attrs: Option<Attr>,
}

impl<'a> Sieve<'a> {
    fn new() -> Self {
        Self {
            findings: Vec::new(),
            names: Vec::new(),
            looks: [None; MAX_KINDS],
            seen_props: FxHashSet::default(),
            seen_types: Vec::new(),
            has_unseen_values: false,
            last_attrs: None,
        }
    }

    fn visit_all(&mut self, op: OpRef<'a>) {
        if op.has(FunctionLike) {
            self.has_unseen_values = false;
        }
        for region in op.regions() {
            for block in region.blocks() {
                self.has_unseen_values |= !block.argument_types().all(|ty| self.has_seen(ty));
                for inner in block.ops() {
                    if inner.has_regions() { self.visit_all(inner) } else { self.visit(inner) }
                }
                block.argument_types().for_each(|ty| self.visit_type(op, ty));
            }
        }
        self.visit(op);
    }

    #[inline(always)]
    fn visit(&mut self, op: OpRef<'a>) {
        add_names(op, &mut self.names);
        if self.needs_look(op) {
            self.findings.push((op, Finding::Op));
        }
        if op.attrs() != Attr::EMPTY_DICT && self.last_attrs != Some(op.attrs()) {
            self.last_attrs = Some(op.attrs());
            self.findings.push((op, Finding::Attributes));
        }
        if self.has_unseen_values {
            op.operand_types().for_each(|ty| self.visit_type(op, ty));
        }
        for result in op.results() {
            self.visit_type(op, op.ty(result));
        }
        if op.has(DefinesSymbol) {
            self.findings.push((op, Finding::Symbol));
        }
    }

    #[inline(always)]
    fn needs_look(&mut self, op: OpRef<'a>) -> bool {
        match &mut self.looks[op.def().index()] {
            Some(Look::Never) => false,
            Some(Look::IfPropsAreNew) => {
                op.props().iter().any(Option::is_some)
                    && self.seen_props.insert((op.kind(), op.props()))
            }
            Some(Look::IfNotScalar) => op.operand_types().any(|ty| !ty.is_fixed()),
            Some(Look::Always) => true,
            first @ None => first.replace(Look::of(op)).is_none(),
        }
    }

    #[inline]
    fn has_seen(&self, ty: Type) -> bool {
        self.seen_types.get(ty.index()) == Some(&true)
    }

    #[inline]
    fn visit_type(&mut self, op: OpRef<'a>, ty: Type) {
        if !self.has_seen(ty) {
            self.visit_new_type(op, ty);
        }
    }

    #[cold]
    fn visit_new_type(&mut self, op: OpRef<'a>, ty: Type) {
        self.findings.push((op, Finding::Type(ty)));
        // The next op may compute with it, and so need more.
        if only_moves(op, ty) {
            self.has_unseen_values = true;
        } else {
            self.seen_types.resize(self.seen_types.len().max(ty.index() + 1), false);
            self.seen_types[ty.index()] = true;
        }
    }
}

/// Whether `ty` is a narrow number that `op` just moves or resizes.
pub(super) fn only_moves(op: OpRef, ty: Type) -> bool {
    use spirv::{FConvert, Load, SConvert, Store, UConvert};
    let cx = op.cx();
    matches!(op.kind(), Load::KIND | Store::KIND | SConvert::KIND | UConvert::KIND | FConvert::KIND)
        && matches!(ty.scalar(cx).bit_width(cx), Some(8 | 16))
}

/// Whether `op` treats a pointer that it takes as a value: passes it on, or compares it.
pub(super) fn passes_pointers(op: OpRef) -> bool {
    if let Some(id) = InstructionId::of(op) {
        return matches!(id.opcode(), Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff);
    }
    matches!(op.kind(), spirv::Select::KIND | spirv::FunctionCall::KIND | spirv::ReturnValue::KIND)
        || op.def().successor_operands.is_some()
}
