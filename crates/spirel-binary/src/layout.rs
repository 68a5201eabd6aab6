//! How the operands and properties of a regular op lie in its instruction.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_ir::OpKind;
use spirel_ir::def::Arity;
use spirel_ir::def::prop::PropDef;
use spirel_ir::grammar::{Category, Kind, MemoryAccess, Operand, Quantifier};
use spirel_ir::prelude::*;
use spirel_spirv::extended::inputs;

/// A stretch of an instruction. The number is that of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Operand,
    /// All operands that are left.
    Operands,
    /// The id of a 32-bit constant that is the enumerant's value.
    Constant(usize),
    Type(usize),
    Literal(usize),
    Literals(usize),
    /// A memory access mask and its parameters. The next property is the alignment.
    Access(usize),
    /// The storage class of the result, which the op has only in its type.
    ResultClass,
}

/// Whether the instruction of an op has words that no operand or property holds.
#[inline]
pub fn has_implied_field(kind: OpKind) -> bool {
    kind == spirel_spirv::GenericCastToPtrExplicit::KIND
}

pub type Layout = SmallVec<[Field; 6]>;

/// The layouts of the ops that have been met.
#[derive(Default)]
pub struct Layouts(FxHashMap<OpKind, Layout>);

impl Layouts {
    pub fn of(&mut self, def: &'static OpDef) -> Layout {
        Layout::from_slice(self.0.entry(def.kind).or_insert_with(|| layout(def)))
    }
}

/// Walks the grammar's operands. An op lists its operands, and its properties, in their order.
fn layout(def: &'static OpDef) -> Layout {
    let grammar = match def.encoding {
        Some(Encoding::Core(opcode)) => opcode.info().map_or(&[][..], inputs),
        _ => &[],
    };
    let mut fields = Layout::new();
    let mut slots = def.operands.iter();
    let mut prop = 0;
    let mut add_slot = |fields: &mut Layout| {
        let slot = slots.next()?;
        fields.push(if slot.arity == Arity::One { Field::Operand } else { Field::Operands });
        Some(())
    };
    for operand in grammar {
        match property_field(operand, prop).filter(|_| prop < def.props.len()) {
            Some(field) => {
                fields.push(field);
                let is_alignment = |next: &PropDef| next.name.ends_with("alignment");
                let aligned = def.props.get(prop + 1).is_some_and(is_alignment);
                prop += if aligned { 2 } else { 1 };
            }
            None if operand.kind.info().category == Category::Id => _ = add_slot(&mut fields),
            None if operand.kind == Kind::StorageClass => fields.push(Field::ResultClass),
            None => break,
        }
    }
    while add_slot(&mut fields).is_some() {}
    fields
}

/// The field for `operand`, if a property holds it.
fn property_field(operand: &Operand, index: usize) -> Option<Field> {
    Some(match operand.kind {
        Kind::IdScope | Kind::IdMemorySemantics => Field::Constant(index),
        Kind::IdRef if operand.name() == "MemoryLayout" => Field::Constant(index),
        Kind::IdRef if operand.name() == "Type" => Field::Type(index),
        Kind::IdRef => return None,
        Kind::MemoryAccess => Field::Access(index),
        _ if operand.quantifier == Quantifier::Many => Field::Literals(index),
        _ => Field::Literal(index),
    })
}

/// The number in an enumerant or an integer.
pub fn word_of(cx: &Context, attr: Attr) -> u32 {
    match *attr.view(cx) {
        AttrData::Enum(_, bits) => bits,
        _ => attr.as_bits(cx).unwrap_or(0) as u32,
    }
}

/// How many ids follow a memory access mask and its alignment.
pub fn access_id_count(mask: MemoryAccess) -> usize {
    let parameters = Kind::MemoryAccess.enumerants_of(mask.0).flat_map(|bit| bit.parameters());
    parameters.filter(|parameter| parameter.kind != Kind::LiteralInteger).count()
}

#[cfg(test)]
mod tests;
