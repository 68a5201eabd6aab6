//! Functions and graphs: their headers, and the parts that are collected apart and joined last.

use std::mem::take;

use spirel_ir::grammar::Opcode;
use spirel_ir::prelude::*;
use spirel_spirv as spirv;
use spirel_spirv::extended::ARGUMENT_DECORATIONS;

use super::Writer;
use super::flow::Edge;
use super::section::{Section, Words};

const MAX_LOCAL_VARIABLES: usize = 524_287;

/// The function being written. Its buffers serve one function after another.
#[derive(Default)]
pub(super) struct Function<'a> {
    pub body: Option<&'a Body>,
    /// By value; zero until it is defined.
    pub ids: Vec<u32>,
    /// By block; zero until it is needed.
    pub labels: Vec<u32>,
    /// The label of the block of the binary that is open.
    pub label: u32,
    pub first_label: u32,
    pub line: Option<[u32; 3]>,
    pub variables: Section,
    pub variable_count: usize,
    /// All that follows the variables, but for the phis.
    pub code: Section,
    /// The blocks that have arguments, with the place in `code` for their phis.
    pub phi_sites: Vec<(usize, Block)>,
    /// The edges into those blocks.
    pub edges: Vec<Edge<'a>>,
}

impl<'a> Writer<'a> {
    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Result<u32> {
        match self.function.ids[value.index()] {
            0 => self.undefined_value(value),
            id => Ok(id),
        }
    }

    /// Only a block that is never reached can use a value before its definition.
    #[cold]
    fn undefined_value(&mut self, value: Value) -> Result<u32> {
        self.undef(self.function.body.map_or(Type::NONE, |body| body.ty(value)))
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value, id: u32) {
        self.function.ids[value.index()] = id;
    }

    fn enter(&mut self, body: &'a Body) {
        body.fetch();
        let function = &mut self.function;
        (function.body, function.variable_count) = (Some(body), 0);
        for (table, size) in
            [(&mut function.ids, body.value_bound()), (&mut function.labels, body.block_bound())]
        {
            table.clear();
            table.resize(size, 0);
        }
        function.variables.clear();
        function.code.clear();
        function.phi_sites.clear();
        function.edges.clear();
    }

    pub(super) fn function(&mut self, op: OpRef<'a>, id: u32) -> Result {
        let func = spirv::Func(op);
        let region = op.region(0);
        let signature = op.signature().expect("a function has a signature");
        let function_type = self.ty(func.function_type())?;
        let result = self.ty(signature.results.first().copied().unwrap_or(Type::NONE))?;
        self.describe(op, id)?;
        self.enter(region.body);
        let is_prototype = region.is_empty();
        let mut out =
            take(if is_prototype { &mut self.out.prototypes } else { &mut self.out.functions });
        if let Some(line) = self.line()? {
            out.add(Opcode::Line, line);
        }
        out.add(Opcode::Function, [result, id, func.function_control().0, function_type]);
        for (index, &ty) in signature.inputs.iter().enumerate() {
            let parameter = self.new_id();
            out.add(Opcode::FunctionParameter, [self.ty(ty)?, parameter]);
            self.decorate_parameter(parameter, op.argument_attrs(index))?;
            if let Some(&argument) = region.arguments().get(index) {
                self.define(argument, parameter);
                self.name_from(parameter, region.body.value_loc(argument), None)?;
            }
        }
        if is_prototype {
            let is_imported = op.attr("linkage_attributes").is_some();
            ensure!(
                is_imported,
                op,
                "has no body, so it needs `linkage_attributes` that import it"
            );
        } else {
            self.function_blocks(region)?;
            self.loc = op.loc();
            self.limit(
                self.function.variable_count,
                MAX_LOCAL_VARIABLES,
                "variables in a function",
            )?;
            self.join_blocks(&mut out, region.body)?;
        }
        out.add(Opcode::FunctionEnd, []);
        *(if is_prototype { &mut self.out.prototypes } else { &mut self.out.functions }) = out;
        Ok(())
    }

    fn decorate_parameter(&mut self, id: u32, attrs: Attr) -> Result {
        let cx = self.cx;
        for decoration in spirv::argument_decorations(cx, attrs) {
            self.decorate_with(id, decoration, Attr::UNIT)?;
        }
        self.decorate(id, attrs.entry(cx, ARGUMENT_DECORATIONS).unwrap_or(Attr::EMPTY_DICT))
    }

    /// Appends the blocks, with the variables and the phis in their places.
    fn join_blocks(&mut self, out: &mut Section, body: &'a Body) -> Result {
        out.add(Opcode::Label, [self.function.first_label]);
        out.extend_from_slice(&self.function.variables);
        let sites = take(&mut self.function.phi_sites);
        let mut edges = take(&mut self.function.edges);
        edges.sort_by_key(|edge| edge.target);
        let mut copied = 0;
        for &(at, block) in &sites {
            out.extend_from_slice(&self.function.code[copied..at]);
            copied = at;
            let from = &edges[edges.partition_point(|edge| edge.target < block)..];
            let incoming = &from[..from.partition_point(|edge| edge.target == block)];
            for (index, &argument) in body.block(block).arguments().iter().enumerate() {
                let start =
                    out.begin(if incoming.is_empty() { Opcode::Undef } else { Opcode::Phi });
                out.extend([self.ty(body.ty(argument))?, self.value(argument)?]);
                for edge in incoming {
                    out.extend([self.value(edge.values[index])?, edge.source]);
                }
                out.end(start, body.value_loc(argument))?;
            }
        }
        out.extend_from_slice(&self.function.code[copied..]);
        (self.function.phi_sites, self.function.edges) = (sites, edges);
        Ok(())
    }

    pub(super) fn graph(&mut self, op: OpRef<'a>, id: u32) -> Result {
        let region = op.region(0);
        ensure!(region.has_one_block(), op, "must have exactly one block to be written");
        let block = region.block();
        let outputs = region.block().last().map_or(&[][..], OpRef::operands);
        let mut operands = Words::from_slice(&[block.arguments().len() as u32]);
        operands.extend(
            self.types(
                block.arguments().iter().chain(outputs).map(|&value| region.body.ty(value)),
            )?,
        );
        let graph_type = self.plain_type(Opcode::TypeGraphARM, &operands)?;
        self.enter(region.body);
        self.function.code.add(Opcode::GraphARM, [graph_type, id]);
        for (index, &argument) in (0..).zip(block.arguments()) {
            let input =
                [self.ty(region.body.ty(argument))?, self.new_id(), self.word_constant(index)?];
            self.define(argument, input[1]);
            self.function.code.add(Opcode::GraphInputARM, input);
        }
        block.ops().filter(|op| op.next().is_some()).try_for_each(|op| self.op(op))?;
        for (index, &output) in (0..).zip(outputs) {
            let operands = [self.value(output)?, self.word_constant(index)?];
            self.function.code.add(Opcode::GraphSetOutputARM, operands);
        }
        self.function.code.add(Opcode::GraphEndARM, []);
        self.out.graphs.extend_from_slice(&self.function.code);
        Ok(())
    }
}
