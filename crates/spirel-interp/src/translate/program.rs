//! What the functions of a module share: their numbers, symbols and globals.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirel_ir::{Attr, Body, Loc, Op, OpRef, Result, SymbolTable};

use super::Translator;
use crate::code::Code;
use crate::{BufferId, Memory, Side};

/// Tells an op from all others of the module.
type OpKey = (*const Body, Op);

fn key(op: OpRef) -> OpKey {
    (op.body, op.id)
}

pub(crate) struct Program<'a> {
    module: OpRef<'a>,
    functions: Vec<(OpRef<'a>, Side, Option<Rc<Code<'a>>>)>,
    numbers: FxHashMap<(OpKey, Side), i64>,
    symbols: FxHashMap<*const Body, SymbolTable>,
    globals: FxHashMap<OpKey, BufferId>,
    sites: FxHashMap<(OpKey, usize), usize>,
}

impl<'a> Program<'a> {
    pub fn new(module: OpRef<'a>) -> Self {
        let (functions, numbers, symbols, globals, sites) = Default::default();
        Self { module, functions, numbers, symbols, globals, sites }
    }

    /// The number by which steps call `function`; never 0.
    pub fn number(&mut self, function: OpRef<'a>, side: Side) -> i64 {
        *self.numbers.entry((key(function), side)).or_insert_with(|| {
            self.functions.push((function, side, None));
            self.functions.len() as i64
        })
    }

    /// The steps of a function, which are made on first use.
    pub fn code(&mut self, number: i64, memory: &mut Memory, call: Loc) -> Result<Rc<Code<'a>>> {
        let position = (number as usize).wrapping_sub(1);
        let code = match self.functions.get(position) {
            Some((.., Some(code))) => return Ok(Rc::clone(code)),
            Some(&(function, side, None)) => Translator::translate(self, memory, function, side)?,
            None => return Err(call.error("the callee is no function")),
        };
        Ok(Rc::clone(self.functions[position].2.insert(Rc::new(code))))
    }

    /// Follows `path` from the module that holds `function`, or else from the outermost one.
    pub fn lookup(&mut self, function: OpRef<'a>, path: &[Attr]) -> Option<OpRef<'a>> {
        [Some(function.body), self.module.nested()].into_iter().find_map(|mut scope| {
            let mut found = None;
            for &name in path {
                let body = scope?;
                found = self
                    .symbols
                    .entry(body)
                    .or_insert_with(|| SymbolTable::of(body))
                    .lookup(body, name);
                scope = found?.nested();
            }
            found
        })
    }

    /// The buffer of a global, which `create` makes on first use.
    pub fn global(
        &mut self,
        global: OpRef,
        create: impl FnOnce() -> Result<BufferId>,
    ) -> Result<BufferId> {
        if let Some(&buffer) = self.globals.get(&key(global)) {
            return Ok(buffer);
        }
        let buffer = create()?;
        self.globals.insert(key(global), buffer);
        Ok(buffer)
    }

    /// The number of one of the declarations of workgroup memory that `op` makes.
    pub fn site(&mut self, op: OpRef, which: usize) -> usize {
        let next = self.sites.len();
        *self.sites.entry((key(op), which)).or_insert(next)
    }
}
