//! The verifier: declarations, each op's own rules, symbols and dominance.

mod function;
mod memo;
mod shape;
mod types;
mod visibility;

use std::iter::successors;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub use self::shape::check_shape;
use self::types::check_types;
use crate::builtin::Unregistered;
use crate::def::constraint::Blocks;
use crate::text::is_same;
use crate::{
    Attr, BlockRef, Body, Context, Diagnostic, Op, OpRef, RegionRef, Result, SymbolTable, Trait,
    ensure,
};

/// Checks `op` and all in it. Of several errors it returns the same one, whatever the threads do.
pub fn verify(op: OpRef) -> Result {
    Verifier::new(op.cx(), None, None).check_top(op)
}

/// As [`verify`], but goes on after an op at fault. The errors are in the order of their places.
pub fn verify_all(op: OpRef) -> Vec<Diagnostic> {
    let found = Mutex::default();
    let last = Verifier { found: Some(&found), ..Verifier::new(op.cx(), None, None) }.check_top(op);
    let mut errors: Vec<_> = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    errors.extend(last.err());
    errors.sort_by_key(|error| error.loc().offset(op.cx()).unwrap_or(usize::MAX));
    errors
}

/// Gives an op's rules what lies outside its body: the ops around it, and their symbols.
pub struct Verifier<'a> {
    pub cx: &'a Context,
    /// The op whose body is being checked, and the verifier of the body that it is in.
    owner: Option<(OpRef<'a>, &'a Verifier<'a>)>,
    symbols: Option<SymbolTable>,
    /// The tables of the modules in this body, for references that reach into them.
    inner_symbols: OnceLock<FxHashMap<Op, SymbolTable>>,
    /// Where errors go, if checking is to go on after them.
    found: Option<&'a Mutex<Vec<Diagnostic>>>,
}

impl<'a> Verifier<'a> {
    fn new(
        cx: &'a Context,
        owner: Option<(OpRef<'a>, &'a Self)>,
        symbols: Option<SymbolTable>,
    ) -> Self {
        Self { cx, owner, symbols, inner_symbols: OnceLock::new(), found: None }
    }

    fn check_top(&self, op: OpRef) -> Result {
        self.check_op(op, &mut std::iter::empty())?;
        visibility::check_top(op)
    }

    #[cold]
    fn report(&self, error: Diagnostic) -> Result {
        let Some(found) = self.found else { return Err(error) };
        found.lock().unwrap_or_else(PoisonError::into_inner).push(error);
        Ok(())
    }

    fn scopes(&self) -> impl Iterator<Item = &Verifier<'a>> {
        successors(Some(self), |scope| Some(scope.owner?.1))
    }

    /// The op around `op`, which is in the body that is being checked.
    pub fn parent<'b>(&'b self, op: OpRef<'b>) -> Option<OpRef<'b>> {
        op.parent().or(self.owner())
    }

    /// The op whose body is being checked.
    #[inline]
    pub fn owner(&self) -> Option<OpRef<'a>> {
        self.owner.map(|(owner, _)| owner)
    }

    /// All ops around `op`, from the inside out.
    pub fn ancestors<'b>(&'b self, op: OpRef<'b>) -> impl Iterator<Item = OpRef<'b>> {
        let owners = self.scopes().filter_map(|scope| Some(scope.owner?.0));
        op.ancestors().chain(owners.flat_map(|owner| [owner].into_iter().chain(owner.ancestors())))
    }

    /// What `path` names, starting in the nearest symbol table.
    pub fn lookup(&self, path: &[Attr]) -> Option<OpRef<'a>> {
        self.scopes().find(|scope| scope.symbols.is_some())?.lookup_here(path)
    }

    /// What `path` names, starting in the symbol table of the nearest op that is `chosen`.
    pub fn lookup_from(&self, path: &[Attr], chosen: impl Fn(OpRef) -> bool) -> Option<OpRef<'a>> {
        self.scopes().find(|scope| scope.owner.is_some_and(|(op, _)| chosen(op)))?.lookup_here(path)
    }

    fn lookup_here(&self, path: &[Attr]) -> Option<OpRef<'a>> {
        let body = self.owner?.0.nested()?;
        let (&first, rest) = path.split_first()?;
        let found = self.symbols.as_ref()?.lookup(body, first)?;
        let Some((&second, rest)) = rest.split_first() else { return Some(found) };
        let tables = self.inner_symbols.get_or_init(|| {
            let ops = body.entry().into_iter().flat_map(BlockRef::ops);
            let modules = ops.filter(|op| op.has(Trait::HoldsSymbols));
            modules.filter_map(|op| Some((op.id, SymbolTable::of(op.nested()?)))).collect()
        });
        let found = tables.get(&found.id)?.lookup(found.nested()?, second)?;
        rest.iter()
            .try_fold(found, |op, &name| SymbolTable::of(op.nested()?).lookup(op.nested()?, name))
    }

    /// The checks that all ops begin with.
    #[inline(always)]
    fn check_head(&self, op: OpRef) -> Result {
        let def = op.def();
        let has_attrs = op.attrs() != Attr::EMPTY_DICT;
        memo::check_declared(op)?;
        if !def.parents.is_empty() || def.has(Trait::DefinesSymbol) {
            self.check_place(op)?;
        }
        if has_attrs { self.check_dialect_attrs(op) } else { Ok(()) }
    }

    /// `bodies` gives the outcome for each isolated op in order, where those are known already.
    fn check_op(&self, op: OpRef, bodies: &mut dyn Iterator<Item = Result>) -> Result {
        let def = op.def();
        self.check_head(op)?;
        if op.has_regions() {
            check_region_shapes(op)?;
        }
        if def.has(Trait::FunctionLike) {
            function::check(op)?;
        }
        if let Some(verify) = def.verify {
            verify(self, op)?;
        }
        match op.nested() {
            Some(body) => bodies.next().unwrap_or_else(|| self.check_body(op, body))?,
            None => op
                .regions()
                .try_for_each(|region| self.check_region(op, region, &mut std::iter::empty()))?,
        }
        def.verify_regions.map_or(Ok(()), |verify| verify(self, op))
    }

    fn check_body(&self, owner: OpRef, body: &Body) -> Result {
        let (symbols, unique) = if owner.has(Trait::HoldsSymbols) {
            let (table, unique) = SymbolTable::with_first_clash(body);
            (Some(table), unique)
        } else {
            (None, Ok(()))
        };
        unique?;
        let inner = Verifier {
            owner: Some((owner, self)),
            symbols,
            found: self.found,
            ..Verifier::new(self.cx, None, None)
        };
        let mut children = Vec::new();
        if owner.has(Trait::HoldsSymbols) {
            let ops = body.entry().into_iter().flat_map(BlockRef::ops);
            children.extend(ops.filter_map(|op| Some((op, op.nested()?))));
        }
        let weight = if children.len() > 1 { body.weight() } else { 0 };
        let outcomes = self.cx.map_parallel(children, weight, |(op, nested)| {
            // An op's rules may count on those of the op around it.
            check_types(op).and_then(|()| check_region_shapes(op))?;
            nested.fetch();
            inner.check_body(op, nested)
        });
        let mut outcomes = outcomes.into_iter();
        self.cx.checked(
            body.op_bound(),
            || {
                owner
                    .regions()
                    .try_for_each(|region| inner.check_region(owner, region, &mut outcomes))
            },
            || visibility::check_body(owner, body),
        )
    }

    fn check_region(
        &self,
        owner: OpRef,
        region: RegionRef,
        bodies: &mut dyn Iterator<Item = Result>,
    ) -> Result {
        let free_form = owner.has(Trait::NoTerminator) || owner.kind() == Unregistered::KIND;
        let needs_terminator = !(free_form && region.has_one_block());
        let is_shared = region.parent().is_none()
            && owner.has(Trait::FunctionLike)
            && region.has_one_block()
            && self.cx.is_parallel(region.body.op_bound());
        for block in region.blocks() {
            if is_shared {
                self.check_in_pieces(owner, region, block)?;
            } else {
                self.check_ops(owner, region, block.ops(), bodies)?;
            }
            match block.last() {
                _ if !needs_terminator => {}
                None => return Err(owner.error("has an empty block, which needs a terminator")),
                Some(last) => ensure!(
                    last.has(Trait::Terminator) || last.kind() == Unregistered::KIND,
                    last,
                    "ends its block, but is no terminator"
                ),
            }
        }
        Ok(())
    }

    /// Checks the only block of a large function on all threads.
    #[inline(never)]
    fn check_in_pieces(&self, owner: OpRef, region: RegionRef, block: BlockRef) -> Result {
        const PIECE_OPS: usize = 256;
        let starts = block.ops().step_by(PIECE_OPS).collect();
        let outcomes = self.cx.map_parallel(starts, region.body.op_bound(), |start: OpRef| {
            let ops = successors(Some(start), |op| op.next()).take(PIECE_OPS);
            self.check_ops(owner, region, ops, &mut std::iter::empty())
        });
        outcomes.into_iter().collect()
    }

    #[inline]
    fn check_ops<'b>(
        &self,
        owner: OpRef,
        region: RegionRef,
        ops: impl Iterator<Item = OpRef<'b>>,
        bodies: &mut dyn Iterator<Item = Result>,
    ) -> Result {
        for op in ops {
            let def = op.def();
            if op.is_plain() && !def.has(Trait::Terminator) {
                let checked = self
                    .check_head(op)
                    .and_then(|()| def.verify.map_or(Ok(()), |verify| verify(self, op)));
                checked.or_else(|error| self.report(error))?;
                continue;
            }
            let ends_block = op.has(Trait::Terminator) || !op.successors().is_empty();
            ensure!(!ends_block || op.next().is_none(), op, "must be the last op of its block");
            if !op.successors().is_empty() {
                check_shape(op)?;
                check_successors(owner, op, region)?;
            }
            self.check_op(op, bodies).or_else(|error| self.report(error))?;
        }
        Ok(())
    }

    fn check_place(&self, op: OpRef) -> Result {
        let parents = op.def().parents;
        if !parents.is_empty() {
            let fits = self
                .parent(op)
                .is_some_and(|parent| parents.iter().any(|name| is_same(name, parent.def().name)));
            ensure!(fits, op, "must be directly in `{}`", parents.join("` or `"));
        }
        if op.has(Trait::DefinesSymbol) {
            self.check_symbol(op)?;
        }
        Ok(())
    }

    fn check_symbol(&self, op: OpRef) -> Result {
        if op.symbol_name().is_none() {
            ensure!(op.def().prop_index("sym_name").is_some(), op, "needs a string as `sym_name`");
            return Ok(());
        }
        if let Some(visibility) = op.attr("sym_visibility") {
            let known = matches!(visibility.as_str(self.cx), Some("public" | "private" | "nested"));
            let shown = self.cx.show(visibility);
            ensure!(known, op, "must be \"public\", \"private\" or \"nested\", not {shown}");
        }
        if let Some(parent) = self.parent(op).filter(|parent| parent.kind() != Unregistered::KIND) {
            let name = parent.name();
            ensure!(
                parent.has(Trait::HoldsSymbols),
                op,
                "defines a symbol, but `{name}` holds none"
            );
        }
        Ok(())
    }

    fn check_dialect_attrs(&self, op: OpRef) -> Result {
        let mut previous = "";
        for entry in op.attrs().as_dict(self.cx).unwrap_or_default() {
            // Entries are sorted, so those of one dialect are adjacent.
            let Some(dialect) = self.cx.dialect_of_attr(entry.name) else { continue };
            if let Some(verify) = dialect.verify_attrs.filter(|_| dialect.name != previous) {
                verify(self, op)?;
            }
            previous = dialect.name;
        }
        Ok(())
    }
}

fn check_region_shapes(op: OpRef) -> Result {
    let def = op.def();
    for (index, region) in op.regions().enumerate() {
        let Some(slot) = def.regions.get(index).or(def.regions.last()) else { continue };
        let (fits, wanted) = match slot.constraint {
            Blocks::Any => (true, ""),
            Blocks::One => (region.has_one_block(), "exactly one block"),
            Blocks::AtMostOne => (region.is_empty() || region.has_one_block(), "at most one block"),
        };
        ensure!(fits, op, "must have {wanted} in its region `{}`", slot.name);
        let bare = !def.has(Trait::NoRegionArguments) || region.arguments().is_empty();
        ensure!(bare, op, "must have no arguments in its region `{}`", slot.name);
        if let (Some(wanted), Some(block)) = (def.implicit_terminator, region.entry()) {
            let found = block.last().map_or("nothing", OpRef::name);
            if found != wanted {
                // The terminator of an op of another dialect is itself at fault.
                let stray = block.last().filter(|last| {
                    !last.def().parents.is_empty() && last.def().dialect() != def.dialect()
                });
                let error =
                    op.error(format!("must end its region with `{wanted}`, but found `{found}`"));
                return Err(stray.map_or(op.loc(), OpRef::loc).error(error.message()));
            }
        }
    }
    Ok(())
}

fn check_successors(owner: OpRef, op: OpRef, region: RegionRef) -> Result {
    for (index, &successor) in op.successors().iter().enumerate() {
        let target = op.body.block(successor);
        let at_home = target.region().is_some_and(|other| other.id == region.id);
        ensure!(at_home, op, "branches to a block of another region");
        if target.prev().is_none() {
            let error = owner.error("has a region whose entry block is branched to");
            return Err(error.with_note(op.loc(), "the branch is here"));
        }
        if let Some(range) = op.def().successor_operands {
            let passed = op.operands().get(range(op, index));
            let passed =
                passed.ok_or_else(|| op.error("has too few operands for its successors"))?;
            if !op.types_of(passed).eq(target.argument_types()) {
                let cx = op.cx();
                let given = cx.show_types(op.types_of(passed));
                let wanted = cx.show_types(target.argument_types());
                return Err(op.error(format!("passes ({given}) to a block that takes ({wanted})")));
            }
        }
    }
    Ok(())
}
