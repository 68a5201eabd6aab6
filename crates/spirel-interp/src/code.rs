//! A translated function, and what the threads that run it share.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirel_ir::{Loc, OpRef, Result};

use crate::env::Env;
use crate::{BufferId, Element};

/// A position in a frame.
pub(crate) type Slot = usize;
pub(crate) type Slots = Range<Slot>;

/// A position in [`Code::labels`].
#[derive(Clone, Copy)]
pub(crate) struct Label(pub usize);

#[derive(Default)]
pub(crate) struct Code<'a> {
    pub steps: Vec<(Step<'a>, Loc)>,
    /// The step that each label stands before.
    pub labels: Vec<usize>,
    /// The size of a frame. The arguments come first in it.
    pub slots: usize,
}

pub(crate) type Action<'a> = Box<dyn Fn(&mut Env) -> Result + Send + Sync + 'a>;
pub(crate) type Exchange<'a> = Box<dyn Fn(&mut [Member]) + Send + Sync + 'a>;

pub(crate) enum Step<'a> {
    Do(Action<'a>),
    Jump(Label),
    JumpUnless(Slot, Label),
    /// `callee` holds the number of a function.
    Call {
        callee: Slot,
        arguments: Vec<Slot>,
        results: Vec<Slot>,
    },
    Return(Vec<Slot>),
    Launch {
        kernel: OpRef<'a>,
        groups: [Slot; 3],
        workgroup_size: [Slot; 3],
        shared_bytes: Option<Slot>,
        arguments: Vec<Slots>,
    },
    /// A copy between two memrefs on the host.
    Copy {
        target: Slots,
        source: Slots,
        element: Element,
    },
    /// Waits for the other threads of the scope, and exchanges values with them.
    Meet(Scope, Exchange<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Subgroup,
    Workgroup,
}

/// One of the threads that meet.
pub(crate) struct Member<'t> {
    /// Its number in the scope.
    pub lane: usize,
    pub slots: &'t mut [i64],
}

/// What the threads of a workgroup share.
#[derive(Default)]
pub(crate) struct Workgroup {
    pub id: [u32; 3],
    pub grid: [u32; 3],
    pub size: [u32; 3],
    pub subgroup_size: u32,
    pub dynamic_bytes: i64,
    pub epoch: u32,
    pub checks: bool,
    /// Its memory, by the number of the declaration.
    pub buffers: FxHashMap<usize, BufferId>,
}

impl Workgroup {
    pub fn thread_id(&self, thread: u32) -> [u32; 3] {
        let [x, y, _] = self.size;
        [thread % x, thread / x % y, thread / x / y]
    }

    pub fn describe(&self, thread: u32) -> String {
        describe(self.thread_id(thread), self.id)
    }
}

pub(crate) fn describe([x, y, z]: [u32; 3], [i, j, k]: [u32; 3]) -> String {
    format!("thread ({x}, {y}, {z}) of workgroup ({i}, {j}, {k})")
}
