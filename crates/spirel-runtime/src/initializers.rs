//! The functions that fold and pack constants. They run once, before the first call.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use spirel_dialects::{func, memref};
use spirel_ir::{Attr, OpRef};

use crate::{Result, lock};

pub(crate) struct Initializers<'a> {
    pub all: Vec<Initializer<'a>>,
    /// How many have run. A call on another thread waits here until all have.
    done: Mutex<usize>,
}

pub(crate) struct Initializer<'a> {
    pub function: OpRef<'a>,
    /// The names of the globals that nothing needs after it.
    pub spent_globals: Vec<Attr>,
}

impl<'a> Initializers<'a> {
    pub fn of(module: OpRef<'a>) -> Self {
        let members =
            module.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        let (first, others): (Vec<_>, Vec<_>) = members
            .partition(|&op| op.kind() == func::Func::KIND && spirel_program::is_initializing(op));
        let mut all: Vec<_> = first
            .iter()
            .map(|&function| Initializer { function, spent_globals: Vec::new() })
            .collect();
        if !all.is_empty() {
            let mut last_users = FxHashMap::<Attr, usize>::default();
            for (position, user) in first.iter().chain(&others).enumerate() {
                user.walk_deep(&mut |op| {
                    last_users
                        .extend(op.cast::<memref::GetGlobal>().map(|it| (it.name(), position)))
                });
            }
            for (name, position) in last_users {
                if let Some(initializer) = all.get_mut(position) {
                    initializer.spent_globals.push(name);
                }
            }
        }
        Self { all, done: Mutex::new(0) }
    }

    /// Has `run` do those that have not run yet. One that fails is tried again by the next call.
    pub fn finish(&self, mut run: impl FnMut(&Initializer<'a>) -> Result<()>) -> Result<()> {
        let mut done = lock(&self.done);
        while let Some(initializer) = self.all.get(*done) {
            run(initializer)?;
            *done += 1;
        }
        Ok(())
    }
}
