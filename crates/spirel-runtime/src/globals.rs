//! The globals of host code. All calls of a program share them, so weights are uploaded once.

use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;
use spirel_dialects::{memref, ml_program};
use spirel_interp::{Element, InitialBytes, InitialValue, Machine};
use spirel_ir::{Attr, OpRef};

use crate::buffer::HostBytes;
use crate::{SharedBuffer, lock};

pub(crate) struct Globals<'a> {
    all: Vec<Global<'a>>,
    positions: FxHashMap<Attr, usize>,
    /// There is one only if a global can change.
    turn: Option<Mutex<()>>,
    /// The bytes of those that are still in their file.
    pub weight_bytes: usize,
}

struct Global<'a> {
    op: OpRef<'a>,
    element: Element,
    buffer: Arc<SharedBuffer>,
}

impl<'a> Globals<'a> {
    pub fn of(module: OpRef<'a>) -> Self {
        let members =
            module.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        let mut weight_bytes = 0;
        // A global that cannot be held is an error only if it is used, and the machine reports that.
        let define = |op: OpRef<'a>| {
            let (element, size, bytes) = initial_value(op)?;
            weight_bytes += if matches!(bytes, HostBytes::Blob(_)) { size } else { 0 };
            Some(Global { op, element, buffer: Arc::new(SharedBuffer::new(size, bytes)) })
        };
        let all: Vec<_> = members.filter_map(define).collect();
        let has_state = all.iter().any(|global| global.is_mutable());
        let named =
            |(position, global): (usize, &Global)| Some((global.op.symbol_name()?, position));
        let positions = all.iter().enumerate().filter_map(named).collect();
        Self { all, positions, turn: has_state.then(Mutex::default), weight_bytes }
    }

    pub fn has_state(&self) -> bool {
        self.turn.is_some()
    }

    pub fn define_in(&self, machine: &mut Machine) {
        for Global { op, element, buffer } in &self.all {
            machine.define_global(*op, *element, buffer.clone());
        }
    }

    /// Calls that can change a global take turns, so that each sees all of the one before it.
    pub fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        self.turn.as_ref().map(lock)
    }

    /// Frees what a device holds of the constant `name`.
    pub fn release(&self, name: Attr) {
        let global = self.positions.get(&name).map(|&position| &self.all[position]);
        if let Some(global) = global.filter(|global| !global.is_mutable())
            && let Some((_, _, bytes)) = initial_value(global.op)
        {
            global.buffer.replace(bytes);
        }
    }

    /// Gives those that can change their initial values again.
    pub fn reset(&self) {
        let _turn = self.take_turn();
        for global in self.all.iter().filter(|global| global.is_mutable()) {
            if let Some((_, _, bytes)) = initial_value(global.op) {
                global.buffer.replace(bytes);
            }
        }
    }
}

impl Global<'_> {
    fn is_mutable(&self) -> bool {
        !self.op.cast().is_some_and(memref::Global::constant)
            && !spirel_program::is_initializing(self.op)
    }
}

/// The element, the size in bytes and the bytes of `op`, if it is a global that has a buffer.
fn initial_value(op: OpRef) -> Option<(Element, usize, HostBytes)> {
    let cx = op.cx();
    let value = match op.cast::<ml_program::Global>() {
        // Any other is a constant to the interpreter.
        Some(state) if state.is_mutable() => InitialValue::of_state(state),
        _ => InitialValue::of(op.cast()?),
    };
    let InitialValue { element, bytes } = value.ok()?;
    let (size, bytes) = match bytes {
        InitialBytes::Computed(mut contents) if spirel_program::is_initializing(op) => {
            (HostBytes::take_from(&mut contents).0, HostBytes::Undefined)
        }
        InitialBytes::Computed(mut contents) => HostBytes::take_from(&mut contents),
        InitialBytes::Blob(blob) => (blob.len(), HostBytes::Blob(blob)),
        InitialBytes::Dense(value) => {
            (value.as_dense(cx)?.bytes().len(), HostBytes::Dense(cx.clone(), value))
        }
    };
    Some((element, size, bytes))
}
