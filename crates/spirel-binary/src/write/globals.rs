//! The module, and the ops directly in it.

use spirel_ir::NamedAttr;
use spirel_ir::grammar::{BuiltIn, Decoration, Opcode, Version};
use spirel_ir::prelude::*;
use spirel_spirv as spirv;
use spirel_spirv::extended::{Declare, InstructionId, arguments_of};

use super::Writer;
use super::section::{Words, push_text};
use crate::kinds::DECORATION_PROPS;
use crate::layout::word_of;
use crate::notes;

const MAX_GLOBAL_VARIABLES: usize = 65_535;
const USUAL_WORDS_OF_OP: usize = 5;
const STRING_DECORATION_EXTENSIONS: [&str; 2] =
    ["SPV_GOOGLE_decorate_string", "SPV_GOOGLE_hlsl_functionality1"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    op: OpRef<'a>,
    /// Zero until it is known.
    id: u32,
    progress: Progress,
}

/// Whether it keeps its place among the functions, and may be named before that.
fn stays_in_place(op: OpRef) -> bool {
    op.has_regions()
        || op.kind() == spirv::GraphEntryPointARM::KIND
        || InstructionId::of(op).is_some_and(|id| id.set.is_some())
}

impl<'a> Writer<'a> {
    pub(super) fn module(&mut self) -> Result {
        self.preamble()?;
        let ops = self.module.region(0).blocks().flat_map(|block| block.ops());
        let variables = ops.clone().filter(|op| op.kind() == spirv::GlobalVariable::KIND).count();
        self.limit(variables, MAX_GLOBAL_VARIABLES, "global variables")?;
        let contents = self.module.region(0).body;
        self.symbols.reserve(contents.op_bound());
        self.out.functions.reserve(USUAL_WORDS_OF_OP * contents.weight());
        for op in ops.clone() {
            if let Some(name) = op.symbol_name() {
                self.symbols.insert(name, Symbol { op, id: 0, progress: Progress::Waiting });
            }
        }
        // Variables come before functions, so that it is known which structs are mere members.
        for op in ops.clone().filter(|&op| !stays_in_place(op)) {
            match op.symbol_name() {
                Some(name) => _ = self.symbol(name)?,
                None => self.unnamed(op)?,
            }
        }
        ops.filter(|&op| stays_in_place(op)).try_for_each(|op| self.placed(op))
    }

    fn preamble(&mut self) -> Result {
        let cx = self.cx;
        let module = spirv::Module(self.module);
        let Some(triple) = module.vce_triple().and_then(|attr| spirv::Vce::get(cx, attr)) else {
            return Err(
                module.error("needs `requires #spirv.vce<...>`; `--spirv-update-vce` adds it")
            );
        };
        self.version = triple.version();
        self.decorates_strings = self.version >= Version::V1_4;
        for capability in triple.capabilities() {
            self.out.capabilities.add(Opcode::Capability, [capability.0]);
        }
        for extension in triple.extensions() {
            self.decorates_strings |= STRING_DECORATION_EXTENSIONS.contains(&extension);
            let mut words = Words::new();
            push_text(&mut words, extension.as_bytes(), self.loc)?;
            self.out.extensions.add_any(Opcode::Extension, &words, self.loc)?;
        }
        let models = [module.addressing_model().0, module.memory_model().0];
        self.out.models.add(Opcode::MemoryModel, models);
        if let Some(size) = module.attr(notes::WORKGROUP_SIZE) {
            let id = self.argument_id(size)?;
            self.out
                .annotations
                .add(Opcode::Decorate, [id, Decoration::BuiltIn.0, BuiltIn::WorkgroupSize.0]);
        }
        let sources = module.attr(notes::SOURCE).and_then(|all| all.as_array(cx));
        sources.unwrap_or_default().iter().try_for_each(|&entry| self.source(entry))
    }

    fn source(&mut self, entry: Attr) -> Result {
        let cx = self.cx;
        let parts = entry.as_array(cx).and_then(|parts| {
            let (name, arguments) = parts.split_first()?;
            let mut known = notes::SOURCE_OPCODES.into_iter().map(InstructionId::core);
            Some((known.find(|id| id.name(cx) == name.as_str(cx))?, arguments))
        });
        let Some((id, arguments)) = parts else {
            return Err(self.module.error(format!(
                "cannot have {} in `{}`",
                cx.show(entry),
                notes::SOURCE
            )));
        };
        let mut words = Words::new();
        self.push_arguments(&mut words, id.inputs(cx), arguments, &[])?;
        self.emit(id.opcode(), &words)
    }

    pub(super) fn emit(&mut self, opcode: Opcode, operands: &[u32]) -> Result {
        self.out.home_of(opcode).add_any(opcode, operands, self.loc)
    }

    /// The id of a symbol. A constant or a variable is declared by the time that this returns.
    pub(super) fn symbol(&mut self, name: Attr) -> Result<u32> {
        let shown = || self.cx.show_symbol(name);
        let Some(&Symbol { op, id, progress }) = self.symbols.get(&name) else {
            return Err(self.loc.error(format!("`{}` is not defined in this module", shown())));
        };
        ensure!(progress != Progress::Started, op, "defines `{}` in terms of itself", shown());
        if progress == Progress::Done {
            return Ok(id);
        }
        let id = self.new_id();
        if !stays_in_place(op) {
            self.symbols.insert(name, Symbol { op, id, progress: Progress::Started });
            let outer = std::mem::replace(&mut self.loc, op.loc());
            self.nested(|writer| writer.named(op, id))?;
            self.loc = outer;
        }
        self.symbols.insert(name, Symbol { op, id, progress: Progress::Done });
        Ok(id)
    }

    fn symbols(&mut self, references: &[Attr]) -> Result<Words> {
        references.iter().map(|&reference| self.argument_id(reference)).collect()
    }

    /// The name and the decorations of an op that defines a symbol.
    pub(super) fn describe(&mut self, op: OpRef, id: u32) -> Result {
        self.name_from(id, op.loc(), op.symbol_name().filter(|_| !self.unnamed))?;
        for (name, decoration) in DECORATION_PROPS {
            if let Some(value) = op.def().prop_index(name).and_then(|index| op.props()[index]) {
                self.decorate_with(id, decoration, value)?;
            }
        }
        // A function keeps what its source had, such as `workgroup_attributions`, which MLIR skips.
        if op.attrs() == Attr::EMPTY_DICT {
            return Ok(());
        }
        let cx = self.cx;
        let attrs = op.attrs().as_dict(self.cx).unwrap_or_default();
        let is_meant = |entry: &NamedAttr| {
            !op.has(FunctionLike)
                || entry.name.as_str(cx).and_then(spirv::decoration_named).is_some()
        };
        self.decorate(id, cx.dict(attrs.iter().copied().filter(is_meant)))
    }

    fn named(&mut self, op: OpRef<'a>, id: u32) -> Result {
        let cx = self.cx;
        let list = |name| op.attr(name).and_then(|list| list.as_array(cx)).unwrap_or_default();
        let mut ty = op.attr("type").and_then(|ty| ty.as_type(cx)).unwrap_or(Type::NONE);
        let (opcode, operands) = match op.kind() {
            Declare::KIND => return self.declaration(op, id),
            spirv::GlobalVariable::KIND => {
                self.imply_descriptor_block(ty)?;
                let mut operands = self.symbols(op.attr("initializer").as_slice())?;
                operands.insert(0, ty.as_pointer(cx).map_or(0, |(_, class)| class.0));
                (Opcode::Variable, operands)
            }
            spirv::SpecConstant::KIND => {
                let value = spirv::SpecConstant(op).default_value();
                ty = value.ty(cx).unwrap_or(ty);
                let opcodes =
                    [Opcode::SpecConstant, Opcode::SpecConstantTrue, Opcode::SpecConstantFalse];
                self.scalar(value, opcodes)?
            }
            spirv::SpecConstantComposite::KIND => {
                (Opcode::SpecConstantComposite, self.symbols(list("constituents"))?)
            }
            spirv::EXTSpecConstantCompositeReplicate::KIND => {
                let constituent = self.symbols(op.attr("constituent").as_slice())?;
                (Opcode::SpecConstantCompositeReplicateEXT, constituent)
            }
            _ => return Err(op.error("has no place in a SPIR-V binary")),
        };
        let words: Words = [self.ty(ty)?, id].into_iter().chain(operands).collect();
        self.emit(opcode, &words)?;
        self.describe(op, id)
    }

    fn unnamed(&mut self, op: OpRef<'a>) -> Result {
        let cx = self.cx;
        self.loc = op.loc();
        match op.kind() {
            Declare::KIND => {
                let id = self.new_id();
                self.declaration(op, id)
            }
            spirv::EntryPoint::KIND => {
                let model = spirv::EntryPoint(op).execution_model();
                self.entry_point(op, Opcode::EntryPoint, Some(model.0))
            }
            spirv::ExecutionMode::KIND => {
                let mut words = self.symbols(op.attr("fn").as_slice())?;
                let values =
                    op.attr("values").and_then(|list| list.as_array(cx)).unwrap_or_default();
                let numbers = op.attr("execution_mode").into_iter().chain(values.iter().copied());
                words.extend(numbers.map(|number| word_of(cx, number)));
                self.emit(Opcode::ExecutionMode, &words)
            }
            // Nothing in a function can use it.
            spirv::Constant::KIND | spirv::Undef::KIND => Ok(()),
            _ => Err(op.error("has no place in a SPIR-V binary")),
        }
    }

    fn entry_point(&mut self, op: OpRef, opcode: Opcode, model: Option<u32>) -> Result {
        let cx = self.cx;
        let function = op.attr("fn");
        let mut words: Words =
            model.into_iter().chain(self.symbols(function.as_slice())?).collect();
        let name = function.and_then(|function| function.as_flat_symbol(cx)?.as_bytes(cx));
        push_text(&mut words, name.unwrap_or_default(), self.loc)?;
        let interface = op.attr("interface").and_then(|list| list.as_array(cx));
        words.extend(self.symbols(interface.unwrap_or_default())?);
        self.emit(opcode, &words)
    }

    fn placed(&mut self, op: OpRef<'a>) -> Result {
        self.loc = op.loc();
        let id = match op.symbol_name() {
            Some(name) => self.symbol(name)?,
            None => self.new_id(),
        };
        match op.kind() {
            spirv::Func::KIND => self.function(op, id),
            spirv::GraphARM::KIND => self.graph(op, id),
            spirv::GraphEntryPointARM::KIND => {
                self.entry_point(op, Opcode::GraphEntryPointARM, None)
            }
            Declare::KIND => self.declaration(op, id),
            _ => Err(op.error("has no place in a SPIR-V binary")),
        }
    }

    fn declaration(&mut self, op: OpRef, id: u32) -> Result {
        let ty = Declare(op).ty().unwrap_or(Type::NONE);
        let (opcode, words, has_id) = self.any_instruction(op, ty, id)?;
        // The decorations of a group come before it.
        if has_id {
            self.describe(op, id)?;
        }
        let follows_function = !self.out.functions.is_empty() && stays_in_place(op);
        if follows_function {
            self.out.functions.add_any(opcode, &words, self.loc)
        } else {
            self.emit(opcode, &words)
        }
    }

    /// The opcode and operands of a grammar-driven op, and whether those include `id`.
    pub(super) fn any_instruction(
        &mut self,
        op: OpRef,
        ty: Type,
        id: u32,
    ) -> Result<(Opcode, Words, bool)> {
        let cx = self.cx;
        let instruction = InstructionId::of(op).expect("the op is driven by the grammar");
        let mut words = Words::new();
        let (typed, has_id) = instruction.outputs(cx);
        if typed {
            words.push(self.ty(ty)?);
        }
        words.extend(has_id.then_some(id));
        if let Some(set) = instruction.set.and_then(|set| set.as_bytes(cx)) {
            words.extend([self.named_declaration(Opcode::ExtInstImport, set)?, instruction.number]);
        }
        self.push_arguments(&mut words, instruction.inputs(cx), arguments_of(op), op.operands())?;
        let opcode = match op.attr(notes::FORWARD_REFERENCES) {
            Some(_) if instruction.set.is_some() => Opcode::ExtInstWithForwardRefsKHR,
            _ => instruction.opcode(),
        };
        Ok((opcode, words, has_id))
    }
}
