//! The `tensor` dialect. A tensor is a packed memref that nothing changes while it is shared.

mod create;
mod reshape;
mod slices;

use spirel_dialects::tensor;
use spirel_ir::{OpRef, Result};

pub(super) use self::create::{constant, copy_of, elementwise, empty, of_sizes};
pub(super) use self::slices::insert_slice;
use super::access::{self, Address};
use crate::View;
use crate::translate::{Translator, unsupported};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        tensor::Extract::KIND => {
            let extract = tensor::Extract(op);
            let address = Address::new(t, extract.tensor(), t.all(extract.indices()))?;
            access::load(t, address, t.slots(extract.result()));
        }
        tensor::Insert::KIND => {
            let insert = tensor::Insert(op);
            t.destinations(op);
            let address = Address::new(t, insert.result(), t.all(insert.indices()))?;
            access::store(t, address, t.slots(insert.scalar()));
        }
        tensor::Dim::KIND => {
            let dim = tensor::Dim(op);
            super::views::dim(t, t.slot(dim.source()), t.slot(dim.index()), t.slot(dim.result()));
        }
        tensor::Rank::KIND => {
            t.copy(t.results(op), [t.slot(tensor::Rank(op).tensor()) + View::RANK])
        }
        tensor::Empty::KIND => empty(t, op.result(0), op.operands())?,
        tensor::Splat::KIND => {
            let splat = tensor::Splat(op);
            empty(t, splat.result(), splat.dynamic_sizes())?;
            access::fill(t, splat.result(), splat.input())?;
        }
        tensor::FromElements::KIND => create::from_elements(t, tensor::FromElements(op))?,
        tensor::Generate::KIND => create::generate(t, tensor::Generate(op))?,
        tensor::Pad::KIND => create::pad(t, tensor::Pad(op))?,
        tensor::Concat::KIND => create::concat(t, tensor::Concat(op))?,
        tensor::Cast::KIND | tensor::Bitcast::KIND => reshape::cast(t, op),
        tensor::Reshape::KIND => reshape::reshape(t, tensor::Reshape(op))?,
        tensor::CollapseShape::KIND => reshape::collapse(t, tensor::CollapseShape(op)),
        tensor::ExpandShape::KIND => reshape::expand(t, tensor::ExpandShape(op)),
        tensor::ExtractSlice::KIND => slices::extract_slice(t, tensor::ExtractSlice(op))?,
        tensor::InsertSlice::KIND => {
            let insert = tensor::InsertSlice(op);
            t.destinations(op);
            insert_slice(t, op, insert.source(), insert.result())?;
        }
        tensor::Gather::KIND => slices::gather(t, tensor::Gather(op))?,
        tensor::Scatter::KIND => slices::scatter(t, tensor::Scatter(op))?,
        _ => return Err(unsupported(op)),
    }
    Ok(())
}
