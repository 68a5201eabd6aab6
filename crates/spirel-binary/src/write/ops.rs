//! The ops in a block. One encoder serves all that are regular.

use spirel_ir::grammar::{MemoryAccess, Opcode};
use spirel_ir::prelude::*;
use spirel_spirv as spirv;
use spirel_spirv::extended::{Alias, AnyOp, Exit};

use super::Writer;
use crate::kinds::STANDARD_SETS;
use crate::layout::{Field, access_id_count, has_implied_field, word_of};
use crate::notes;

/// SPIR-V's limit on indices, and on the arguments of a call or an extended instruction.
const MAX_ARGUMENTS: usize = 255;

impl<'a> Writer<'a> {
    #[inline]
    pub(super) fn op(&mut self, op: OpRef<'a>) -> Result {
        self.loc = op.loc();
        let id = match op.kind() {
            spirv::Constant::KIND => {
                self.constant(spirv::Constant(op).value(), op.result_type())?
            }
            spirv::AddressOf::KIND => self.symbol(spirv::AddressOf(op).variable())?,
            spirv::ReferenceOf::KIND => self.symbol(spirv::ReferenceOf(op).spec_const())?,
            spirv::Undef::KIND => self.undef(op.result_type())?,
            spirv::EXTConstantCompositeReplicate::KIND => {
                self.replicated(spirv::EXTConstantCompositeReplicate(op).value(), op.result_type())?
            }
            spirv::Selection::KIND => return self.selection(op),
            spirv::Loop::KIND => return self.structured_loop(op),
            _ => return self.instruction(op),
        };
        self.define(op.result(0), id);
        Ok(())
    }

    /// Writes an op whose result, if it has one, can have a name and decorations.
    #[inline]
    fn instruction(&mut self, op: OpRef<'a>) -> Result {
        if self.lines.is_some() {
            self.mark_line()?;
        }
        let id = match op.kind() {
            spirv::Variable::KIND => self.variable(op)?,
            spirv::FunctionCall::KIND => self.call(op)?,
            spirv::SpecConstantOperation::KIND => self.spec_operation(op)?,
            spirv::GraphConstantARM::KIND => self.graph_constant(op)?,
            AnyOp::KIND | Exit::KIND => self.any_op(op)?,
            Alias::KIND => Some(self.value(op.operand(0))?),
            _ => self.regular(op)?,
        };
        let Some(id) = id else { return Ok(()) };
        op.results().for_each(|result| self.define(result, id));
        self.name_from(id, op.loc(), None)?;
        self.decorate(id, op.attrs())
    }

    pub(super) fn mark_line(&mut self) -> Result {
        if let Some(line) = self.line()?.filter(|&line| Some(line) != self.function.line) {
            self.function.line = Some(line);
            self.function.code.add(Opcode::Line, line);
        }
        Ok(())
    }

    #[inline]
    fn push_values(&mut self, values: &[Value]) -> Result {
        for &value in values {
            let id = self.value(value)?;
            self.function.code.push(id);
        }
        Ok(())
    }

    /// Opens an instruction with a result, and returns where it starts and the result's id.
    #[inline]
    fn begin_typed(&mut self, opcode: Opcode, ty: Type) -> Result<(usize, Option<u32>)> {
        let ty = self.ty(ty)?;
        let id = self.new_id();
        let start = self.function.code.len();
        self.function.code.extend_from_slice(&[opcode.0.into(), ty, id]);
        Ok((start, Some(id)))
    }

    fn begin_extended(
        &mut self,
        set: usize,
        number: u32,
        op: OpRef,
    ) -> Result<(usize, Option<u32>)> {
        let import = match self.standard_sets[set] {
            Some(import) => import,
            None => self.named_declaration(Opcode::ExtInstImport, STANDARD_SETS[set].as_bytes())?,
        };
        self.standard_sets[set] = Some(import);
        let begun =
            self.begin_typed(Opcode::ExtInst, op.result_types().next().unwrap_or(Type::NONE))?;
        self.function.code.extend_from_slice(&[import, number]);
        Ok(begun)
    }

    #[inline]
    fn regular(&mut self, op: OpRef) -> Result<Option<u32>> {
        let (start, id) = match (op.def().encoding, op.result_types().next()) {
            (Some(Encoding::Core(opcode)), Some(ty)) => self.begin_typed(opcode, ty)?,
            (Some(Encoding::Core(opcode)), None) => (self.function.code.begin(opcode), None),
            (Some(Encoding::Glsl(instruction)), _) => self.begin_extended(0, instruction.0, op)?,
            (Some(Encoding::OpenCl(instruction)), _) => {
                self.begin_extended(1, instruction.0, op)?
            }
            (None, _) => return Err(op.error("is no instruction of SPIR-V; convert it first")),
        };
        if op.operands().len() > MAX_ARGUMENTS {
            self.check_operand_count(op)?;
        }
        if op.props().iter().all(Option::is_none) && !has_implied_field(op.kind()) {
            self.push_values(op.operands())?
        } else {
            self.push_fields(op)?
        }
        self.function.code.end(start, self.loc).map(|()| id)
    }

    #[cold]
    fn check_operand_count(&self, op: OpRef) -> Result {
        let fixed = op.def().operands.len() - 1;
        match op.kind() {
            spirv::CompositeConstruct::KIND => Ok(()),
            _ => self.limit(op.operands().len() - fixed, MAX_ARGUMENTS, "indices or arguments"),
        }
    }

    fn push_fields(&mut self, op: OpRef) -> Result {
        let cx = self.cx;
        let props = op.props();
        let mut operands = op.operands();
        let held =
            |index: usize| props[index].or_else(|| op.def().props[index].kind.default_attr(cx));
        let scopes = op.attrs().entry(cx, notes::ACCESS_SCOPES).and_then(|all| all.as_array(cx));
        let mut scopes = scopes.unwrap_or_default().iter();
        for field in self.layouts.of(op.def()) {
            match field {
                Field::Operand | Field::Operands => {
                    let count = if field == Field::Operand { 1 } else { operands.len() };
                    self.push_values(operands.split_off(..count).unwrap_or_default())?;
                }
                Field::Constant(index) => {
                    let id = self.word_constant(held(index).map_or(0, |attr| word_of(cx, attr)))?;
                    self.function.code.push(id);
                }
                Field::Type(index) => {
                    let ty = props[index].and_then(|attr| attr.as_type(cx)).unwrap_or(Type::NONE);
                    // Intel's translator takes a matrix here, of which only the type counts.
                    let id = match op.kind() {
                        spirv::INTELJointMatrixWorkItemLength::KIND => self.undef(ty)?,
                        _ => self.ty(ty)?,
                    };
                    self.function.code.push(id);
                }
                Field::Literal(index) => {
                    self.function.code.extend(held(index).map(|attr| word_of(cx, attr)))
                }
                Field::Literals(index) => {
                    let items = props[index].and_then(|attr| attr.as_array(cx)).unwrap_or_default();
                    self.limit(items.len(), MAX_ARGUMENTS, "indices")?;
                    self.function.code.extend(items.iter().map(|&item| word_of(cx, item)));
                }
                Field::Access(index) => self.push_access(&props[index..], &mut scopes)?,
                Field::ResultClass => {
                    let (_, class) = op.result_type().as_pointer(cx).expect("the op is verified");
                    self.function.code.push(class.0);
                }
            }
        }
        Ok(())
    }

    /// `props` begin with the mask and the alignment. Those of a second access may follow.
    fn push_access(
        &mut self,
        props: &[Option<Attr>],
        scopes: &mut std::slice::Iter<Attr>,
    ) -> Result {
        if props.iter().all(Option::is_none) {
            return Ok(());
        }
        let number =
            |at: usize| props.get(at).copied().flatten().map(|attr| word_of(self.cx, attr));
        let mask = MemoryAccess(number(0).unwrap_or(0));
        let alignment = number(1);
        self.function.code.push(mask.0);
        if mask.contains(MemoryAccess::Aligned) {
            let alignment =
                alignment.ok_or_else(|| self.loc.error("`Aligned` needs an alignment"))?;
            self.function.code.push(alignment);
        }
        for _ in 0..access_id_count(mask) {
            let id = match scopes.next() {
                Some(&scope) => self.argument_id(scope)?,
                None => {
                    let name = notes::ACCESS_SCOPES;
                    return Err(self
                        .loc
                        .error(format!("this memory access needs a scope: add `{name} = [...]`")));
                }
            };
            self.function.code.push(id);
        }
        Ok(())
    }

    /// Moves the instruction that begins at `start` to the function's variables.
    fn hoist(&mut self, start: usize) {
        let function = &mut self.function;
        function.variables.extend(function.code.drain(start..));
        function.variable_count += 1;
    }

    fn variable(&mut self, op: OpRef) -> Result<Option<u32>> {
        let start = self.function.code.len();
        let id = self.regular(op)?;
        self.hoist(start);
        // It starts afresh each time that its op is reached.
        if let (Some(id), &[initializer]) = (id, op.operands())
            && op.block().is_some_and(|block| block.prev().is_some() || block.parent().is_some())
        {
            let value = self.value(initializer)?;
            self.function.code.add(Opcode::Store, [id, value]);
        }
        Ok(id)
    }

    fn call(&mut self, op: OpRef) -> Result<Option<u32>> {
        let callee = self.symbol(spirv::FunctionCall(op).callee())?;
        let ty = op.result_types().next().unwrap_or(Type::NONE);
        let (start, id) = self.begin_typed(Opcode::FunctionCall, ty)?;
        self.function.code.push(callee);
        self.push_values(op.operands())?;
        self.function.code.end(start, self.loc).map(|()| id)
    }

    /// Encodes the wrapped op, and moves it to the declarations behind `OpSpecConstantOp`.
    fn spec_operation(&mut self, op: OpRef) -> Result<Option<u32>> {
        let wrapped = op.region(0).block().first().expect("the op wraps one");
        let start = self.function.code.len();
        let id = self.regular(wrapped)?;
        let mut words = self.function.code.split_off(start);
        words.insert(3, words[0] & 0xFFFF);
        self.emit(Opcode::SpecConstantOp, &words[1..]).map(|()| id)
    }

    fn graph_constant(&mut self, op: OpRef) -> Result<Option<u32>> {
        let number = spirv::GraphConstantARM(op).graph_constant_id() as u32;
        let ty = self.ty(op.result_type())?;
        self.typed_declaration(Opcode::GraphConstantARM, ty, &[number]).map(Some)
    }

    fn any_op(&mut self, op: OpRef) -> Result<Option<u32>> {
        let ty = op.result_types().next().unwrap_or(Type::NONE);
        let id = self.new_id();
        let (opcode, words, has_id) = self.any_instruction(op, ty, id)?;
        let start = self.function.code.len();
        self.function.code.add_any(opcode, &words, self.loc)?;
        if matches!(opcode, Opcode::Variable | Opcode::UntypedVariableKHR) {
            self.hoist(start);
        }
        Ok(has_id.then_some(id))
    }
}
