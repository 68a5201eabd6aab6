//! Modules that are in the SPIR-V dialect already.

use spirel_ir::{Builder, Context, Module, Result};
use spirel_spirv::passes::link_modules;
use spirel_spirv::{self as spirv, TARGET_ENV, TargetEnv, TargetEnvAttr, Vce};

use super::insert_module;

/// One `spirv.module` that has all of `modules`. It may use what it declares, and all of `target`.
pub(super) fn link_written(
    cx: &Context,
    modules: Vec<Module>,
    target: &TargetEnv,
) -> Result<Module> {
    let are_several = modules.len() > 1;
    let mut all = Module::empty(cx);
    let body = all.contents_mut();
    let block = body.entry().expect("a module has its block").id;
    for module in modules {
        insert_module(&mut Builder::at_end(cx, body, block), module);
    }
    if are_several {
        link_modules(cx, body)?;
    }

    let linked = spirv::Module(body.block(block).first().expect("there is a module"));
    let declared = linked.vce_triple();
    let offered = TargetEnvAttr::get(cx, target.attr).map(TargetEnvAttr::vce);
    let both: Vec<_> =
        [declared, offered].into_iter().filter_map(|vce| Vce::get(cx, vce?)).collect();
    let allowed = TargetEnvAttr::of(cx, Vce::union(cx, &both));
    let linked = linked.id;
    body.set_attr(linked, TARGET_ENV, Some(allowed));
    Ok(body.lend(linked))
}
