//! The module, and the ops directly in it.

use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel,
    Opcode,
};
use spirel_ir::prelude::*;
use spirel_ir::{Module, Position};
use spirel_spirv as spirv;
use spirel_spirv::extended::{Declare, InstructionId, inputs};

use super::Reader;
use super::annotations::known;
use super::binary::{Index, Inst};
use super::constants::Form;
use crate::notes;

/// The ops of the module, in no block yet, each with the place that it is sorted by.
type Members = Vec<(Index, Op)>;

impl<'a> Reader<'a> {
    pub(super) fn module(&mut self) -> Result<Module> {
        let cx = self.cx;
        let outline = self.outline;
        self.values.start_reading();
        let mut body = Box::new(Body::new(cx));
        let mut members = Members::new();
        let mut state = self.module_state(&mut body, &mut members)?;
        self.classify_constants()?;
        for (range, mut function) in outline.functions.iter().zip(self.functions()?) {
            members.push((range.start, body.create(&mut function)));
        }
        // As in MLIR, entry points follow the functions.
        for &index in &outline.entries {
            members.push((self.binary.insts.len() + index, body.create(&mut self.global(index)?)));
        }
        for &index in &outline.globals {
            match self.forms.get(&index) {
                None if self.inst(index).id == 0 => {
                    members.push((index, body.create(&mut self.global(index)?)))
                }

                Some(Form::Operation(_)) if !self.values.is_used(index) => _ = self.symbol(index),
                _ => {}
            }
        }
        // Declaring one may name more.
        let mut declared = 0;
        while let Some(&index) = self.symbols.named.get(declared) {
            if outline.globals.binary_search(&index).is_ok() {
                members.push((index, body.create(&mut self.global(index)?)));
            }
            declared += 1;
        }
        members.sort_unstable();
        let root = body.add_root();
        let block = body.add_block(root);
        members.into_iter().for_each(|(_, op)| body.place(op, Position::end(block)));
        state.nested = Some(body);
        Ok(Module::build(cx, |b| _ = b.insert(&mut state)))
    }

    fn module_state(&mut self, body: &mut Body, members: &mut Members) -> Result<OpState> {
        let cx = self.cx;
        let inst = self.inst(self.outline.memory_model);
        let [addressing, memory] = inst.exactly()?;
        let models = known(AddressingModel(addressing)).zip(known(MemoryModel(memory)));
        let (addressing, memory) = models.ok_or_else(|| inst.error("a model is not known"))?;
        let mut state = OpState::new(spirv::Module::DEF, inst.loc);
        state.set(cx, spirv::Module::PROPS.addressing_model, addressing);
        state.set(cx, spirv::Module::PROPS.memory_model, memory);

        let mut capabilities = Vec::new();
        let mut extensions = Vec::new();
        for &index in &self.outline.requirements {
            let inst = self.inst(index);
            let is_held = match inst.opcode {
                Opcode::Capability => {
                    known(Capability(inst.exactly::<1>()?[0])).map(|one| capabilities.push(one))
                }
                _ => String::from_utf8(inst.text(inst.inputs)?.0)
                    .ok()
                    .map(|name| extensions.push(name)),
            };
            if is_held.is_none() {
                members.push((index, body.create(&mut self.declaration(index)?)));
            }
        }
        state.set_named(
            cx,
            "vce_triple",
            spirv::Vce::of(
                cx,
                self.binary.version,
                capabilities,
                extensions.iter().map(String::as_str),
            ),
        );
        self.add_notes(&mut state)?;
        Ok(state)
    }

    fn add_notes(&mut self, state: &mut OpState) -> Result {
        let cx = self.cx;
        let mut sources = AttrList::new();
        for inst in self.outline.sources.iter().map(|&index| &self.binary.insts[index]) {
            let name = InstructionId::core(inst.opcode).name(cx).unwrap_or_default();
            let arguments = self.arguments(inst, inputs(inst.info()), inst.inputs)?;
            sources.push(cx.array([cx.string(name)].into_iter().chain(arguments)));
        }
        let types = &self.types;
        let all = [
            (notes::SOURCE, (!sources.is_empty()).then(|| cx.array(sources))),
            (
                notes::STRUCT_NAMES,
                (!types.struct_names.is_empty())
                    .then(|| cx.dict(types.struct_names.iter().copied())),
            ),
            (
                notes::ENCODINGS,
                (!types.encodings.is_empty()).then(|| cx.array(types.encodings.iter().copied())),
            ),
            (notes::EXPLICIT_BLOCKS, self.has_plain_interface_struct().then_some(Attr::UNIT)),
            (notes::WORKGROUP_SIZE, self.workgroup_size),
        ];
        state.attrs =
            cx.dict(all.into_iter().filter_map(|(name, value)| Some(cx.named(name, value?))));
        Ok(())
    }

    /// Takes `BuiltIn WorkgroupSize` off a plain constant, which can then be MLIR's.
    pub(super) fn take_workgroup_size(&mut self) -> Result<Option<Attr>> {
        for &index in &self.outline.globals {
            if let [only] = self.annotations.of(index)[..]
                && (only.decoration, only.parameters)
                    == (Decoration::BuiltIn, &[BuiltIn::WorkgroupSize.0])
                && let Some(size) = self.small_constant(index)?
            {
                std::sync::Arc::make_mut(&mut self.annotations).forget(index);
                return Ok(Some(size));
            }
        }
        Ok(None)
    }

    /// Sets the decorations of an op that holds some of them as properties.
    pub(super) fn decorate(&mut self, state: &mut OpState, index: Index) -> Result {
        let cx = self.cx;
        for entry in self.decorations(index)?.as_dict(cx).unwrap_or_default() {
            state.set_named(cx, entry.name.as_str(cx).unwrap_or_default(), entry.value);
        }
        Ok(())
    }

    pub(super) fn is_native_variable(&mut self, inst: &Inst) -> Result<bool> {
        if inst.opcode != Opcode::Variable || self.is_rejected(inst) {
            return Ok(false);
        }
        let class = self.ty(inst, inst.ty)?.as_pointer(self.cx).map(|(_, class)| class.0);
        Ok(class.is_some() && class.as_ref() == inst.inputs.first())
    }

    fn global(&mut self, index: Index) -> Result<OpState> {
        let inst = self.inst(index);
        let native = match inst.opcode {
            _ if self.is_rejected(inst) => None,
            Opcode::EntryPoint | Opcode::GraphEntryPointARM => self.entry_point(inst)?,
            Opcode::ExecutionMode => self.execution_mode(inst)?,
            _ if self.is_native_variable(inst)? => Some(self.variable(index)?),
            _ => self.spec_constant(index)?,
        };
        native.map_or_else(|| self.declaration(index), Ok)
    }

    /// An op that defines the symbol for an instruction, with its type if the op has one.
    fn definition(&mut self, def: &'static OpDef, index: Index) -> Result<OpState> {
        let cx = self.cx;
        let inst = self.inst(index);
        let name = self.symbol(index);
        let mut state = OpState::new(def, self.loc_of(index, Some(name), None));
        state.set_named(cx, "sym_name", name);
        let ty = if inst.ty == 0 { Type::NONE } else { self.ty(inst, inst.ty)? };
        if ty != Type::NONE && def.prop_index("type").is_some() {
            state.set_named(cx, "type", cx.type_attr(ty));
        }
        Ok(state)
    }

    fn declaration(&mut self, index: Index) -> Result<OpState> {
        let inst = self.inst(index);
        let mut state = match inst.id {
            0 => OpState::new(Declare::DEF, inst.loc),
            _ => self.definition(Declare::DEF, index)?,
        };
        self.fill_any(&mut state, index, &mut |reader, operand| {
            reader.static_argument(inst, operand)
        })?;
        Ok(state)
    }

    fn references(&mut self, inst: &Inst, ids: &[u32]) -> Result<Attr> {
        let all: Result<AttrList> = ids.iter().map(|&id| self.reference(inst, id)).collect();
        Ok(self.cx.array(all?))
    }

    fn variable(&mut self, index: Index) -> Result<OpState> {
        let inst = self.inst(index);
        let mut state = self.definition(spirv::GlobalVariable::DEF, index)?;
        if inst.inputs.len() > 1 {
            let initializer = self.reference(inst, inst.exactly::<2>()?[1])?;
            state.set_named(self.cx, "initializer", initializer);
        }
        self.decorate(&mut state, index)?;
        Ok(state)
    }

    fn spec_constant(&mut self, index: Index) -> Result<Option<OpState>> {
        let cx = self.cx;
        let inst = self.inst(index);
        let (def, name, value) = if let Some(default) = self.scalar(inst, true)? {
            (spirv::SpecConstant::DEF, "default_value", default)
        } else if self.annotations.is_decorated(index) || !self.has_only_spec_parts(inst) {
            return Ok(None);
        } else if inst.opcode == Opcode::SpecConstantComposite {
            (spirv::SpecConstantComposite::DEF, "constituents", self.references(inst, inst.inputs)?)
        } else {
            let constituent = self.reference(inst, inst.exactly::<1>()?[0])?;
            (spirv::EXTSpecConstantCompositeReplicate::DEF, "constituent", constituent)
        };
        let mut state = self.definition(def, index)?;
        state.set_named(cx, name, value);
        self.decorate(&mut state, index)?;
        Ok(Some(state))
    }

    /// Whether it is a composite of nothing but scalar specialization constants.
    fn has_only_spec_parts(&self, inst: &Inst) -> bool {
        let is_scalar = |&id: &u32| {
            let opcode = self.binary.definition(inst, id).map(|part| self.inst(part).opcode);
            matches!(
                opcode,
                Ok(Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse)
            )
        };
        matches!(
            inst.opcode,
            Opcode::SpecConstantComposite | Opcode::SpecConstantCompositeReplicateEXT
        ) && inst.inputs.iter().all(is_scalar)
    }

    fn entry_point(&mut self, inst: &Inst<'a>) -> Result<Option<OpState>> {
        let cx = self.cx;
        let Some((function, name, interface)) = self.entry_point_parts(inst)? else {
            return Ok(None);
        };
        let is_graph = inst.opcode == Opcode::GraphEntryPointARM;
        let target = self.inst(function);
        let wanted = if is_graph { Opcode::GraphARM } else { Opcode::Function };
        ensure!(target.opcode == wanted, inst, "%{} is nothing to enter", target.id);
        for &id in interface {
            if !self.is_native_variable(self.inst(self.binary.definition(inst, id)?))? {
                return Ok(None);
            }
        }
        let model = known(ExecutionModel(inst.inputs[0]));
        if self.symbol(function) != name || !is_graph && model.is_none() {
            return Ok(None);
        }
        let mut state = OpState::new(
            if is_graph { spirv::GraphEntryPointARM::DEF } else { spirv::EntryPoint::DEF },
            inst.loc,
        );
        if let Some(model) = model.filter(|_| !is_graph) {
            state.set_named(cx, "execution_model", cx.enum_attr(model));
        }
        state.set_named(cx, "fn", cx.symbol_ref(name));
        state.set_named(cx, "interface", self.references(inst, interface)?);
        Ok(Some(state))
    }

    fn execution_mode(&mut self, inst: &Inst) -> Result<Option<OpState>> {
        let cx = self.cx;
        let ([function, mode], values) = inst.split()?;
        let Some(mode) = known(ExecutionMode(mode)) else { return Ok(None) };
        let mut state = OpState::new(spirv::ExecutionMode::DEF, inst.loc);
        state.set_named(cx, "fn", self.reference(inst, function)?);
        state.set_named(cx, "execution_mode", cx.enum_attr(mode));
        state.set_named(
            cx,
            "values",
            cx.array(values.iter().map(|&value| cx.int(Type::I32, value.into()))),
        );
        Ok(Some(state))
    }
}
