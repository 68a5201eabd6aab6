//! Gathers the kernels of all `gpu.module`s in one, each prepared for lowering on a thread.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_codegen::{NativeWidths, Options, prepare, structure_function};
use spirel_dialects::{func, gpu};
use spirel_ir::grammar::Capability;
use spirel_ir::types::TypeList;
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, OpState, Result, Trait, ensure};
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnv};
use spirel_transforms::inline_calls;

use super::Compiler;
use super::globals::Globals;
use super::interface::{Convention, Interface};
use super::search::{Contents, Size};
use crate::reflect::Kernel;

/// The symbols of the output.
#[derive(Default)]
pub(super) struct Names {
    taken: FxHashSet<Attr>,
    suffixes: FxHashMap<Attr, usize>,
}

impl Names {
    /// `name`, or that with a number after it if it is taken.
    pub fn claim(&mut self, cx: &Context, name: Attr) -> Attr {
        let mut candidate = name;
        while !self.taken.insert(candidate) {
            let suffix = self.suffixes.entry(name).and_modify(|suffix| *suffix += 1).or_insert(1);
            candidate = cx.string(&format!("{}_{suffix}", text(cx, name)));
        }
        candidate
    }
}

pub(super) fn text(cx: &Context, name: Attr) -> String {
    String::from_utf8_lossy(name.as_bytes(cx).unwrap_or_default()).into_owned()
}

/// One entry point to be.
struct Job {
    unit: usize,
    function: Op,
    entry_point: Attr,
    size: Size,
    body: Box<Body>,
}

impl Compiler {
    pub(super) fn selects(&self, module: &str, name: &str) -> bool {
        let qualified = |wanted: &str| {
            wanted.strip_prefix(module).and_then(|rest| rest.strip_prefix("::")) == Some(name)
        };
        self.kernel.as_deref().is_none_or(|wanted| wanted == name || qualified(wanted))
    }

    /// The body of a `gpu.module` that has the prepared kernels, and their description.
    pub(super) fn prepare_kernels(
        &self,
        cx: &Context,
        mut contents: Contents,
        target: &TargetEnv,
    ) -> Result<(Body, Vec<Kernel>)> {
        let mut names = Names::default();
        let mut jobs = Vec::new();
        for unit in 0..contents.units.len() {
            self.take_kernels(cx, &mut contents, unit, &mut names, &mut jobs)?;
        }
        let sources: Vec<_> = contents
            .units
            .iter()
            .filter_map(|unit| Some((unit.module.op(), unit.module.op().nested()?)))
            .collect();

        let is_vulkan = !target.allows(Capability::Kernel);
        let widths = NativeWidths {
            int8: target.allows(Capability::Int8),
            int16: target.allows(Capability::Int16),
        };
        let options =
            Options { optimize: self.optimize, fast_math: self.fast_math, is_vulkan, widths };
        let convention = match (is_vulkan, self.push_constants) {
            (false, _) => Convention::Parameters,
            (true, true) => Convention::PushConstants,
            (true, false) => Convention::Bindings,
        };
        let weight = jobs.iter().map(|job| job.body.weight()).sum();
        let prepared = cx.map_parallel(jobs, weight, |mut job: Job| {
            let mut interface = Interface::build(
                cx,
                sources[job.unit].1.op(job.function),
                &mut job.body,
                convention,
            )?;
            prepare(cx, &mut job.body, options)?;
            interface.find_writes(&job.body);
            Ok((job, interface))
        });

        let mut output = Body::new(cx);
        let mut described = Vec::new();
        let root = output.add_root();
        let block = output.add_block(root);
        let b = &mut Builder::at_end(cx, &mut output, block);
        let mut globals: Vec<_> = sources.iter().map(|(_, body)| Globals::of(body)).collect();
        for outcome in prepared {
            let (mut job, interface): (Job, Interface) = outcome?;
            let module = sources[job.unit].0;
            let function = sources[job.unit].1.op(job.function);
            globals[job.unit].import(b, &mut names, &mut job.body)?;
            let mut kernel = spirel_words::describe::kernel(
                &text(cx, gpu::Module(module).sym_name()),
                &text(cx, gpu::Func(function).sym_name()),
                job.size,
            );
            kernel.entry_point = text(cx, job.entry_point);
            kernel.push_constant_bytes = interface.push_constant_bytes;
            kernel.arguments = interface.described;
            described.push(kernel);
            define_kernel(b, function, job, &interface.attrs);
        }
        Ok((output, described))
    }

    /// Adds a job for each chosen kernel of a module, and each workgroup size that it needs.
    fn take_kernels(
        &self,
        cx: &Context,
        contents: &mut Contents,
        unit: usize,
        names: &mut Names,
        jobs: &mut Vec<Job>,
    ) -> Result {
        let module = gpu::Module(contents.units[unit].module.op());
        let module_name = text(cx, module.sym_name());
        let mut kernels = Vec::new();
        let mut helpers = Vec::new();
        for op in module.contents().block().ops().filter(|op| op.has(Trait::FunctionLike)) {
            match op.cast::<gpu::Func>().filter(|function| function.is_kernel()) {
                Some(kernel) if self.selects(&module_name, &text(cx, kernel.sym_name())) => {
                    let is_text =
                        kernel.sym_name().as_str(cx).is_some_and(|name| !name.contains('\0'));
                    ensure!(
                        is_text,
                        kernel,
                        "needs a name of UTF-8 with no NUL in it, as an entry point does"
                    );
                    let sizes = self.workgroup_size.map_or_else(
                        || contents.workgroup_sizes(module.sym_name(), kernel),
                        |size| Ok([size].into()),
                    )?;
                    kernels.push((op.id, kernel.sym_name(), sizes));
                }
                Some(_) => {}
                None => helpers.extend(op.cast::<func::Func>().map(|_| op.id)),
            }
        }
        let body = contents.units[unit].module.contents_mut();
        for &helper in &helpers {
            let results = body
                .op(helper)
                .signature()
                .map(|signature| signature.results.clone())
                .unwrap_or_default();
            structure_function(cx, body.nested_mut(helper), func::Return::DEF, &results)?;
        }
        if !helpers.is_empty() {
            inline_calls(
                cx,
                body,
                &kernels.iter().map(|kernel| kernel.0).collect::<Vec<_>>(),
                true,
            )?;
        }
        for (function, name, sizes) in kernels {
            let bodies = body
                .replace_nested(function, None)
                .into_iter()
                .flat_map(|body| std::iter::repeat_n(body, sizes.len()));
            jobs.extend(bodies.zip(&sizes).map(|(body, &size)| Job {
                unit,
                function,
                entry_point: names.claim(cx, name),
                size,
                body,
            }));
        }
        Ok(())
    }
}

fn define_kernel(b: &mut Builder, original: OpRef, job: Job, argument_attrs: &[Attr]) {
    let cx = b.cx;
    let mut state = OpState::new(gpu::Func::DEF, original.loc());
    let inputs: TypeList =
        job.body.entry().into_iter().flat_map(|entry| entry.argument_types()).collect();
    let stated = original.attr(ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::get(cx, abi));
    let (subgroup_size, width) =
        stated.map_or((None, None), |abi| (abi.subgroup_size(), abi.target_width()));
    let abi = EntryPointAbi::make(cx, Some(&job.size.map(i64::from)), subgroup_size, width);
    state.set(cx, gpu::Func::PROPS.function_type, cx.function_type(&inputs, &[]));
    state.set(cx, gpu::Func::PROPS.arg_attrs, Some(argument_attrs));
    state.attrs = cx.dict([
        cx.named("sym_name", job.entry_point),
        cx.named(gpu::KERNEL_ATTR, Attr::UNIT),
        cx.named(ENTRY_POINT_ABI, abi),
    ]);
    state.nested = Some(job.body);
    b.insert(&mut state);
}
