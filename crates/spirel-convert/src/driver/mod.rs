//! The walk: it visits each old op once, and has a rule build its replacement or else copies it.

mod declarations;
mod isolated;
mod values;

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{
    Block, BlockRef, Body, Builder, Folded, Op, OpRef, OpState, Position, Region, RegionRef,
    Result, SymbolTable, Trait, Type, Value,
};

pub use self::declarations::{Declarations, Global, Request};
pub use self::isolated::{convert_isolated, module_state};
use self::values::ValueMap;
use crate::emit::Shared;
use crate::refusal::{Lowered, Refusal};
use crate::rules::{self, Dialect};
use crate::settings::{Mode, Settings};
use crate::types::{Layout, Survey, Usage};

/// What an op's results have become.
pub type Values = SmallVec<[Value; 4]>;

pub fn one(value: Value) -> Values {
    smallvec![value]
}

/// The old module around a function.
pub struct Symbols<'a> {
    pub body: &'a Body,
    pub table: SymbolTable,
}

/// The conversion of one body. It is a builder for the new body, too.
pub struct Lowering<'a> {
    builder: Builder<'a>,
    pub settings: &'a Settings<'a>,
    pub old: &'a Body,
    pub module: Option<&'a Symbols<'a>>,
    pub workgroup_size: Option<[i64; 3]>,
    /// Empty unless the conversion is exact.
    pub survey: Survey,
    pub shared: Shared,
    pub requests: Vec<Request>,
    map: ValueMap,
    blocks: Vec<Option<Block>>,
    types: FxHashMap<Type, Type>,
    layouts: FxHashMap<(Type, Usage), Layout>,
}

impl<'a> Lowering<'a> {
    fn new(
        settings: &'a Settings<'a>,
        module: Option<&'a Symbols<'a>>,
        old: &'a Body,
        new: &'a mut Body,
    ) -> Self {
        let nowhere = new.new_block();
        Self {
            builder: Builder::at_end(old.cx(), new, nowhere),
            settings,
            old,
            module,
            workgroup_size: None,
            survey: if settings.is_exact() { Survey::of(old, module) } else { Survey::default() },
            shared: Shared::with_capacity(if settings.is_exact() {
                old.op_bound().min(1 << 12) / 4
            } else {
                0
            }),
            requests: Vec::new(),
            map: ValueMap::new(old),
            blocks: vec![None; old.block_bound()],
            types: FxHashMap::default(),
            layouts: FxHashMap::default(),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.settings.is_exact()
    }

    /// Guards a rule that MLIR lacks: its partial passes keep the op, so ours do.
    pub fn beyond_mlir(&self) -> Lowered<()> {
        if self.settings.mode == Mode::Partial { Err(Refusal::NoRule) } else { Ok(()) }
    }

    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Lowered<Type> {
        match ty {
            Type::I1 | Type::I32 | Type::F32 => Ok(ty),
            Type::INDEX if self.settings.index == Type::I32 => Ok(Type::I32),
            _ => self.convert_other_type(ty),
        }
    }

    fn convert_other_type(&mut self, ty: Type) -> Lowered<Type> {
        if let Some(&converted) = self.types.get(&ty) {
            return Ok(converted);
        }
        let converted = self.settings.convert_type(self.cx, ty)?;
        self.types.insert(ty, converted);
        Ok(converted)
    }

    /// The converted type of the first result.
    pub fn result_type(&mut self, op: OpRef) -> Lowered<Type> {
        self.convert_type(op.result_type())
    }

    /// The converted type of an old value; that of a memref can depend on its uses.
    pub fn converted_type_of(&mut self, old: Value) -> Lowered<Type> {
        match self.old.ty(old) {
            ty if ty.as_memref(self.cx).is_some() => Ok(self.layout(old)?.variable),
            ty => self.convert_type(ty),
        }
    }

    /// How the old ranked memref `memref` lies in memory.
    pub fn layout(&mut self, memref: Value) -> Lowered<Layout> {
        let key = (self.old.ty(memref), self.survey.usage(memref));
        if let Some(&layout) = self.layouts.get(&key) {
            return Ok(layout);
        }
        let layout = self.settings.layout(self.cx, key.0, key.1)?;
        self.layouts.insert(key, layout);
        Ok(layout)
    }

    /// What an old block has become.
    pub fn successor(&self, old: Block) -> Block {
        self.blocks[old.index()].expect("a region's blocks are made before its ops")
    }

    /// Converts the ops of a block but for the last, here, and returns that terminator.
    pub fn inline<'b>(&mut self, block: BlockRef<'b>, arguments: &[Value]) -> Result<OpRef<'b>> {
        let loc = self.loc;
        self.define(block.arguments().iter().copied(), arguments);
        let terminator = block.last().expect("the block has a terminator");
        for op in block.ops().take_while(|op| op.id != terminator.id) {
            self.convert_op(op)?;
        }
        self.loc = loc;
        Ok(terminator)
    }

    /// Makes a block in `new` for each of `old`. `entry` has the types of the first's arguments.
    fn declare_blocks(&mut self, old: RegionRef, new: Region, entry: &[Type]) {
        let converts_branches = self.settings.dialects.contains(&Dialect::Cf);
        for (position, block) in old.blocks().enumerate() {
            let copy = self.add_block(new);
            self.blocks[block.id.index()] = Some(copy);
            let types: SmallVec<[Type; 4]> = match position {
                0 => entry.into(),
                _ => {
                    let converted = block.argument_types().map(|ty| self.convert_type(ty).ok());
                    let converted = converts_branches.then(|| converted.collect()).flatten();
                    converted.unwrap_or_else(|| block.argument_types().collect())
                }
            };
            for (&argument, ty) in block.arguments().iter().zip(types) {
                let loc = self.old.value_loc(argument);
                let value = self.add_argument(copy, ty, loc);
                self.define([argument], &[value]);
            }
        }
    }

    fn convert_blocks(&mut self, old: RegionRef) -> Result {
        let outer = self.position;
        for block in old.blocks() {
            self.position = Position::end(self.successor(block.id));
            block.ops().try_for_each(|op| self.convert_op(op))?;
        }
        self.position = outer;
        Ok(())
    }

    /// Converts the ops in a region of an op that itself stays as it is.
    fn copy_region(&mut self, old: RegionRef, new: Region) -> Result {
        let entry: SmallVec<[Type; 4]> = old.arguments().iter().map(|&v| self.old.ty(v)).collect();
        self.declare_blocks(old, new, &entry);
        self.convert_blocks(old)
    }

    fn convert_op(&mut self, op: OpRef) -> Result {
        self.loc = op.loc();
        let first_new = self.op_bound();
        let lowered = match self.fold(op) {
            Some(value) => Ok(one(value)),
            None => rules::lower(self, op),
        };
        match lowered {
            Ok(values) => self.define(op.results(), &values),
            Err(Refusal::Inner(error)) => return Err(error),
            Err(refusal) if !self.may_keep(op) => return Err(refusal.at(op)),
            Err(_) => {
                self.discard_since(first_new);
                self.copy(op)?;
            }
        }
        Ok(())
    }

    /// MLIR folds an op before it tries to convert it. An exact conversion gets folded input.
    fn fold(&mut self, op: OpRef) -> Option<Value> {
        let is_final = || op.has(Trait::ConstantLike) || op.def().dialect() == "spirv";
        if self.is_exact() || op.kind() == UnrealizedCast::KIND || is_final() {
            return None;
        }
        match op.def().fold?(op)? {
            Folded::Value(value) => Some(self.latest(value)),
            Folded::Constant(value) => rules::folded_constant(self, op, value),
        }
    }

    fn may_keep(&self, op: OpRef) -> bool {
        let dialect = op.def().dialect();
        match self.settings.mode {
            Mode::Partial => !self.settings.mandatory.contains(&dialect),
            Mode::Complete | Mode::Exact => dialect == "spirv",
        }
    }

    /// Drops the ops that a rule built before it refused. Casts stay, since others may use them.
    fn discard_since(&mut self, first: usize) {
        for op in (first..self.op_bound()).rev().map(|index| Op::from_u32(index as u32)) {
            if self.op(op).is_attached() && self.op(op).kind() != UnrealizedCast::KIND {
                self.erase(op);
            }
        }
    }

    fn copy(&mut self, op: OpRef) -> Result {
        let mut state = OpState::of(op);
        if let Some(nested) = op.nested() {
            state = convert_isolated(self.settings, None, op, nested)?.state;
        } else {
            for old in op.regions() {
                let new = self.new_region();
                self.copy_region(old, new)?;
                state.regions.push(new);
            }
        }
        self.insert_copy(op, &mut state);
        Ok(())
    }

    /// Adds `state`, a copy of `op` that still has its old operands and successors.
    fn insert_copy(&mut self, op: OpRef, state: &mut OpState) {
        self.loc = op.loc();
        let mut wanted: SmallVec<[Type; 8]> = op.operand_types().collect();
        for (index, successor) in state.successors.iter_mut().enumerate() {
            *successor = self.successor(*successor);
            let passed = op.def().successor_operands.map_or(0..0, |range| range(op, index));
            let types = self.block(*successor).argument_types();
            wanted[passed].iter_mut().zip(types).for_each(|(slot, ty)| *slot = ty);
        }
        for (operand, ty) in state.operands.iter_mut().zip(wanted) {
            *operand = self.value_as(*operand, ty);
        }
        let copy = self.insert(state);
        let results: Values = self.op(copy).results().collect();
        self.define(op.results(), &results);
    }

    /// Completes the new body, and returns what it needs from its module.
    fn finish(mut self) -> Vec<Request> {
        self.finish_values();
        if self.is_exact() {
            // An op is made after those that it uses, so one sweep backwards finds whole chains.
            for op in (0..self.op_bound() as u32).rev().map(Op::from_u32) {
                if self.op(op).is_dead() && self.op(op).is_attached() {
                    self.erase(op);
                }
            }
        }
        let mut requests = std::mem::take(&mut self.requests);
        requests.retain(|request| self.op(request.user).is_attached());
        requests
    }
}

impl<'a> Deref for Lowering<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl<'a> DerefMut for Lowering<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Builder<'a> {
        &mut self.builder
    }
}
