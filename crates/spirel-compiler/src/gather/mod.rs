//! Finds what there is to compile, and leaves it in one module.

mod kernels;
mod written;

use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::{Body, Builder, Context, Diagnostic, Loc, Module, Op, OpState, Result};
use spirel_spirv::{self as spirv, TargetEnv};

pub(crate) use self::kernels::SOURCE;
use self::kernels::{Selection, merge_kernels};
use self::written::link_written;
use crate::workgroup::Launches;

pub(crate) const KERNEL_OPTION: PassOption =
    PassOption::new("kernel", OptionKind::Text, "", "Only the kernel `name`, or `module::name`.");

pub(crate) const WORKGROUP_SIZE_OPTION: PassOption = PassOption::new(
    "workgroup-size",
    OptionKind::Size,
    "",
    "The workgroup size of all kernels, whatever the module says.",
);

pub(crate) static GATHER_KERNELS: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[KERNEL_OPTION, WORKGROUP_SIZE_OPTION],
    ..Pass::new(
        "spirel-gather-kernels",
        "Leaves one `gpu.module` with each kernel, its calls inlined, once for each workgroup size that it needs. If there are `spirv.module`s, it links those instead. Host code goes.",
        gather,
    )
};

fn gather(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let launches = Launches::of(run.op());
    let mut found = Found::default();
    found.take_from(run.body());
    let gathered = if found.written.is_empty() {
        let selection = Selection {
            kernel: Some(run.options.text("kernel")).filter(|name| !name.is_empty()),
            workgroup_size: run.options.size("workgroup-size"),
            launches: &launches,
        };
        merge_kernels(cx, found.kernels, &selection)?
    } else {
        link_written(cx, found.written, &TargetEnv::of(run))?
    };
    *run.body() = body_with(cx, gathered);
    Ok(())
}

/// The modules of device code, taken out of the program.
#[derive(Default)]
struct Found {
    kernels: Vec<Module>,
    written: Vec<Module>,
}

impl Found {
    fn take_from(&mut self, module: &mut Body) {
        let members = module.entry().into_iter().flat_map(|block| block.ops());
        let members: Vec<Op> = members.map(|op| op.id).collect();
        for member in members {
            match module.op(member).kind() {
                gpu::Module::KIND => self.kernels.push(module.lend(member)),
                spirv::Module::KIND => self.written.push(module.lend(member)),
                ModuleOp::KIND => self.take_from(module.nested_mut(member)),
                _ => {}
            }
        }
    }
}

/// Whether the kernel `module::name` is the `wanted` one. If none is named, all are.
pub fn is_selected(wanted: Option<&str>, module: &str, name: &str) -> bool {
    let Some(wanted) = wanted else { return true };
    let unqualified = wanted.strip_prefix(module).and_then(|rest| rest.strip_prefix("::"));
    wanted == name || unqualified == Some(name)
}

pub(crate) fn no_kernel(wanted: Option<&str>) -> Diagnostic {
    Loc::UNKNOWN.error(match wanted {
        Some(name) => format!("there is no kernel `{name}`"),
        None => {
            "there is no kernel: no `gpu.func`, `gpu.launch`, parallel loop or entry point".into()
        }
    })
}

/// `module` itself if it is a `builtin.module`, or else one that holds it. The steps run on that.
pub fn in_builtin_module(module: Module) -> Module {
    if module.op().kind() == ModuleOp::KIND {
        return module;
    }
    let cx = module.cx().clone();
    let mut outer = Module::empty(&cx);
    *outer.contents_mut() = body_with(&cx, module);
    outer
}

/// The body of a module whose only member is the op of `member`.
fn body_with(cx: &Context, member: Module) -> Body {
    let mut body = Body::new(cx);
    let root = body.add_root();
    let block = body.add_block(root);
    insert_module(&mut Builder::at_end(cx, &mut body, block), member);
    body
}

/// Moves the op of `module` to where `b` stands, without copying what is in it.
pub(crate) fn insert_module(b: &mut Builder, mut module: Module) {
    let op = module.op();
    let id = op.id;
    let mut state = OpState::of(op);
    state.nested = module.body.replace_nested(id, None);
    b.insert(&mut state);
}
