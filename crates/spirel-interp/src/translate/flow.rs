//! Blocks, jumps and loops as steps.

use spirel_dialects::memref;
use spirel_ir::{Block, BlockRef, OpRef, RegionRef, Result, Trait};

use super::Translator;
use crate::Number;
use crate::code::{Code, Label, Slot, Step};
use crate::env::Env;
use crate::machine::run_steps;
use crate::view::Numbers;

/// A loop's induction variable, and what it counts from, up to and by.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub variable: Slot,
    pub lower: Slot,
    pub upper: Slot,
    pub step: Slot,
    /// The type, if it is to be read as unsigned.
    pub unsigned: Option<Number>,
}

/// A region that runs in the frame of its op.
pub(crate) struct Subroutine<'a> {
    code: Code<'a>,
    arguments: Vec<Slot>,
}

impl Subroutine<'_> {
    /// Gives the numbers that it yields.
    pub fn call<'n>(
        &self,
        env: &mut Env,
        arguments: impl Iterator<Item = &'n i64>,
    ) -> Result<Numbers> {
        for (&slot, &number) in self.arguments.iter().zip(arguments) {
            env.slots[slot] = number;
        }
        let caller = env.loc;
        let Step::Return(results) = run_steps(&self.code, &mut 0, env)? else {
            return Err(
                env.fault("the interpreter cannot leave this region for a call or a launch")
            );
        };
        env.loc = caller;
        Ok(env.values(results))
    }
}

impl<'a> Translator<'a, '_> {
    pub fn label(&mut self) -> Label {
        self.code.labels.push(0);
        Label(self.code.labels.len() - 1)
    }

    /// Puts `label` before the next step.
    pub fn place(&mut self, label: Label) {
        self.code.labels[label.0] = self.code.steps.len();
    }

    /// A label before the next step.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    fn block_label(&mut self, block: Block) -> Label {
        let label = self.blocks[block.index()].unwrap_or_else(|| self.label());
        *self.blocks[block.index()].insert(label)
    }

    /// Passes the operands of a successor of `op`, and goes there.
    pub fn branch(&mut self, op: OpRef<'a>, successor: usize) {
        let block = op.successors()[successor];
        self.assign(
            self.all(self.body.block(block).arguments()),
            op.successor_operands(successor),
            &self.consumed_by(op),
        );
        let label = self.block_label(block);
        self.push(Step::Jump(label));
    }

    /// Runs what `then` emits only if `condition` holds.
    pub fn when<T>(&mut self, condition: Slot, then: impl FnOnce(&mut Self) -> T) -> T {
        let after = self.label();
        self.push(Step::JumpUnless(condition, after));
        let result = then(self);
        self.place(after);
        result
    }

    /// Emits a region of any number of blocks; `exit` emits each terminator that leaves it.
    pub fn blocks(
        &mut self,
        region: RegionRef<'a>,
        exit: &mut dyn FnMut(&mut Self, OpRef<'a>),
    ) -> Result {
        for block in region.blocks() {
            let label = self.block_label(block.id);
            self.place(label);
            let terminator = self.until_terminator(block)?;
            self.loc = terminator.loc();
            if crate::ops::terminator(self, terminator)? == crate::ops::Flow::Leaves {
                exit(self, terminator);
            }
        }
        Ok(())
    }

    /// Emits a region of any number of blocks, and copies what it yields to `results`.
    pub fn inline_blocks(&mut self, region: RegionRef<'a>, results: &[Slot]) -> Result {
        let end = self.label();
        self.blocks(region, &mut |t, exit| {
            t.assign(results.to_vec(), exit.operands(), &t.consumed_by(exit));
            t.push(Step::Jump(end));
        })?;
        self.place(end);
        Ok(())
    }

    /// Emits the only block of `region` but for its terminator, which it returns.
    pub fn inline(&mut self, region: RegionRef<'a>) -> Result<OpRef<'a>> {
        let mut allocates = false;
        if region.parent().is_some_and(|parent| parent.has(Trait::AllocationScope)) {
            allocates = region.block().ops().any(|op| op.kind() == memref::Alloca::KIND);
        }
        // A buffer that the region hands on lasts as long as the scope around it.
        let is_memref = |ty: spirel_ir::Type| ty.is_memref(self.cx);
        if !allocates || region.block().last().is_some_and(|end| end.operand_types().any(is_memref))
        {
            return self.until_terminator(region.block());
        }
        let height = self.fresh(1).start;
        self.act(move |env| {
            env.slots[height] = env.stack.len() as i64;
            Ok(())
        });
        let terminator = self.until_terminator(region.block())?;
        self.act(move |env| {
            env.release(env.slots[height] as usize);
            Ok(())
        });
        Ok(terminator)
    }

    /// Emits the only block of `region`, and copies what it yields to `results`.
    pub fn inline_into(&mut self, region: RegionRef<'a>, results: Vec<Slot>) -> Result {
        let terminator = self.inline(region)?;
        self.assign(results, terminator.operands(), &self.consumed_by(terminator));
        Ok(())
    }

    /// Translates the only block of `region` apart, so that a step can run it any number of times.
    pub fn subroutine(&mut self, region: RegionRef<'a>) -> Result<Subroutine<'a>> {
        let own = Code { slots: self.code.slots, ..Code::default() };
        let outer = std::mem::replace(&mut self.code, own);
        let terminator = self.inline(region)?;
        self.push(Step::Return(self.all(terminator.operands())));
        let code = std::mem::replace(&mut self.code, outer);
        self.code.slots = code.slots;
        Ok(Subroutine { code, arguments: self.all(region.arguments()) })
    }

    fn until_terminator(&mut self, block: BlockRef<'a>) -> Result<OpRef<'a>> {
        let outer = self.loc;
        if let Some(dead) = self.liveness.dead_at_entry.get(&block.id).cloned() {
            self.release(&dead);
        }
        for op in block.ops() {
            if op.has(Trait::Terminator) {
                self.loc = outer;
                return Ok(op);
            }
            self.loc = op.loc();
            crate::ops::translate(self, op)?;
            self.release_after(op);
        }
        Err(self.loc.error("the interpreter needs each block to end with a terminator"))
    }

    /// Runs what `body` emits at each point of a nest of loops, outermost first.
    pub fn loops(&mut self, counts: &[Count], body: impl FnOnce(&mut Self) -> Result) -> Result {
        let opened: Vec<_> = counts.iter().map(|count| self.open_loop(count)).collect();
        body(self)?;
        for (count, (goes_on, head, end)) in counts.iter().zip(opened).rev() {
            let Count { variable, upper, step, unsigned, .. } = *count;
            self.compute(move |slots| {
                let next = widen(slots[variable], unsigned) + widen(slots[step], unsigned);
                slots[goes_on] = (next < widen(slots[upper], unsigned)).into();
                slots[variable] = unsigned.map_or(next as i64, |number| number.wrap(next as i64));
            });
            self.push(Step::Jump(head));
            self.place(end);
        }
        Ok(())
    }

    /// Returns the slot that says whether to go on, and the labels of the test and of the end.
    fn open_loop(&mut self, count: &Count) -> (Slot, Label, Label) {
        let Count { variable, lower, upper, step, unsigned } = *count;
        let goes_on = self.fresh(1).start;
        self.act(move |env| {
            let [first, limit, stride] =
                [lower, upper, step].map(|slot| widen(env.slots[slot], unsigned));
            (env.slots[variable], env.slots[goes_on]) = (env.slots[lower], (first < limit).into());
            if stride > 0 || first >= limit {
                Ok(())
            } else {
                Err(env.fault(format!("the step of a loop must be positive, but is {stride}")))
            }
        });
        let head = self.here();
        let end = self.label();
        self.push(Step::JumpUnless(goes_on, end));
        (goes_on, head, end)
    }
}

fn widen(bits: i64, unsigned: Option<Number>) -> i128 {
    unsigned.map_or(bits.into(), |number| number.unsigned(bits).into())
}
