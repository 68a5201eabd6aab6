//! The passes that tell GPU modules and kernels what they are compiled for.

use regex_lite::Regex;
use spirel_dialects::gpu;
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::Capability;
use spirel_ir::nearest_name;
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::prelude::*;
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnvAttr, Vce, known_extensions};

pub static ATTACH_TARGET: Pass = Pass {
    options: &[
        PassOption::new(
            "module",
            OptionKind::Text,
            "",
            "A regular expression that a module's name must match.",
        ),
        PassOption::new("ver", OptionKind::Text, "v1.0", "The version of SPIR-V."),
        PassOption::new("caps", OptionKind::List, "", "The capabilities."),
        PassOption::new("exts", OptionKind::List, "", "The extensions."),
        PassOption::new(
            "client_api",
            OptionKind::Text,
            "Unknown",
            "The client API, such as `Vulkan`.",
        ),
        PassOption::new("vendor", OptionKind::Text, "Unknown", "The maker of the device."),
        PassOption::new(
            "device_type",
            OptionKind::Text,
            "Unknown",
            "The kind of device, such as `DiscreteGPU`.",
        ),
        PassOption::new("device_id", OptionKind::Number, "", "The vendor's number for the device."),
    ],
    ..Pass::new(
        "spirv-attach-target",
        "Adds a `#spirv.target_env` to the targets of each `gpu.module`.",
        attach_target,
    )
};

pub static SET_ENTRY_POINT_ABI: Pass = Pass {
    aliases: &["test-spirv-entry-point-abi"],
    anchor: Some("gpu.module"),
    options: &[
        PassOption::new(
            "workgroup-size",
            OptionKind::List,
            "",
            "The sizes along x, y and z; 1 where left out.",
        ),
        PassOption::new("subgroup-size", OptionKind::Number, "", "The size of a subgroup."),
        PassOption::new(
            "target-width",
            OptionKind::Number,
            "",
            "The width of the floats that keep signed zeros, infinities and NaNs.",
        ),
    ],
    ..Pass::new(
        "spirv-entry-point-abi",
        "Gives a `spirv.entry_point_abi` to each kernel that has none.",
        set_entry_point_abi,
    )
};

fn bad_option(run: &PassRun, option: &str, fault: impl std::fmt::Display) -> Diagnostic {
    run.op().loc().error(format!("the option `{option}` {fault}"))
}

fn unknown<'a>(
    run: &PassRun,
    option: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    let advice = nearest_name(name, known).map(|nearest| format!("; did you mean `{nearest}`?"));
    bad_option(run, option, format!("has the unknown value `{name}`{}", advice.unwrap_or_default()))
}

fn enumerant<E: Enumeration>(run: &PassRun, option: &str, name: &str) -> Result<E> {
    let names = E::DEF.cases().map(|case| case.0);
    E::DEF.value_of(name).map(E::from_bits).ok_or_else(|| unknown(run, option, name, names))
}

fn chosen<E: Enumeration>(run: &PassRun, option: &str) -> Result<E> {
    enumerant(run, option, run.options.text(option))
}

fn described_target(run: &PassRun) -> Result<Attr> {
    let cx = run.cx;
    let options = run.options;
    let capabilities: Result<Vec<Capability>> =
        options.list("caps").map(|name| enumerant(run, "caps", name)).collect();
    if let Some(name) =
        options.list("exts").find(|&name| known_extensions().all(|known| known != name))
    {
        return Err(unknown(run, "exts", name, known_extensions()));
    }
    let vce = Vce::of(cx, chosen(run, "ver")?, capabilities?, options.list("exts"));
    let api = chosen(run, "client_api")?;
    let vendor = chosen(run, "vendor")?;
    let device = chosen(run, "device_type")?;
    let id = options.text("device_id").parse().ok();
    Ok(TargetEnvAttr::make(
        cx,
        vce,
        api,
        vendor,
        device,
        id,
        spirel_spirv::ResourceLimits::least(cx),
    ))
}

fn attach_target(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let target = described_target(run)?;
    let pattern = Regex::new(run.options.text("module"))
        .map_err(|fault| bad_option(run, "module", format!("is no regular expression: {fault}")))?;
    let body = run.body();
    for op in body.all_ops() {
        let Some(module) = body.op(op).cast::<gpu::Module>() else { continue };
        let mut targets = AttrList::from_slice(module.targets().unwrap_or_default());
        if pattern.is_match(module.sym_name().as_str(cx).unwrap_or_default())
            && !targets.contains(&target)
        {
            targets.push(target);
            body.set_prop(op, gpu::Module::PROPS.targets, Some(&targets[..]));
        }
    }
    Ok(())
}

fn set_entry_point_abi(run: &mut PassRun) -> Result {
    let mut sizes = [1; 3];
    for (axis, text) in run.options.list("workgroup-size").enumerate() {
        let size = text.parse::<i32>().ok().filter(|&size| size > 0 && axis < sizes.len());
        let size = size.ok_or_else(|| {
            bad_option(run, "workgroup-size", "takes up to three positive numbers")
        })?;
        sizes[axis] = size.into();
    }
    let stated = |option| Some(run.options.number(option)).filter(|&number| number != 0);
    let abi =
        EntryPointAbi::make(run.cx, Some(&sizes), stated("subgroup-size"), stated("target-width"));
    let body = run.body();
    for op in body.all_ops() {
        if body
            .op(op)
            .cast::<gpu::Func>()
            .is_some_and(|it| it.is_kernel() && it.attr(ENTRY_POINT_ABI).is_none())
        {
            body.set_attr(op, ENTRY_POINT_ABI, Some(abi));
        }
    }
    Ok(())
}
