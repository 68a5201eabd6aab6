//! Converting one large function on several threads.
//!
//! Its block is cut into pieces, and each is converted into a body of its own. There a value of an
//! earlier piece is a stand-in. Of such a value a rule sees only the type, and whether it is a
//! constant. A piece counts only if it has guessed both rightly, and else it is converted again in
//! order. So the result is the same as on one thread.

use std::iter::{from_fn, successors};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use spirel_ir::{Attr, BlockRef, Body, Builder, Op, OpRef, Result, Value};

use super::prologue::Prologue;
use super::{Lowering, Request, Symbols, Tables};
use crate::conversion::Conversion;
use crate::types::MemoryUsage;

/// About how many ops a piece has. It is still in the cache when it is joined.
const PIECE_OPS: usize = 2048;
/// How many ops are converted before any piece, after those that have no operands.
const HEAD_OPS: usize = 256;

/// The values that are known to be, or to have become, constants.
pub(super) type Constants = FxHashMap<Value, Attr>;

/// What some ops of the old block have become.
struct Piece {
    body: Body,
    prologue: Prologue,
    /// Each old value from before the piece, with what stands in for it.
    stand_ins: Vec<(Value, Value)>,
    /// Each old result, with its new value.
    results: Vec<(Value, Value)>,
    requests: Vec<Request>,
    strict_ops: Vec<Op>,
}

/// What all pieces share.
struct Function<'a> {
    conversion: &'a Conversion<'a>,
    old: &'a Body,
    module: Option<&'a Symbols<'a>>,
    workgroup_size: Option<[i64; 3]>,
    usage: MemoryUsage,
    constants: &'a Constants,
    /// They are as large as the function, so one piece leaves them to the next.
    spare_tables: Mutex<Vec<Tables>>,
}

impl Function<'_> {
    /// None if an op is refused, or needs a cast, whose place would be in an earlier piece.
    fn convert(&self, ops: &[Op]) -> Option<Piece> {
        let Self { conversion, old, module, workgroup_size, .. } = *self;
        let mut body = Body::new(old.cx());
        body.reserve(2 * PIECE_OPS);
        let root = body.add_root();
        let entry = body.add_block(root);
        let builder = Builder::at_end(old.cx(), &mut body, entry);
        let mut lw = Lowering {
            module,
            workgroup_size,
            outer_constants: Some(self.constants),
            prologue: Prologue::new(Some(entry), 0),
            ..Lowering::with_tables(conversion, old, builder, self.take_tables())
        };
        ops.iter().try_for_each(|&op| lw.convert_op(old.op(op))).ok()?;
        if lw.map.has_casts() {
            return None;
        }

        let [stand_ins, results] =
            lw.map.end_piece(ops.iter().flat_map(|&op| old.op(op).results()));
        let Lowering { usage, map, blocks, cache, prologue, requests, strict_ops, .. } = lw;
        let tables = Tables { usage, map, blocks, cache };
        self.spare_tables.lock().unwrap_or_else(PoisonError::into_inner).push(tables);
        Some(Piece { body, prologue, stand_ins, results, requests, strict_ops })
    }

    fn take_tables(&self) -> Tables {
        let spare = self.spare_tables.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(|| Tables { usage: self.usage.clone(), ..Tables::new(self.old) })
    }
}

impl<'a> Lowering<'a> {
    /// Converts the ops of `block`, the only one of its function, at the end of the new entry block.
    pub(super) fn convert_in_pieces(&mut self, block: BlockRef<'a>) -> Result {
        // Constants and the numbers of the thread stand first. Each piece should know them.
        let mut ops = block.ops().peekable();
        let mut head: Vec<_> = from_fn(|| ops.next_if(|op| op.operands().is_empty())).collect();
        head.extend(ops.by_ref().take(HEAD_OPS));
        // To follow the links of a long block takes as long as to convert its head.
        let cx = self.cx;
        let (constants, rest) = cx.join(
            self.old.op_bound(),
            || self.convert_head(&head),
            || ops.map(|op| op.id).collect::<Vec<_>>(),
        );
        let constants = constants?;

        let old = self.old;
        let function = Function {
            conversion: self.conversion,
            old,
            module: self.module,
            workgroup_size: self.workgroup_size,
            usage: self.usage.clone(),
            constants: &constants,
            spare_tables: Mutex::default(),
        };
        let count = old.op_bound().div_ceil(PIECE_OPS);
        let pieces = rest.chunks(rest.len() / count + 1).collect();
        let mut outcome = Ok(());
        let join = |(ops, piece): (&[Op], Option<Piece>)| {
            if outcome.is_ok() && !piece.is_some_and(|piece| self.join(piece, &constants)) {
                outcome = ops.iter().try_for_each(|&op| self.convert_op(old.op(op)));
            }
        };
        cx.stream_parallel(pieces, |ops| (ops, function.convert(ops)), join);
        outcome
    }

    /// Converts `ops` here, and returns which of their results have become constants.
    fn convert_head(&mut self, ops: &[OpRef]) -> Result<Constants> {
        ops.iter().try_for_each(|&op| self.convert_op(op))?;
        let mut constants = Constants::with_capacity_and_hasher(ops.len(), FxBuildHasher);
        for old in ops.iter().flat_map(|op| op.results()) {
            if let Some(new) = self.map.get(old)
                && let Some(value) = self.body.constant(new)
            {
                constants.insert(old, value);
            }
        }
        Ok(constants)
    }

    /// Takes over `piece` if it is what this would have built itself, and says so.
    fn join(&mut self, piece: Piece, constants: &Constants) -> bool {
        let meaning = |&(old, stand_in): &(Value, Value)| {
            let new = self.map.get(old)?;
            let is_guessed = constants.contains_key(&old) || self.body.constant(new).is_none();
            let fits = is_guessed && self.ty(new) == piece.body.ty(stand_in);
            fits.then_some((stand_in, new))
        };
        let outer: Option<Vec<_>> = piece.stand_ins.iter().map(meaning).collect();
        let Some(mut outer) = outer else { return false };
        let repeats = self.prologue.repeats_in(&piece.prologue);
        outer.extend(repeats.iter().map(|(&inner, &own)| (inner, own)));

        let first_op = self.op_bound();
        let op_of = |op: Op| Op::from_u32((first_op + op.index()) as u32);
        let last = piece.prologue.last().map(|op| piece.body.op(op));
        let is_repeat = |op: OpRef| op.results().any(|result| repeats.contains_key(&result));
        let prologue = successors(last, |op| op.prev()).map(|op| (op_of(op.id), is_repeat(op)));
        let prologue: Vec<_> = prologue.collect();
        let block = self.position.block;
        let values = self.body.append(block, piece.body, &outer);
        let value_of = |value: Value| values[value.index()];

        for (op, is_repeat) in prologue.into_iter().rev() {
            if is_repeat { self.erase(op) } else { self.move_to_prologue(op) }
        }
        self.prologue.learn_from(piece.prologue, value_of);
        for (old, new) in piece.results {
            self.define([old], &[value_of(new)]);
        }
        self.strict_ops.extend(piece.strict_ops.into_iter().map(op_of));
        for mut request in piece.requests {
            request.user = op_of(request.user);
            self.requests.push(request);
        }
        true
    }
}
