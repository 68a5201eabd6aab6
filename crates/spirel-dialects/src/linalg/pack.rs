//! Tensors that are laid out in tiles.

use spirel_ir::interfaces::DimList;
use spirel_ir::prelude::*;

use crate::mixed::check_list;
use crate::rules::{
    are_distinct_below, check_count, check_same_element, check_type, element_of, is_permutation,
    may_be_equal, shape_of,
};
use crate::syntax::name_after_op;
use crate::{Mixed, MixedList};

macro_rules! with_tiles {
    ($head:literal) => {
        concat!(
            $head,
            " (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
             `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
             `into` $dest attr-dict `:` type($source) `->` type($dest)"
        )
    };
}

ops! {
    family PACK;

    shape {
        operands { source: TENSOR, dest: TENSOR, padding_value: (ANY?), inner_tiles: [INDEX] }
        props { inner_dims_pos: prop::I64s, static_inner_tiles: prop::I64s }
        options { outer_dims_perm: Option<prop::I64s> }
        results { result: TENSOR }
    }
    /// Cuts some dimensions into tiles, which become the last dimensions of the result.
    op Pack = "linalg.pack" {
        traits: [NoEffect],
        updates: "dest",
        types: &[Same("dest result")],
        syntax: with_tiles!("$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?"),
        names: name_after_op,
        verify: verify_pack,
    }

    shape {
        operands { source: TENSOR, dest: TENSOR, inner_tiles: [INDEX] }
        props { inner_dims_pos: prop::I64s, static_inner_tiles: prop::I64s }
        options { outer_dims_perm: Option<prop::I64s> }
        results { result: TENSOR }
    }
    /// Joins such tiles again, and drops their padding.
    op Unpack = "linalg.unpack" {
        traits: [NoEffect],
        updates: "dest",
        types: &[Same("dest result")],
        syntax: with_tiles!("$source"),
        names: name_after_op,
        verify: |_, op| check_tiles(op, Unpack(op).inner_tiles()),
    }
}

/// How a verified `linalg.pack` or `linalg.unpack` relates its two tensors. The packed one has an
/// outer dimension for each of the unpacked one, and then an inner dimension for each tile.
pub struct Packing {
    pub unpacked: Value,
    pub packed: Value,
    /// For each outer dimension, the unpacked one that it counts the tiles or the elements of.
    pub outer_dims: DimList,
    /// For each inner dimension, the unpacked one that it is a tile of.
    pub inner_dims: DimList,
    pub tile_sizes: MixedList,
}

impl Packing {
    pub fn of(op: OpRef) -> Self {
        // Both ops have their tensors and their properties in the same places.
        let shared = Unpack(op);
        let (unpacked, packed) = unpacked_and_packed(op);
        let tiles = op.cast::<Pack>().map_or_else(|| shared.inner_tiles(), Pack::inner_tiles);
        let as_dims = |numbers: &[i64]| numbers.iter().map(|&dim| dim as usize).collect();
        let outer_dims = match shared.outer_dims_perm() {
            None | Some([]) => (0..shape_of(op, unpacked).len()).collect(),
            Some(order) => as_dims(order),
        };
        let inner_dims = as_dims(shared.inner_dims_pos());
        let tile_sizes = Mixed::list(shared.static_inner_tiles(), tiles);
        Self { unpacked, packed, outer_dims, inner_dims, tile_sizes }
    }

    /// Which tile, if any, this dimension of the unpacked tensor is cut into.
    pub fn tile_of(&self, dim: usize) -> Option<usize> {
        self.inner_dims.iter().position(|&tiled| tiled == dim)
    }
}

fn unpacked_and_packed(op: OpRef) -> (Value, Value) {
    match op.cast::<Pack>() {
        Some(pack) => (pack.source(), pack.dest()),
        None => (Unpack(op).dest(), Unpack(op).source()),
    }
}

fn check_tiles(op: OpRef, dynamic_tiles: &[Value]) -> Result {
    let shared = Unpack(op);
    let (unpacked, packed) = unpacked_and_packed(op);
    check_same_element(op, unpacked, packed)?;
    let unpacked = shape_of(op, unpacked);
    let packed = shape_of(op, packed);
    let rank = unpacked.len();
    let tiles = shared.static_inner_tiles();
    check_list(op, "tiles", tiles, dynamic_tiles)?;
    ensure!(tiles.iter().all(|&size| size > 0 || size == DYNAMIC), op, "needs positive tile sizes");
    ensure!(
        are_distinct_below(shared.inner_dims_pos(), rank),
        op,
        "needs distinct dimensions below {rank} as `inner_dims_pos`"
    );
    ensure!(
        shared
            .outer_dims_perm()
            .is_none_or(|order| order.is_empty() || is_permutation(order, rank)),
        op,
        "needs a permutation of {rank} dimensions as `outer_dims_perm`"
    );
    check_count(op, "tiles", tiles.len(), shared.inner_dims_pos().len())?;
    check_count(op, "dimensions in its packed tensor", packed.len(), rank + tiles.len())?;
    ensure!(packed[rank..] == *tiles, op, "needs a packed shape that ends with its tile sizes");

    let packing = Packing::of(op);
    for (at, &dim) in packing.outer_dims.iter().enumerate() {
        let tile = packing.tile_of(dim).map_or(1, |tile| tiles[tile]);
        let wanted = match (unpacked[dim], tile) {
            (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
            (size, tile) => (size as u64).div_ceil(tile as u64) as i64,
        };
        let found = packed[at];
        ensure!(
            may_be_equal(found, wanted),
            op,
            "needs {wanted} as dimension {at} of its packed tensor, not {found}"
        );
    }
    Ok(())
}

fn verify_pack(_: &Verifier, op: OpRef) -> Result {
    let pack = Pack(op);
    check_tiles(op, pack.inner_tiles())?;
    if let Some(padding) = pack.padding_value() {
        return check_type(op, "its padding", op.ty(padding), element_of(op, pack.source()));
    }
    let packing = Packing::of(op);
    for (at, &dim) in packing.outer_dims.iter().enumerate() {
        let Some(tile) = packing.tile_of(dim) else { continue };
        let size = shape_of(op, pack.source())[dim];
        // Full tiles divide the size, and so does their number.
        let divisor = packing.tile_sizes[tile].as_static().unwrap_or(shape_of(op, pack.dest())[at]);
        ensure!(
            size == DYNAMIC || divisor <= 0 || size % divisor == 0,
            op,
            "needs a `padding_value`, as its tiles do not divide dimension {dim}"
        );
    }
    Ok(())
}
