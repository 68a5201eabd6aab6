//! Ops, regions and blocks.

use std::mem::replace;

use rustc_hash::FxHashMap;
use spirel_ir::builtin::Unregistered;
use spirel_ir::{Attr, BlockRef, Body, Loc, OpKind, OpRef, RegionRef, Result, Source};

use super::tables::{OpName, Table};
use super::{Buffer, Entries, WriteOptions};
use crate::format::{Section, has, since};
use crate::properties::{Field, fields};

pub struct OpWriter<'a> {
    pub entries: Entries<'a>,
    pub version: u64,
    pub op_names: Vec<OpName>,
    /// For each op name, how its ops store their properties.
    pub fields: Vec<Vec<Field>>,
    pub properties: Table<Buffer>,
    /// The properties of the op being written.
    pub scratch: Buffer,
    /// The index of each op name. An unregistered op has its name in the key.
    name_indices: FxHashMap<(OpKind, Option<Attr>), usize>,
    /// With its name as a string.
    source: Option<(&'a Source, Attr)>,
    /// The index of the location for each offset in the source.
    places: FxHashMap<usize, usize>,
    numbers: Numbers,
}

/// The numbers that the file gives to the values and blocks of the body being written.
struct Numbers {
    values: Vec<u32>,
    blocks: Vec<u32>,
    /// How many values the open regions have.
    value_count: u32,
}

impl Numbers {
    fn of(body: &Body) -> Self {
        let values = vec![0; body.value_bound()];
        Self { values, blocks: vec![0; body.block_bound()], value_count: 0 }
    }

    /// Numbers all that is directly in `region`, and returns how many blocks that is.
    fn enter(&mut self, region: RegionRef) -> usize {
        let mut block_count = 0;
        for block in region.blocks() {
            self.blocks[block.id.index()] = block_count;
            block_count += 1;
            let results = block.ops().flat_map(OpRef::results);
            for value in block.arguments().iter().copied().chain(results) {
                self.values[value.index()] = self.value_count;
                self.value_count += 1;
            }
        }
        block_count as usize
    }
}

impl<'a> OpWriter<'a> {
    /// A writer for `op`.
    pub fn new(op: OpRef<'a>, options: &WriteOptions<'a>) -> Self {
        let cx = op.cx();
        Self {
            entries: Entries::new(cx),
            version: options.version,
            op_names: Vec::new(),
            fields: Vec::new(),
            properties: Table::default(),
            scratch: Buffer::default(),
            name_indices: FxHashMap::default(),
            source: options.source.map(|source| (source, cx.string(source.name()))),
            places: FxHashMap::default(),
            numbers: Numbers::of(op.body),
        }
    }

    /// The section of ops: a block of one op.
    pub fn top_level(&mut self, op: OpRef<'a>) -> Result<Buffer> {
        let mut out = Buffer::default();
        let has_arguments = false;
        self.op(out.flagged(1, has_arguments), op)?;
        Ok(out)
    }

    fn op(&mut self, out: &mut Buffer, op: OpRef<'a>) -> Result {
        let name = self.name(op);
        let (attrs, properties) = self.attrs_and_properties(op, name)?;
        let bit_if = |is_there: bool, bit: u8| if is_there { bit } else { 0 };
        let parts = bit_if(attrs != Attr::EMPTY_DICT, has::ATTRS)
            | bit_if(properties.is_some(), has::PROPERTIES)
            | bit_if(op.results().len() > 0, has::RESULTS)
            | bit_if(!op.operands().is_empty(), has::OPERANDS)
            | bit_if(!op.successors().is_empty(), has::SUCCESSORS)
            | bit_if(op.has_regions(), has::REGIONS);
        let location = self.location(op.loc());
        let location = location.unwrap_or_else(|| self.entries.attr(Attr::UNKNOWN_LOCATION));
        out.size(name).byte(parts).size(location);

        if parts & has::ATTRS != 0 {
            out.size(self.entries.attr(attrs));
        }
        if let Some(properties) = properties {
            out.size(properties);
        }
        if parts & has::RESULTS != 0 {
            out.size(op.results().len());
            for ty in op.result_types() {
                out.size(self.entries.ty(ty));
            }
        }
        if parts & has::OPERANDS != 0 {
            out.size(op.operands().len());
            for operand in op.operands() {
                out.number(self.numbers.values[operand.index()].into());
            }
        }
        if parts & has::SUCCESSORS != 0 {
            out.size(op.successors().len());
            for successor in op.successors() {
                out.number(self.numbers.blocks[successor.index()].into());
            }
        }
        if parts & has::REGIONS != 0 { self.regions(out, op) } else { Ok(()) }
    }

    /// The index of the op's name.
    fn name(&mut self, op: OpRef<'a>) -> usize {
        let unregistered_name = op.cast::<Unregistered>().map(Unregistered::op_name);
        *self.name_indices.entry((op.kind(), unregistered_name)).or_insert_with(|| {
            // A name with no dot is stored as a dialect, with an empty mnemonic.
            let (dialect, mnemonic) = op.name().split_once('.').unwrap_or((op.name(), ""));
            self.op_names.push(OpName {
                dialect: self.entries.dialect(dialect),
                mnemonic: self.entries.strings.index(mnemonic.as_bytes()),
                is_registered: unregistered_name.is_none(),
            });
            self.fields.push(fields(op.def(), self.version));
            self.op_names.len() - 1
        })
    }

    /// The index of a location, unless it is unknown.
    fn location(&mut self, loc: Loc) -> Option<usize> {
        let cx = self.entries.cx;
        if let Some(attr) = loc.attr(cx) {
            return (attr != Attr::UNKNOWN_LOCATION).then(|| self.entries.attr(attr));
        }
        let (source, file) = self.source?;
        let offset = loc.offset(cx)?;
        let add = || {
            let (line, column) = source.line_and_column(offset);
            self.entries.place(file, line, column)
        };
        Some(*self.places.entry(offset).or_insert_with(add))
    }

    fn regions(&mut self, out: &mut Buffer, op: OpRef<'a>) -> Result {
        out.flagged(op.region_count(), op.nested().is_some());
        let Some(nested) = op.nested() else {
            return op.regions().try_for_each(|region| self.region(out, region));
        };
        let outer = replace(&mut self.numbers, Numbers::of(nested));
        let mut regions = Buffer::default();
        op.regions().try_for_each(|region| self.region(&mut regions, region))?;
        self.numbers = outer;
        if self.version >= since::NESTED_SECTIONS {
            out.section(Section::Ops, &regions);
        } else {
            out.bytes(&regions.0);
        }
        Ok(())
    }

    fn region(&mut self, out: &mut Buffer, region: RegionRef<'a>) -> Result {
        let outer_count = self.numbers.value_count;
        out.size(self.numbers.enter(region));
        if !region.is_empty() {
            out.number((self.numbers.value_count - outer_count).into());
        }
        for block in region.blocks() {
            out.flagged(block.ops().count(), !block.arguments().is_empty());
            if !block.arguments().is_empty() {
                self.arguments(out, block);
            }
            block.ops().try_for_each(|op| self.op(out, op))?;
        }
        self.numbers.value_count = outer_count;
        Ok(())
    }

    fn arguments(&mut self, out: &mut Buffer, block: BlockRef) {
        out.size(block.arguments().len());
        for &argument in block.arguments() {
            let ty = self.entries.ty(block.body.ty(argument));
            match self.location(block.body.value_loc(argument)) {
                Some(location) if self.version >= since::OPTIONAL_LOCATIONS => {
                    out.flagged(ty, true).size(location)
                }
                None if self.version >= since::OPTIONAL_LOCATIONS => out.flagged(ty, false),
                Some(location) => out.size(ty).size(location),
                None => out.size(ty).size(self.entries.attr(Attr::UNKNOWN_LOCATION)),
            };
        }
        if self.version >= since::USE_LIST_ORDERS {
            let has_use_list_orders = false;
            out.byte(has_use_list_orders.into());
        }
    }
}
