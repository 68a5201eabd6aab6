//! Lists of arguments, and the words that the grammar makes of them.

use smallvec::SmallVec;
use spirel_ir::Signedness;
use spirel_ir::grammar::{Category, Kind, Opcode, Operand, Quantifier};
use spirel_ir::prelude::*;

use super::{InstructionId, inputs};

/// The operands that an instruction still expects. An enumerant can add more.
pub struct Expected {
    /// The next one is last.
    pending: SmallVec<[(Kind, Quantifier); 16]>,
}

impl Expected {
    pub fn new(operands: &[Operand]) -> Self {
        let mut expected = Self { pending: SmallVec::new() };
        expected.prepend(operands);
        expected
    }

    fn prepend(&mut self, operands: &[Operand]) {
        self.pending
            .extend(operands.iter().rev().map(|operand| (operand.kind, operand.quantifier)));
    }

    /// The kind of the next operand; none if the instruction takes no more.
    pub fn take(&mut self) -> Option<Kind> {
        let (kind, quantifier) = *self.pending.last()?;
        if quantifier != Quantifier::Many {
            self.pending.pop();
        }
        let (first, second) = match kind {
            Kind::PairLiteralIntegerIdRef => (Kind::LiteralInteger, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => (Kind::IdRef, Kind::LiteralInteger),
            Kind::PairIdRefIdRef => (Kind::IdRef, Kind::IdRef),
            _ => return Some(kind),
        };
        self.pending.push((second, Quantifier::One));
        Some(first)
    }

    /// Expects the operands that follow from the word just taken.
    pub fn follow(&mut self, kind: Kind, word: u32) {
        if kind == Kind::LiteralSpecConstantOpInteger {
            return self.prepend(Opcode(word as u16).info().map_or(&[], inputs));
        }
        let enumerants: SmallVec<[_; 4]> = kind.enumerants_of(word).collect();
        enumerants.iter().rev().for_each(|enumerant| self.prepend(enumerant.parameters()));
    }

    /// The first operand that is still required.
    pub fn missing(&self) -> Option<Kind> {
        let required = self.pending.iter().rfind(|(_, quantifier)| *quantifier == Quantifier::One);
        required.map(|&(kind, _)| kind)
    }
}

/// A part of an instruction.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Word(u32),
    Text(&'a [u8]),
    /// The id of the op's next operand.
    Operand,
    /// The id of a type, a symbol, a constant or a string.
    Id(Attr),
}

/// Lays out `arguments` as the grammar's `operands`, or says why they do not fit.
pub fn encode_arguments<'a>(
    cx: &'a Context,
    operands: &[Operand],
    arguments: &[Attr],
) -> Result<SmallVec<[Piece<'a>; 8]>, String> {
    let mut expected = Expected::new(operands);
    let mut pieces = SmallVec::new();
    for (index, &argument) in arguments.iter().enumerate() {
        let kind = expected.take().ok_or_else(|| format!("takes only {index} arguments here"))?;
        let misfit = || {
            let found = if argument == Attr::UNIT { "a value".into() } else { cx.show(argument) };
            format!("needs {} as argument {index}, not {found}", describe(kind))
        };
        match kind {
            _ if kind.info().category == Category::Id => {
                pieces.push(id_piece(cx, argument).ok_or_else(misfit)?);
            }
            Kind::LiteralString => {
                pieces.push(Piece::Text(argument.as_bytes(cx).ok_or_else(misfit)?))
            }
            Kind::LiteralContextDependentNumber => {
                let words = scalar_words(cx, argument).ok_or_else(misfit)?;
                pieces.extend(words.into_iter().map(Piece::Word));
            }
            _ => {
                let word = word_of(cx, kind, argument).ok_or_else(misfit)?;
                expected.follow(kind, word);
                pieces.push(Piece::Word(word));
            }
        }
    }
    match expected.missing() {
        Some(kind) => Err(format!("needs {} as argument {}", describe(kind), arguments.len())),
        None => Ok(pieces),
    }
}

fn describe(kind: Kind) -> String {
    match (kind, kind.info().category) {
        (_, Category::Id) => "a value, a symbol, a type or a constant".into(),
        (Kind::LiteralString, _) => "a string".into(),
        (Kind::LiteralFloat, _) => "an f32 constant".into(),
        (Kind::LiteralSpecConstantOpInteger, _) => "the name of an instruction".into(),
        (_, Category::Literal | Category::Composite) => "a number".into(),
        _ => format!("a name of SPIR-V's {}", kind.info().name),
    }
}

fn id_piece(cx: &Context, argument: Attr) -> Option<Piece<'static>> {
    use AttrData::*;
    match argument.data(cx) {
        Unit => Some(Piece::Operand),
        Type(_) | Int(..) | Float(..) | Dense(_) | String(_) | Bytes(_) => {
            Some(Piece::Id(argument))
        }
        _ => argument.as_flat_symbol(cx).map(|_| Piece::Id(argument)),
    }
}

pub(crate) fn word_of(cx: &Context, kind: Kind, argument: Attr) -> Option<u32> {
    match (argument.data(cx), kind) {
        (&AttrData::Float(Type::F32, bits), Kind::LiteralFloat) => Some(bits as u32),
        (_, Kind::LiteralFloat) => None,
        (&AttrData::Int(_, number), _) => {
            (i64::from(i32::MIN)..=u32::MAX.into()).contains(&number).then_some(number as u32)
        }
        (&AttrData::Enum(_, bits), _) => Some(bits),
        (AttrData::String(name), Kind::LiteralSpecConstantOpInteger) => {
            InstructionId::named(cx, None, name).map(|found| found.number)
        }
        (AttrData::String(names), _) if kind.info().category == Category::BitEnum => {
            names.split('|').try_fold(0, |bits, name| Some(bits | value_named(kind, name.trim())?))
        }
        (AttrData::String(name), _) => value_named(kind, name),
        _ => None,
    }
}

fn value_named(kind: Kind, name: &str) -> Option<u32> {
    kind.enumerant_named(name).map(|entry| entry.value)
}

/// The argument for one word of this kind: its names if it has them, else the number.
pub fn enumerant_argument(cx: &Context, kind: Kind, word: u32) -> Attr {
    let name = match kind {
        Kind::LiteralFloat => return cx.scalar_from_bits(Type::F32, word.into()),
        Kind::LiteralSpecConstantOpInteger => InstructionId { set: None, number: word }.name(cx),
        _ => kind.enumerant(word).map(|enumerant| enumerant.name()),
    };
    if let Some(name) = name {
        return cx.string(name);
    }
    let names: SmallVec<[_; 4]> = kind.enumerants_of(word).map(|bit| bit.name()).collect();
    if word != 0 && names.len() == word.count_ones() as usize {
        cx.string(&names.join("|"))
    } else {
        cx.int(Type::I64, word.into())
    }
}

/// The words of an integer or a float. Only a signed type fills spare bits with its sign.
pub fn scalar_words(cx: &Context, scalar: Attr) -> Option<SmallVec<[u32; 2]>> {
    let ty = scalar.ty(cx)?;
    let bits = match ty.signedness(cx) {
        Some(Signedness::Signed) => scalar.as_int(cx)? as u64,
        _ => scalar.as_bits(cx)?,
    };
    let count = if ty.bit_width(cx)? > 32 { 2 } else { 1 };
    Some(SmallVec::from_slice(&[bits as u32, (bits >> 32) as u32][..count]))
}
