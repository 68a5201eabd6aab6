//! Whether two indices of one memref can be the same element, as with a stride of 0.

use smallvec::SmallVec;
use spirel_dialects::Mixed;
use spirel_ir::interfaces::ViewMap;
use spirel_ir::{Body, Context, DYNAMIC, OpRef, Type, Value};

/// What is known of all memrefs of a module.
#[derive(Clone, Copy)]
pub struct Overlap {
    /// Whether anything makes a memref that may overlap itself. If nothing does, none of unknown
    /// origin does either, since a caller from outside passes packed arrays.
    is_made: bool,
}

impl Overlap {
    /// `functions` are all that can pass each other memrefs.
    pub fn of<'a>(functions: impl IntoIterator<Item = OpRef<'a>>) -> Self {
        let mut bodies = functions.into_iter().filter_map(OpRef::nested);
        let is_made = bodies.any(|body| {
            let cx = body.cx();
            let is_live = |&value: &Value| body.defining_op(value).is_none_or(OpRef::is_attached);
            let mut memrefs =
                body.values().filter(|&value| body.ty(value).is_memref(cx)).filter(is_live);
            memrefs.any(|value| match by_type(cx, body.ty(value)) {
                Some(overlaps) => overlaps,
                None => body.alias(value).is_some_and(|alias| !keeps_apart(body, &alias.map())),
            })
        });
        Self { is_made }
    }

    pub fn may_overlap(self, body: &Body, mut memref: Value) -> bool {
        if !self.is_made {
            return false;
        }
        loop {
            if let Some(overlaps) = by_type(body.cx(), body.ty(memref)) {
                return overlaps;
            }
            match body.alias(memref).filter(|alias| keeps_apart(body, &alias.map())) {
                Some(alias) => memref = alias.source,
                None => return true,
            }
        }
    }
}

/// Whether a view overlaps itself only if its source does.
fn keeps_apart(body: &Body, map: &ViewMap) -> bool {
    match map {
        ViewMap::Slice(slice) => (slice.strides.iter())
            .all(|stride| matches!(stride.folded(body), Mixed::Static(stride) if stride != 0)),
        ViewMap::Reinterpret { .. } | ViewMap::Opaque => false,
        _ => true,
    }
}

/// Whether a memref of this type may overlap itself, unless the type leaves that open.
fn by_type(cx: &Context, ty: Type) -> Option<bool> {
    let memref = ty.as_memref(cx)?;
    let Some(layout) = memref.layout else { return Some(false) };
    let Some(strides) = memref.strides(cx) else {
        // Of the maps that have no strides, only a permutation is known to be one to one.
        let map = layout.as_map(cx)?;
        let has = |dim: u32| map.results.contains(&cx.affine_dim(dim));
        return Some(!(0..map.dims).all(has));
    };
    let mut dims: SmallVec<[(i64, i64); 4]> =
        strides.strides.into_iter().zip(memref.shape.iter().copied()).collect();
    dims.retain(|&mut (_, size)| size != 1 && size != 0);
    if dims.iter().any(|&(stride, _)| stride == 0) {
        return Some(true);
    }
    if dims.iter().any(|&(stride, _)| stride == DYNAMIC) {
        return None;
    }
    // From the shortest stride up, each must step over all that the shorter ones reach.
    dims.sort_unstable_by_key(|&(stride, _)| stride.unsigned_abs());
    let mut reach = Some(0_u64);
    for (stride, size) in dims {
        if stride.unsigned_abs() <= reach? {
            return Some(true);
        }
        let span =
            u64::try_from(size).ok().map(|size| (size - 1).saturating_mul(stride.unsigned_abs()));
        reach = reach.zip(span).map(|(reach, span)| reach.saturating_add(span));
    }
    Some(false)
}
