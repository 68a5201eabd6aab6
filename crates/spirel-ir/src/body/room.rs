//! Building a function in vectors that its thread reuses, then copying it to ones of its own size.
//!
//! Vectors that grow by doubling leave a third of their memory unused, and each new page costs a
//! fault. The copy costs less than that.

use std::cell::Cell;
use std::mem::swap;

use cranelift_entity::PrimaryMap;

use super::{BlockData, Body, Extra, OpData, UseLink, Value, ValueData};
use crate::Attr;

/// Larger vectors grow with no copy, and leave what they do not use untouched.
const MOST_OPS: usize = 4096;
/// A thread builds this many in their own vectors. A small input is done with by then, and so
/// touches no pages for a copy.
const FIRST_FUNCTIONS: u8 = 4;
/// Enough for the few plain ops that a later pass may add, such as one for each argument.
const SPARE_ITEMS: usize = 24;

#[derive(Default)]
struct Room {
    ops: Vec<OpData>,
    values: Vec<ValueData>,
    operands: Vec<Value>,
    links: Vec<UseLink>,
    props: Vec<Option<Attr>>,
    extras: Vec<Extra>,
    blocks: Vec<BlockData>,
}

thread_local! {
    static SPARE: Cell<Room> = Cell::default();
    /// How many functions are still to be built before the thread uses its room.
    static WAIT: Cell<u8> = const { Cell::new(FIRST_FUNCTIONS) };
}

impl Body {
    /// Moves into this thread's vectors, unless it is large. [`Body::settle`] returns them.
    pub fn borrow_room(&mut self) {
        if self.ops.len() > MOST_OPS || WAIT.get() > 0 {
            return;
        }
        let mut own = Room::default();
        self.exchange(&mut own);
        let mut room = SPARE.take();
        room.ops.append(&mut own.ops);
        room.values.append(&mut own.values);
        room.operands.append(&mut own.operands);
        room.links.append(&mut own.links);
        room.props.append(&mut own.props);
        room.extras.append(&mut own.extras);
        room.blocks.append(&mut own.blocks);
        self.exchange(&mut room);
    }

    /// The same for a body that is to have about `ops` ops. A large one gets vectors of its own.
    pub fn borrow_room_for(&mut self, ops: usize) {
        if ops <= MOST_OPS && WAIT.get() == 0 {
            return self.borrow_room();
        }
        self.reserve(ops.saturating_sub(self.ops.len()));
    }

    /// Makes room for about so many more ops.
    pub fn reserve(&mut self, more: usize) {
        self.ops.reserve_exact(more);
        self.values.reserve_exact(more);
        self.props.reserve_exact(more);
        self.operands.reserve_exact(2 * more);
        self.links.reserve_exact(2 * more);
    }

    /// Moves into vectors that have just a little room to spare.
    pub fn settle(&mut self) {
        let is_among_first = WAIT.replace(WAIT.get().saturating_sub(1)) > 0;
        if self.ops.len() > MOST_OPS || is_among_first {
            return;
        }
        let mut room = Room::default();
        self.exchange(&mut room);
        self.exchange(&mut Room {
            ops: move_out(&mut room.ops, SPARE_ITEMS),
            values: move_out(&mut room.values, SPARE_ITEMS),
            operands: move_out(&mut room.operands, SPARE_ITEMS),
            links: move_out(&mut room.links, SPARE_ITEMS),
            props: move_out(&mut room.props, SPARE_ITEMS),
            extras: move_out(&mut room.extras, 0),
            blocks: move_out(&mut room.blocks, 0),
        });
        SPARE.set(room);
    }

    fn exchange(&mut self, room: &mut Room) {
        exchange_map(&mut self.ops, &mut room.ops);
        exchange_map(&mut self.values, &mut room.values);
        swap(&mut self.operands, &mut room.operands);
        swap(&mut self.links, &mut room.links);
        swap(&mut self.props, &mut room.props);
        swap(&mut self.extras, &mut room.extras);
        exchange_map(&mut self.blocks, &mut room.blocks);
    }
}

fn exchange_map<K: cranelift_entity::EntityRef, V>(map: &mut PrimaryMap<K, V>, items: &mut Vec<V>) {
    *items = std::mem::replace(map, std::mem::take(items).into()).into();
}

fn move_out<T>(items: &mut Vec<T>, most_spare: usize) -> Vec<T> {
    let mut moved = Vec::with_capacity(items.len() + most_spare.min(items.len() / 4));
    moved.append(items);
    moved
}
