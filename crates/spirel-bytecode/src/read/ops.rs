//! Ops.

use spirel_ir::builtin::Unregistered;
use spirel_ir::{
    Attr, Block, Body, Loc, OpDef, OpState, Position, Result, Type, check_shape, ensure,
};

use super::regions::Values;
use super::{Cursor, Entries};
use crate::format::{has, since};
use crate::properties::{Field, fields};

pub struct OpReader<'a> {
    pub entries: Entries<'a>,
    pub version: u64,
    /// The body that ops are being added to.
    pub body: Body,
    pub values: Values,
    /// How many regions are open.
    pub depth: usize,
    /// How many more values and blocks the file can hold. Each takes a byte at least, which bounds
    /// what nested regions can make us allocate.
    pub budget: usize,
    /// For each op name that has been used, what it names.
    pub kinds: Vec<Option<Kind>>,
    /// For each attribute that has been an op's location, that location.
    locations: Vec<Option<Loc>>,
}

pub struct Kind {
    def: &'static OpDef,
    /// Its name, if no dialect declares it.
    unregistered_name: Option<Attr>,
    pub fields: Vec<Field>,
}

impl<'a> OpReader<'a> {
    /// A body whose entry block holds the top-level ops.
    pub fn read(entries: Entries<'a>, mut section: Cursor) -> Result<Body> {
        let mut reader = Self {
            version: entries.tables.version,
            body: Body::new(entries.cx),
            values: Values::default(),
            depth: 0,
            budget: section.rest().len(),
            kinds: entries.tables.op_names.iter().map(|_| None).collect(),
            locations: vec![None; entries.attr_count()],
            entries,
        };
        let root = reader.body.add_root();
        let block = reader.body.add_block(root);
        reader.block(&mut section, block, &[])?;
        section.finish("the ops")?;
        Ok(reader.body)
    }

    /// Reads an op to the end of `block`. `siblings` are the blocks that it may branch to.
    pub(super) fn op(&mut self, at: &mut Cursor, block: Block, siblings: &[Block]) -> Result {
        let name = at.index(self.kinds.len(), "op name")?;
        let parts = at.byte()?;
        ensure!(parts & has::UNDEFINED == 0, at, "an op has a part that MLIR 22 does not know");
        let loc = self.loc(at)?;
        let mut state = self.new_state(name, loc)?;
        self.plain_parts(at, parts, name, siblings, &mut state)?;
        self.regions(at, parts & has::REGIONS != 0, &mut state)?;

        let op = self.body.create(&mut state);
        self.body.place(op, Position::end(block));
        // One op's rules may read another before that is verified, so views must be safe at once.
        check_shape(self.body.op(op))?;
        for result in self.body.op(op).results() {
            self.values.define(&mut self.body, result, at)?;
        }
        Ok(())
    }

    /// All that comes between an op's location and its regions.
    fn plain_parts(
        &mut self,
        at: &mut Cursor,
        parts: u8,
        name: usize,
        siblings: &[Block],
        state: &mut OpState,
    ) -> Result {
        let attrs = (parts & has::ATTRS != 0).then(|| self.entries.attr(at)).transpose()?;
        if parts & has::PROPERTIES != 0 {
            let stored = at.pick(&self.entries.tables.properties, "set of properties")?;
            self.properties(stored, name, state)?;
        }
        if let Some(dict) = attrs {
            self.attributes(at, dict, state)?;
        }
        if parts & has::RESULTS != 0 {
            state.results = self.entries.list::<Type, _>(at, Entries::ty)?;
        }
        if parts & has::OPERANDS != 0 {
            for _ in 0..at.count()? {
                state.operands.push(self.values.operand(&mut self.body, at)?);
            }
        }
        if parts & has::SUCCESSORS != 0 {
            for _ in 0..at.count()? {
                state.successors.push(at.pick(siblings, "block")?);
            }
        }
        if parts & has::USE_LIST_ORDERS != 0 && self.version >= since::USE_LIST_ORDERS {
            skip_use_list_orders(at, state.results.len())?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn loc(&mut self, at: &mut Cursor) -> Result<Loc> {
        let index = at.index(self.locations.len(), "attribute")?;
        if let Some(known) = self.locations[index] {
            return Ok(known);
        }
        let loc = match self.entries.location_at(index as u64, at)? {
            Attr::UNKNOWN_LOCATION => Loc::UNKNOWN,
            attr => Loc::UNKNOWN.with_attr(self.entries.cx, attr),
        };
        self.locations[index] = Some(loc);
        Ok(loc)
    }

    #[inline]
    fn new_state(&mut self, name: usize, loc: Loc) -> Result<OpState> {
        let Some(kind) = &self.kinds[name] else { return self.first_state(name, loc) };
        let mut state = OpState::new(kind.def, loc);
        if let Some(name) = kind.unregistered_name {
            state.set(self.entries.cx, Unregistered::PROPS.op_name, name);
        }
        Ok(state)
    }

    /// Looks a name up at its first use, so that an unknown op is refused at its own location.
    #[cold]
    fn first_state(&mut self, index: usize, loc: Loc) -> Result<OpState> {
        let cx = self.entries.cx;
        let name = &self.entries.tables.op_names[index];
        let full = match name.mnemonic {
            [] => name.dialect.to_vec(),
            mnemonic => [name.dialect, b".", mnemonic].concat(),
        };
        let state = OpState::named(cx, &full, self.entries.options.allow_unregistered, loc)?;
        let def = state.def;
        self.kinds[index] = Some(Kind {
            def,
            unregistered_name: (def.kind == Unregistered::KIND).then(|| cx.byte_string(&full)),
            fields: fields(def, self.version),
        });
        Ok(state)
    }
}

/// Passes over the orders of the uses of `value_count` values. No result here depends on them.
pub(super) fn skip_use_list_orders(at: &mut Cursor, value_count: usize) -> Result {
    let has_several = value_count > 1;
    for _ in 0..if has_several { at.count()? } else { 1 } {
        if has_several {
            at.index(value_count, "value")?;
        }
        let (length, _are_pairs) = at.flagged()?;
        for _ in 0..at.check_count(length)? {
            at.number()?;
        }
    }
    Ok(())
}
