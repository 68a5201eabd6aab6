//! `linalg.pack` and `linalg.unpack`, which both visit each element of the packed tensor.

use spirel_dialects::linalg::{self, Packing};
use spirel_ir::{OpRef, Result};

use crate::translate::Translator;
use crate::view::{Numbers, points};

pub(super) fn translate(t: &mut Translator, op: OpRef) -> Result {
    let packing = Packing::of(op);
    let pack = op.cast::<linalg::Pack>();
    let packs = pack.is_some();
    let padding = pack.and_then(|pack| pack.padding_value()).map(|value| t.slots(value));
    let result = t.destinations(op)[0];
    let packed = t.array(if packs { result } else { packing.packed })?;
    let unpacked = t.array(if packs { packing.unpacked } else { result })?;
    let tile_sizes = t.mixed(&packing.tile_sizes);
    t.act(move |env| {
        let packed = packed.get(env);
        let unpacked = unpacked.get(env);
        let sizes = unpacked.sizes();
        let tile_sizes = env.values(&tile_sizes);
        if tile_sizes.iter().any(|&size| size <= 0) {
            return Err(env.fault(format!("a tile cannot have the sizes {tile_sizes:?}")));
        }
        let tile_size = |dim: usize| packing.tile_of(dim).map_or(1, |tile| tile_sizes[tile]);
        let tile_count = |&dim: &usize| (sizes[dim] as u64).div_ceil(tile_size(dim) as u64) as i64;
        let counts = packing.outer_dims.iter().map(tile_count);
        let wanted: Numbers = counts.chain(tile_sizes.iter().copied()).collect();
        packed.expect_sizes(env, "the packed tensor", &wanted)?;

        let mut index = Numbers::from(sizes);
        for point in points(&wanted) {
            let (outer, inner) = point.split_at(sizes.len());
            for (&dim, &tile) in packing.outer_dims.iter().zip(outer) {
                index[dim] = tile * tile_size(dim);
            }
            for (&dim, &within) in packing.inner_dims.iter().zip(inner) {
                index[dim] += within;
            }
            let is_inside = index.iter().zip(sizes).all(|(index, size)| index < size);
            if packs {
                let element = match &padding {
                    _ if is_inside => unpacked.read(env, &index)?,
                    Some(padding) => env.slots[padding.clone()].into(),
                    None => {
                        return Err(env.fault(format!(
                            "mismatched shapes: tiles of {tile_sizes:?} do not divide {sizes:?}, and there is no padding value"
                        )));
                    }
                };
                packed.write(env, &point, &element)?;
            } else if is_inside {
                let element = packed.read(env, &point)?;
                unpacked.write(env, &index, &element)?;
            }
        }
        Ok(())
    });
    Ok(())
}
