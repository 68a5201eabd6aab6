//! The store that all bodies of a module share.

use std::any::{Any, TypeId};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::affine::ExprData;
use crate::intern::Interner;
use crate::loc::Annotation;
use crate::threads::Workers;
use crate::{Attr, AttrData, FloatKind, Registry, Type, TypeData};

/// Interned types and attributes, the known dialects, and the worker threads. Cheap to clone.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Store>);

type Memo = Arc<dyn Any + Send + Sync>;

pub(crate) struct Store {
    pub types: Interner<TypeData, 1024>,
    pub attrs: Interner<AttrData, 4096>,
    pub exprs: Interner<ExprData, 256>,
    pub annotations: boxcar::Vec<Annotation>,
    /// For each named struct, the literal struct that holds its members.
    pub struct_bodies: RwLock<FxHashMap<Type, Type>>,
    pub resources: crate::attrs::Resources,
    /// The text of each float that has been printed, which is slow to work out.
    pub float_texts: RwLock<FxHashMap<(FloatKind, u128), Arc<str>>>,
    memos: RwLock<FxHashMap<(TypeId, Attr), Memo>>,
    serial_number: u64,
    distinct_count: AtomicU32,
    /// Whether anything was made that an op could have, and that prints as an alias.
    has_aliases: AtomicBool,
    /// Whether any type is or holds such a thing.
    has_aliased_types: AtomicBool,
    registry: &'static Registry,
    pub threads: Option<NonZeroUsize>,
    pub workers: OnceLock<Option<Workers>>,
}

impl Context {
    /// A context that uses all cores on large inputs.
    pub fn new(registry: &'static Registry) -> Self {
        Self::with_threads(registry, None)
    }

    /// A context that uses at most `threads` threads.
    pub fn with_threads(registry: &'static Registry, threads: Option<NonZeroUsize>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let cx = Self(Arc::new(Store {
            serial_number: COUNT.fetch_add(1, Ordering::Relaxed),
            types: Interner::default(),
            attrs: Interner::default(),
            exprs: Interner::default(),
            annotations: boxcar::Vec::new(),
            struct_bodies: RwLock::default(),
            resources: Default::default(),
            float_texts: RwLock::default(),
            memos: RwLock::default(),
            distinct_count: AtomicU32::new(0),
            has_aliases: AtomicBool::new(false),
            has_aliased_types: AtomicBool::new(false),
            registry,
            threads,
            workers: OnceLock::new(),
        }));
        Type::intern_fixed(&cx);
        Attr::intern_fixed(&cx);
        cx
    }

    pub fn registry(&self) -> &'static Registry {
        self.0.registry
    }

    /// What `decode` makes of `attr`, worked out once for all the passes and functions that ask.
    pub fn memoized<T: Any + Send + Sync>(&self, attr: Attr, decode: impl FnOnce() -> T) -> Arc<T> {
        let key = (TypeId::of::<T>(), attr);
        let known = self.0.memos.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let memo = known.unwrap_or_else(|| {
            let memo: Memo = Arc::new(decode());
            let mut memos = self.0.memos.write().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(memos.entry(key).or_insert(memo))
        });
        memo.downcast().expect("the key holds the type")
    }

    /// Tells it from all other contexts, and is never zero.
    #[inline]
    pub(crate) fn serial_number(&self) -> u64 {
        self.0.serial_number
    }

    /// A `distinct[...]<inner>` that equals no other.
    pub fn distinct(&self, inner: Attr) -> Attr {
        let id = self.0.distinct_count.fetch_add(1, Ordering::Relaxed);
        self.intern_attr(AttrData::Distinct(id, inner))
    }

    pub(crate) fn has_distinct_attrs(&self) -> bool {
        self.0.distinct_count.load(Ordering::Relaxed) > 0
    }

    /// Has the printer look for aliases. A reader calls it for a location that is an op's attribute.
    pub fn note_alias(&self) {
        self.0.has_aliases.store(true, Ordering::Relaxed);
    }

    pub(crate) fn note_aliased_type(&self) {
        self.0.has_aliased_types.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_aliased_types(&self) -> bool {
        self.0.has_aliased_types.load(Ordering::Relaxed)
    }

    pub(crate) fn has_aliases(&self) -> bool {
        self.0.has_aliases.load(Ordering::Relaxed)
    }
}
