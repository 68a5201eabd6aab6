//! The order and the form in which an op stores its properties.

use spirel_ir::OpDef;
use spirel_ir::def::Layout;
use spirel_ir::def::prop::{Form, Presence};

use crate::format::since;

pub const SEGMENTS_NAME: &str = "operandSegmentSizes";

/// One stored property. A number is a position among the op's declared properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The index of an attribute.
    Required(usize),
    /// The same with a flag that says whether there is one.
    Optional(usize),
    /// A byte that is 0 or 1.
    Flag(usize),
    /// The sizes of the operand groups, as the index of an `array<i32>`.
    SegmentsAttr,
    /// The same as a sparse array of numbers.
    Segments,
}

/// The fields of an op: those that are attributes in order of name, then the others.
pub fn fields(def: &OpDef, version: u64) -> Vec<Field> {
    let mut attributes = Vec::new();
    let mut others = Vec::new();
    for (index, prop) in def.props.iter().enumerate() {
        match (prop.kind.form, prop.kind.presence) {
            // MLIR's `UnitProp`, which unlike a `UnitAttr` has a default.
            (Form::Flag, Presence::Defaulted(_)) => others.push(Field::Flag(index)),
            // What can have only one value, such as `#ub.poison`, has that as its default in MLIR.
            (Form::Record(record), _) if record.fields.is_empty() => {
                attributes.push((prop.name, Field::Optional(index)));
            }
            (_, Presence::Required) => attributes.push((prop.name, Field::Required(index))),
            _ => attributes.push((prop.name, Field::Optional(index))),
        }
    }
    if def.operand_layout == Layout::Segmented {
        if version >= since::NATIVE_SEGMENTS {
            others.push(Field::Segments);
        } else {
            attributes.push((SEGMENTS_NAME, Field::SegmentsAttr));
        }
    }
    attributes.sort_by_key(|&(name, _)| name);
    attributes.into_iter().map(|(_, field)| field).chain(others).collect()
}
