//! Ops, in custom and generic form.

use smallvec::SmallVec;

use super::{KNOWN_OPS, Parser};
use crate::builtin::Unregistered;
use crate::text::format::Direct;
use crate::text::is_same;
use crate::verify::check_shape;
use crate::{Block, Loc, Op, OpDef, OpKind, OpState, Position, Result, ensure};

/// `%name` or `%name:count`, and its place.
type ResultName<'s> = (&'s str, u32, Loc);

impl<'s> Parser<'s> {
    /// An op with the names of its results, which goes to the end of `block`.
    pub fn operation(&mut self, block: Block) -> Result {
        if !self.at_operand() {
            self.named_results = 0;
            return self.unnamed_op(block).map(drop);
        }
        let first = self.result_name()?;
        if first.1 > 1 || self.peek() == b',' {
            return self.op_with_many_results(block, first);
        }
        self.named_op(block, &[first])
    }

    fn op_with_many_results(&mut self, block: Block, first: ResultName<'s>) -> Result {
        let mut names = SmallVec::<[_; 4]>::from_slice(&[first]);
        while self.eat(",") {
            ensure!(self.at_operand(), self.loc(), "expected the name of a result after the comma");
            names.push(self.result_name()?);
        }
        self.named_op(block, &names)
    }

    #[inline]
    fn result_name(&mut self) -> Result<ResultName<'s>> {
        let loc = self.loc();
        let name = self.sigil_name()?;
        let count = if self.eat(":") { self.integer()? } else { 1 };
        ensure!(count > 0, loc, "`{name}` must stand for at least one result");
        Ok((name, count, loc))
    }

    #[inline]
    fn unnamed_op(&mut self, block: Block) -> Result<Op> {
        if self.peek() == b'"' { self.generic_op(block) } else { self.custom_op(block) }
    }

    /// The `=` after `names`, and the op that they name the results of.
    #[inline(always)]
    fn named_op(&mut self, block: Block, names: &[ResultName<'s>]) -> Result {
        self.expect_mark(b'=')?;
        self.named_results = names.len();
        let op = self.unnamed_op(block)?;
        let mut results = self.body.op(op).results();
        let named = names.iter().map(|name| name.1 as usize).sum::<usize>();
        ensure!(
            named == results.len(),
            names[0].2,
            "`{}` has {} results, but {named} are named",
            self.body.op(op).name(),
            results.len()
        );
        for &(name, count, loc) in names {
            let first = results.clone().next().expect("the counts agree");
            results.nth(count as usize - 1);
            self.define(name, first, count, loc)?;
        }
        Ok(())
    }

    fn custom_op(&mut self, block: Block) -> Result<Op> {
        let loc = self.loc();
        let name = self.word("an op")?;
        let def = match self.op_named(name) {
            Some(def) => def,
            None => self
                .op_of_default_dialect(name)
                .ok_or_else(|| self.cx.registry().unknown_op(name, loc))?,
        };
        if let Some(op) = self.direct_op(def, loc) {
            self.body.attach(op, Position::end(block));
            return Ok(op);
        }
        self.drafted_op(def, name, loc, block)
    }

    #[inline]
    fn op_named(&mut self, name: &str) -> Option<&'static OpDef> {
        let slot = &mut self.known_ops[OpKind::of(name).slot(KNOWN_OPS)];
        if !slot.is_some_and(|(known, _)| is_same(known, name)) {
            let def = self.cx.registry().op(name)?;
            *slot = Some((def.name, def));
        }
        slot.map(|(_, def)| def)
    }

    /// If it gives none, it has read nothing.
    #[inline]
    fn direct_op(&mut self, def: &'static OpDef, loc: Loc) -> Option<Op> {
        let plan = def.syntax.filter(|_| def.parse.is_none()).map(|_| def.plan())?;
        if !plan.is_direct {
            return None;
        }
        let start = (self.at, self.token_end);
        let op = Direct::new(def).read(self, plan, |p, parts| {
            let loc = p.trailing_location(loc).ok()?;
            Some(p.body.create_plain(def, loc, parts))
        });
        if op.is_none() {
            (self.at, self.token_end) = start;
        }
        op
    }

    #[inline(never)]
    fn drafted_op(
        &mut self,
        def: &'static OpDef,
        name: &str,
        loc: Loc,
        block: Block,
    ) -> Result<Op> {
        let mut state = OpState::new(def, loc);
        match def.parse {
            Some(parse) => parse(self, &mut state)?,
            None if def.syntax.is_some() => def.plan().parse(self, &mut state)?,
            None => return Err(loc.error(format!("`{name}` has only the generic form"))),
        }
        self.finish_op(&mut state, block)
    }

    fn op_of_default_dialect(&self, name: &str) -> Option<&'static OpDef> {
        let mut full = SmallVec::<[u8; 64]>::new();
        [self.default_dialect, ".", name]
            .iter()
            .for_each(|part| full.extend_from_slice(part.as_bytes()));
        self.cx.registry().op(str::from_utf8(&full).ok()?).filter(|_| !name.contains('.'))
    }

    /// `"name"(operands) ... : type`, which goes to the end of `block`.
    pub fn generic_op(&mut self, block: Block) -> Result<Op> {
        let loc = self.loc();
        let cx = self.cx;
        let mut state = self.generic_name()?;
        let operands = self.operands_in("(", ")")?;
        if self.at("[") {
            self.list("[", "]", |p| {
                p.successor().map(|successor| state.successors.push(successor))
            })?;
        }
        if self.at("<") {
            let properties = self.between("<", ">", Self::attr)?;
            if state.def.kind == Unregistered::KIND {
                state.set(cx, Unregistered::PROPS.properties, Some(properties));
            } else {
                let entries = properties
                    .as_dict(cx)
                    .ok_or_else(|| loc.error("properties must be a dictionary"))?;
                for &entry in entries {
                    let known = state.set_property(cx, entry, loc)?;
                    ensure!(
                        known,
                        loc,
                        "`{}` has no property {}",
                        state.def.name,
                        cx.show(entry.name)
                    );
                }
            }
        }
        if self.at("(") {
            self.between("(", ")", |p| p.separated(|p| p.plain_region(&mut state, &[]).map(drop)))?;
        }
        let written =
            state.regions.len() + state.nested.as_ref().map_or(0, |body| body.roots().len());
        let declared = state.def.regions;
        let needed = declared.iter().filter(|slot| slot.arity == crate::def::Arity::One).count();
        ensure!(
            written >= needed,
            loc,
            "`{}` takes {needed} regions, but has {written}",
            state.def.name
        );
        self.attr_dict(&mut state)?;
        self.expect(":")?;
        let types_loc = self.loc();
        let (inputs, results) = self.function_type()?;
        state.operands = self.resolve_all(&operands, &inputs, types_loc)?;
        state.results = results;
        self.finish_op(&mut state, block)
    }

    fn generic_name(&mut self) -> Result<OpState> {
        let loc = self.loc();
        let bytes = self.string_bytes()?;
        OpState::named(self.cx, &bytes, self.allow_unregistered, loc)
    }

    #[inline]
    fn finish_op(&mut self, state: &mut OpState, block: Block) -> Result<Op> {
        state.loc = self.trailing_location(state.loc)?;
        let op = self.body.create(state);
        self.body.attach(op, Position::end(block));
        // One op's rules may read another before that is verified, so views must be safe at once.
        check_shape(self.body.op(op))?;
        Ok(op)
    }
}
