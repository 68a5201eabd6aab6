//! Tensors that share the buffer of another, under a shape of their own.

use spirel_dialects::tensor;
use spirel_ir::{OpRef, Result};

use super::create::check_shape;
use crate::env::Env;
use crate::translate::Translator;
use crate::view::Numbers;
use crate::{Descriptor, View};

/// Makes the result of `op` from its first operand. `new_sizes` takes the sizes of that.
fn share<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef,
    new_sizes: impl Fn(&mut Env, &[i64]) -> Result<Numbers> + Send + Sync + 'a,
) {
    let source = t.slot(op.operand(0));
    let result = t.slots(op.result(0));
    let shape = op.result_type().shape(t.cx);
    t.act(move |env| {
        let old = env.view(source).descriptor();
        let sizes = new_sizes(env, &old.sizes)?;
        if sizes.iter().any(|&size| size < 0) || product(&sizes) != product(&old.sizes) {
            let old = &old.sizes;
            return Err(env.fault(format!("mismatched shapes: {old:?} cannot become {sizes:?}")));
        }
        check_shape(env, &sizes, shape)?;
        env.memory.retain(old.buffer);
        env.set_tensor(result.clone(), &Descriptor::packed(old.buffer, &sizes))
    });
}

fn product(sizes: &[i64]) -> i64 {
    sizes.iter().copied().fold(1, i64::saturating_mul)
}

pub(super) fn cast(t: &mut Translator, op: OpRef) {
    share(t, op, |_, sizes| Ok(sizes.into()));
}

pub(super) fn reshape(t: &mut Translator, op: tensor::Reshape) -> Result {
    let shape = t.array(op.shape())?;
    share(t, op.0, move |env, _| {
        let sizes = env.memory.gather(View(&env.slots[shape.slot..]), shape.element);
        Ok(sizes.map_err(|message| env.fault(message))?.into())
    });
    Ok(())
}

pub(super) fn collapse(t: &mut Translator, op: tensor::CollapseShape) {
    let groups = op.reassociation();
    share(t, op.0, move |_, sizes| {
        Ok(groups.iter().map(|group| product(&sizes[group.clone()])).collect())
    });
}

pub(super) fn expand(t: &mut Translator, op: tensor::ExpandShape) {
    let groups = op.reassociation();
    let output = spirel_dialects::Mixed::list(op.static_output_shape(), op.output_shape());
    let output = t.mixed(&output);
    share(t, op.0, move |env, old| {
        let sizes = env.values(&output);
        if groups.iter().zip(old).all(|(group, &size)| product(&sizes[group.clone()]) == size) {
            return Ok(sizes);
        }
        Err(env.fault(format!("mismatched shapes: the groups of {sizes:?} do not make {old:?}")))
    });
}
