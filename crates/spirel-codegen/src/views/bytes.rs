//! Buffers of bytes that `memref.view` shows as other numbers.
//!
//! Each access to one first gets the place of its first byte as its index. When all are known, the
//! buffer gets the cells that suit them best.

use rustc_hash::FxHashMap;
use spirel_dialects::{Emit, Mixed, MixedList, memref};
use spirel_ir::{Op, Result, Type, Value};

use super::Flattener;
use super::descriptor::{Descriptor, folded, packed_strides};
use crate::cells::{accessed_type, element_bits, split_into_cells, stored_bits};

/// Such buffers, each with the bits that all its views are aligned to.
pub(super) type ViewedBytes = FxHashMap<Value, i64>;

impl Flattener<'_> {
    /// Notes the buffers that the `memref.view` `id` may show.
    pub(super) fn note_byte_view(&mut self, id: Op) {
        let view = memref::ViewOp(self.b.op(id));
        // A shift that is not known is taken to suit the elements, as any device needs it to.
        let shift = self.b.constant_int(view.byte_shift()).unwrap_or(0);
        let alignment = 8 << shift.trailing_zeros().min(3);
        for &buffer in self.alias_sets.buffers(view.source()) {
            if self.b.ty(buffer).element(self.b.cx) == Some(Type::I8) {
                let known = self.viewed_bytes.entry(buffer).or_insert(alignment);
                *known = alignment.min(*known);
            }
        }
    }

    pub(super) fn describe_byte_view(&mut self, id: Op, bytes: &Descriptor) -> Descriptor {
        let view = memref::ViewOp(self.b.op(id));
        let shape = view.result_type().shape(self.b.cx).expect("a view has a rank");
        let sizes: MixedList = folded(&self.b, &Mixed::list(shape, view.sizes()));
        let shift = Mixed::of(&self.b, view.byte_shift());
        let start = self.b.add(bytes.first_byte, bytes.offset);
        Descriptor {
            buffer: bytes.buffer,
            first_byte: self.b.add(start, shift),
            offset: Mixed::Static(0),
            strides: packed_strides(&mut self.b, &sizes, Mixed::Static(1)),
            sizes,
        }
    }

    /// The first byte of the element at `position` of a view, whose elements have this type.
    pub(super) fn byte_at(&mut self, view: &Descriptor, position: Mixed, element: Type) -> Mixed {
        let distance = self.b.mul(position, Mixed::Static(element_bits(self.b.cx, element) / 8));
        self.b.add(distance, view.first_byte)
    }

    /// Gives each such buffer the one type of its accesses, or else integers that divide them all.
    pub(super) fn choose_cells(&mut self) -> Result {
        let cx = self.b.cx;
        let mut buffers: Vec<_> = self.viewed_bytes.drain().collect();
        buffers.sort_unstable();
        for (buffer, alignment) in buffers {
            let numbers = || self.b.users(buffer).map(|op| accessed_type(op).scalar(cx));
            let Some(first) = numbers().next() else { continue };
            let bits = numbers().map(|number| stored_bits(cx, number)).fold(alignment, i64::min);
            let is_one_float =
                first.float_kind(cx).is_some_and(|kind| i64::from(kind.width()) == bits)
                    && numbers().all(|number| number == first);
            let cell = if is_one_float { first } else { cx.int_type(bits as u32) };
            split_into_cells(cx, &mut self.b, buffer, cell)?;
        }
        Ok(())
    }
}
