//! A tensor or a memref, as the ops that work on all of it see it.

use smallvec::SmallVec;
use spirel_ir::{Result, Value};

use crate::code::Slot;
use crate::env::Env;
use crate::ops::locate;
use crate::translate::Translator;
use crate::view::{Numbers, points};
use crate::{Element, View};

/// Where a frame has a tensor or a memref.
#[derive(Clone, Copy)]
pub(crate) struct ArraySlot {
    pub slot: Slot,
    pub element: Element,
}

/// A copy of its descriptor, which does not borrow the frame.
#[derive(Clone)]
pub(crate) struct Array {
    slots: SmallVec<[i64; 12]>,
    pub element: Element,
}

impl Translator<'_, '_> {
    pub fn array(&self, value: Value) -> Result<ArraySlot> {
        Ok(ArraySlot { slot: self.slot(value), element: self.element(value)? })
    }

    pub fn arrays(&self, values: &[Value]) -> Result<Vec<ArraySlot>> {
        values.iter().map(|&value| self.array(value)).collect()
    }
}

impl ArraySlot {
    pub fn get(self, env: &Env) -> Array {
        Array { slots: env.view(self.slot).descriptor().slots(), element: self.element }
    }
}

impl Array {
    pub fn view(&self) -> View<'_> {
        View(&self.slots)
    }

    pub fn sizes(&self) -> &[i64] {
        self.view().sizes()
    }

    /// Fails unless it has these sizes. `role` is what its op calls it.
    pub fn expect_sizes(&self, env: &Env, role: &str, wanted: &[i64]) -> Result {
        let found = self.sizes();
        if found == wanted {
            return Ok(());
        }
        Err(env.fault(format!("mismatched shapes: {role} has {found:?}, but needs {wanted:?}")))
    }

    /// The numbers of the element at `index`.
    pub fn read(&self, env: &mut Env, index: &[i64]) -> Result<Numbers> {
        let Element { number, lanes } = self.element;
        let place = locate(env, self.view(), self.element, index.iter().copied())?;
        (0..lanes).map(|lane| env.read(place.lane(number, lane), number)).collect()
    }

    pub fn write(&self, env: &mut Env, index: &[i64], element: &[i64]) -> Result {
        let number = self.element.number;
        let place = locate(env, self.view(), self.element, index.iter().copied())?;
        let mut lanes = element.iter().enumerate();
        lanes.try_for_each(|(lane, &bits)| env.write(place.lane(number, lane), number, bits))
    }

    /// The values of all its numbers, in row-major order.
    pub fn read_floats(&self, env: &mut Env) -> Result<Vec<f64>> {
        let number = self.element.number;
        let places = self.view().places(self.element);
        places.map(|place| Ok(number.decode(env.read(place, number)?))).collect()
    }

    pub fn write_floats(&self, env: &mut Env, values: &[f64]) -> Result {
        let number = self.element.number;
        let mut writes = self.view().places(self.element).zip(values);
        writes.try_for_each(|(place, &value)| env.write(place, number, number.encode(value)))
    }

    /// The elements from `offsets` on, `steps` apart. Fails if any is outside.
    pub fn slice(&self, env: &Env, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Result<Self> {
        let whole = self.sizes();
        let fits = |dim: usize| {
            let [first, size, step] = [offsets, sizes, steps].map(|list| i128::from(list[dim]));
            let inside = 0..i128::from(whole[dim]);
            size == 0
                || size > 0
                    && inside.contains(&first)
                    && inside.contains(&(first + (size - 1) * step))
        };
        if !(0..whole.len()).all(fits) {
            return Err(env.fault(format!(
                "out-of-bounds access: the slice at {offsets:?} of sizes {sizes:?} and strides {steps:?} is outside the shape {whole:?}"
            )));
        }
        let mut slice = self.view().descriptor();
        slice.offset = self.view().offset_of(offsets.iter().copied());
        slice.sizes = sizes.into();
        for (stride, &step) in slice.strides.iter_mut().zip(steps) {
            *stride = stride.saturating_mul(step);
        }
        Ok(Self { slots: slice.slots(), element: self.element })
    }

    /// The box of `sizes` that starts at `offsets`.
    pub fn window(&self, env: &Env, offsets: &[i64], sizes: &[i64]) -> Result<Self> {
        self.slice(env, offsets, sizes, &Numbers::from_elem(1, sizes.len()))
    }

    /// Only these dimensions. The others must have size 1.
    pub fn keeping(&self, dims: &[usize]) -> Self {
        let mut kept = self.view().descriptor();
        kept.sizes = dims.iter().map(|&dim| kept.sizes[dim]).collect();
        kept.strides = dims.iter().map(|&dim| kept.strides[dim]).collect();
        Self { slots: kept.slots(), element: self.element }
    }

    /// The first index of each line along `dim`.
    pub fn lines(&self, dim: usize) -> Vec<Numbers> {
        let mut others = Numbers::from(self.sizes());
        others[dim] = others[dim].min(1);
        points(&others).collect()
    }

    /// The line along `dim` that starts at `first`, as an array of rank 1.
    pub fn line(&self, first: &[i64], dim: usize) -> Self {
        let mut line = self.keeping(&[dim]);
        line.slots[View::OFFSET] = self.view().offset_of(first.iter().copied());
        line
    }

    /// Sets its elements to those of `source`.
    pub fn copy_from(&self, env: &mut Env, source: &Self) -> Result {
        source.expect_sizes(env, "the source", self.sizes())?;
        env.copy(self.view(), source.view(), self.element)
    }
}
