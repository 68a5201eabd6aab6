//! glibc's heap, set up so that it takes few page faults.
//!
//! All threads share one stretch of huge pages, which never shrinks. So the pages of a freed block
//! serve the next, where glibc would give them back and ask for new ones.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// A block of this size gets a mapping of its own, which can grow with no copy.
const LEAST_MAPPED: usize = 16 << 20;
/// How far the heap grows at a time. What is not touched costs nothing, whereas each step can leave
/// a huge page's worth of small ones, since `malloc` writes there before any advice can be given.
const STEP: usize = 128 << 20;
/// About what other threads allocate while one clears a page.
const LEAD: usize = 256 << 10;
/// How much is cleared at a time before the huge pages begin.
const SMALL_BATCH: usize = 128 << 10;

/// Where the huge pages begin. A small input is done with before it reaches them.
static HUGE_START: AtomicUsize = AtomicUsize::new(usize::MAX);
/// Where those end that have been asked for.
static HUGE_END: AtomicUsize = AtomicUsize::new(usize::MAX);
/// Where the pages end that have been cleared ahead of their use.
static READY_END: AtomicUsize = AtomicUsize::new(0);

pub fn start() {
    let settings = [
        (libc::M_ARENA_MAX, 1),
        (libc::M_MMAP_THRESHOLD, LEAST_MAPPED as i32),
        (libc::M_TOP_PAD, STEP as i32),
        (libc::M_TRIM_THRESHOLD, i32::MAX),
    ];
    for (parameter, value) in settings {
        // SAFETY: these only tune `malloc`, which ignores a value that it does not take.
        unsafe { libc::mallopt(parameter, value) };
    }
    let start = (end_of_heap() + HUGE_PAGE / 4).next_multiple_of(HUGE_PAGE);
    HUGE_START.store(start, Relaxed);
    HUGE_END.store(start, Relaxed);
}

/// Takes note of a block that `malloc` has just given.
#[inline]
pub fn note(block: *mut u8, bytes: usize) {
    if bytes >= LEAST_MAPPED {
        // Advice on a part of its mapping would split that, and `realloc` could not move it.
        return advise(block.addr(), bytes, libc::MADV_HUGEPAGE);
    }
    let advised = HUGE_END.load(Relaxed);
    let end = end_of_heap();
    if end > advised {
        advise(advised, end - advised, libc::MADV_HUGEPAGE);
        HUGE_END.store(end, Relaxed);
    }
    prepare(block.addr() + bytes, end);
}

/// False where `realloc` would copy much into pages that are not yet marked as huge.
pub fn resizes_well(old_bytes: usize, new_bytes: usize) -> bool {
    let is_long_copy = (LEAST_MAPPED / 4..LEAST_MAPPED).contains(&old_bytes);
    !(is_long_copy && new_bytes > old_bytes)
}

/// Has the system clear the pages that follow `used`, up to at most `end`.
fn prepare(used: usize, end: usize) {
    let (wanted, step) = if used + LEAD <= HUGE_START.load(Relaxed) {
        // One call for many small pages is quicker than a fault for each.
        (used.next_multiple_of(SMALL_BATCH), SMALL_BATCH)
    } else {
        // `malloc` would touch a huge page while it holds its lock, and all threads would wait.
        ((used + LEAD).next_multiple_of(HUGE_PAGE), HUGE_PAGE)
    };
    let is_first = || READY_END.fetch_max(wanted, Relaxed) < wanted;
    if wanted <= end && wanted > READY_END.load(Relaxed) && is_first() {
        advise(wanted - step, step, libc::MADV_POPULATE_WRITE);
    }
}

fn end_of_heap() -> usize {
    // SAFETY: with zero, it only reports the end.
    unsafe { libc::sbrk(0) }.addr()
}

fn advise(start: usize, bytes: usize, advice: i32) {
    let lead = start % PAGE;
    // SAFETY: no advice that is given here changes a byte, and any may be refused.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(start - lead), lead + bytes, advice) };
}
