//! Tells each kernel what only its launches show: which of its buffers may be the same memory, how
//! much dynamic shared memory it gets, and whether it may have too many workgroups for a dispatch.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_codegen::interface::{ANY_GRID, LAUNCHED_BYTES};
use spirel_dialects::gpu;
use spirel_ir::builtin::{ModuleOp, UnrealizedCast};
use spirel_ir::grammar::Decoration;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Attr, Body, Context, Op, OpRef, Trait, Type, Value};
use spirel_spirv::with_decoration;
use spirel_tensor::DESCRIPTION;

/// What every Vulkan device allows along each axis.
const MOST_WORKGROUPS: i64 = 65_535;

pub(crate) static ANNOTATE_KERNELS: Pass = Pass {
    options: &[PassOption::new(
        "host",
        OptionKind::Flag,
        "false",
        "Host code will run, so a kernel whose grid may be too large for one dispatch gets `spirel.any_grid`.",
    )],
    anchor: Some("builtin.module"),
    ..Pass::new(
        "spirel-annotate-kernels",
        "Marks as `Aliased` the arguments for which a launch may pass the same memory, and notes the size of dynamic shared memory where all launches give one constant.",
        |run| {
            let has_host = run.options.flag("host");
            annotate(run.cx, run.body(), has_host);
            Ok(())
        },
    )
};

/// What the launches of one kernel have in common.
struct Facts {
    aliased: FxHashSet<usize>,
    shared_bytes: Option<i64>,
    has_small_grid: bool,
}

/// Where the memory of a memref comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Memory that no other value of the function has.
    Own(Value),
    Global(Attr),
    /// An argument of a function that others in the module call.
    Passed,
    Unknown,
}

fn annotate(cx: &Context, module: &mut Body, has_host: bool) {
    let members = |module: &Body, kind| -> Vec<Op> {
        let ops = module.entry().into_iter().flat_map(|block| block.ops());
        ops.filter(|op| op.kind() == kind).map(|op| op.id).collect()
    };
    for inner in members(module, ModuleOp::KIND) {
        annotate(cx, module.nested_mut(inner), has_host);
    }
    let facts = gather_facts(module);
    if facts.is_empty() && !has_host {
        return;
    }
    for holder in members(module, gpu::Module::KIND) {
        let module_name = gpu::Module(module.op(holder)).sym_name();
        let kernels = module.nested_mut(holder);
        for kernel in members(kernels, gpu::Func::KIND) {
            let function = gpu::Func(kernels.op(kernel));
            let facts = facts.get(&[module_name, function.sym_name()]);
            // The kernels that the compiler makes spread a long loop over two axes themselves.
            let is_small = facts.is_some_and(|facts| facts.has_small_grid)
                || function.attr(DESCRIPTION).is_some();
            if has_host && !is_small {
                kernels.set_attr(kernel, ANY_GRID, Some(Attr::UNIT));
            }
            if let Some(facts) = facts {
                facts.write(cx, kernels, kernel);
            }
        }
    }
}

/// By the names of the `gpu.module` and the kernel.
fn gather_facts(module: &Body) -> FxHashMap<[Attr; 2], Facts> {
    let members = module.entry().into_iter().flat_map(|block| block.ops());
    let mut called = FxHashSet::default();
    let mut launches = Vec::new();
    for function in members.filter(|op| op.has(Trait::FunctionLike)) {
        function.walk_deep(&mut |op| {
            called.extend(op.called_symbol());
            launches.extend(op.cast::<gpu::LaunchFunc>().map(|launch| (function, launch)));
        });
    }

    let mut all = FxHashMap::<_, Facts>::default();
    for (function, launch) in launches {
        let &[holder, kernel] = launch.kernel() else { continue };
        let body = launch.body;
        let shared_bytes = launch.dynamic_shared_memory_size().and_then(|it| body.constant_int(it));
        let facts = (all.entry([holder, kernel])).or_insert_with(|| Facts {
            aliased: FxHashSet::default(),
            shared_bytes,
            has_small_grid: true,
        });
        facts.shared_bytes = shared_bytes.filter(|_| facts.shared_bytes == shared_bytes);
        let is_small =
            |count: Value| body.constant_int(count).is_some_and(|it| it <= MOST_WORKGROUPS);
        facts.has_small_grid &= launch.grid_size().into_iter().all(is_small);

        let is_called = function.symbol_name().is_some_and(|name| called.contains(&name));
        let origins: Vec<(usize, Origin)> = (launch.kernel_operands().iter().enumerate())
            .filter(|&(_, &operand)| body.ty(operand).is_memref(body.cx()))
            .map(|(position, &operand)| (position, Origin::of(body, operand, is_called)))
            .collect();
        for &(position, origin) in &origins {
            if origins.iter().any(|&(at, other)| at != position && origin.may_be(other)) {
                facts.aliased.insert(position);
            }
        }
    }
    all
}

impl Origin {
    /// A caller from outside passes distinct arrays.
    fn of(body: &Body, memref: Value, is_called: bool) -> Self {
        let mut root = body.alias_root(memref);
        while let Some(&[source]) =
            body.defined_by::<UnrealizedCast>(root).map(|op| op.0.operands())
        {
            root = body.alias_root(source);
        }
        let is_parameter = body.entry().is_some_and(|entry| entry.arguments().contains(&root));
        match body.defining_op(root) {
            None if is_parameter && is_called => Self::Passed,
            None if is_parameter => Self::Own(root),
            Some(op) if op.has(Trait::Allocates) => Self::Own(root),
            other => other.and_then(OpRef::global_name).map_or(Self::Unknown, Self::Global),
        }
    }

    fn may_be(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Passed, Self::Global(_)) | (Self::Global(_), Self::Passed) => true,
            _ => self == other,
        }
    }
}

impl Facts {
    fn write(&self, cx: &Context, module: &mut Body, kernel: Op) {
        if let Some(bytes) = self.shared_bytes {
            module.set_attr(kernel, LAUNCHED_BYTES, Some(cx.int(Type::I64, bytes)));
        }
        if self.aliased.is_empty() {
            return;
        }
        let function = gpu::Func(module.op(kernel));
        let attrs = |position| match function.argument_attrs(position) {
            attrs if self.aliased.contains(&position) => {
                with_decoration(cx, attrs, Decoration::Aliased)
            }
            attrs => attrs,
        };
        let attrs: Vec<Attr> = (0..function.arguments().len()).map(attrs).collect();
        module.set_prop(kernel, gpu::Func::PROPS.arg_attrs, Some(&attrs));
    }
}
