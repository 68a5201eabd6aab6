//! On a GPU, neighbouring threads have neighbouring results of a product, so they should find their
//! weights side by side. Exporters store a linear layer's the other way round.

use spirel_dialects::{Mixed, MixedList, Values, memref, scf};
use spirel_ir::{Attr, Body, Builder, Op, OpRef, Type, Value};

use super::{Folder, bytes_of, is_in};
use crate::buffers::{load, parallel_loop};
use crate::device::Device;
use crate::marks;
use crate::schedule::Shape;

/// A load in the loop of a product.
struct Factor {
    load: Op,
    global: Attr,
    /// The dimension of the global along which neighbouring threads read.
    dim: usize,
}

impl Folder<'_> {
    pub(super) fn pack_factor(&mut self, body: &mut Body, nest: Op, device: &Device) {
        let cx = self.cx;
        let Some(Factor { load, global, dim }) = self.factor_to_pack(body.op(nest), device) else {
            return;
        };
        let access = memref::Load(body.op(load));
        let source = access.memref();
        let mut indices = Values::from_slice(access.indices());
        indices[dim..].rotate_left(1);
        let ty = body.ty(source).as_memref(cx).expect("it is a buffer");
        let mut shape = ty.shape.clone();
        shape[dim..].rotate_left(1);
        let packed_type = cx.memref_type(&shape, ty.element, None, None);

        let b = &mut Builder::before(cx, body, nest);
        let packed = match self.packed.get(&(global, dim)) {
            Some(&name) => memref::GetGlobal::build(b, packed_type, name),
            None => memref::Alloc::build(b, packed_type, &[], &[]),
        };
        let def = b.op(load).as_access().expect("it is an access").def;
        def.redirect(b, load, packed, &indices);
        if !self.packed.contains_key(&(global, dim)) {
            let copy = copy_packed(b, source, packed, packed_type, dim);
            self.fold(b, copy, &[packed]);
            self.packed.insert((global, dim), self.new_globals.last().expect("it was folded").0);
        } else if !b.is_used(source) {
            let unused = b.defining_op(source).expect("it is a global").id;
            b.erase(unused);
        }
    }

    fn factor_to_pack(&self, nest: OpRef, device: &Device) -> Option<Factor> {
        let body = nest.body;
        let shape = Shape::of(nest);
        let [inner] = &shape.loops[..] else { return None };
        let stored_along = shape.stored_along?;
        let column = scf::Parallel(nest).induction_vars()[stored_along];
        let mut loads = Vec::new();
        body.op(inner.op).walk_deep(&mut |op| loads.extend(op.cast::<memref::Load>()));
        loads.into_iter().find_map(|load| {
            let global = body.defined_by::<memref::GetGlobal>(load.memref());
            let global = global.filter(|global| !is_in(global.0, nest.id))?.name();
            let dim = load.indices().iter().position(|&index| index == column)?;
            // With one row, the threads of a workgroup share each sum, and do best to read along it.
            let is_reused = shape.long_dims() & !shape.dims_of(load.0) != 0;
            let is_worth_it = self.constants.contains(&global)
                && is_reused
                && dim + 1 < load.indices().len()
                && bytes_of(body, load.memref())? <= device.binding_bytes;
            is_worth_it.then_some(Factor { load: load.id, global, dim })
        })
    }
}

/// A marked loop that fills `packed`, of the type `ty`, with `source` whose dimension `dim` has become the last.
fn copy_packed(b: &mut Builder, source: Value, packed: Value, ty: Type, dim: usize) -> Op {
    let sizes: MixedList = Mixed::list(ty.shape(b.cx).expect("it is ranked"), &[]);
    let copy = parallel_loop(b, &sizes, |b, point| {
        let mut indices = Values::from_slice(point);
        indices[dim..].rotate_right(1);
        let element = load(b, source, &indices);
        memref::Store::build(b, element, packed, point);
    });
    b.set_attr(copy, marks::LAUNCH, Some(Attr::UNIT));
    let description = b.cx.string("packing");
    b.set_attr(copy, marks::DESCRIPTION, Some(description));
    copy
}
