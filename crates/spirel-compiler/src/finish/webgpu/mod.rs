//! SPIR-V in the form that naga, the translator of wgpu, reads rightly.
//!
//! naga takes a binary for WGSL in another syntax, so what WGSL lacks or forbids must go.

mod comparisons;
mod constants;
mod signs;
mod variables;

use spirel_ir::{Body, Builder, Result};
use spirel_spirv::passes::expand_extended_arithmetic;

pub(super) fn fit(module: &mut Body) -> Result {
    variables::declare_access(module)?;
    module.for_each_body(&|cx, body| {
        for op in body.all_ops() {
            let b = &mut Builder::before(cx, body, op);
            expand_extended_arithmetic(b, op).or_else(|| comparisons::expand(b, op));
        }
        constants::hide(cx, body);
        for op in body.all_ops() {
            signs::retype(&mut Builder::before(cx, body, op), op);
        }
        Ok(())
    })
}
