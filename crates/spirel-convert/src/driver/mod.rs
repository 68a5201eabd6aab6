//! The walk: it visits each old op once, and has a rule build its replacement or else copies it.

mod declarations;
mod isolated;
mod pieces;
mod prologue;
mod table;
mod types;
mod values;

use std::mem::{replace, take};
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use spirel_dialects::cf;
use spirel_ir::types::TypeList;
use spirel_ir::{
    Block, BlockRef, Body, Builder, Op, OpKind, OpRef, OpState, Position, Region, RegionRef,
    Result, SymbolTable, Type, Value,
};

pub use self::declarations::{Declarations, Global, Request};
pub use self::isolated::{Converted, convert_isolated, module_state, own_target};
use self::pieces::Constants;
pub use self::prologue::Invariant;
use self::prologue::Prologue;
pub(crate) use self::table::rules;
pub use self::table::{Replacement, Table};
use self::types::TypeCache;
use self::values::ValueMap;
use crate::conversion::Conversion;
use crate::refusal::{Lowered, Refusal};
use crate::types::MemoryUsage;

/// What an op's results have become.
pub type Values = SmallVec<[Value; 4]>;

/// The old module around a function.
pub struct Symbols<'a> {
    pub body: &'a Body,
    pub table: SymbolTable,
}

/// The conversion of one body. It is a builder for the new body, too.
pub struct Lowering<'a> {
    builder: Builder<'a>,
    pub conversion: &'a Conversion<'a>,
    pub old: &'a Body,
    pub module: Option<&'a Symbols<'a>>,
    pub workgroup_size: Option<[i64; 3]>,
    /// What the caller knows of how the old memrefs are used.
    pub usage: MemoryUsage,
    /// The new float ops whose source lets none of them be fused or reordered.
    pub strict_ops: Vec<Op>,
    requests: Vec<Request>,
    /// In a piece of a function, the old values that have become constants before it.
    outer_constants: Option<&'a Constants>,
    prologue: Prologue,
    map: ValueMap,
    blocks: Vec<Option<Block>>,
    cache: TypeCache,
}

/// Those parts of a [`Lowering`] that grow with the old body.
struct Tables {
    usage: MemoryUsage,
    map: ValueMap,
    blocks: Vec<Option<Block>>,
    cache: TypeCache,
}

impl Tables {
    fn new(old: &Body) -> Self {
        Self {
            usage: MemoryUsage::default(),
            map: ValueMap::new(old),
            blocks: vec![None; old.block_bound()],
            cache: TypeCache::default(),
        }
    }
}

impl<'a> Lowering<'a> {
    fn new(conversion: &'a Conversion<'a>, old: &'a Body, builder: Builder<'a>) -> Self {
        Self::with_tables(conversion, old, builder, Tables::new(old))
    }

    fn with_tables(
        conversion: &'a Conversion<'a>,
        old: &'a Body,
        builder: Builder<'a>,
        Tables { usage, map, blocks, cache }: Tables,
    ) -> Self {
        Self {
            builder,
            conversion,
            old,
            module: None,
            workgroup_size: None,
            usage,
            strict_ops: Vec::new(),
            requests: Vec::new(),
            outer_constants: None,
            prologue: Prologue::default(),
            map,
            blocks,
            cache,
        }
    }

    #[inline]
    pub fn is_opencl(&self) -> bool {
        self.conversion.is_opencl
    }

    /// Whether a table has the driver convert this kind of function, module or branch.
    fn converts(&self, kind: OpKind) -> bool {
        self.conversion.tables.iter().any(|table| table.structure.contains(&kind))
    }

    /// What an old block has become.
    pub fn successor(&self, old: Block) -> Block {
        self.blocks[old.index()].expect("a region's blocks are made before its ops")
    }

    /// Converts the ops of `block` here, and returns what its terminator passes on.
    pub fn inline(&mut self, block: BlockRef, arguments: &[Value]) -> Result<Values> {
        let loc = self.loc;
        self.define(block.arguments().iter().copied(), arguments);
        let terminator = block.last().expect("the block has a terminator");
        for op in block.ops().take_while(|op| op.id != terminator.id) {
            self.convert_op(op)?;
        }
        self.loc = loc;
        self.check_types(terminator).map_err(|refusal| refusal.at(terminator))?;
        Ok(self.operands(terminator.operands()))
    }

    /// Like `inline`, for the only block of another body, and by the rules of `tables`.
    pub fn inline_body(
        &mut self,
        body: &Body,
        tables: &[&'static Table],
        arguments: &[Value],
    ) -> Result<Values> {
        let conversion = Conversion { tables, ..*self.conversion };
        let builder = Builder { body: &mut *self.builder.body, ..self.builder };
        let mut inner = Lowering::new(&conversion, body, builder);
        inner.prologue = take(&mut self.prologue);
        let results = inner.inline(body.entry().expect("the body has a block"), arguments);
        self.prologue = inner.prologue;
        self.strict_ops.append(&mut inner.strict_ops);
        results
    }

    /// Makes a block in `new` for each of `old`, and starts a prologue in the first, whose
    /// arguments get the types `entry`. Returns the prologue of the region around it.
    fn open_region(&mut self, old: RegionRef, new: Region, entry: &[Type]) -> Prologue {
        for (position, block) in old.blocks().enumerate() {
            let copy = self.add_block(new);
            self.blocks[block.id.index()] = Some(copy);
            let types = if position == 0 { entry.into() } else { self.argument_types(block) };
            for (&argument, ty) in block.arguments().iter().zip(types) {
                let loc = self.old.value_loc(argument);
                let value = self.add_argument(copy, ty, loc);
                self.define([argument], &[value]);
            }
        }
        // Room for a constant in every four ops, so that the table seldom grows.
        let is_root = old.parent().is_none();
        let capacity = if is_root { self.old.op_bound().min(1 << 12) / 4 } else { 0 };
        let first = self.region(new).entry().map(|block| block.id);
        replace(&mut self.prologue, Prologue::new(first, capacity))
    }

    /// The types for a block that is branched to: converted, if all are and the branches will be.
    fn argument_types(&mut self, block: BlockRef) -> TypeList {
        if self.converts(cf::Branch::KIND)
            && let Ok(types) = block.argument_types().map(|ty| self.convert_type(ty)).collect()
        {
            return types;
        }
        block.argument_types().collect()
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

    /// Converts the ops in a region of an op that itself stays. It gets a prologue of its own,
    /// since what may leave the region is for that op to say.
    fn copy_region(&mut self, old: RegionRef, new: Region) -> Result {
        let entry: TypeList = old.arguments().iter().map(|&value| self.old.ty(value)).collect();
        let outer = self.open_region(old, new, &entry);
        self.convert_blocks(old)?;
        self.prologue = outer;
        Ok(())
    }

    fn convert_op(&mut self, op: OpRef) -> Result {
        self.loc = op.loc();
        let ops_before = self.op_bound();
        match self.apply_rule(op) {
            Ok(values) => self.define(op.results(), &values),
            Err(Refusal::Inner(error)) => return Err(error),
            Err(refusal) => {
                debug_assert_eq!(self.op_bound(), ops_before, "`{}`: refused late", op.name());
                if !self.conversion.legality.allows(op) {
                    return Err(refusal.at(op));
                }
                self.copy(op)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn apply_rule(&mut self, op: OpRef) -> Lowered<Values> {
        for table in self.conversion.tables {
            match (table.lower)(self, op) {
                Err(Refusal::NoRule) => {}
                lowered => return lowered,
            }
        }
        Err(Refusal::NoRule)
    }

    fn copy(&mut self, op: OpRef) -> Result {
        let mut state = OpState::of(op);
        if let Some(nested) = op.nested() {
            let usage = MemoryUsage::default();
            state = convert_isolated(self.conversion, None, op, nested, usage)?.state;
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
        // It keeps the types of its operands, but for those that a converted block receives.
        let mut wanted: TypeList = op.operand_types().collect();
        for (index, successor) in state.successors.iter_mut().enumerate() {
            *successor = self.successor(*successor);
            let passed = op.def().successor_operands.map_or(0..0, |range| range(op, index));
            let received = self.block(*successor).argument_types();
            for (slot, ty) in wanted[passed].iter_mut().zip(received) {
                *slot = ty;
            }
        }
        for (operand, ty) in state.operands.iter_mut().zip(wanted) {
            *operand = self.value_as(*operand, ty);
        }
        let copy = self.insert(state);
        let results: Values = self.op(copy).results().collect();
        self.define(op.results(), &results);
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
