//! From blocks with merge instructions to `spirv.mlir.selection` and `spirv.mlir.loop`.
//!
//! Each block is given to its innermost construct. Then the constructs become ops, from the
//! inside out. No branch may leave a region, so an early exit goes to the region's merge block
//! with a flag, and is taken up again directly after the op.

mod escapes;
mod exits;
mod nesting;
mod regions;

use rustc_hash::FxHashMap;
use spirel_ir::Position;
use spirel_ir::grammar::{LoopControl, SelectionControl};
use spirel_ir::prelude::*;
use spirel_spirv as spirv;

use crate::edges::Values;

/// What a merge instruction says.
#[derive(Clone, Copy)]
pub struct Header {
    pub block: Block,
    pub merge: Block,
    pub shape: Shape,
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Selection(SelectionControl),
    Loop { control: LoopControl, parameters: Option<Attr>, continue_target: Block },
}

struct Construct {
    /// The block outside it that will hold its op. Its terminator belongs inside.
    head: Block,
    header: Header,
    parent: usize,
    depth: usize,
}

/// What is known of a block.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Its innermost construct, once it has been reached.
    home: Option<usize>,
    /// Where it goes in its region.
    rank: u32,
    predecessors: u32,
    /// Whether its arguments are phis of the binary, which are kept even with one predecessor.
    has_phis: bool,
}

/// The construct that is the whole function.
const FUNCTION: usize = 0;

struct Structurer<'a> {
    b: Builder<'a>,
    entry: Block,
    constructs: Vec<Construct>,
    /// For each construct, the blocks directly in it.
    members: Vec<Vec<Block>>,
    places: Vec<Place>,
    undefs: FxHashMap<Type, Value>,
    flags: [Option<Value>; 2],
    /// How many more ops may be copied, which keeps the result in proportion to the input.
    copies_left: usize,
}

/// Structures the function whose blocks are all in the root of `body`. After an error, `body` is
/// of no use.
pub fn structure(cx: &Context, body: &mut Body, headers: Vec<Header>) -> Result {
    let Some(entry) = body.entry().map(|entry| entry.id) else { return Ok(()) };
    let mut structurer = Structurer {
        entry,
        constructs: Vec::with_capacity(headers.len() + 1),
        members: Vec::new(),
        places: vec![Place::default(); body.block_bound()],
        undefs: FxHashMap::default(),
        flags: [None; 2],
        copies_left: 16 * body.op_bound(),
        b: Builder::at_end(cx, body, entry),
    };
    structurer.nest(headers)?;
    for construct in (FUNCTION + 1..structurer.constructs.len()).rev() {
        structurer.enclose(construct)?;
    }
    structurer.finish_function();
    Ok(())
}

impl Structurer<'_> {
    fn place(&mut self, block: Block) -> &mut Place {
        if block.index() >= self.places.len() {
            self.places.resize(block.index() + 1, Place::default());
        }
        &mut self.places[block.index()]
    }

    fn home(&self, block: Block) -> Option<usize> {
        self.places.get(block.index())?.home
    }

    /// Whether `inner` is `outer` or lies in it.
    fn is_within(&self, mut inner: usize, outer: usize) -> bool {
        while self.constructs[inner].depth > self.constructs[outer].depth {
            inner = self.constructs[inner].parent;
        }
        inner == outer
    }

    /// A block of the construct `home` that is in no region yet, and ranks with `neighbour`.
    fn new_block(&mut self, home: usize, neighbour: Block) -> Block {
        let block = self.b.new_block();
        let rank = self.place(neighbour).rank;
        *self.place(block) = Place { home: Some(home), rank, ..Place::default() };
        block
    }

    /// Gives `block` the arguments that `model` has, and returns them.
    fn copy_arguments(&mut self, model: Block, block: Block) -> Values {
        let arguments = Values::from_slice(self.b.block(model).arguments());
        let copy = |argument: Value| {
            let ty = self.b.ty(argument);
            let loc = self.b.loc;
            self.b.add_argument(block, ty, loc)
        };
        arguments.into_iter().map(copy).collect()
    }

    fn terminator(&self, block: Block) -> OpRef<'_> {
        self.b.block(block).last().expect("every block has been given a terminator")
    }

    fn at_entry(&mut self, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        self.b.at(Position::start(self.b.body, self.entry), |b| build(b))
    }

    fn undef(&mut self, ty: Type) -> Value {
        if let Some(&known) = self.undefs.get(&ty) {
            return known;
        }
        let undef = self.at_entry(|b| spirv::Undef::build(b, ty));
        *self.undefs.entry(ty).or_insert(undef)
    }

    fn flag(&mut self, is_set: bool) -> Value {
        let flag = self.flags[usize::from(is_set)].unwrap_or_else(|| {
            self.at_entry(|b| spirv::Constant::build(b, Type::I1, Attr::bool(is_set)))
        });
        *self.flags[usize::from(is_set)].insert(flag)
    }
}
