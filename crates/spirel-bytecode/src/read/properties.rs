//! An op's properties and attributes.

use smallvec::SmallVec;
use spirel_ir::builtin::Unregistered;
use spirel_ir::{Attr, NamedAttr, OpState, Result, ensure};

use super::{Cursor, Entries, OpReader};
use crate::properties::{Field, SEGMENTS_NAME};

impl OpReader<'_> {
    pub(super) fn properties(
        &mut self,
        mut stored: Cursor,
        name: usize,
        state: &mut OpState,
    ) -> Result {
        let at = &mut stored;
        if !self.entries.tables.op_names[name].was_registered {
            self.properties_from_attr(at, state)?;
            return at.finish("an op's properties");
        }
        ensure!(
            state.def.kind != Unregistered::KIND,
            state.loc,
            "this op has properties that only its own dialect can read from bytecode; write it as \
             text, or with `--emit-bytecode-version=4`"
        );
        let kind = self.kinds[name].as_ref().expect("the op has been named");
        for &field in &kind.fields {
            read_field(&mut self.entries, at, field, state)?;
        }
        ensure!(
            at.is_empty(),
            state.loc,
            "`{}` has more properties than in MLIR 22: the bytecode is damaged, or from another \
             release",
            state.def.name
        );
        Ok(())
    }

    /// A writer that does not know an op stores what its text has between `<` and `>`.
    fn properties_from_attr(&mut self, at: &mut Cursor, state: &mut OpState) -> Result {
        let cx = self.entries.cx;
        let properties = self.entries.attr(at)?;
        if state.def.kind == Unregistered::KIND {
            state.set(cx, Unregistered::PROPS.properties, Some(properties));
            return Ok(());
        }
        let loc = state.loc;
        let entries = properties.as_dict(cx);
        for &entry in entries.ok_or_else(|| loc.error("properties must be a dictionary"))? {
            let is_known = state.set_property(cx, entry, loc)?;
            ensure!(is_known, loc, "`{}` has no property {}", state.def.name, cx.show(entry.name));
        }
        Ok(())
    }

    /// Older versions have the properties in this dictionary too.
    pub(super) fn attributes(&self, at: &Cursor, dict: Attr, state: &mut OpState) -> Result {
        let cx = self.entries.cx;
        let entries =
            dict.as_dict(cx).ok_or_else(|| at.error("an op's attributes are no dictionary"))?;
        let mut others = SmallVec::<[NamedAttr; 8]>::new();
        for &entry in entries {
            if !state.set_property(cx, entry, state.loc)? {
                others.push(entry);
            }
        }
        state.attrs = if others.len() == entries.len() { dict } else { cx.dict(others) };
        Ok(())
    }
}

fn read_field(entries: &mut Entries, at: &mut Cursor, field: Field, state: &mut OpState) -> Result {
    let cx = entries.cx;
    let (index, value) = match field {
        Field::Required(index) => (index, Some(entries.attr(at)?)),
        Field::Optional(index) => {
            let (attr, is_there) = at.flagged()?;
            (index, is_there.then(|| entries.attr_at(attr, at)).transpose()?)
        }
        Field::Flag(index) => (index, (at.byte()? != 0).then_some(Attr::UNIT)),
        Field::SegmentsAttr => {
            let sizes = cx.named(SEGMENTS_NAME, entries.attr(at)?);
            return state.set_property(cx, sizes, state.loc).map(drop);
        }
        Field::Segments => {
            state.segments.resize(state.def.operands.len(), 0);
            return read_sparse_array(at, &mut state.segments);
        }
    };
    state.props[index] = value.and_then(|value| state.def.props[index].kind.normalize(cx, value));
    Ok(())
}

/// Numbers in order, or only those that are not zero, each with its index in its low bits.
fn read_sparse_array(at: &mut Cursor, array: &mut [u32]) -> Result {
    const MOST_INDEX_BITS: u64 = 8;
    let (count, is_sparse) = at.flagged()?;
    ensure!(count <= array.len() as u64, at, "the op has no {count} groups of operands");
    if !is_sparse || count == 0 {
        for size in &mut array[..count as usize] {
            *size = at.number_u32()?;
        }
        return Ok(());
    }
    let index_bits = at.number()?;
    ensure!(index_bits <= MOST_INDEX_BITS, at, "an index cannot have {index_bits} bits");
    for _ in 0..count {
        let both = at.number()?;
        let index = at.check_index(both % (1 << index_bits), array.len(), "group of operands")?;
        let size = u32::try_from(both >> index_bits);
        array[index] = size.map_err(|_| at.error("a group of operands is too long"))?;
    }
    Ok(())
}
