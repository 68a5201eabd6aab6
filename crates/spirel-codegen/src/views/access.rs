//! Accesses through views, as accesses to flat buffers and images.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, element_of, memref};
use spirel_ir::interfaces::{AccessDef, Footprint};
use spirel_ir::{Mapping, Op, Result, Type, Value, ensure};

use super::descriptor::Descriptor;
use super::{Flattener, unsupported};
use crate::cells::scale_lead_dimension;

/// Each more buffer that an access may go to is another branch around it.
pub(super) const MOST_CHOICES: usize = 64;

/// The element that an access starts at, in whichever buffer.
struct Address<'a> {
    access: AccessDef,
    view: &'a Descriptor,
    /// The type of the view's elements.
    element: Type,
    indices: &'a [Mixed],
}

impl Flattener<'_> {
    /// Points an access at its flat buffer, and gives the op that has its results afterwards.
    pub(super) fn flatten_access(&mut self, id: Op) -> Result<Op> {
        let op = self.b.op(id);
        let access = op.as_access().expect("the op is an access");
        // Any other footprint follows the shape of the memref, which a flat buffer has lost.
        let ignores_shape = matches!(access.def.footprint, Footprint::Element | Footprint::Address);
        if !ignores_shape || access.access_map().is_some() {
            return Err(unsupported(op));
        }
        let memref = access.memref();
        let element = element_of(op, memref);
        if element.is_memref(self.b.cx) {
            let verb = if op.may_write() { "stores" } else { "loads" };
            return Err(
                op.error(format!("{verb} a memref, but a kernel has no pointers in memory"))
            );
        }
        let indices: MixedList = access.indices().iter().copied().map(Mixed::Dynamic).collect();
        let view = self.descriptor(memref)?;
        let address = Address { access: access.def, view: &view, element, indices: &indices };
        let buffers = self.alias_sets.buffers(memref);
        ensure!(
            (1..=MOST_CHOICES).contains(&buffers.len()),
            op,
            "may touch any of {} buffers, but must have 1 to {MOST_CHOICES}",
            buffers.len()
        );
        Ok(match view.buffer {
            Mixed::Static(number) => {
                let buffer = buffers[number as usize];
                self.redirect(id, buffer, &address);
                id
            }
            Mixed::Dynamic(number) => {
                let buffers = Values::from_slice(buffers);
                self.branch_to_buffer(id, number, &buffers, &address)
            }
        })
    }

    /// Logical SPIR-V cannot choose between pointers, so the access is repeated for each buffer, in
    /// a chain of branches on its `number`. Gives the outermost branch.
    fn branch_to_buffer(
        &mut self,
        id: Op,
        number: Value,
        buffers: &[Value],
        address: &Address,
    ) -> Op {
        let types = self.b.types_of(&self.b.results_of(id));
        let mut outermost = None;
        // The access for all the buffers that have no branch yet.
        let mut remaining = id;
        for (candidate, &buffer) in (0..).zip(buffers).skip(1) {
            self.b.go_before(remaining);
            let candidate = self.b.index(candidate);
            let is_chosen = arith::cmpi(&mut self.b, CmpIPredicate::Eq, number, candidate);
            let original = remaining;
            let mut chosen = original;
            let results = self.b.if_else(is_chosen, &types, |b, is_then| {
                let copy = b.body.copy_op(None, original, b.position, &mut Mapping::default());
                if is_then {
                    chosen = copy;
                } else {
                    remaining = copy;
                }
                b.results_of(copy)
            });
            outermost = outermost.or(self.b.op(chosen).parent().map(|branch| branch.id));
            self.b.replace_op(original, &results);
            self.redirect(chosen, buffer, address);
        }
        self.redirect(remaining, buffers[0], address);
        outermost.unwrap_or(id)
    }

    fn redirect(&mut self, id: Op, buffer: Value, address: &Address) {
        self.b.go_before(id);
        let indices = if self.is_image(buffer) {
            self.image_coordinates(buffer, address)
        } else {
            let mut position = address.view.position(&mut self.b, address.indices);
            if self.viewed_bytes.contains_key(&buffer) {
                position = self.byte_at(address.view, position, address.element);
                let lanes = address.element.element_count(self.b.cx).unwrap_or(1);
                scale_lead_dimension(&mut self.b, id, lanes);
            }
            Values::from_slice(&[position.to_value(&mut self.b)])
        };
        address.access.redirect(&mut self.b, id, buffer, &indices);
    }

    fn image_coordinates(&mut self, image: Value, address: &Address) -> Values {
        let b = &mut self.b;
        let whole = self.descriptors[image].as_ref().expect("an image is an argument");
        let Address { view, indices, .. } = *address;
        if view.offset == whole.offset && view.strides == whole.strides {
            return indices.iter().map(|index| index.to_value(b)).collect();
        }
        // An image has no linear addresses, so the position is split again by the image's sizes.
        let mut rest = view.position(b, indices).to_value(b);
        let mut coordinates = Values::new();
        for size in whole.sizes.iter().skip(1).rev() {
            let size = size.to_value(b);
            coordinates.push(b.binary(arith::RemUI::DEF, rest, size));
            rest = b.binary(arith::DivUI::DEF, rest, size);
        }
        coordinates.push(rest);
        coordinates.reverse();
        coordinates
    }

    /// `memref.copy`, as a nest of loops around a load and a store.
    pub(super) fn copy(&mut self, id: Op) -> Result {
        let op = memref::CopyOp(self.b.op(id));
        let source = op.source();
        let target = op.target();
        let element = element_of(op.0, source);
        let whole = self.descriptor(source)?;
        let b = &mut self.b;
        let ranges: Vec<_> =
            whole.sizes.iter().map(|size| [b.index(0), size.to_value(b), b.index(1)]).collect();
        let mut accesses = Vec::new();
        b.loop_nest(&ranges, &[], |b, indices, _| {
            let value = memref::Load::build(b, element, source, indices);
            accesses.extend(b.defining_op(value).map(|load| load.id));
            accesses.push(memref::Store::build(b, value, target, indices));
            Values::new()
        });
        b.erase(id);
        for access in accesses {
            self.flatten_access(access)?;
        }
        Ok(())
    }
}
