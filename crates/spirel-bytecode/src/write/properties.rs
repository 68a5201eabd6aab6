//! An op's properties and attributes.

use smallvec::SmallVec;
use spirel_ir::builtin::Unregistered;
use spirel_ir::def::prop::Presence;
use spirel_ir::{Attr, NamedAttr, OpRef, Result, Type, ensure};

use super::{Buffer, OpWriter};
use crate::format::since;
use crate::properties::{Field, SEGMENTS_NAME};

impl OpWriter<'_> {
    /// The dictionary of an op whose name has the index `name`, and the index of its properties.
    pub(super) fn attrs_and_properties(
        &mut self,
        op: OpRef,
        name: usize,
    ) -> Result<(Attr, Option<usize>)> {
        let out = &mut self.scratch;
        out.0.clear();
        if let Some(unregistered) = op.cast::<Unregistered>() {
            if let Some(properties) = unregistered.properties() {
                let first = since::PROPERTIES;
                ensure!(self.version >= first, op, "has properties, which need version {first}");
                out.size(self.entries.attr(properties));
            }
        } else if self.version < since::PROPERTIES {
            return Ok((attrs_with_properties(op, &self.fields[name]), None));
        } else {
            for &field in &self.fields[name] {
                let attr = attr_of(op, field).map(|attr| self.entries.attr(attr));
                match (field, attr) {
                    (Field::Flag(index), _) => out.byte(op.props()[index].is_some().into()),
                    (Field::Segments, _) => write_sparse_array(out, op.segments()),
                    (Field::Optional(_), Some(attr)) => out.flagged(attr, true),
                    (Field::Optional(_), None) => out.flagged(0, false),
                    (_, attr) => out.size(attr.expect("the op is well formed")),
                };
            }
        }
        Ok((op.attrs(), (out.len() > 0).then(|| self.properties.index(&*out))))
    }
}

/// The value of a field that is stored as an attribute, if it has one.
fn attr_of(op: OpRef, field: Field) -> Option<Attr> {
    let cx = op.cx();
    match field {
        Field::Required(index) | Field::Optional(index) => {
            // MLIR stores a default that an op here leaves out.
            let kind = &op.def().props[index].kind;
            let is_stored = matches!(kind.presence, Presence::Defaulted(_));
            op.props()[index].or_else(|| is_stored.then(|| kind.default_attr(cx))?)
        }
        Field::SegmentsAttr => {
            let sizes: SmallVec<[i64; 16]> = op.segments().iter().map(|&n| n.into()).collect();
            Some(cx.dense_array(Type::I32, &sizes))
        }
        Field::Flag(_) | Field::Segments => None,
    }
}

/// Older versions have one dictionary for both. They have no place for a flag that is no attribute;
/// the only one is a hint, which MLIR too drops.
fn attrs_with_properties(op: OpRef, fields: &[Field]) -> Attr {
    let cx = op.cx();
    if fields.is_empty() {
        return op.attrs();
    }
    let entry = |&field: &Field| -> Option<NamedAttr> {
        let name = match field {
            Field::Required(index) | Field::Optional(index) => op.def().props[index].name,
            _ => SEGMENTS_NAME,
        };
        Some(cx.named(name, attr_of(op, field)?))
    };
    let attrs = op.attrs().as_dict(cx).expect("an op's attributes are a dictionary");
    cx.dict(attrs.iter().copied().chain(fields.iter().filter_map(entry)))
}

/// Of the two forms that a reader takes, the one that lists all numbers. Ops share their
/// properties, so the other would save little.
fn write_sparse_array<'b>(out: &'b mut Buffer, array: &[u32]) -> &'b mut Buffer {
    let is_sparse = false;
    array.iter().fold(out.flagged(array.len(), is_sparse), |out, &size| out.number(size.into()))
}
