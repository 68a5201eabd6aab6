//! Takes the result out of a compiled module, with the description of its kernels.

mod written;

use spirel_codegen::describe_subgroups;
use spirel_codegen::interface::{describe_arguments, describe_extras};
use spirel_ir::{Attr, Context, Module, OpRef, Result};
use spirel_spirv::{self as spirv, ENTRY_POINT_ABI, EntryPointAbi};
use spirel_words::describe;
use spirel_words::reflect::Kernel;

use crate::convert::KERNELS;
use crate::gather::{SOURCE, is_selected, no_kernel};
use crate::workgroup::settled_size;

/// The `spirv.module` that the steps have left in `program`, and its kernels. A hand-written
/// module keeps all its entry points, but only the `wanted` one is described.
pub fn take_output(mut program: Module, wanted: Option<&str>) -> Result<(Module, Vec<Kernel>)> {
    let cx = &program.cx().clone();
    let body = program.contents_mut();
    let module = body.entry().and_then(|block| block.ops().find_map(OpRef::cast::<spirv::Module>));
    let module = module.ok_or_else(|| no_kernel(wanted))?;
    let mut kernels = match module.attr(KERNELS).and_then(|all| all.as_array(cx)) {
        Some(all) => {
            let described =
                cx.map_parallel(all.to_vec(), body.weight(), |attrs| describe(cx, attrs));
            let described: Option<Vec<_>> = described.into_iter().collect();
            described.ok_or_else(|| module.error(format!("has an incomplete `{KERNELS}`")))?
        }
        None => written::describe_entry_points(module),
    };
    kernels.retain(|kernel| is_selected(wanted, &kernel.module, &kernel.name));
    if kernels.is_empty() {
        return Err(no_kernel(wanted));
    }
    let module = module.id;
    body.set_attr(module, KERNELS, None);
    Ok((body.lend(module), kernels))
}

/// The kernel that had these attributes when it was converted.
fn describe(cx: &Context, attrs: Attr) -> Option<Kernel> {
    let &[module, name] = attrs.entry(cx, SOURCE)?.as_array(cx)? else { return None };
    let size = settled_size(EntryPointAbi::get(cx, attrs.entry(cx, ENTRY_POINT_ABI)?)?)?;
    let plan = describe_arguments(cx, attrs)?;
    let mut kernel = describe::kernel(&text(cx, module)?, &text(cx, name)?, size);
    kernel.entry_point = text(cx, attrs.entry(cx, "sym_name")?)?.into_owned();
    kernel.push_constant_bytes = plan.push_constant_bytes;
    kernel.arguments = plan.arguments;
    kernel.subgroups = describe_subgroups(cx, attrs);
    describe_extras(cx, attrs, &mut kernel);
    Some(kernel)
}

fn text(cx: &Context, name: Attr) -> Option<std::borrow::Cow<'_, str>> {
    name.as_bytes(cx).map(String::from_utf8_lossy)
}
