//! Lets buffers that only kernels touch share a few large allocations, as their live ranges allow.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirel_dialects::{Emit, gpu, memref};
use spirel_ir::{Attr, Block, Body, Builder, Context, Op, Type, Value};

use crate::bindings::BINDING_ALIGNMENT;
use crate::nest::element_bytes;

/// Far below the 1 GiB that Vulkan promises for one allocation, so that a long program does not
/// hold its peak from start to end.
const MOST_ARENA_BYTES: i64 = 256 << 20;

/// One buffer, which is allocated and freed in one block.
struct Member {
    alloc: Op,
    dealloc: Op,
    bytes: i64,
    arena: usize,
    offset: i64,
}

/// The gaps between the live buffers of one arena.
#[derive(Default)]
struct Arena {
    /// The length of each, by its offset.
    gaps: BTreeMap<i64, i64>,
    bytes: i64,
    first_alloc: Option<Op>,
    last_dealloc: Option<Op>,
    members: usize,
}

pub fn share_arenas(cx: &Context, body: &mut Body) {
    let allocs = body.all_of::<memref::Alloc>();
    let scratch: Vec<Op> = allocs.filter(|&alloc| is_scratch(alloc)).map(|op| op.id).collect();
    let mut blocks = Vec::new();
    for alloc in scratch {
        body.set_attr(alloc, memref::SCRATCH_ATTR, Some(Attr::UNIT));
        blocks.extend(body.op(alloc).block().map(|block| block.id));
    }
    blocks.sort_unstable_by_key(|block| block.index());
    blocks.dedup();
    for block in blocks {
        let (members, arenas) = plan(body, block);
        let buffers: Vec<_> = arenas.iter().map(|arena| arena.allocate(cx, body)).collect();
        for member in members {
            let Some(arena) = buffers[member.arena] else { continue };
            let b = &mut Builder::before(cx, body, member.alloc);
            let offset = b.index(member.offset);
            let view =
                memref::ViewOp::build(b, b.op(member.alloc).result_type(), arena, offset, &[]);
            b.erase(member.dealloc);
            b.replace_op(member.alloc, &[view]);
        }
    }
}

fn plan(body: &Body, block: Block) -> (Vec<Member>, Vec<Arena>) {
    let mut members: Vec<Member> = Vec::new();
    let mut arenas: Vec<Arena> = Vec::new();
    let mut freed_by = FxHashMap::<Op, usize>::default();
    for op in body.block(block).ops() {
        if let Some(member) = freed_by.remove(&op.id) {
            let Member { bytes, arena, offset, .. } = members[member];
            arenas[arena].free(offset, bytes);
            arenas[arena].last_dealloc = Some(op.id);
        }
        let Some((bytes, dealloc)) = op.cast().and_then(candidate) else { continue };
        let placed = arenas
            .iter_mut()
            .enumerate()
            .find_map(|(number, arena)| Some((number, arena.take(bytes)?)));
        let (arena, offset) = placed.unwrap_or_else(|| {
            arenas.push(Arena { bytes, first_alloc: Some(op.id), ..Arena::default() });
            (arenas.len() - 1, 0)
        });
        arenas[arena].members += 1;
        freed_by.insert(dealloc, members.len());
        members.push(Member { alloc: op.id, dealloc, bytes, arena, offset });
    }
    (members, arenas)
}

/// The room that a buffer takes, and the op that frees it, if it can be in an arena.
fn candidate(alloc: memref::Alloc) -> Option<(i64, Op)> {
    alloc.attr(memref::SCRATCH_ATTR)?;
    let cx = alloc.cx();
    let ty = alloc.result_type();
    let memref =
        ty.as_memref(cx).filter(|memref| memref.layout.is_none() && memref.space.is_none())?;
    // An `index` is narrower on the device, so its buffer cannot be a part of another there.
    (memref.element.scalar(cx) != Type::INDEX).then_some(())?;
    let bytes = ty.element_count(cx)?.checked_mul(element_bytes(cx, memref.element)?)?;
    let mut deallocs =
        alloc.body.users(alloc.memref()).filter(|user| user.kind() == memref::Dealloc::KIND);
    let dealloc =
        deallocs.next().filter(|op| op.block().map(|it| it.id) == alloc.block().map(|it| it.id))?;
    let fits = (1..=MOST_ARENA_BYTES).contains(&bytes) && deallocs.next().is_none();
    let rounded = (bytes + BINDING_ALIGNMENT - 1) / BINDING_ALIGNMENT * BINDING_ALIGNMENT;
    fits.then_some((rounded, dealloc.id))
}

/// Whether only kernels touch the buffer. What the host touches would make all of an arena travel
/// between it and the device.
fn is_scratch(alloc: memref::Alloc) -> bool {
    let body = alloc.body;
    let mut unvisited = vec![alloc.memref()];
    while let Some(memref) = unvisited.pop() {
        for user in body.users(memref) {
            let is_view = user.results().len() == 1
                && body.alias(user.result(0)).is_some_and(|it| it.source == memref);
            if is_view {
                unvisited.push(user.result(0));
            } else if !matches!(
                user.kind(),
                gpu::LaunchFunc::KIND | memref::Dim::KIND | memref::Dealloc::KIND
            ) {
                return false;
            }
        }
    }
    true
}

impl Arena {
    /// Its buffer, unless it has just one member, which then stays as it is.
    fn allocate(&self, cx: &Context, body: &mut Body) -> Option<Value> {
        let (first, last) = self.first_alloc.zip(self.last_dealloc).filter(|_| self.members > 1)?;
        let b = &mut Builder::before(cx, body, first);
        let ty = cx.memref_type(&[self.bytes], Type::I8, None, None);
        let buffer = memref::Alloc::build(b, ty, &[], &[]);
        let alloc = b.defining_op(buffer).expect("it was just built").id;
        b.set_attr(alloc, memref::SCRATCH_ATTR, Some(Attr::UNIT));
        b.go_before(last);
        memref::Dealloc::build(b, buffer);
        Some(buffer)
    }

    /// The offset of the first gap that is long enough, or else of more room at the end.
    fn take(&mut self, bytes: i64) -> Option<i64> {
        if let Some((&offset, &length)) = self.gaps.iter().find(|&(_, &length)| length >= bytes) {
            self.gaps.remove(&offset);
            self.gaps.extend((length > bytes).then_some((offset + bytes, length - bytes)));
            return Some(offset);
        }
        let last_gap =
            self.gaps.last_key_value().filter(|&(offset, length)| offset + length == self.bytes);
        let offset = last_gap.map_or(self.bytes, |(&offset, _)| offset);
        if offset + bytes > MOST_ARENA_BYTES {
            return None;
        }
        self.gaps.remove(&offset);
        self.bytes = offset + bytes;
        Some(offset)
    }

    fn free(&mut self, offset: i64, bytes: i64) {
        let end = offset + bytes + self.gaps.remove(&(offset + bytes)).unwrap_or(0);
        let before = self
            .gaps
            .range(..offset)
            .next_back()
            .filter(|&(start, length)| start + length == offset);
        let start = before.map_or(offset, |(&start, _)| start);
        self.gaps.insert(start, end - start);
    }
}
