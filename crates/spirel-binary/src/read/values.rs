//! The value that each instruction has in the function being read.

use spirel_ir::Value;

use super::binary::{Binary, Index};

pub(super) struct ValueTable {
    /// By instruction: the number of the function that it last had a value in, and that value.
    /// It starts as zeros, which cost nothing until they are touched.
    entries: Vec<(u32, u32)>,
    function: u32,
    /// The number of the last function of earlier readings.
    forgotten: u32,
}

impl ValueTable {
    pub fn new(binary: &Binary) -> Self {
        Self { entries: vec![(0, 0); binary.insts.len()], function: 0, forgotten: 0 }
    }

    pub fn start_reading(&mut self) {
        self.forgotten = self.function;
    }

    pub fn start_function(&mut self) {
        self.function += 1;
    }

    #[inline]
    pub fn get(&self, index: Index) -> Option<Value> {
        let (function, value) = self.entries[index];
        (function == self.function && function != 0).then(|| Value::from_u32(value))
    }

    #[inline]
    pub fn set(&mut self, index: Index, value: Value) {
        self.entries[index] = (self.function, value.as_u32());
    }

    /// Whether any function of this reading has had a value for it.
    pub fn is_used(&self, index: Index) -> bool {
        self.entries[index].0 > self.forgotten
    }
}
