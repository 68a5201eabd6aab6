//! The ops of `memref` that look at a buffer in another way, or ask about its shape.

use spirel_dialects::{Mixed, memref};
use spirel_ir::{DYNAMIC, OpRef, Result};

use crate::code::Slot;
use crate::env::Env;
use crate::translate::{Translator, unsupported};
use crate::view::{Numbers, packed_strides};
use crate::{Descriptor, View};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let (results, Some(&source)) = (t.results(op), op.operands().first()) else {
        return Err(unsupported(op));
    };
    let source = t.slots(source);
    match op.kind() {
        memref::AssumeAlignment::KIND
        | memref::DistinctObjects::KIND
        | memref::MemorySpaceCast::KIND => t.copy(results, t.all(op.operands())),
        memref::Cast::KIND => cast(t, op)?,
        memref::Rank::KIND => t.copy(results, [source.start + View::RANK]),
        memref::Dim::KIND => dim(t, source.start, t.slot(op.operand(1)), results[0]),
        memref::ExtractAlignedPointerAsIndex::KIND => address(t, source.start, results[0]),
        memref::ExtractStridedMetadata::KIND => {
            let zero = t.constant(0);
            let offset = source.start + View::OFFSET;
            let base = (source.start..offset).chain([zero, zero]);
            t.copy(results, base.chain([offset]).chain(source.skip(View::HEADER)));
        }
        memref::SubView::KIND => subview(t, memref::SubView(op)),
        memref::ReinterpretCast::KIND => {
            let cast = memref::ReinterpretCast(op);
            let lists = [cast.mixed_offsets(), cast.mixed_sizes(), cast.mixed_strides()];
            let [offset, sizes, strides] = lists.clone().map(|list| t.mixed(&list));
            let rank = t.constant(lists[1].len() as i64);
            t.copy(
                results,
                source.take(View::OFFSET).chain(offset).chain([rank]).chain(sizes).chain(strides),
            );
        }
        memref::Transpose::KIND => {
            let dims: Vec<_> = memref::Transpose(op).source_dims().collect();
            let permuted = |start: usize| {
                dims.iter().map(move |dim| source.start + View::HEADER + start + dim)
            };
            t.copy(
                results,
                source.clone().take(View::HEADER).chain(permuted(0)).chain(permuted(dims.len())),
            );
        }
        memref::CollapseShape::KIND => {
            collapse(t, op, group_sizes(memref::CollapseShape(op).reassociation()))
        }
        memref::ExpandShape::KIND => expand(t, memref::ExpandShape(op)),
        memref::Reshape::KIND => reshape(t, op)?,
        memref::ViewOp::KIND => {
            let shift = t.slot(op.operand(1));
            let sizes = t.mixed(&Mixed::list(t.shape(op.result(0)), &op.operands()[2..]));
            derive(t, op, move |env, source| {
                let base =
                    source.base.saturating_add(source.offset).saturating_add(env.slots[shift]);
                Ok(Descriptor { base, ..Descriptor::packed(source.buffer, &env.values(&sizes)) })
            });
        }
        _ => return Err(unsupported(op)),
    }
    Ok(())
}

fn group_sizes(reassociation: memref::Groups) -> Vec<usize> {
    reassociation.iter().map(|group| group.len()).collect()
}

/// Makes the result from the first operand.
pub(super) fn derive<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef,
    make: impl Fn(&mut Env, Descriptor) -> Result<Descriptor> + Send + Sync + 'a,
) {
    let source = t.slot(op.operand(0));
    let result = t.slots(op.result(0));
    t.act(move |env| {
        let view = make(env, env.view(source).descriptor())?;
        env.set_descriptor(result.clone(), &view)
    });
}

pub(super) fn dim(t: &mut Translator, memref: Slot, dim: Slot, result: Slot) {
    t.act(move |env| {
        let sizes = env.view(memref).sizes();
        let dim = env.slots[dim];
        let size = usize::try_from(dim).ok().and_then(|dim| sizes.get(dim).copied());
        env.slots[result] =
            size.ok_or_else(|| env.fault(format!("the shape {sizes:?} has no dimension {dim}")))?;
        Ok(())
    });
}

/// No buffer has a real address, so each gets a range of its own, larger than any buffer.
fn address(t: &mut Translator, memref: Slot, result: Slot) {
    const RANGE_BITS: u32 = 40;
    t.act(move |env| {
        let view = env.view(memref);
        env.slots[result] =
            (view.buffer().0.wrapping_add(1) << RANGE_BITS).wrapping_add(view.base());
        Ok(())
    });
}

fn cast<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let cx = t.cx;
    let ty = op.result_type();
    let wanted = ty.as_memref(cx).map(|memref| (memref, memref.strides(cx)));
    derive(t, op, move |env, source| {
        let Some((memref, layout)) = &wanted else { return Ok(source) };
        let agree = |wanted: &[i64], found: &[i64]| {
            wanted.len() == found.len()
                && wanted.iter().zip(found).all(|(&a, &b)| a == DYNAMIC || a == b)
        };
        if agree(&memref.shape, &source.sizes)
            && layout.as_ref().is_none_or(|layout| agree(&[layout.offset], &[source.offset]))
        {
            return Ok(source);
        }
        let Descriptor { sizes, offset, .. } = source;
        Err(env
            .fault(format!("a memref of shape {sizes:?} at offset {offset} is no {}", cx.show(ty))))
    });
    Ok(())
}

fn subview<'a>(t: &mut Translator<'a, '_>, op: memref::SubView<'a>) {
    let [offsets, sizes, steps] =
        [op.mixed_offsets(), op.mixed_sizes(), op.mixed_strides()].map(|list| t.mixed(&list));
    let dropped = op.dropped_dims();
    let source = t.slot(op.0.operand(0));
    let kept: Vec<_> = (0..sizes.len()).filter(|&dim| !dropped[dim]).collect();
    derive(t, op.0, move |env, whole| {
        Ok(Descriptor {
            offset: env.view(source).offset_of(env.values(&offsets)),
            sizes: kept.iter().map(|&dim| env.slots[sizes[dim]]).collect(),
            strides: kept
                .iter()
                .map(|&dim| whole.strides[dim].saturating_mul(env.slots[steps[dim]]))
                .collect(),
            ..whole
        })
    });
}

fn collapse(t: &mut Translator, op: OpRef, groups: Vec<usize>) {
    derive(t, op, move |_, source| {
        let mut dims = source.sizes.iter().copied().zip(source.strides.iter().copied());
        // The stride of a dimension of size 1 says nothing.
        let merge = |(size, stride): (i64, i64), (inner, step)| {
            (size.saturating_mul(inner), if inner == 1 { stride } else { step })
        };
        let (sizes, strides) =
            groups.iter().filter_map(|&count| dims.by_ref().take(count).reduce(merge)).unzip();
        Ok(Descriptor { sizes, strides, ..source })
    });
}

fn expand<'a>(t: &mut Translator<'a, '_>, op: memref::ExpandShape<'a>) {
    let sizes = t.mixed(&op.mixed_output_shape());
    let groups = group_sizes(op.reassociation());
    derive(t, op.0, move |env, source| {
        let sizes = env.values(&sizes);
        let mut strides = Numbers::new();
        for (&count, &stride) in groups.iter().zip(&source.strides) {
            let inner = packed_strides(&sizes[strides.len()..][..count]);
            strides.extend(inner.into_iter().map(|inner| inner.saturating_mul(stride)));
        }
        strides.resize(sizes.len(), 1);
        Ok(Descriptor { sizes, strides, ..source })
    });
}

fn reshape(t: &mut Translator, op: OpRef) -> Result {
    let shape = t.slot(op.operand(1));
    let element = t.element(op.operand(1))?;
    derive(t, op, move |env, source| {
        let sizes = env
            .memory
            .gather(View(&env.slots[shape..]), element)
            .map_err(|message| env.fault(message))?;
        Ok(Descriptor { strides: packed_strides(&sizes), sizes: sizes.into(), ..source })
    });
    Ok(())
}
