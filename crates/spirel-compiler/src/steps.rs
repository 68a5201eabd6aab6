//! What `compile` does, as one list of named passes.

use spirel_codegen::passes as codegen;
use spirel_dialects::affine::LOWER_AFFINE;
use spirel_ir::pass::{OptionKind, Options, Pass, PassOption, Pipeline};
use spirel_tensor::passes as tensor;

use crate::workgroup::WorkgroupSize;
use crate::{annotate, convert, finish, gather, limits, target};

// Where a step runs. Neighbours with one scope are a group, which one thread runs on one op.
const PROGRAM: &[&str] = &[];
const KERNELS: &[&str] = &["gpu.module"];
const EACH_KERNEL: &[&str] = &["gpu.module", "gpu.func"];
const SPIRV: &[&str] = &["spirv.module"];

/// The steps of `compile`, in order.
pub fn steps(settings: &Settings) -> Vec<Step> {
    [launch_steps(settings, false), kernel_steps(settings, false)].concat()
}

/// The later of those steps, which make one `spirv.module` of the `gpu.func`s.
pub fn kernel_steps(settings: &Settings, has_host: bool) -> Vec<Step> {
    let kernel = settings.kernel.unwrap_or_default();
    let size = settings.workgroup_size.map(|[x, y, z]| format!("{x},{y},{z}"));
    let size = size.as_deref().unwrap_or_default();
    vec![
        Step::new(PROGRAM, &gather::GATHER_KERNELS)
            .with("kernel", kernel)
            .with("workgroup-size", size),
        // Reduce each kernel to what SPIR-V can express.
        Step::new(EACH_KERNEL, &codegen::LOWER_INTERFACE)
            .with_flag("push-constants", settings.push_constants)
            .with_flag("host", has_host),
        Step::new(EACH_KERNEL, &LOWER_AFFINE),
        Step::new(EACH_KERNEL, &codegen::STRUCTURE_CONTROL_FLOW),
        Step::new(EACH_KERNEL, &codegen::EMULATE_SUBGROUPS),
        Step::new(EACH_KERNEL, &codegen::FOLD_ALLOCATION_SIZES),
        Step::new(EACH_KERNEL, &codegen::EXPOSE_LANES),
        Step::new(EACH_KERNEL, &codegen::UNROLL_LOOPS).only_if(settings.optimize),
        Step::new(EACH_KERNEL, &codegen::LEGALIZE_VECTORS),
        Step::new(EACH_KERNEL, &codegen::EXPAND_COMPLEX),
        Step::new(EACH_KERNEL, &codegen::FLATTEN_MEMREFS),
        Step::new(EACH_KERNEL, &codegen::EMULATE_MATRICES),
        Step::new(EACH_KERNEL, &codegen::ALLOW_FAST_MATH).only_if(settings.fast_math),
        Step::new(EACH_KERNEL, &codegen::DEMOTE_DOUBLES).only_if(settings.f64_as_f32),
        Step::new(EACH_KERNEL, &codegen::EXPAND_MATH),
        Step::new(EACH_KERNEL, &codegen::EMULATE_NARROW_TYPES),
        Step::new(EACH_KERNEL, &codegen::EMULATE_WIDE_INTEGERS),
        Step::new(EACH_KERNEL, &codegen::EMULATE_ATOMICS),
        Step::new(EACH_KERNEL, &codegen::SIMPLIFY).with_flag("optimize", settings.optimize),
        Step::new(EACH_KERNEL, &codegen::FORM_DOT_PRODUCTS).only_if(settings.optimize),
        Step::new(EACH_KERNEL, &codegen::COALESCE_ACCESSES).only_if(settings.optimize),
        Step::new(EACH_KERNEL, &codegen::HIDE_ZEROS).only_if(!settings.fast_math),
        Step::new(EACH_KERNEL, &codegen::RECORD_WRITES),
        Step::new(EACH_KERNEL, &limits::CHECK_LIMITS),
        Step::new(KERNELS, &codegen::DECLARE_GLOBALS),
        // Convert, and complete the module. A hand-written one joins here.
        Step::new(PROGRAM, &convert::CONVERT_KERNELS),
        Step::new(SPIRV, &finish::BIND_ENTRY_POINTS).with("workgroup-size", size),
        Step::new(SPIRV, &finish::PRESERVE_FLOATS).only_if(!settings.fast_math),
        Step::new(SPIRV, &finish::FIT_OPENCL),
        Step::new(SPIRV, &finish::FIT_WEBGPU),
        Step::new(SPIRV, &finish::DECLARE_REQUIREMENTS),
        Step::new(SPIRV, &finish::CHECK_WRITTEN),
    ]
}

/// The first of those steps, which leave host code on buffers that launches `gpu.func`s.
/// `has_host` says that this code will run, where `compile` keeps only the kernels.
pub fn launch_steps(settings: &Settings, has_host: bool) -> Vec<Step> {
    vec![
        Step::new(PROGRAM, &target::SET_TARGET)
            .with("target", settings.target)
            .with("kernel", settings.kernel.unwrap_or_default()),
        Step::new(PROGRAM, &tensor::DECOMPOSE),
        Step::new(PROGRAM, &tensor::FUSE).only_if(settings.optimize),
        Step::new(PROGRAM, &tensor::BUFFERIZE),
        Step::new(PROGRAM, &tensor::PARALLELIZE),
        Step::new(PROGRAM, &tensor::CHOOSE_LAUNCHES).with_flag("host", has_host),
        Step::new(PROGRAM, &tensor::FOLD_CONSTANTS).only_if(settings.optimize && has_host),
        Step::new(PROGRAM, &tensor::SPLIT_REDUCTIONS).with_flag("optimize", settings.optimize),
        Step::new(PROGRAM, &tensor::FIT_BINDINGS).with_flag("host", has_host),
        Step::new(PROGRAM, &tensor::OUTLINE_LOOPS),
        Step::new(PROGRAM, &tensor::SCHEDULE).with_flag("optimize", settings.optimize),
        Step::new(PROGRAM, &tensor::OUTLINE_LAUNCHES),
        Step::new(PROGRAM, &annotate::ANNOTATE_KERNELS).with_flag("host", has_host),
        Step::new(PROGRAM, &tensor::SHARE_ARENAS).only_if(has_host),
    ]
}

/// What a user can choose. The options of `--spirel-compile` say what each means.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// A name or a file; empty for what the module says.
    pub target: &'a str,
    pub kernel: Option<&'a str>,
    /// Each number must be positive and fit an `i32`.
    pub workgroup_size: Option<WorkgroupSize>,
    pub optimize: bool,
    pub fast_math: bool,
    pub f64_as_f32: bool,
    pub push_constants: bool,
}

pub(crate) static COMPILE: Pass = Pass {
    options: &[
        target::TARGET_OPTION,
        gather::KERNEL_OPTION,
        gather::WORKGROUP_SIZE_OPTION,
        PassOption::new("optimize", OptionKind::Flag, "true", "Without this, it is as `-O0`."),
        PassOption::new("fast-math", OptionKind::Flag, "false", "As `--fast-math`."),
        PassOption::new("f64-as-f32", OptionKind::Flag, "false", "As `--f64-as-f32`."),
        PassOption::new("push-constants", OptionKind::Flag, "false", "As `--push-constants`."),
    ],
    ..Pass::list(
        "spirel-compile",
        "Runs the steps of `spirel compile`, and leaves one `spirv.module`.",
        |options, pipeline| {
            let settings = Settings {
                target: options.text("target"),
                kernel: Some(options.text("kernel")).filter(|name| !name.is_empty()),
                workgroup_size: options.size("workgroup-size"),
                optimize: options.flag("optimize"),
                fast_math: options.flag("fast-math"),
                f64_as_f32: options.flag("f64-as-f32"),
                push_constants: options.flag("push-constants"),
            };
            for step in steps(&settings) {
                step.add_to(pipeline);
            }
        },
    )
};

/// One pass, with its options and the ops that it runs on.
#[derive(Clone)]
pub struct Step {
    scope: &'static [&'static str],
    pass: &'static Pass,
    options: Options,
    /// A step that the settings leave out keeps its place, so that a user's pass can name it.
    is_enabled: bool,
}

/// The pipeline that runs `steps` on a `builtin.module`.
pub fn pipeline(steps: impl IntoIterator<Item = Step>) -> Pipeline {
    let mut pipeline = Pipeline::default();
    for step in steps {
        step.add_to(&mut pipeline);
    }
    pipeline
}

impl Step {
    pub fn name(&self) -> &'static str {
        self.pass.name
    }

    fn new(scope: &'static [&'static str], pass: &'static Pass) -> Self {
        Self { scope, pass, options: Options::defaults(pass), is_enabled: true }
    }

    fn with(mut self, option: &str, value: &str) -> Self {
        self.options.set(option, Some(value)).expect("the settings are checked");
        self
    }

    fn with_flag(self, option: &str, value: bool) -> Self {
        self.with(option, if value { "true" } else { "false" })
    }

    fn only_if(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    fn add_to(self, pipeline: &mut Pipeline) {
        if self.is_enabled {
            pipeline.push(self.scope, self.pass, self.options);
        }
    }
}
