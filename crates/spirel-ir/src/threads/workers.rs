//! The worker threads of a context.

use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

const WORKER_STACK_BYTES: usize = 16 << 20;
/// How long a thread looks out for more work, or for the end of another's, before it sleeps. A core
/// that has gone idle can take as long to wake, most of all in a virtual machine.
const PATIENCE: Duration = Duration::from_millis(1);

/// A pool that keeps no more threads at work than it has, the caller among them, however the work
/// nests. A thread that has to share its core holds up all who wait for it.
pub(crate) struct Workers {
    pool: ThreadPool,
    /// How many more threads may be put to work.
    spare: AtomicIsize,
}

impl Workers {
    pub fn start(threads: usize) -> Option<Self> {
        let builder = ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).num_threads(threads);
        let pool = builder.build().ok()?;
        Some(Self { spare: AtomicIsize::new(pool.current_num_threads() as isize - 1), pool })
    }

    pub fn count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Takes a spare thread for one call of [`Self::spawn`], if there is one.
    fn reserve(&self) -> bool {
        self.spare.fetch_update(Relaxed, Relaxed, |spare| (spare > 0).then(|| spare - 1)).is_ok()
    }

    fn spawn<'s>(&'s self, team: &Team<'_, 's>, work: impl FnOnce() + Send + 's) {
        let busy = team.busy;
        busy.fetch_add(1, Relaxed);
        team.scope.spawn(move |_| {
            work();
            self.spare.fetch_add(1, Relaxed);
            rayon::spawn(stay_awake);
            busy.fetch_sub(1, Relaxed);
        });
    }

    /// Runs `work` here, and waits for what it has spawned. Meanwhile another may take its place.
    fn scope<'s, T>(&self, busy: &'s AtomicUsize, work: impl FnOnce(&Team<'_, 's>) -> T) -> T {
        let was_engaged = IS_ENGAGED.replace(true);
        let result = self.pool.in_place_scope(|scope| {
            let result = work(&Team { scope, busy });
            self.spare.fetch_add(1, Relaxed);
            let end = Instant::now() + PATIENCE;
            while busy.load(Relaxed) > 0 && Instant::now() < end {
                look_for_work();
            }
            result
        });
        self.spare.fetch_sub(1, Relaxed);
        IS_ENGAGED.set(was_engaged);
        result
    }

    /// The results of both. If a worker is spare, it runs `aside` while this thread runs `work`.
    pub fn join<T, U: Send>(
        &self,
        work: impl FnOnce() -> T,
        aside: impl FnOnce() -> U + Send,
    ) -> (T, U) {
        if !self.reserve() {
            return (work(), aside());
        }
        let mut other = None;
        let own = self.scope(&AtomicUsize::new(0), |team| {
            self.spawn(team, || other = Some(aside()));
            work()
        });
        (own, other.expect("a scope waits for what it has spawned"))
    }

    /// Has a worker run `work`, which nothing waits for.
    pub fn detach(&self, work: impl FnOnce() + Send + 'static) {
        self.pool.spawn(work);
    }

    /// Runs `work` on this thread and on workers, at most `threads` in all. It calls its argument
    /// whenever it has more to do, which brings in the threads that are spare by then.
    pub fn share(&self, threads: usize, work: &(dyn Fn(&mut dyn FnMut()) + Sync)) {
        self.scope(&AtomicUsize::new(0), |team| {
            let mut wanted = threads - 1;
            work(&mut || {
                while wanted > 0 && self.reserve() {
                    wanted -= 1;
                    self.spawn(team, || work(&mut || ()));
                }
            });
        });
    }
}

/// The jobs that one thread has spawned, and waits for.
struct Team<'a, 's> {
    scope: &'a Scope<'s>,
    /// How many of its jobs have not ended.
    busy: &'s AtomicUsize,
}

thread_local! {
    /// Whether this thread is in a scope or in [`stay_awake`], to which a job has to return soon.
    static IS_ENGAGED: Cell<bool> = const { Cell::new(false) };
}

/// Has a worker look out for the next job instead of sleeping.
fn stay_awake() {
    if IS_ENGAGED.replace(true) {
        return;
    }
    let mut last_job = Instant::now();
    while last_job.elapsed() < PATIENCE {
        if look_for_work() {
            last_job = Instant::now();
        }
    }
    IS_ENGAGED.set(false);
}

/// Runs a waiting job if this is a worker, and says so. Or else other threads may have the core.
fn look_for_work() -> bool {
    let has_worked = rayon::yield_now() == Some(rayon::Yield::Executed);
    if !has_worked {
        std::thread::yield_now();
    }
    has_worked
}
