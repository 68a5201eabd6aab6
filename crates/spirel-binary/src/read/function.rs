//! Functions: their signatures, blocks, phis and branches.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_ir::Position;
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{
    Capability, Decoration, FunctionControl, LoopControl, Opcode, SelectionControl,
};
use spirel_ir::prelude::*;
use spirel_spirv as spirv;
use spirel_spirv::extended::{ARGUMENT_DECORATIONS, Alias};

use super::Reader;
use super::annotations::known;
use super::binary::{Index, Inst};
use crate::edges::{Values, set_edges};
use crate::structure::{Header, Shape, structure};

fn ends_block(inst: &Inst) -> bool {
    matches!(
        inst.opcode,
        Opcode::Branch
            | Opcode::BranchConditional
            | Opcode::Switch
            | Opcode::Return
            | Opcode::ReturnValue
            | Opcode::Unreachable
            | Opcode::Kill
            | Opcode::TerminateInvocation
            | Opcode::IgnoreIntersectionKHR
            | Opcode::TerminateRayKHR
            | Opcode::EmitMeshTasksEXT
            | Opcode::AbortKHR
    )
}

/// The blocks of the function being read.
#[derive(Default)]
struct Blocks {
    by_label: FxHashMap<u32, Block>,
    /// For the labels at the two ends of an edge, the ids that it gives to the phis.
    incoming: FxHashMap<(u32, u32), SmallVec<[u32; 4]>>,
    headers: Vec<Header>,
    /// Terminators wait until all values are known: each with its block's label.
    terminators: Vec<(u32, Index, Loc)>,
}

impl Blocks {
    fn get(&self, user: &Inst, label: u32) -> Result<Block> {
        let found = self.by_label.get(&label).copied();
        found.ok_or_else(|| user.error(format!("%{label} is no block of this function")))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new_body(&mut self) -> Box<Body> {
        self.values.start_function();
        let mut body = Box::new(Body::new(self.cx));
        body.add_root();
        body
    }

    pub(super) fn function(&mut self, range: Range<Index>) -> Result<OpState> {
        let cx = self.cx;
        let inst = self.inst(range.start);
        let [control, function_type] = inst.exactly()?;
        let signature = self.ty(inst, function_type)?;
        let name = self.symbol(range.start);
        let inputs = signature
            .as_function(cx)
            .ok_or_else(|| inst.error("its type is no function type"))?
            .inputs
            .len();
        let control = known(FunctionControl(control))
            .ok_or_else(|| inst.error("its control is not known"))?;
        let mut state = OpState::new(spirv::Func::DEF, self.loc_of(range.start, Some(name), None));
        state.set(cx, spirv::Func::PROPS.sym_name, name);
        state.set(cx, spirv::Func::PROPS.function_type, signature);
        state.set(cx, spirv::Func::PROPS.function_control, control);
        self.decorate(&mut state, range.start)?;

        let start = range
            .clone()
            .find(|&index| self.inst(index).opcode == Opcode::Label)
            .unwrap_or(range.end);
        let parameters = self.parameters(range.start + 1..start)?;
        ensure!(
            parameters.len() == inputs,
            inst,
            "its type has {inputs} parameters, but it has {}",
            parameters.len()
        );
        let attrs: AttrList =
            parameters.iter().map(|&index| self.parameter_attrs(index)).collect::<Result<_>>()?;
        if attrs.iter().any(|&dict| dict != Attr::EMPTY_DICT) {
            state.set_named(cx, "arg_attrs", cx.array(attrs));
        }
        state.nested.insert(self.structured_body(&parameters, start..range.end)?).settle();
        Ok(state)
    }

    fn parameters(&self, range: Range<Index>) -> Result<Vec<Index>> {
        let mut parameters = Vec::new();
        for index in range {
            match self.inst(index).opcode {
                Opcode::FunctionParameter => parameters.push(index),
                // Outside blocks, only debug information can stand.
                Opcode::Line | Opcode::NoLine | Opcode::Nop | Opcode::ExtInst => {}
                _ => return Err(self.inst(index).error("it stands outside any block")),
            }
        }
        Ok(parameters)
    }

    fn parameter_attrs(&mut self, index: Index) -> Result<Attr> {
        let cx = self.cx;
        let inst = self.inst(index);
        let decorations = self.decorations(index)?;
        let single = match decorations.as_dict(cx) {
            Some([only]) => only.name.as_str(cx).and_then(spirv::decoration_named),
            _ => None,
        };
        // MLIR wants one of these for a physical pointer, though SPIR-V no longer does.
        let choice = spirv::aliasing_choice(cx, self.ty(inst, inst.ty)?);
        let allowed = choice.as_ref().map_or(&[Decoration::RelaxedPrecision][..], |choice| choice);
        Ok(match single.filter(|single| allowed.contains(single)) {
            Some(single) => cx.dict([cx.named(spirv::DECORATION, cx.enum_attr(single))]),
            None if decorations == Attr::EMPTY_DICT && choice.is_none() => decorations,
            None => cx.dict([cx.named(ARGUMENT_DECORATIONS, decorations)]),
        })
    }

    /// A kernel's merge instructions are only hints, so its blocks stay flat if they do not nest.
    fn structured_body(&mut self, parameters: &[Index], range: Range<Index>) -> Result<Box<Body>> {
        let (mut body, headers) = self.flat_body(parameters, range.clone())?;
        if !self.options.structurize {
            return Ok(body);
        }
        match structure(self.cx, &mut body, headers) {
            Ok(()) => Ok(body),
            Err(_) if self.is_kernel() => Ok(self.flat_body(parameters, range)?.0),
            Err(error) => Err(error),
        }
    }

    fn is_kernel(&self) -> bool {
        let mut all = self.outline.requirements.iter().map(|&index| self.inst(index));
        all.any(|inst| inst.opcode == Opcode::Capability && inst.inputs == [Capability::Kernel.0])
    }

    fn flat_body(
        &mut self,
        parameters: &[Index],
        range: Range<Index>,
    ) -> Result<(Box<Body>, Vec<Header>)> {
        let mut body = self.new_body();
        body.borrow_room_for(2 * range.len());
        let mut blocks = self.create_blocks(&mut body, parameters, range.clone())?;
        let Some(entry) = body.entry().map(|entry| entry.id) else { return Ok((body, Vec::new())) };
        let b = &mut Builder::at_end(self.cx, &mut body, entry);
        self.contents(b, &mut blocks, range)?;
        // The first block ends last, since others may still bring constants into it.
        for (label, index, loc) in std::mem::take(&mut blocks.terminators).into_iter().rev() {
            let inst = self.inst(index);
            (b.position, b.loc) = (Position::end(blocks.get(inst, label)?), loc);
            match inst.opcode {
                Opcode::Branch | Opcode::BranchConditional | Opcode::Switch => {
                    self.branch(b, &blocks, label, inst)?
                }
                _ => self.op(b, index, true)?,
            }
        }
        Ok((body, blocks.headers))
    }

    fn add_argument(&mut self, body: &mut Body, block: Block, index: Index) -> Result {
        let inst = self.inst(index);
        let value =
            body.add_argument(block, self.ty(inst, inst.ty)?, self.loc_of(index, None, None));
        self.values.set(index, value);
        Ok(())
    }

    /// Adds the blocks, with an argument for each parameter and each phi.
    fn create_blocks(
        &mut self,
        body: &mut Body,
        parameters: &[Index],
        range: Range<Index>,
    ) -> Result<Blocks> {
        let mut blocks = Blocks::default();
        let insts = &self.binary.insts[range.clone()];
        let count = |opcode| insts.iter().filter(|inst| inst.opcode == opcode).count();
        blocks.by_label.reserve(count(Opcode::Label));
        blocks.incoming.reserve(2 * count(Opcode::Phi).min(blocks.by_label.capacity()));
        let mut label = 0;
        for index in range.clone() {
            let inst = self.inst(index);
            if inst.opcode == Opcode::Label {
                let block = body.add_block(body.roots()[0]);
                label = inst.id;
                blocks.by_label.insert(label, block);
                if index == range.start {
                    parameters
                        .iter()
                        .try_for_each(|&parameter| self.add_argument(body, block, parameter))?;
                }
            } else if inst.opcode == Opcode::Phi {
                ensure!(blocks.by_label.len() > 1, inst, "it stands in a function's first block");
                let block = blocks.get(inst, label)?;
                let position = body.block(block).arguments().len();
                self.add_argument(body, block, index)?;
                for &[value, source] in inst.inputs.as_chunks().0 {
                    let ids = blocks.incoming.entry((source, label)).or_default();
                    ids.extend((ids.len() == position).then_some(value));
                }
            }
        }
        Ok(blocks)
    }

    fn contents(&mut self, b: &mut Builder, blocks: &mut Blocks, range: Range<Index>) -> Result {
        let mut open = None;
        let mut line = None;
        for index in range.clone() {
            let inst = self.inst(index);
            match (inst.opcode, open) {
                (Opcode::Nop, _) | (Opcode::ExtInst, None) => {}
                (Opcode::NoLine, _) => line = None,
                (Opcode::Line, _) => line = Some(self.line(inst)?),
                (Opcode::Label, None) => {
                    open = Some(inst.id);
                    b.position = Position::end(blocks.get(inst, inst.id)?);
                }
                (Opcode::Label, Some(_)) => {
                    return Err(inst.error("the block before it has no terminator"));
                }
                (_, None) => return Err(inst.error("it stands outside any block")),
                (Opcode::Phi, _) => self.decorate_phi(b, index)?,
                (Opcode::SelectionMerge | Opcode::LoopMerge, _) => {
                    let header = self.header(blocks, b.position.block, inst)?;
                    let is_first =
                        blocks.headers.last().is_none_or(|last| last.block != header.block);
                    ensure!(is_first, inst, "its block has another merge instruction");
                    blocks.headers.push(header);
                }
                (_, Some(label)) if ends_block(inst) => {
                    blocks.terminators.push((label, index, self.loc_of(index, None, line.take())));
                    open = None;
                }
                _ => {
                    b.loc = self.loc_of(index, None, line);
                    self.op(b, index, false)?;
                }
            }
        }
        ensure!(open.is_none(), self.inst(range.end), "the block before it has no terminator");
        Ok(())
    }

    fn line(&mut self, inst: &Inst) -> Result<Attr> {
        let [file, line, column] = inst.exactly()?;
        let string = self.inst(self.binary.definition(inst, file)?);
        ensure!(string.opcode == Opcode::String, inst, "%{file} is no string");
        Ok(self.cx.file_location(self.cx.byte_string(&string.text(string.inputs)?.0), line, column))
    }

    /// A block's argument has no attributes, so an alias carries its decorations.
    fn decorate_phi(&mut self, b: &mut Builder, index: Index) -> Result {
        let inst = self.inst(index);
        let decorations = self.decorations(index)?;
        if decorations != Attr::EMPTY_DICT {
            let argument = self.value(b, inst, inst.id)?;
            let mut state = OpState::new(Alias::DEF, inst.loc);
            state.operands.push(argument);
            state.results.push(b.ty(argument));
            state.attrs = decorations;
            let alias = b.insert(&mut state);
            self.values.set(index, b.op(alias).result(0));
        }
        Ok(())
    }

    fn header(&self, blocks: &Blocks, block: Block, inst: &Inst) -> Result<Header> {
        let cx = self.cx;
        let unknown = || inst.error("its control is not known");
        let (merge, shape) = if inst.opcode == Opcode::SelectionMerge {
            let [merge, control] = inst.exactly()?;
            (merge, Shape::Selection(known(SelectionControl(control)).ok_or_else(unknown)?))
        } else {
            let ([merge, continue_target, control], rest) = inst.split()?;
            let numbers = rest.iter().map(|&number| cx.int(Type::I64, number.into()));
            let shape = Shape::Loop {
                control: known(LoopControl(control)).ok_or_else(unknown)?,
                parameters: (!rest.is_empty()).then(|| cx.array(numbers)),
                continue_target: blocks.get(inst, continue_target)?,
            };
            (merge, shape)
        };
        Ok(Header { block, merge: blocks.get(inst, merge)?, shape, loc: inst.loc })
    }

    fn branch(&mut self, b: &mut Builder, blocks: &Blocks, source: u32, inst: &Inst) -> Result {
        let cx = self.cx;
        let (mut state, selector, labels) = match inst.opcode {
            Opcode::Branch => (
                OpState::new(spirv::Branch::DEF, b.loc),
                None,
                SmallVec::from_slice(&inst.exactly::<1>()?),
            ),
            Opcode::BranchConditional => {
                let ([condition, yes, no], weights) = inst.split()?;
                let mut state = OpState::new(spirv::BranchConditional::DEF, b.loc);
                if !weights.is_empty() {
                    state.props[0] = Some(
                        cx.array(weights.iter().map(|&weight| cx.int(Type::I32, weight.into()))),
                    );
                }
                (state, Some(self.value(b, inst, condition)?), SmallVec::from_slice(&[yes, no]))
            }
            _ => {
                let selector = self.value(b, inst, inst.split::<1>()?.0[0])?;
                let (state, labels) = switch(b, inst, b.ty(selector))?;
                (state, Some(selector), labels)
            }
        };
        let mut edges = SmallVec::<[(Block, Values); 2]>::new();
        for label in labels {
            let target = blocks.get(inst, label)?;
            let ids = blocks.incoming.get(&(source, label)).map_or(&[][..], |ids| ids);
            let is_whole = ids.len() == b.block(target).arguments().len();
            ensure!(is_whole, inst, "a phi of %{label} has no value for this branch");
            edges.push((
                target,
                ids.iter().map(|&id| self.value(b, inst, id)).collect::<Result<_>>()?,
            ));
        }
        set_edges(cx, &mut state, selector, &edges);
        b.insert(&mut state);
        Ok(())
    }
}

/// A `spirv.Switch` with its literals, and the labels of its default and its cases.
fn switch(b: &Builder, inst: &Inst, selector: Type) -> Result<(OpState, SmallVec<[u32; 2]>)> {
    let cx = b.cx;
    let ([_, default], cases) = inst.split()?;
    let width = selector.int_width(cx).ok_or_else(|| inst.error("its selector is no integer"))?;
    let step = width.div_ceil(32) as usize + 1;
    ensure!(cases.len() % step == 0, inst, "its last case is cut short");
    let mut state = OpState::new(spirv::Switch::DEF, b.loc);
    if !cases.is_empty() {
        let bits = |case: &[u32]| {
            case[..step - 1].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
        };
        let literals = cases.chunks(step).map(|case| cx.scalar_from_bits(selector, bits(case)));
        let ty = cx.vector_type(&[literals.len() as i64], selector);
        state.set_named(cx, "literals", cx.dense(ty, literals));
    }
    Ok((
        state,
        [default].into_iter().chain(cases.chunks(step).map(|case| case[step - 1])).collect(),
    ))
}
