//! Memory for a command that is over in a moment.
//!
//! With the system's allocator, page faults and `malloc` take a quarter of a compile. So small
//! blocks are cut from slabs, and a freed one waits in its thread for the next of its size. Slabs
//! and large blocks come from a heap of huge pages. Nothing goes back to the system, which is why
//! `run` and `tune` do without this. The well-kept allocators are written in C, and spirel builds
//! with no C compiler.

#![allow(unsafe_code)]

#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), path = "plain_heap.rs")]
mod heap;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Every small block has this alignment.
const GRAIN: usize = 16;
/// Larger blocks come from the heap, which can join freed neighbours.
const LARGEST_SMALL: usize = 2 << 10;
const CLASSES: usize = Class::holding(LARGEST_SMALL).number + 1;
/// What a thread takes at a time.
const SLAB: usize = 64 << 10;

static IS_POOLING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static POOL: Pool = const {
        Pool { rest: Cell::new(Stretch::EMPTY), freed: [const { Cell::new(null_mut()) }; CLASSES] }
    };
}

/// The system's allocator, until a command starts pooling.
pub struct Allocator;

/// From now on, small blocks come from the pools and go back to them.
pub(crate) fn start_pooling() {
    heap::start();
    IS_POOLING.store(true, Relaxed);
}

/// Small blocks of one size. There are eight sizes to each power of two.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    number: usize,
    bytes: usize,
}

impl Class {
    #[inline]
    fn of(layout: Layout) -> Option<Self> {
        let is_small = layout.size() <= LARGEST_SMALL && layout.align() <= GRAIN;
        is_small.then(|| Self::holding(layout.size()))
    }

    #[inline]
    const fn holding(bytes: usize) -> Self {
        let last_grain = (bytes - 1) / GRAIN;
        let shift = (last_grain | 8).ilog2() as usize - 3;
        Self::numbered(8 * shift + (last_grain >> shift))
    }

    #[inline]
    const fn numbered(number: usize) -> Self {
        let shift = (number / 8).saturating_sub(1);
        Self { number, bytes: ((number - 8 * shift + 1) << shift) * GRAIN }
    }

    fn layout(self) -> Layout {
        Layout::from_size_align(self.bytes, GRAIN).expect("a small block has a layout")
    }
}

/// Memory that nothing uses yet.
#[derive(Clone, Copy)]
struct Stretch {
    start: *mut u8,
    bytes: usize,
}

impl Stretch {
    const EMPTY: Self = Self { start: null_mut(), bytes: 0 };

    /// Cuts off its first `bytes`, if it has them.
    #[inline]
    fn take(&mut self, bytes: usize) -> Option<Self> {
        let taken = Self { bytes, ..*self };
        *self =
            Self { bytes: self.bytes.checked_sub(bytes)?, start: self.start.wrapping_add(bytes) };
        Some(taken)
    }
}

#[cold]
fn new_slab() -> Option<Stretch> {
    // SAFETY: the size is not zero.
    let start = unsafe { System.alloc(Layout::from_size_align(SLAB, GRAIN).ok()?) };
    if start.is_null() {
        return None;
    }
    heap::note(start, SLAB);
    Some(Stretch { start, bytes: SLAB })
}

/// Tells the heap of a large block.
fn noted(block: *mut u8, bytes: usize) -> *mut u8 {
    if !block.is_null() && IS_POOLING.load(Relaxed) {
        heap::note(block, bytes);
    }
    block
}

/// One thread's small blocks.
struct Pool {
    rest: Cell<Stretch>,
    /// For each class, a list of blocks, each of which begins with the address of the next.
    freed: [Cell<*mut u8>; CLASSES],
}

impl Pool {
    #[inline]
    fn take(&self, class: Class) -> Option<*mut u8> {
        self.reuse(class).or_else(|| self.cut(class))
    }

    #[inline]
    fn reuse(&self, class: Class) -> Option<*mut u8> {
        let freed = &self.freed[class.number];
        let block = Some(freed.get()).filter(|block| !block.is_null())?;
        // SAFETY: `give` has written the address there.
        freed.set(unsafe { block.cast::<*mut u8>().read() });
        Some(block)
    }

    /// Cuts a block from the stretch at hand, or else from a larger block, or else from a new slab.
    fn cut(&self, class: Class) -> Option<*mut u8> {
        let mut rest = self.rest.get();
        if rest.bytes < class.bytes {
            self.give_all(self.rest.replace(Stretch::EMPTY));
            let mut larger = (class.number + 1..CLASSES).map(Class::numbered);
            let freed =
                larger.find_map(|it| Some(Stretch { start: self.reuse(it)?, bytes: it.bytes }));
            rest = freed.or_else(new_slab)?;
        }
        let block = rest.take(class.bytes)?;
        self.rest.set(rest);
        Some(block.start)
    }

    fn give_all(&self, mut stretch: Stretch) {
        while stretch.bytes > 0 {
            let class = Class::numbered(Class::holding(stretch.bytes + 1).number - 1);
            let block = stretch.take(class.bytes).expect("the class is the largest that fits");
            // SAFETY: it is as large as its class, and nothing uses a stretch.
            unsafe { self.give(block.start, class) };
        }
    }

    /// # Safety
    /// `block` must be of `class`, and no longer in use.
    #[inline]
    unsafe fn give(&self, block: *mut u8, class: Class) {
        let next = self.freed[class.number].replace(block);
        // SAFETY: a block has the room and the alignment for an address.
        unsafe { block.cast::<*mut u8>().write(next) };
    }
}

// SAFETY: a small block has the size of its class even if it is the system's, so any can join a
// pool. None goes from a pool to the system, since pooling never stops.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Class::of(layout) {
            Some(class) if IS_POOLING.load(Relaxed) => {
                POOL.with(|pool| pool.take(class)).unwrap_or(null_mut())
            }
            // SAFETY: no class has the size zero.
            Some(class) => unsafe { System.alloc(class.layout()) },
            // SAFETY: the caller's promises are passed on.
            None => noted(unsafe { System.alloc(layout) }, layout.size()),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, and a new block has `layout.size()` bytes.
        unsafe {
            if Class::of(layout).is_none() {
                return noted(System.alloc_zeroed(layout), layout.size());
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` has made the block from the same layout, and so of the same class.
        unsafe {
            match Class::of(layout) {
                Some(class) if IS_POOLING.load(Relaxed) => POOL.with(|it| it.give(block, class)),
                Some(class) => System.dealloc(block, class.layout()),
                None => System.dealloc(block, layout),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, old: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller promises a valid size, and that `block` has the layout `old`.
        unsafe {
            let new = Layout::from_size_align_unchecked(bytes, old.align());
            match (Class::of(old), Class::of(new)) {
                (None, None) if heap::resizes_well(old.size(), bytes) => {
                    noted(System.realloc(block, old, bytes), bytes)
                }
                (Some(from), Some(to)) if from == to => block,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        ptr::copy_nonoverlapping(block, moved, bytes.min(old.size()));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_the_least_class_that_holds_it() {
        let mut last = Class::holding(1);
        for bytes in 2..=LARGEST_SMALL {
            let class = Class::holding(bytes);
            assert!(class.bytes >= bytes && class.bytes.is_multiple_of(GRAIN));
            assert!(class == last || (class.number, bytes) == (last.number + 1, last.bytes + 1));
            last = class;
        }
    }

    #[test]
    fn blocks_keep_their_bytes_as_they_grow() {
        start_pooling();
        let layout = |bytes| Layout::from_size_align(bytes, 8).unwrap();
        // SAFETY: each block is used within its size, and freed once with its layout.
        unsafe {
            let mut blocks = [1, 2, 3].map(|_| Allocator.alloc_zeroed(layout(1)));
            let mut bytes = 1;
            while bytes < 4 << 20 {
                let grown = bytes * 3 / 2 + 1;
                for (mark, block) in (0..).zip(&mut blocks) {
                    block.write_bytes(mark, bytes);
                    *block = Allocator.realloc(*block, layout(bytes), grown);
                }
                for (mark, &block) in (0..).zip(&blocks) {
                    assert!(std::slice::from_raw_parts(block, bytes).iter().all(|&it| it == mark));
                }
                bytes = grown;
            }
            blocks.into_iter().for_each(|block| Allocator.dealloc(block, layout(bytes)));
        }
    }
}
