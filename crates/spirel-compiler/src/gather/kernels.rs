//! Moves the kernels of all `gpu.module`s into one, with the globals that they use.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirel_codegen::interface::{ANY_GRID, LAUNCHED_BYTES};
use spirel_codegen::structure_function;
use spirel_dialects::{func, gpu, memref};
use spirel_ir::{
    Attr, Body, Builder, Context, Module, Op, OpRef, OpState, Position, Result, SymbolTable, ensure,
};
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi};
use spirel_transforms::inline_calls;

use super::{is_selected, no_kernel};
use crate::workgroup::{Launches, WorkgroupSize};

/// The attribute of a gathered kernel that holds the names of its first module and of itself.
pub(crate) const SOURCE: &str = "spirel.source";

/// Which kernels to compile, and for which sizes.
pub(super) struct Selection<'a> {
    pub kernel: Option<&'a str>,
    pub workgroup_size: Option<WorkgroupSize>,
    pub launches: &'a Launches,
}

struct Selected {
    function: Op,
    /// It gets an entry point for each.
    sizes: SmallVec<[WorkgroupSize; 1]>,
}

/// The one `gpu.module` that has the selected kernels of `sources`.
pub(super) fn merge_kernels(
    cx: &Context,
    mut sources: Vec<Module>,
    selection: &Selection,
) -> Result<Module> {
    let mut merged = Body::new(cx);
    let root = merged.add_root();
    let block = merged.add_block(root);
    let b = &mut Builder::at_end(cx, &mut merged, block);
    let mut names = Names::default();

    let mut moved_from_each = Vec::with_capacity(sources.len());
    for source in &mut sources {
        let module_name = gpu::Module(source.op()).sym_name();
        let selected = selection.kernels_of(gpu::Module(source.op()))?;
        let source = source.contents_mut();
        inline_helpers(cx, source, &selected)?;
        let mut moved = Vec::with_capacity(selected.len());
        for Selected { function, sizes } in selected {
            let body = source.replace_nested(function, None).expect("a kernel is isolated");
            let original = gpu::Func(source.op(function));
            // The last size gets the body itself, and only the others need a copy.
            for (body, &size) in std::iter::repeat_n(body, sizes.len()).zip(&sizes) {
                let entry_point = names.claim(cx, original.sym_name());
                let mut state = entry_point_state(original, module_name, entry_point, size);
                state.nested = Some(body);
                moved.push(b.insert(&mut state));
            }
        }
        moved_from_each.push(moved);
    }
    let Some(first) = b.block(block).first() else { return Err(no_kernel(selection.kernel)) };
    let loc = first.loc();

    // Globals get their names last, so that no kernel gives way to one.
    b.position = Position::before(first);
    for (source, moved) in sources.iter_mut().zip(&moved_from_each) {
        copy_globals(b, &mut names, source.contents_mut(), moved);
    }

    let mut state = OpState::new(gpu::Module::DEF, loc);
    state.set(cx, gpu::Module::PROPS.sym_name, cx.string("kernels"));
    state.nested = Some(Box::new(merged));
    Ok(Module::build(cx, |b| _ = b.insert(&mut state)))
}

impl Selection<'_> {
    fn kernels_of(&self, module: gpu::Module) -> Result<Vec<Selected>> {
        let cx = module.cx();
        let module_name = module.sym_name().as_str(cx).unwrap_or_default();
        let functions = module.contents().block().ops().filter_map(OpRef::cast::<gpu::Func>);
        let mut selected = Vec::new();
        for kernel in functions.filter(|function| function.is_kernel()) {
            // Bytes that are no text match no name that a user can give.
            let name = kernel.sym_name().as_str(cx);
            if !is_selected(self.kernel, module_name, name.unwrap_or_default()) {
                continue;
            }
            ensure!(
                name.is_some_and(|name| !name.contains('\0')),
                kernel,
                "needs a name of UTF-8 with no NUL in it, as an entry point does"
            );
            let sizes = match self.workgroup_size {
                Some(size) => [size].into(),
                None => self.launches.workgroup_sizes(module.sym_name(), kernel)?,
            };
            selected.push(Selected { function: kernel.id, sizes });
        }
        Ok(selected)
    }
}

fn inline_helpers(cx: &Context, module: &mut Body, selected: &[Selected]) -> Result {
    let members = module.entry().into_iter().flat_map(|block| block.ops());
    let helpers: Vec<Op> =
        members.filter(|op| op.kind() == func::Func::KIND).map(|op| op.id).collect();
    if helpers.is_empty() {
        return Ok(());
    }
    // A helper of one block can be inlined anywhere, in the body of a loop too.
    for helper in helpers {
        let signature = module.op(helper).signature().expect("a function has a signature");
        let results = signature.results.clone();
        structure_function(cx, module.nested_mut(helper), func::Return::DEF, &results)?;
    }
    let kernels: Vec<Op> = selected.iter().map(|kernel| kernel.function).collect();
    inline_calls(cx, module, &kernels, true)
}

/// `original` under its name in the binary, with `size` as the only word on its workgroups.
fn entry_point_state(
    original: gpu::Func,
    module_name: Attr,
    entry_point: Attr,
    size: WorkgroupSize,
) -> OpState {
    let cx = original.cx();
    let stated = original.attr(ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::get(cx, abi));
    let abi = EntryPointAbi::make(
        cx,
        Some(&size.map(i64::from)),
        stated.and_then(EntryPointAbi::subgroup_size),
        stated.and_then(EntryPointAbi::target_width),
    );
    let kept =
        [gpu::WORKGROUP_ATTRIBUTIONS_ATTR, spirel_codegen::COALESCE, LAUNCHED_BYTES, ANY_GRID]
            .into_iter();
    let kept = kept.filter_map(|name| Some(cx.named(name, original.attr(name)?)));
    let attrs = [
        cx.named("sym_name", entry_point),
        cx.named(gpu::KERNEL_ATTR, Attr::UNIT),
        cx.named(ENTRY_POINT_ABI, abi),
        cx.named(SOURCE, cx.array([module_name, original.sym_name()])),
    ];

    let mut state = OpState::of(original.0);
    state.attrs = cx.dict(attrs.into_iter().chain(kept));
    state.set(cx, gpu::Func::PROPS.known_block_size, None);
    state
}

/// Copies to where `b` stands the globals of `source` that `kernels` use, and points the kernels
/// at the copies.
fn copy_globals(b: &mut Builder, names: &mut Names, source: &Body, kernels: &[Op]) {
    if source.all_of::<memref::Global>().next().is_none() {
        return;
    }
    let cx = b.cx;
    let symbols = SymbolTable::of(source);
    let mut new_names = FxHashMap::<Attr, Attr>::default();
    for &kernel in kernels {
        let uses = b.nested_mut(kernel).all_of::<memref::GetGlobal>();
        let uses: Vec<(Op, Attr)> = uses.map(|op| (op.id, op.name())).collect();
        for (op, old_name) in uses {
            let new_name = *new_names.entry(old_name).or_insert_with(|| {
                let global = symbols.lookup(source, old_name).expect("the reference is verified");
                let new_name = names.claim(cx, old_name);
                let mut state = OpState::of(global);
                state.set(cx, memref::Global::PROPS.sym_name, new_name);
                b.insert(&mut state);
                new_name
            });
            b.nested_mut(kernel).set_prop(op, memref::GetGlobal::PROPS.name, new_name);
        }
    }
}

/// The symbols of the merged module.
#[derive(Default)]
struct Names {
    taken: FxHashSet<Attr>,
    /// The last number that each name was given, so that many equal names take linear time.
    suffixes: FxHashMap<Attr, usize>,
}

impl Names {
    /// `name`, or that with a number after it if it is taken.
    fn claim(&mut self, cx: &Context, name: Attr) -> Attr {
        let mut candidate = name;
        while !self.taken.insert(candidate) {
            let suffix = self.suffixes.entry(name).or_default();
            *suffix += 1;
            let stem = name.as_bytes(cx).expect("a symbol's name is a string");
            candidate = cx.string(&format!("{}_{suffix}", String::from_utf8_lossy(stem)));
        }
        candidate
    }
}
