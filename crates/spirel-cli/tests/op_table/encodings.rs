//! The words that each SPIR-V op is written as, against the grammar.
//!
//! This decoder knows only the grammar's tables, so it shares no mistake with the writer.

use std::collections::{HashMap, HashSet};

use spirel_binary::{WriteOptions, write};
use spirel_ir::def::Encoding;
use spirel_ir::grammar::{Category, Glsl, Kind, Opcode, OpenCl, Operand, Quantifier};

use crate::{modules_in, op_table};

const HEADER_WORDS: usize = 5;
const JOINT_MATRIX: u32 = 6118;

/// What the instructions of one binary have defined and used so far.
#[derive(Default)]
struct Decoder {
    defined: HashSet<u32>,
    used: HashSet<u32>,
    /// The names of the imported instruction sets, by their ids.
    sets: HashMap<u32, Vec<u8>>,
    encodings: HashSet<Encoding>,
}

impl Decoder {
    fn binary(&mut self, words: &[u32]) -> Result<(), String> {
        let mut rest = &words[HEADER_WORDS..];
        while let Some(&first) = rest.first() {
            let words = rest.split_off(..(first >> 16) as usize).ok_or("the binary ends early")?;
            let opcode = Opcode(first as u16);
            let name = opcode.info().ok_or("an opcode is unknown")?.name();
            self.instruction(opcode, &words[1..]).map_err(|fault| format!("{name} {fault}"))?;
        }
        match self.used.difference(&self.defined).next() {
            Some(id) => Err(format!("%{id} is used and never defined")),
            None => Ok(()),
        }
    }

    fn instruction(&mut self, opcode: Opcode, mut words: &[u32]) -> Result<(), String> {
        self.encodings.insert(Encoding::Core(opcode));
        let operands = opcode.info().expect("the opcode is known").operands();
        match (opcode, words) {
            (Opcode::ExtInstImport, [id, name @ ..]) => {
                self.sets.insert(*id, name.iter().flat_map(|word| word.to_le_bytes()).collect());
                self.operands(operands, &mut words)?;
            }
            // The operands after the type, the result, the set and the number are the set's own.
            (Opcode::ExtInst, &[_, _, set, number, ..]) => {
                let set = self.sets.get(&set).ok_or("names no imported set")?;
                let (encoding, info) = if set.starts_with(b"GLSL.std.450\0") {
                    (Encoding::Glsl(Glsl(number)), Glsl(number).info())
                } else {
                    (Encoding::OpenCl(OpenCl(number)), OpenCl(number).info())
                };
                self.encodings.insert(encoding);
                self.operands(&operands[..4], &mut words)?;
                self.operands(info.ok_or("is not in its set")?.operands(), &mut words)?;
            }
            _ => self.operands(operands, &mut words)?,
        }
        if words.is_empty() { Ok(()) } else { Err(format!("has {} words too many", words.len())) }
    }

    fn operands(&mut self, operands: &[Operand], words: &mut &[u32]) -> Result<(), String> {
        for operand in operands {
            match operand.quantifier {
                Quantifier::Optional if words.is_empty() => {}
                Quantifier::One | Quantifier::Optional => self.operand(operand.kind, words)?,
                Quantifier::Many => {
                    while !words.is_empty() {
                        self.operand(operand.kind, words)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: Kind, words: &mut &[u32]) -> Result<(), String> {
        let word = *words.split_off_first().ok_or_else(|| format!("lacks its {kind:?}"))?;
        match (kind, kind.info().category) {
            (Kind::IdResult, _) => _ = self.defined.insert(word),
            (_, Category::Id) => _ = self.used.insert(word),
            // A string ends in the first word whose last byte is zero.
            (Kind::LiteralString, _) if word >> 24 != 0 => self.operand(kind, words)?,
            // Its type says how long it is, and it is the last operand.
            (Kind::LiteralContextDependentNumber, _) => *words = &[],
            (Kind::LiteralSpecConstantOpInteger, _) => {
                let wrapped = Opcode(word as u16).info().ok_or("wraps an unknown opcode")?;
                self.operands(&wrapped.operands()[2..], words)?;
            }
            // The grammar has dropped this capability, whose ops spirel keeps.
            (Kind::Capability, _) if word == JOINT_MATRIX => {}
            (_, Category::Literal) => {}
            // Each pair that the ops write ends in an id.
            (_, Category::Composite) => self.operand(Kind::IdRef, words)?,
            (_, category @ (Category::ValueEnum | Category::BitEnum)) => {
                let count = if category == Category::BitEnum { word.count_ones() } else { 1 };
                if kind.enumerants_of(word).count() != count as usize {
                    return Err(format!("has {word} for its {kind:?}"));
                }
                for enumerant in kind.enumerants_of(word) {
                    self.operands(enumerant.parameters(), words)?;
                }
            }
        }
        Ok(())
    }
}

#[test]
fn each_spirv_op_is_written_as_the_grammar_says() {
    let mut written = HashSet::new();
    for (name, module) in modules_in("ops/spirv") {
        let inner = module.op().region(0).block().first().expect("the file has a module");
        let words = write(inner, &WriteOptions::default());
        let words = words.unwrap_or_else(|error| panic!("{name}: {}", error.message()));
        let mut decoder = Decoder::default();
        decoder.binary(&words).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        written.extend(decoder.encodings);
    }
    let is_missing = |encoding| !written.contains(&encoding);
    let missing: Vec<_> = op_table().filter(|def| def.encoding.is_some_and(is_missing)).collect();
    assert!(
        missing.is_empty(),
        "no module in tests/ops/spirv/ gives the instructions of {missing:?}"
    );
}
