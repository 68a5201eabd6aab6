//! Sharing work between the calling thread and the workers of a context.
//!
//! The caller takes part, and does not just wait. Its caches are warm, and while it keeps its core
//! the system wakes a worker on another one.

mod workers;

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub(crate) use self::workers::Workers;
use crate::{Context, Result};

/// Work on fewer ops than this is done before a thread would have started.
const PARALLEL_OPS: usize = 2000;
/// A thread takes one in this many of its share of the items that are left, so all end together.
const BATCHES_IN_A_SHARE: usize = 8;

impl Context {
    /// Whether work on this many ops would go to the worker threads.
    pub fn is_parallel(&self, ops: usize) -> bool {
        self.workers_for(ops).is_some()
    }

    /// How many ops to give a thread at a time, of work on `ops`: enough to keep the threads busy
    /// and each piece in their caches, and no fewer, since each piece learns types and names anew.
    pub(crate) fn piece_ops(&self, ops: usize) -> usize {
        (ops / (16 * self.thread_count())).clamp(PARALLEL_OPS / 2, 2 * PARALLEL_OPS)
    }

    pub fn thread_count(&self) -> usize {
        self.workers().map_or(1, Workers::count)
    }

    /// Maps `items` in order, on all threads if they hold enough `ops` for that to pay.
    pub fn map_parallel<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        ops: usize,
        work: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        self.map_parallel_with(items, ops, || (), |(), item| work(item))
    }

    /// The same, where each thread has a state of its own, which `start` makes.
    pub fn map_parallel_with<S, T: Send, R: Send>(
        &self,
        items: Vec<T>,
        ops: usize,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, T) -> R + Sync,
    ) -> Vec<R> {
        let count = items.len();
        let Some(workers) = self.workers_for(if count > 1 { ops } else { 0 }) else {
            let mut state = start();
            return items.into_iter().map(|item| work(&mut state, item)).collect();
        };
        let threads = workers.count().min(count);
        let mut slots: Vec<_> = items.into_iter().map(|item| (Some(item), None)).collect();
        let left = Mutex::new(&mut slots[..]);
        let next_batch = || {
            let mut left = left.lock().unwrap_or_else(PoisonError::into_inner);
            let length = left.len().div_ceil(BATCHES_IN_A_SHARE * threads);
            left.split_off_mut(..length).filter(|batch| !batch.is_empty())
        };
        workers.share(threads, &|recruit| {
            let mut state = None;
            while let Some(batch) = next_batch() {
                recruit();
                let state = state.get_or_insert_with(&start);
                for (item, result) in batch {
                    *result = item.take().map(|item| work(state, item));
                }
            }
        });
        slots.into_iter().map(|(_, result)| result.expect("each item is in a batch")).collect()
    }

    /// Maps `items` on all threads, and hands on each result as soon as it is its turn.
    pub fn stream_parallel<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Send + Sync,
        consume: impl FnMut(R) + Send,
    ) {
        let Some(workers) = self.workers() else {
            return items.into_iter().map(work).for_each(consume);
        };
        let queue = Mutex::new((0, FxHashMap::default(), consume));
        let finish = |(number, item): (usize, T)| {
            let result = work(item);
            let (next, waiting, consume) =
                &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(number, result);
            while let Some(result) = waiting.remove(next) {
                consume(result);
                *next += 1;
            }
        };
        let left = Mutex::new(items.into_iter().enumerate());
        let next_item = || left.lock().unwrap_or_else(PoisonError::into_inner).next();
        workers.share(workers.count(), &|recruit| {
            while let Some(item) = next_item() {
                recruit();
                finish(item);
            }
        });
    }

    /// The results of both. On enough `ops`, a spare worker runs `aside` while this thread runs `work`.
    pub fn join<T, U: Send>(
        &self,
        ops: usize,
        work: impl FnOnce() -> T,
        aside: impl FnOnce() -> U + Send,
    ) -> (T, U) {
        match self.workers_for(ops) {
            Some(workers) => workers.join(work, aside),
            None => (work(), aside()),
        }
    }

    /// Drops what holds `ops` ops. If those are many, a worker does, and nothing waits for it.
    pub fn discard(&self, ops: usize, value: impl Send + 'static) {
        if let Some(workers) = self.workers_for(ops) {
            workers.detach(|| drop(value));
        }
    }

    /// The result of `work`, if `check` passes. On enough `ops`, the two run at the same time.
    pub fn checked<T>(
        &self,
        ops: usize,
        check: impl FnOnce() -> Result + Send,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if !self.is_parallel(ops) {
            return check().and_then(|()| work());
        }
        let (done, checked) = self.join(ops, work, check);
        checked.and(done)
    }

    fn workers_for(&self, ops: usize) -> Option<&Workers> {
        if ops >= PARALLEL_OPS { self.workers() } else { None }
    }

    fn workers(&self) -> Option<&Workers> {
        let start = || {
            let threads = self.0.threads.or_else(|| std::thread::available_parallelism().ok())?;
            (threads.get() > 1).then(|| Workers::start(threads.get()))?
        };
        self.0.workers.get_or_init(start).as_ref()
    }
}
