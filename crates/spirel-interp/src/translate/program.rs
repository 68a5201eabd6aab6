//! What the functions of a module share: their numbers, symbols and globals.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirel_ir::{Attr, Body, Loc, Op, OpRef, Result, SymbolTable};

use super::Translator;
use crate::code::Code;
use crate::{BufferId, Cause, Memory, Side};

/// Tells an op from all others of the module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpKey(BodyAddress, Op);

/// A number and not a pointer, so that a machine can move between threads.
type BodyAddress = usize;

fn address(body: &Body) -> BodyAddress {
    std::ptr::from_ref(body).addr()
}

impl OpKey {
    pub fn of(op: OpRef) -> Self {
        Self(address(op.body), op.id)
    }
}

pub(crate) struct Program<'a> {
    module: OpRef<'a>,
    functions: Vec<(OpRef<'a>, Side, Option<Arc<Code<'a>>>)>,
    numbers: FxHashMap<(OpKey, Side), i64>,
    symbols: FxHashMap<BodyAddress, SymbolTable>,
    globals: FxHashMap<OpKey, BufferId>,
    sites: FxHashMap<(OpKey, usize), usize>,
    /// The buffer of each constant tensor.
    pub constants: FxHashMap<Attr, BufferId>,
    /// The function around each `gpu.launch`.
    pub hosts: FxHashMap<OpKey, OpRef<'a>>,
}

impl<'a> Program<'a> {
    pub fn new(module: OpRef<'a>) -> Self {
        Self {
            module,
            functions: Vec::new(),
            numbers: FxHashMap::default(),
            symbols: FxHashMap::default(),
            globals: FxHashMap::default(),
            sites: FxHashMap::default(),
            constants: FxHashMap::default(),
            hosts: FxHashMap::default(),
        }
    }

    /// The number by which steps call `function`; never 0.
    pub fn number(&mut self, function: OpRef<'a>, side: Side) -> i64 {
        *self.numbers.entry((OpKey::of(function), side)).or_insert_with(|| {
            self.functions.push((function, side, None));
            self.functions.len() as i64
        })
    }

    /// The steps of a function, which are made on first use.
    pub fn code(&mut self, number: i64, memory: &mut Memory, call: Loc) -> Result<Arc<Code<'a>>> {
        let position = (number as usize).wrapping_sub(1);
        let code = match self.functions.get(position) {
            Some((.., Some(code))) => return Ok(Arc::clone(code)),
            Some(&(function, side, None)) => Translator::translate(self, memory, function, side)
                .inspect_err(|_| memory.cause = Some(Cause::Unsupported))?,
            None => return Err(call.error("the callee is no function")),
        };
        Ok(Arc::clone(self.functions[position].2.insert(Arc::new(code))))
    }

    /// The function that is `code`, or that holds it if it is a `gpu.launch`.
    pub fn host_of(&self, code: OpRef<'a>) -> OpRef<'a> {
        self.hosts.get(&OpKey::of(code)).copied().unwrap_or(code)
    }

    /// Follows `path` from the module that holds `function`, or else from the outermost one.
    pub fn lookup(&mut self, function: OpRef<'a>, path: &[Attr]) -> Option<OpRef<'a>> {
        [Some(function.body), self.module.nested()].into_iter().find_map(|mut scope| {
            let mut found = None;
            for &name in path {
                let body = scope?;
                found = self
                    .symbols
                    .entry(address(body))
                    .or_insert_with(|| SymbolTable::of(body))
                    .lookup(body, name);
                scope = found?.nested();
            }
            found
        })
    }

    /// The buffer of a global, if it has one yet.
    pub fn global(&self, global: OpRef) -> Option<BufferId> {
        self.globals.get(&OpKey::of(global)).copied()
    }

    pub fn define_global(&mut self, global: OpRef, buffer: BufferId) {
        self.globals.insert(OpKey::of(global), buffer);
    }

    /// The number of one of the declarations of workgroup memory that `op` makes.
    pub fn site(&mut self, op: OpRef, which: usize) -> usize {
        let next = self.sites.len();
        *self.sites.entry((OpKey::of(op), which)).or_insert(next)
    }
}
