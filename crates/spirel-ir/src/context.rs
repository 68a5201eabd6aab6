//! The store that all bodies of a module share.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, RwLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::affine::ExprData;
use crate::intern::Interner;
use crate::source::Annotation;
use crate::{Attr, AttrData, Registry, Type, TypeData};

/// Work on fewer ops than this is done before a thread would have started.
const PARALLEL_OPS: usize = 2000;
const WORKER_STACK_BYTES: usize = 16 << 20;

/// Interned types and attributes, the known dialects, and the worker threads. Cheap to clone.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Store>);

pub(crate) struct Store {
    pub types: Interner<TypeData>,
    pub attrs: Interner<AttrData>,
    pub exprs: Interner<ExprData>,
    pub annotations: boxcar::Vec<Annotation>,
    /// For each named struct, the literal struct that holds its members.
    pub struct_bodies: RwLock<FxHashMap<Type, Type>>,
    pub resources: crate::attrs::Resources,
    distinct_count: AtomicU32,
    /// Whether anything was made that an op could have, and that prints as an alias.
    has_aliases: AtomicBool,
    registry: &'static Registry,
    threads: Option<NonZeroUsize>,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

impl Context {
    /// A context that uses all cores on large inputs.
    pub fn new(registry: &'static Registry) -> Self {
        Self::with_threads(registry, None)
    }

    /// A context that uses at most `threads` threads.
    pub fn with_threads(registry: &'static Registry, threads: Option<NonZeroUsize>) -> Self {
        let cx = Self(Arc::new(Store {
            types: Interner::default(),
            attrs: Interner::default(),
            exprs: Interner::default(),
            annotations: boxcar::Vec::new(),
            struct_bodies: RwLock::default(),
            resources: RwLock::default(),
            distinct_count: AtomicU32::new(0),
            has_aliases: AtomicBool::new(false),
            registry,
            threads,
            pool: OnceLock::new(),
        }));
        Type::intern_fixed(&cx);
        Attr::intern_fixed(&cx);
        cx
    }

    pub fn registry(&self) -> &'static Registry {
        self.0.registry
    }

    pub(crate) fn next_distinct_id(&self) -> u32 {
        self.0.distinct_count.fetch_add(1, Ordering::Relaxed)
    }

    pub(crate) fn has_distinct_attrs(&self) -> bool {
        self.0.distinct_count.load(Ordering::Relaxed) > 0
    }

    pub(crate) fn note_alias(&self) {
        self.0.has_aliases.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_aliases(&self) -> bool {
        self.0.has_aliases.load(Ordering::Relaxed)
    }

    /// Whether work on this many ops would go to the worker threads.
    pub(crate) fn is_parallel(&self, ops: usize) -> bool {
        ops >= PARALLEL_OPS && self.pool().is_some()
    }

    /// Maps `items` in order, on the worker threads if they hold enough `ops` for that to pay.
    pub fn map_parallel<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        ops: usize,
        work: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        let worthwhile = items.len() > 1 && ops >= PARALLEL_OPS;
        match worthwhile.then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| items.into_par_iter().map(work).collect()),
            None => items.into_iter().map(work).collect(),
        }
    }

    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let start = || {
            let threads = self.0.threads.or_else(|| std::thread::available_parallelism().ok())?;
            let builder = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES);
            (threads.get() > 1).then(|| builder.num_threads(threads.get()).build().ok())?
        };
        self.0.pool.get_or_init(start).as_ref()
    }
}
