//! Structured control flow as branches between blocks.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Values, cf, gpu, scf};
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Block, Body, Builder, Context, Op, OpRef, Position, Region, Result, Trait};

use super::forall::forall_to_parallel;
use super::ordered::parallel_to_for;

pub static SCF_TO_CF: Pass = Pass {
    options: &[PassOption::new(
        "allow-pattern-rollback",
        OptionKind::Flag,
        "true",
        "Has no effect.",
    )],
    ..Pass::new(
        "convert-scf-to-cf",
        "Rewrites the ops of `scf` as blocks and branches, but for those in a region that must stay one block.",
        |run| run.body().for_each_body(&convert),
    )
};

fn is_converted(op: OpRef) -> bool {
    op.def().region_branch.is_some() && op.def().dialect() == "scf"
        || matches!(op.kind(), scf::Parallel::KIND | scf::Forall::KIND)
}

/// The ops to convert, each before those in it.
fn candidates(body: &Body) -> Vec<Op> {
    let takes_blocks = |op: OpRef| op.has(Trait::FreeControlFlow) || op.kind() == gpu::Launch::KIND;
    let has_room = |op: OpRef| {
        let mut around = op.ancestors().filter(|outer| outer.kind() != scf::Reduce::KIND);
        let holder = around.find(|&outer| takes_blocks(outer) || !is_converted(outer));
        // A body that ends in no terminator is that of a module.
        let is_function =
            || body.entry().and_then(|it| it.last()).is_some_and(|it| it.has(Trait::Terminator));
        holder.map_or_else(is_function, takes_blocks)
    };
    let mut ops = body.all_ops();
    ops.retain(|&op| is_converted(body.op(op)) && has_room(body.op(op)));
    ops
}

fn convert(cx: &Context, body: &mut Body) -> Result {
    for op in candidates(body).into_iter().rev() {
        let b = &mut Builder::before(cx, body, op);
        let parallel = match b.op(op).kind() {
            scf::Forall::KIND => forall_to_parallel(b, op)?,
            scf::Parallel::KIND => Some(op),
            _ => None,
        };
        parallel.into_iter().for_each(|parallel| parallel_to_for(b, parallel));
    }
    // From the last to the first, so that splitting a block moves few ops.
    for op in candidates(body).into_iter().rev() {
        let mut site = Site::open(Builder::before(cx, body, op), op);
        match site.b.op(op).kind() {
            scf::For::KIND => site.counted_loop(),
            scf::While::KIND => site.while_loop(),
            scf::If::KIND => site.conditional(),
            scf::IndexSwitch::KIND => site.switch(),
            _ => site.plain_region(),
        }
        site.b.erase(op);
    }
    Ok(())
}

/// An op whose block is split in two. The builder stands at the end of the first half.
struct Site<'a> {
    b: Builder<'a>,
    op: Op,
    region: Region,
    /// The second half, whose arguments stand for the op's results.
    after: Block,
}

impl<'a> Site<'a> {
    fn open(mut b: Builder<'a>, op: Op) -> Self {
        let before = b.position.block;
        let region = b.block(before).region().expect("the op is in a region").id;
        let after = b.body.split_block(b.position);
        for result in b.results_of(op) {
            let argument = b.body.add_argument(after, b.ty(result), b.loc);
            b.replace_uses(result, argument);
        }
        b.position = Position::end(before);
        Self { b, op, region, after }
    }

    fn new_block(&mut self) -> Block {
        let block = self.b.new_block();
        self.b.place_block(block, self.region, Some(self.after));
        block
    }

    /// Moves a region of the op between the halves, and returns the block that it starts at.
    /// `exit` builds what replaces each terminator that left the region, given its operands.
    fn take_region(&mut self, index: usize, exit: impl Fn(&mut Builder, Values)) -> Block {
        let region = self.b.op(self.op).region(index);
        let Some(entry) = region.entry().map(|entry| entry.id) else { return self.after };
        let terminators = region.blocks().filter_map(|block| block.last());
        let exits: Vec<Op> =
            terminators.filter(|it| it.forwarded_operands().is_some()).map(|it| it.id).collect();
        let region = region.id;
        for terminator in exits {
            let operands = Values::from_slice(self.b.op(terminator).operands());
            self.b.at(Position::before(self.b.op(terminator)), |b| exit(b, operands));
            self.b.erase(terminator);
        }
        self.b.move_blocks(region, self.region, Some(self.after));
        entry
    }

    /// The same for a region that runs at most once.
    fn take_arm(&mut self, index: usize) -> Block {
        let after = self.after;
        self.take_region(index, |b, yielded| _ = cf::Branch::build(b, &yielded, after))
    }

    fn plain_region(&mut self) {
        let entry = self.take_arm(0);
        cf::Branch::build(&mut self.b, &[], entry);
    }

    fn conditional(&mut self) {
        let condition = scf::If(self.b.op(self.op)).condition();
        let then_block = self.take_arm(0);
        let else_block = self.take_arm(1);
        cf::CondBranch::build(&mut self.b, condition, &[], &[], then_block, else_block);
    }

    /// `cf.switch` takes no `index`, and no one integer type suits both a host and a kernel.
    fn switch(&mut self) {
        let switch = scf::IndexSwitch(self.b.op(self.op));
        let selector = switch.arg();
        for (number, case) in switch.cases().to_vec().into_iter().enumerate() {
            let arm = self.take_arm(1 + number);
            let next_test = self.new_block();
            let case = self.b.index(case);
            let matches = arith::cmpi(&mut self.b, CmpIPredicate::Eq, selector, case);
            cf::CondBranch::build(&mut self.b, matches, &[], &[], arm, next_test);
            self.b.position = Position::end(next_test);
        }
        self.plain_region();
    }

    fn counted_loop(&mut self) {
        let header = self.new_block();
        let this = scf::For(self.b.op(self.op));
        let upper = this.upper_bound();
        let step = this.step();
        let below = if this.unsigned_cmp() { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
        let first: Values = [this.lower_bound()].iter().chain(this.init_args()).copied().collect();
        let old_block = this.body().id;
        let old_arguments = Values::from_slice(this.body().arguments());

        // The header takes over the arguments of the body.
        let b = &mut self.b;
        let mut arguments = Values::new();
        for &old in &old_arguments {
            let new = b.body.add_argument(header, b.ty(old), b.value_loc(old));
            b.replace_uses(old, new);
            arguments.push(new);
        }
        (0..arguments.len()).rev().for_each(|position| b.remove_argument(old_block, position));
        let (&counter, carried) = arguments.split_first().expect("the loop has a counter");
        let entry = self.take_region(0, |b, mut next| {
            next.insert(0, b.binary(arith::AddI::DEF, counter, step));
            cf::Branch::build(b, &next, header);
        });

        let b = &mut self.b;
        cf::Branch::build(b, &first, header);
        b.position = Position::end(header);
        let goes_on = arith::cmpi(b, below, counter, upper);
        cf::CondBranch::build(b, goes_on, &[], carried, entry, self.after);
    }

    fn while_loop(&mut self) {
        let this = scf::While(self.b.op(self.op));
        let inits = Values::from_slice(this.inits());
        let repeated = this.after().block().id;
        let after = self.after;
        let test = self.take_region(0, |b, operands| {
            let (&goes_on, passed) = operands.split_first().expect("it has a condition");
            cf::CondBranch::build(b, goes_on, passed, passed, repeated, after);
        });
        self.take_region(1, |b, next| _ = cf::Branch::build(b, &next, test));
        cf::Branch::build(&mut self.b, &inits, test);
    }
}
