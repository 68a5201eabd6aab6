//! Modules that are in the SPIR-V dialect already.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::grammar::{Decoration, ExecutionMode, StorageClass};
use spirel_ir::{
    Attr, Context, Mapping, Module, OpRef, Position, Result, SymbolTable, Type, TypeData,
};
use spirel_spirv::passes::{link_modules, lower_abi_attrs, update_vce};
use spirel_spirv::{self as spirv, TargetEnv, TargetEnvAttr, Vce};

use super::Compiler;
use super::interface::describe;
use super::kernels::text;
use crate::reflect::{Argument, ArgumentKind, Extent, Kernel, Place};

impl Compiler {
    /// Completes a `spirv.module`, and describes its entry points. What it declares stays, and
    /// what else it needs is added if the target has it.
    pub(super) fn complete(
        &self,
        cx: &Context,
        modules: Vec<Module>,
        target: &TargetEnv,
    ) -> Result<(Module, Vec<Kernel>)> {
        let mut module = link(cx, modules)?;
        let id = module.op().id;
        let declared = spirv::Module(module.op()).vce_triple();
        let offered = TargetEnvAttr::get(cx, target.attr).map(TargetEnvAttr::vce);
        let version = declared.and_then(|vce| Vce::get(cx, vce)).map(Vce::version);
        if let Some(version) =
            version.filter(|&version| self.target.is_some() && version > target.version)
        {
            return Err(module.op().error(format!(
                "requires SPIR-V {version}, but the target has only {}",
                target.version
            )));
        }
        let allowed =
            TargetEnv::new(cx, Some(TargetEnvAttr::of(cx, union(cx, [declared, offered]))));
        lower_abi_attrs(&mut module.body, id, &allowed)?;
        self.complete_entry_points(&mut module)?;
        update_vce(&mut module.body, id, &allowed, version.unwrap_or_default())?;
        let needed = spirv::Module(module.op()).vce_triple();
        module.body.set_prop(
            id,
            spirv::Module::PROPS.vce_triple,
            Some(union(cx, [declared, needed])),
        );
        let kernels = self.describe_entry_points(module.op());
        Ok((module, kernels))
    }

    fn describe_entry_points(&self, module: OpRef) -> Vec<Kernel> {
        let cx = module.cx();
        let ops = || module.region(0).blocks().flat_map(|block| block.ops());
        let modes = ops().filter_map(OpRef::cast::<spirv::ExecutionMode>);
        let sizes = modes.filter(|mode| mode.execution_mode() == ExecutionMode::LocalSize);
        let sizes: FxHashMap<Attr, _> =
            sizes.map(|mode| (mode.function(), mode.values())).collect();
        let module_name = module.symbol_name().map(|name| text(cx, name)).unwrap_or_default();
        let table = module.nested().map(SymbolTable::of).unwrap_or_default();

        let describe = |entry: spirv::EntryPoint| {
            let name = text(cx, entry.function());
            let size = sizes.get(&entry.function());
            let mut arguments: Vec<_> = variables_used(entry.0, &table, entry.function())
                .filter_map(describe_variable)
                .collect();
            arguments.sort_by_key(|argument| match argument.place {
                Place::Binding { set, binding } => (set, binding),
                _ => (u32::MAX, 0),
            });
            let workgroup_size = std::array::from_fn(|axis| {
                size.and_then(|size| size.get(axis).copied()).unwrap_or(1)
            });
            let mut kernel = spirel_words::describe::kernel(&module_name, &name, workgroup_size);
            kernel.arguments = arguments;
            kernel
        };
        let kernels = ops().filter_map(OpRef::cast::<spirv::EntryPoint>).map(describe);
        kernels.filter(|kernel| self.selects(&kernel.module, &kernel.name)).collect()
    }
}

/// One `spirv.module` that has all of `modules`.
fn link(cx: &Context, modules: Vec<Module>) -> Result<Module> {
    let mut all = Module::empty(cx);
    let body = all.contents_mut();
    let count = modules.len();
    let end = Position::end(body.entry().expect("a module has its block").id);
    for module in modules {
        body.copy_op(Some(&module.body), module.op().id, end, &mut Mapping::default());
    }
    if count > 1 {
        link_modules(cx, body)?;
    }
    let linked = body.entry().and_then(|block| block.first()).expect("there is a module").id;
    Ok(body.lend(linked))
}

/// The newest version, and all capabilities and extensions, of some `#spirv.vce`s.
fn union(cx: &Context, triples: [Option<Attr>; 2]) -> Attr {
    let triples = || triples.into_iter().filter_map(|attr| Vce::get(cx, attr?));
    let mut capabilities = FxHashSet::default();
    let mut extensions = FxHashSet::default();
    Vce::of(
        cx,
        triples().map(Vce::version).max().unwrap_or_default(),
        triples().flat_map(Vce::capabilities).filter(|&capability| capabilities.insert(capability)),
        triples().flat_map(Vce::extensions).filter(|&extension| extensions.insert(extension)),
    )
}

/// The global variables that `function`, a sibling of `beside`, or what it calls refers to.
pub(super) fn variables_used<'a>(
    beside: OpRef<'a>,
    table: &SymbolTable,
    function: Attr,
) -> impl Iterator<Item = spirv::GlobalVariable<'a>> {
    let mut seen = FxHashSet::default();
    let mut unvisited = vec![function];
    let mut variables = Vec::new();
    while let Some(name) = unvisited.pop() {
        let Some(symbol) = table.lookup(beside.body, name).filter(|_| seen.insert(name)) else {
            continue;
        };
        variables.extend(symbol.cast::<spirv::GlobalVariable>());
        symbol.walk_deep(&mut |op| {
            unvisited.extend(op.cast::<spirv::AddressOf>().map(spirv::AddressOf::variable));
            unvisited.extend(op.cast::<spirv::FunctionCall>().map(spirv::FunctionCall::callee));
        });
    }
    variables.into_iter()
}

/// A buffer with several members is described as words, of which there may be any number.
fn describe_variable(variable: spirv::GlobalVariable) -> Option<Argument> {
    let cx = variable.cx();
    let (mut ty, class) = variable.ty().as_pointer(variable.cx())?;
    let place = Place::Binding {
        set: variable.descriptor_set().unwrap_or(0) as u32,
        binding: variable.binding()? as u32,
    };
    let is_buffer_block = ty.as_struct(cx).is_some_and(|ty| {
        ty.decorations.iter().any(|one| one.decoration == Decoration::BufferBlock)
    });
    let mut kind = if class == StorageClass::Uniform && !is_buffer_block {
        ArgumentKind::UniformBuffer
    } else {
        ArgumentKind::Buffer
    };
    let mut shape = Vec::new();
    while shape.len() < spirel_ir::MAX_NESTING {
        match *ty.data(cx) {
            TypeData::Array { element, length, .. } => {
                shape.push(Extent::Static(length.into()));
                ty = element;
            }
            TypeData::RuntimeArray { element, .. } => {
                shape.push(Extent::Unbounded);
                ty = element;
            }
            TypeData::SampledImage(image) => ty = image,
            TypeData::Image(image) => {
                kind = if image.sampled == 2 {
                    ArgumentKind::StorageImage
                } else {
                    ArgumentKind::SampledImage
                };
                (ty, shape) =
                    (image.element, vec![Extent::Unbounded; (image.dim.0 as usize + 1).min(3)]);
            }
            _ => match ty.as_struct(cx).map(|ty| &ty.members[..]) {
                Some(&[only]) if only.as_struct(cx).is_none() => ty = only,
                _ => break,
            },
        }
    }
    let mut argument = match describe(cx, ty, kind, place) {
        Some(argument) => argument,
        None => {
            shape = vec![Extent::Unbounded];
            describe(cx, Type::I32, kind, place)?
        }
    };
    argument.shape = shape;
    let is_read_only = matches!(kind, ArgumentKind::UniformBuffer | ArgumentKind::SampledImage)
        || variable.attr("non_writable").is_some();
    argument.written = !is_read_only;
    Some(argument)
}
