//! `linalg.pack` and `linalg.unpack`, as a formula for where each element of the result comes from.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::linalg::{Pack, Packing};
use spirel_dialects::{Emit, Mixed, ToValue, Values};
use spirel_ir::{Builder, Op, Result};

use super::build::{extract, generate, sizes_of};

pub fn pack(b: &mut Builder, op: Op) -> Result<Values> {
    let packing = Packing::of(b.op(op));
    let padding = Pack(b.op(op)).padding_value();
    let source = packing.unpacked;
    let source_sizes = sizes_of(b, source);
    let sizes = sizes_of(b, packing.packed);
    let result = generate(b, b.ty(packing.packed), &sizes, |b, point| {
        let (outer, inner) = point.split_at(source_sizes.len());
        let mut indices = Values::from_slice(outer);
        for (&dim, &index) in packing.outer_dims.iter().zip(outer) {
            indices[dim] = index;
        }
        let mut is_inside = None;
        for ((&dim, &tile), &within) in
            packing.inner_dims.iter().zip(&packing.tile_sizes).zip(inner)
        {
            let start = b.mul(Mixed::Dynamic(indices[dim]), tile);
            indices[dim] = b.add(start, Mixed::Dynamic(within)).to_value(b);
            if padding.is_some() && !divides(tile, source_sizes[dim]) {
                let size = source_sizes[dim].to_value(b);
                let fits = arith::cmpi(b, CmpIPredicate::Ult, indices[dim], size);
                is_inside =
                    Some(is_inside.map_or(fits, |so_far| b.binary(arith::AndI::DEF, so_far, fits)));
            }
        }
        let Some((is_inside, padding)) = is_inside.zip(padding) else {
            return extract(b, source, &indices);
        };
        b.if_else(is_inside, &[b.ty(padding)], |b, is_inside| {
            Values::from_elem(if is_inside { extract(b, source, &indices) } else { padding }, 1)
        })[0]
    });
    Ok(Values::from_elem(result, 1))
}

fn divides(tile: Mixed, size: Mixed) -> bool {
    matches!((tile, size), (Mixed::Static(tile), Mixed::Static(size)) if size % tile == 0)
}

pub fn unpack(b: &mut Builder, op: Op) -> Result<Values> {
    let packing = Packing::of(b.op(op));
    let sizes = sizes_of(b, packing.unpacked);
    let tiles: Values = packing.tile_sizes.iter().map(|tile| tile.to_value(b)).collect();
    let result = generate(b, b.ty(packing.unpacked), &sizes, |b, point| {
        let mut indices = Values::new();
        for &dim in &packing.outer_dims {
            indices.push(match packing.tile_of(dim) {
                Some(tile) => b.binary(arith::DivUI::DEF, point[dim], tiles[tile]),
                None => point[dim],
            });
        }
        for (&dim, &tile) in packing.inner_dims.iter().zip(&tiles) {
            indices.push(b.binary(arith::RemUI::DEF, point[dim], tile));
        }
        extract(b, packing.packed, &indices)
    });
    Ok(Values::from_elem(result, 1))
}
