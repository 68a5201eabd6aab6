//! Stopping a long call. The question belongs to the thread, since a wait for the device can hide
//! behind any read of a buffer.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Often enough for a person, and seldom enough that the question may take a lock.
const INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
struct Watch {
    should_stop: fn() -> bool,
    asked: Instant,
    /// Once it is to stop, all further waits give up at once.
    has_stopped: bool,
}

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

/// Puts the outer watch back, even after a panic.
struct Restore(Option<Watch>);

impl Drop for Restore {
    fn drop(&mut self) {
        WATCH.set(self.0);
    }
}

/// Does `work`, whose calls and waits fail once `should_stop` has said so.
pub fn interruptible<T>(should_stop: fn() -> bool, work: impl FnOnce() -> T) -> T {
    let watch = Watch { should_stop, asked: Instant::now(), has_stopped: false };
    let _outer = Restore(WATCH.replace(Some(watch)));
    work()
}

/// Whether this thread is to give up what it is doing.
pub(crate) fn is_interrupted() -> bool {
    let Some(mut watch) = WATCH.get() else { return false };
    if !watch.has_stopped && watch.asked.elapsed() >= INTERVAL {
        watch.has_stopped = (watch.should_stop)();
        watch.asked = Instant::now();
        WATCH.set(Some(watch));
    }
    watch.has_stopped
}
