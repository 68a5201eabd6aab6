//! Settles the target, and keeps it in the module for all later steps.
//!
//! Its features go in a `spirv.target_env`, which MLIR's passes read too. The rest of its
//! description goes in [`DESCRIPTION`], with the fields that a target file has.

use std::sync::Arc;

use serde_json::{Map, Value as Json};
use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::grammar::MemoryModel;
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::{Attr, AttrData, Context, Loc, Module, OpRef, Result, Type, ensure};
use spirel_spirv::{self as spirv, TARGET_ENV, TargetEnvAttr, Vce};
use spirel_target::{Api, Description, Environment};

/// The attribute of the outermost module that describes the target. A module that states its own
/// `spirv.target_env` has none.
const DESCRIPTION: &str = "spirel.target";

/// The one field that a description needs, and that the `spirv.target_env` holds for it.
const CAPABILITIES: &str = "capabilities";

pub(crate) const TARGET_OPTION: PassOption = PassOption::new(
    "target",
    OptionKind::Text,
    "",
    "A name such as `vulkan1.1`, or a target file. Without it, the module's `spirv.target_env` holds, or else `vulkan1.3`.",
);

pub(crate) static SET_TARGET: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[TARGET_OPTION],
    ..Pass::new(
        "spirel-set-target",
        "Gives the outermost module the `spirv.target_env` and the `spirel.target` that the other steps read.",
        |run| {
            let named = match run.options.text("target") {
                "" => None,
                name => Some(Description::find(name).map_err(|why| Loc::UNKNOWN.error(why))?),
            };
            set_target(run.module, TargetChoice { named: named.as_ref(), fallback: None })
        },
    )
};

/// The targets that a caller has, around the one that the module may state.
#[derive(Clone, Copy, Default)]
pub struct TargetChoice<'a> {
    /// Holds whatever the module says.
    pub named: Option<&'a Description>,
    /// Holds if the module says nothing, in place of `vulkan1.3`.
    pub fallback: Option<&'a Description>,
}

/// Does the work of `--spirel-set-target`, for a caller whose descriptions are in no file. That
/// pass, with no option, then finds the target set.
pub fn set_target(module: &mut Module, choice: TargetChoice) -> Result {
    let top = module.op();
    if let Some(named) = choice.named {
        check_written_modules(top, named)?;
        attach(module, named);
    } else if top.attr(DESCRIPTION).is_some() && top.attr(TARGET_ENV).is_some() {
        // It was settled before, and the modules inside have lost their say.
    } else if let Some(stated) = stated_target(top) {
        let top = top.id;
        module.body.set_attr(top, TARGET_ENV, Some(stated));
    } else if let Some(fallback) = choice.fallback {
        attach(module, fallback);
    } else {
        attach(module, &Environment::usual().description());
    }
    Ok(())
}

/// The description that holds for the op of a pass, if there is one. For capabilities and
/// extensions, which it leaves empty, ask the `TargetEnv`.
pub(crate) fn description(run: &PassRun) -> Result<Option<Arc<Description>>> {
    let Some(attr) = run.inherited_attr(DESCRIPTION) else { return Ok(None) };
    let decoded = run.cx.memoized(attr, || {
        let mut json = to_json(run.cx, attr);
        if let Some(fields) = json.as_object_mut() {
            fields.insert(CAPABILITIES.to_owned(), Json::Array(Vec::new()));
        }
        Description::from_json(&json.to_string()).map(Arc::new).map_err(|why| why.to_string())
    });
    match &*decoded {
        Ok(description) => Ok(Some(Arc::clone(description))),
        Err(why) => Err(run.op().error(format!("has a `{DESCRIPTION}` that is no target: {why}"))),
    }
}

fn attach(module: &mut Module, description: &Description) {
    let cx = &module.cx().clone();
    let vce = Vce::of(
        cx,
        description.spirv_version,
        description.capabilities.iter().copied(),
        description.extensions.iter().map(String::as_str),
    );
    let rest =
        Description { capabilities: Vec::new(), extensions: Vec::new(), ..description.clone() };
    let rest = serde_json::to_value(rest).expect("a description has only strings as keys");
    let top = module.op().id;
    module.body.set_attr(top, TARGET_ENV, Some(TargetEnvAttr::of(cx, vce)));
    module.body.set_attr(top, DESCRIPTION, to_attr(cx, &rest));
}

/// None for what says nothing, which a reader takes to be the default.
fn to_attr(cx: &Context, json: &Json) -> Option<Attr> {
    match json {
        Json::Null => None,
        Json::Bool(value) => Some(if *value { Attr::TRUE } else { Attr::FALSE }),
        Json::Number(number) => Some(cx.int(Type::I64, number.as_i64()?)),
        Json::String(text) => Some(cx.string(text)),
        Json::Array(items) if items.is_empty() => None,
        Json::Array(items) => Some(cx.array(items.iter().filter_map(|item| to_attr(cx, item)))),
        Json::Object(fields) => {
            let entries =
                fields.iter().filter_map(|(name, value)| Some(cx.named(name, to_attr(cx, value)?)));
            Some(cx.dict(entries)).filter(|&dict| dict != Attr::EMPTY_DICT)
        }
    }
}

fn to_json(cx: &Context, attr: Attr) -> Json {
    if let Some(value) = attr.as_bool() {
        return value.into();
    }
    match attr.data(cx) {
        AttrData::Int(_, number) => (*number).into(),
        AttrData::String(text) => (**text).into(),
        AttrData::Array(items) => items.iter().map(|&item| to_json(cx, item)).collect(),
        AttrData::Dict(entries) => {
            let fields = entries.iter().filter_map(|entry| {
                Some((entry.name.as_str(cx)?.to_owned(), to_json(cx, entry.value)))
            });
            Json::Object(fields.collect::<Map<_, _>>())
        }
        // No field has such a type, so reading the description names the field.
        _ => cx.text_of(attr).into(),
    }
}

/// Visits `op` and the modules of any kind in it, each with its nearest `spirv.target_env`.
fn for_each_module<'a>(
    op: OpRef<'a>,
    outer_target: Option<Attr>,
    visit: &mut dyn FnMut(OpRef<'a>, Option<Attr>),
) {
    if !matches!(op.kind(), ModuleOp::KIND | gpu::Module::KIND | spirv::Module::KIND) {
        return;
    }
    let attached = op.cast::<gpu::Module>().and_then(gpu::Module::targets).unwrap_or_default();
    let attached = attached.iter().find(|&&attr| TargetEnvAttr::get(op.cx(), attr).is_some());
    let target = op.attr(TARGET_ENV).or(attached.copied()).or(outer_target);
    visit(op, target);
    if let Some(module) = op.cast::<ModuleOp>() {
        for member in module.contents().block().ops() {
            for_each_module(member, target, visit);
        }
    }
}

/// The target of the first module that has one. Hand-written modules count first, as they are
/// what is compiled if there are any, and those that have yet to get kernels count last.
fn stated_target(top: OpRef) -> Option<Attr> {
    let mut first_by_rank = [None; 3];
    for_each_module(top, None, &mut |module, target| {
        let rank = match module.kind() {
            spirv::Module::KIND => 0,
            gpu::Module::KIND => 1,
            _ => 2,
        };
        first_by_rank[rank] = first_by_rank[rank].or(target);
    });
    first_by_rank.into_iter().flatten().next()
}

/// A hand-written module has chosen its API and version, so a named target must have them.
fn check_written_modules(top: OpRef, target: &Description) -> Result {
    let mut written = Vec::new();
    for_each_module(top, None, &mut |module, _| written.extend(module.cast::<spirv::Module>()));
    for module in written {
        let declared = module.vce_triple().and_then(|vce| Vce::get(module.cx(), vce));
        if let Some(version) = declared.map(Vce::version) {
            ensure!(
                version <= target.spirv_version,
                module,
                "requires SPIR-V {version}, but the target has only {}",
                target.spirv_version
            );
        }
        let is_opencl = module.memory_model() == MemoryModel::OpenCL;
        ensure!(
            is_opencl == (target.api == Api::OpenCl),
            module,
            "is written for {}, but the target is {}",
            if is_opencl { "OpenCL" } else { "Vulkan" },
            target.name
        );
    }
    Ok(())
}
