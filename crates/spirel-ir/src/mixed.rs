//! Lists such as `[%i, 4]`, whose entries are each a constant or an operand.

use smallvec::SmallVec;

use crate::types::Shape;
use crate::{Body, DYNAMIC, Value};

/// An offset, size, stride or position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    Static(i64),
    Dynamic(Value),
}

pub type MixedList = SmallVec<[Mixed; 4]>;

impl Mixed {
    /// The entries of a list whose `constants` are [`DYNAMIC`] where the next operand stands.
    pub fn list(constants: &[i64], operands: &[Value]) -> MixedList {
        let mut operands = operands.iter().copied().map(Self::Dynamic);
        let entry = |&constant: &i64| {
            (constant == DYNAMIC)
                .then(|| operands.next())
                .flatten()
                .unwrap_or(Self::Static(constant))
        };
        constants.iter().map(entry).collect()
    }

    /// The constants and the operands of a list: the inverse of [`Mixed::list`].
    pub fn split(entries: &[Self]) -> (Shape, SmallVec<[Value; 4]>) {
        let constants = entries.iter().map(|entry| entry.as_static().unwrap_or(DYNAMIC));
        (constants.collect(), entries.iter().filter_map(|entry| entry.as_dynamic()).collect())
    }

    /// `value`, as a number if a constant op defines it.
    pub fn of(body: &Body, value: Value) -> Self {
        let number = body.constant_int(value).filter(|&number| number != DYNAMIC);
        number.map_or(Self::Dynamic(value), Self::Static)
    }

    /// This entry, as a number if a constant op defines it.
    #[must_use]
    pub fn folded(self, body: &Body) -> Self {
        self.as_dynamic().map_or(self, |value| Self::of(body, value))
    }

    pub fn as_static(self) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(_) => None,
        }
    }

    pub fn as_dynamic(self) -> Option<Value> {
        match self {
            Self::Static(_) => None,
            Self::Dynamic(value) => Some(value),
        }
    }
}
