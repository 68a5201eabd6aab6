//! The parts of a module: which instructions are functions, annotations and declarations.

use std::ops::Range;

use spirel_ir::grammar::Opcode;
use spirel_ir::{Loc, Result, ensure};

use super::binary::{Binary, Index};
use crate::notes;

#[derive(Default)]
pub struct Outline {
    pub memory_model: Index,
    /// Capabilities and extensions.
    pub requirements: Vec<Index>,
    pub sources: Vec<Index>,
    /// Names and decorations.
    pub annotations: Vec<Index>,
    /// Entry points and their execution modes.
    pub entries: Vec<Index>,
    pub types: Vec<Index>,
    pub has_forward_pointers: bool,
    /// All else outside functions that is not only there to be named.
    pub globals: Vec<Index>,
    /// Each function or graph, without the instruction that ends it.
    pub functions: Vec<Range<Index>>,
}

impl Outline {
    pub fn of(binary: &Binary) -> Result<Self> {
        let mut outline = Self::default();
        let mut memory_model = None;
        let mut index = 0;
        while let Some(inst) = binary.insts.get(index) {
            match inst.opcode {
                Opcode::Function | Opcode::GraphARM => {
                    let range = function_at(binary, index)?;
                    index = range.end;
                    outline.functions.push(range);
                }
                Opcode::MemoryModel => {
                    ensure!(memory_model.replace(index).is_none(), inst, "a module has only one");
                }
                _ => outline.add(binary, index)?,
            }
            index += 1;
        }
        let missing = || Loc::UNKNOWN.error("the binary has no OpMemoryModel");
        Ok(Self { memory_model: memory_model.ok_or_else(missing)?, ..outline })
    }

    fn add(&mut self, binary: &Binary, index: Index) -> Result {
        let inst = &binary.insts[index];
        let list = match inst.opcode {
            Opcode::Nop
            | Opcode::Line
            | Opcode::NoLine
            | Opcode::String
            | Opcode::ExtInstImport => return Ok(()),
            Opcode::TypeForwardPointer => {
                self.has_forward_pointers = true;
                return Ok(());
            }
            Opcode::Capability | Opcode::Extension => &mut self.requirements,
            Opcode::Name | Opcode::MemberName | Opcode::Decorate => &mut self.annotations,
            Opcode::DecorationGroup => &mut self.globals,
            Opcode::EntryPoint | Opcode::ExecutionMode | Opcode::ExecutionModeId => {
                &mut self.entries
            }
            opcode if notes::SOURCE_OPCODES.contains(&opcode) => &mut self.sources,
            opcode if declares_type(opcode) && inst.id != 0 => &mut self.types,
            _ => match inst.info().class() {
                "Annotation" => &mut self.annotations,
                "Arithmetic" | "Bit" | "Composite" | "Control-Flow" | "Conversion" | "Function"
                | "Image" => {
                    return Err(inst.error("it stands outside any function"));
                }
                _ => &mut self.globals,
            },
        };
        list.push(index);
        Ok(())
    }

    pub fn is_in_function(&self, index: Index) -> bool {
        let next = self.functions.partition_point(|function| function.end < index);
        self.functions.get(next).is_some_and(|function| function.start < index)
    }
}

pub fn declares_type(opcode: Opcode) -> bool {
    opcode.info().is_some_and(|info| info.name().starts_with("OpType"))
}

fn function_at(binary: &Binary, start: Index) -> Result<Range<Index>> {
    let first = &binary.insts[start];
    let end =
        if first.opcode == Opcode::Function { Opcode::FunctionEnd } else { Opcode::GraphEndARM };
    let length = binary.insts[start..].iter().position(|inst| inst.opcode == end);
    Ok(start..start + length.ok_or_else(|| first.error("the binary ends before this does"))?)
}
