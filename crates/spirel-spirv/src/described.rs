//! The description of a target, kept in a module for all passes to read.
//!
//! Its features go in a `spirv.target_env`, which MLIR's passes read too. The rest goes in
//! [`TARGET_DESCRIPTION`], with the fields that a target file has.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value as Json};
use spirel_ir::grammar::Capability;
use spirel_ir::pass::PassRun;
use spirel_ir::{Attr, AttrData, Context, Module, OpRef, Result, Type};
use spirel_target::{Api, Description, FloatControls};

use crate::{TARGET_ENV, TargetEnv, TargetEnvAttr, Vce};

/// The attribute of the outermost module that describes the target. A module that states its own
/// `spirv.target_env` has none.
pub const TARGET_DESCRIPTION: &str = "spirel.target";

/// The one field that a description needs, and that the `spirv.target_env` holds for it.
const CAPABILITIES: &str = "capabilities";

/// The description that holds for the op of a pass, if there is one. For capabilities and
/// extensions, which it leaves empty, ask the `TargetEnv`.
pub fn described_target(run: &PassRun) -> Result<Option<Arc<Description>>> {
    let Some(attr) = run.inherited_attr(TARGET_DESCRIPTION) else { return Ok(None) };
    let decoded = run.cx.memoized(attr, || {
        let mut json = to_json(run.cx, attr);
        if let Some(fields) = json.as_object_mut() {
            fields.insert(CAPABILITIES.to_owned(), Json::Array(Vec::new()));
        }
        Description::from_json(&json.to_string()).map(Arc::new).map_err(|why| why.to_string())
    });
    match &*decoded {
        Ok(description) => Ok(Some(Arc::clone(description))),
        Err(why) => {
            Err(run.op().error(format!("has a `{TARGET_DESCRIPTION}` that is no target: {why}")))
        }
    }
}

/// Whether the outermost module `top` has been given a target for WebGPU.
pub fn states_webgpu(top: OpRef) -> bool {
    let api = top.attr(TARGET_DESCRIPTION).and_then(|target| target.entry(top.cx(), "api"));
    api.and_then(|api| api.as_str(top.cx())) == Some("webgpu")
}

pub fn is_for_webgpu(run: &PassRun) -> Result<bool> {
    Ok(described_target(run)?.is_some_and(|target| target.api == Api::WebGpu))
}

/// The modes that a kernel may ask for. A `spirv.target_env` alone names no widths, so its
/// capabilities stand for all.
pub fn float_controls(run: &PassRun) -> Result<Arc<FloatControls>> {
    let target = TargetEnv::of(run);
    let described = described_target(run)?;
    let key = run.cx.array([target.attr].into_iter().chain(run.inherited_attr(TARGET_DESCRIPTION)));
    Ok(run.cx.memoized(key, || {
        let widths = |capability, listed: fn(&FloatControls) -> &BTreeSet<u32>| match &described {
            _ if !target.allows(capability) => BTreeSet::new(),
            Some(description) => listed(&description.float_controls).clone(),
            None => [16, 32, 64].into(),
        };
        FloatControls {
            signed_zero_inf_nan_preserve: widths(Capability::SignedZeroInfNanPreserve, |all| {
                &all.signed_zero_inf_nan_preserve
            }),
            rounding_mode_rte: widths(Capability::RoundingModeRTE, |all| &all.rounding_mode_rte),
            ..FloatControls::default()
        }
    }))
}

/// Makes `description` the target of all in `module`.
pub fn attach_target(module: &mut Module, description: &Description) {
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
    module.body.set_attr(top, TARGET_DESCRIPTION, to_attr(cx, &rest));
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
