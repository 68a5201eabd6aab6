//! Deduces the least version, capabilities and extensions that a module needs.

use crate::extended::InstructionId;
use crate::{self as spirv, Lack, Linkage, Require, Requirement, TargetEnv, Vce};
use rustc_hash::FxHashSet;
use spirel_ir::grammar::{
    AddressingModel, BuiltIn, Capability as Cap, Kind, MemoryModel, Opcode, Scope, StorageClass,
    Version,
};
use spirel_ir::pass::Pass;
use spirel_ir::prelude::*;

use super::interface::fit_interfaces;
use super::sieve::{Finding, Sifted, only_moves, passes_pointers, sift};

pub static UPDATE_VCE: Pass = Pass {
    anchor: super::ON_MODULE,
    ..Pass::new(
        "spirv-update-vce",
        "Declares the least version, capabilities and extensions that the module needs of its `spirv.target_env`, and fits the interface of each entry point to that version.",
        |run| {
            super::with_target(run, |outer, module, target| {
                update_vce(outer, module, target, Version::V1_0)
            })
        },
    )
};

/// The version that each of these extensions asks for. A target that has one earlier may use it.
const LATE_EXTENSIONS: [(&str, Version); 5] = [
    ("SPV_KHR_vulkan_memory_model", Version::V1_3),
    ("SPV_KHR_cooperative_matrix", Version::V1_6),
    ("SPV_KHR_workgroup_memory_explicit_layout", Version::V1_4),
    ("SPV_KHR_ray_tracing", Version::V1_4),
    ("SPV_EXT_mesh_shader", Version::V1_4),
];

/// Runs `--spirv-update-vce` on `module`, a `spirv.module` in `outer`. The version is at least
/// `minimum`, and no extension is declared that is part of that one.
pub fn update_vce(outer: &mut Body, module: Op, target: &TargetEnv, minimum: Version) -> Result {
    let op = spirv::Module(outer.op(module));
    let mut deduction = Deduction::new(op, target, minimum);
    let Sifted { findings, names } = sift(op.0);
    for (inner, finding) in findings {
        deduction.visit(inner, finding)?;
    }
    let model = deduction.memory_model(op)?;
    let (version, vce) = deduction.finish(op)?;
    outer.set_prop(module, spirv::Module::PROPS.memory_model, model);
    outer.set_prop(module, spirv::Module::PROPS.vce_triple, Some(vce));
    fit_interfaces(outer.nested_mut(module), version, names);
    Ok(())
}

/// What has been chosen so far, in the order in which it was first needed.
struct Chosen<'a> {
    target: &'a TargetEnv,
    minimum: Version,
    /// `Kernel` for a shader and `Shader` for a kernel: the last resort among alternatives.
    foreign: Cap,
    version: Version,
    /// The last version that has all that is used.
    ceiling: Version,
    capabilities: Vec<Cap>,
    extensions: Vec<&'static str>,
}

impl Chosen<'_> {
    /// Meets the requirements that `ask` names, or says what the target lacks for the first it cannot.
    fn meet(&mut self, ask: impl FnOnce(&mut Require)) -> Result<(), Lack> {
        let mut outcome = Ok(());
        ask(&mut |needs| outcome = outcome.and_then(|()| self.meet_one(needs)));
        outcome
    }

    fn meet_one(&mut self, needs: &Requirement) -> Result<(), Lack> {
        self.target.check(&Requirement { until: None, ..*needs })?;
        self.ceiling = self.ceiling.min(needs.until.unwrap_or(self.ceiling));
        if !needs.capabilities.iter().any(|one| self.capabilities.contains(one)) {
            let allowed = needs.capabilities.iter().filter(|&&one| self.target.allows(one));
            self.capabilities.extend(allowed.min_by_key(|&&one| one == self.foreign));
        }
        self.provide(needs);
        Ok(())
    }

    /// Takes an extension or a version that has something. The extension keeps the version low.
    fn provide(&mut self, needs: &Requirement) {
        let is_core = |version| needs.since.is_some_and(|first| first <= version);
        if is_core(self.minimum) {
            return;
        }
        let providers = spirv::providers(needs);
        let offered = providers.iter().find(|name| self.target.allows_extension(name));
        match offered.or(providers.first().filter(|_| !is_core(self.target.version))) {
            Some(name) if self.extensions.contains(name) => {}
            Some(name) => self.extensions.push(name),
            None => self.version = self.version.max(needs.since.unwrap_or_default()),
        }
    }

    fn has(&self, capability: Cap) -> bool {
        self.capabilities.contains(&capability)
    }
}

/// Goes through what the sieve has found. It looks at each type and dictionary once.
struct Deduction<'a> {
    cx: &'a Context,
    chosen: Chosen<'a>,
    is_logical: bool,
    uses_device_scope: bool,
    has_entry_point: bool,
    seen_types: Vec<bool>,
    seen_dicts: FxHashSet<Attr>,
}

impl<'a> Deduction<'a> {
    fn new(module: spirv::Module<'a>, target: &'a TargetEnv, minimum: Version) -> Self {
        let foreign =
            if module.memory_model() == MemoryModel::OpenCL { Cap::Shader } else { Cap::Kernel };
        let (capabilities, extensions) = Default::default();
        Self {
            cx: module.cx(),
            chosen: Chosen {
                target,
                minimum,
                foreign,
                version: minimum,
                ceiling: Version(u8::MAX),
                capabilities,
                extensions,
            },
            is_logical: matches!(
                module.addressing_model(),
                AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
            ),
            uses_device_scope: false,
            has_entry_point: false,
            seen_types: Vec::new(),
            seen_dicts: FxHashSet::from_iter([Attr::EMPTY_DICT]),
        }
    }

    fn visit(&mut self, op: OpRef, finding: Finding) -> Result {
        match finding {
            Finding::Op => self
                .visit_op(op)
                .map_err(|lack| op.error(format!("needs {lack}, which the target lacks"))),
            Finding::Attributes => self.visit_decorations(op, op.attrs()),
            Finding::Type(ty) => self.visit_type(op, ty),
            Finding::Symbol => self.visit_symbol(op),
        }
    }

    fn visit_op(&mut self, op: OpRef) -> Result<(), Lack> {
        let cx = self.cx;
        let is_declared_entry =
            InstructionId::of(op) == Some(InstructionId::core(Opcode::EntryPoint));
        self.has_entry_point |= is_declared_entry
            || matches!(op.kind(), spirv::EntryPoint::KIND | spirv::GraphEntryPointARM::KIND);
        // The interface of a `spirv.declare` stays as written, which is for the target's version.
        if is_declared_entry && self.chosen.target.version >= Version::V1_4 {
            self.chosen.version = self.chosen.version.max(Version::V1_4);
        }
        self.uses_device_scope |=
            op.props().iter().flatten().any(|attr| attr.as_enum(cx) == Some(Scope::Device));
        self.chosen.meet(|require| {
            spirv::op_requirements(op, require);
            if self.is_logical && passes_pointers(op) {
                op.operand_types()
                    .filter_map(|ty| variable_pointer(op, ty))
                    .for_each(|needs| require(&needs));
            }
        })
    }

    #[inline]
    fn visit_type(&mut self, op: OpRef, ty: Type) -> Result {
        if self.seen_types.get(ty.index()) == Some(&true) {
            Ok(())
        } else {
            self.visit_new_type(op, ty)
        }
    }

    #[cold]
    fn visit_new_type(&mut self, op: OpRef, ty: Type) -> Result {
        let cx = self.cx;
        match self.chosen.meet(|require| spirv::type_requirements(cx, ty, None, require)) {
            Ok(()) => {
                self.seen_types.resize(self.seen_types.len().max(ty.index() + 1), false);
                self.seen_types[ty.index()] = true;
                Ok(())
            }
            Err(_) if self.is_only_stored(op, ty) => Ok(()),
            Err(lack) => Err(op.error(format!(
                "needs {lack} for the type {}, but the target lacks that",
                cx.show(ty)
            ))),
        }
    }

    /// Whether `op` just moves or resizes a narrow number that the target can store. That needs
    /// no arithmetic of its width.
    fn is_only_stored(&self, op: OpRef, ty: Type) -> bool {
        only_moves(op, ty)
            && self.chosen.target.check_type(self.cx, ty, Some(StorageClass::StorageBuffer)).is_ok()
    }

    fn visit_decorations(&mut self, op: OpRef, dict: Attr) -> Result {
        let cx = self.cx;
        let entries = dict.as_dict(cx).filter(|_| self.seen_dicts.insert(dict)).unwrap_or_default();
        let named =
            entries.iter().filter_map(|entry| spirv::decoration_named(entry.name.as_str(cx)?));
        for decoration in named.chain(spirv::argument_decorations(cx, dict)) {
            self.visit_enumerant(op, Kind::Decoration, decoration.0)?;
        }
        Ok(())
    }

    fn visit_enumerant(&mut self, op: OpRef, kind: Kind, value: u32) -> Result {
        self.chosen.meet(|require| spirv::enumerant_requirements(kind, value, require)).map_err(
            |lack| {
                let name = kind.enumerant(value).map_or("", |enumerant| enumerant.name());
                op.error(format!("needs {lack} for `{name}`, but the target lacks that"))
            },
        )
    }

    fn visit_symbol(&mut self, op: OpRef) -> Result {
        let cx = self.cx;
        let declared = op
            .attr("type")
            .and_then(|attr| attr.as_type(cx))
            .or_else(|| spirv::spec_constant_type(op));
        let signature =
            op.signature().into_iter().flat_map(|ty| ty.inputs.iter().chain(&ty.results));
        declared.iter().chain(signature).try_for_each(|&ty| self.visit_type(op, ty))?;
        let dicts = op.attr("arg_attrs").and_then(|attr| attr.as_array(cx)).unwrap_or_default();
        dicts.iter().try_for_each(|&dict| self.visit_decorations(op, dict))?;
        if let Some(name) = op.attr("built_in").and_then(|attr| attr.as_str(cx)) {
            let value = BuiltIn::DEF.value_of(name);
            let value = value.ok_or_else(|| {
                op.error(format!("is the built-in `{name}`, which SPIR-V does not have"))
            })?;
            self.visit_enumerant(op, Kind::BuiltIn, value)?;
        }
        match op.attr("linkage_attributes").and_then(|attr| Linkage::get(cx, attr)) {
            Some(linkage) => self.visit_enumerant(op, Kind::LinkageType, linkage.linkage_type().0),
            None => Ok(()),
        }
    }

    /// A shader can have cooperative matrices only under the Vulkan memory model.
    fn memory_model(&mut self, module: spirv::Module) -> Result<MemoryModel> {
        let mut model = module.memory_model();
        let can_switch =
            model == MemoryModel::GLSL450 && self.chosen.target.allows(Cap::VulkanMemoryModel);
        if can_switch && self.chosen.has(Cap::CooperativeMatrixKHR) {
            model = MemoryModel::Vulkan;
            self.visit_enumerant(module.0, Kind::MemoryModel, model.0)?;
        }
        if model == MemoryModel::Vulkan {
            self.chosen.version =
                self.chosen.version.max(self.chosen.target.version.min(Version::V1_5));
            if self.uses_device_scope {
                let needs = spirv::capability(&[Cap::VulkanMemoryModelDeviceScope]);
                let lacking = |lack| {
                    module.error(format!(
                        "needs {lack} for the `Device` scope, but the target lacks that"
                    ))
                };
                self.chosen.meet_one(&needs).map_err(lacking)?;
            }
        }
        Ok(model)
    }

    /// Adds what the capabilities themselves need and imply, and gives the `#spirv.vce`.
    fn finish(self, module: spirv::Module) -> Result<(Version, Attr)> {
        let mut chosen = self.chosen;
        if !self.has_entry_point && chosen.target.allows(Cap::Linkage) {
            chosen.capabilities.push(Cap::Linkage);
        }
        let direct = std::mem::take(&mut chosen.capabilities);
        let implied = direct.iter().flat_map(|&one| spirv::implied_capabilities(one));
        for capability in direct.iter().copied().chain(implied) {
            if !chosen.has(capability) {
                chosen.capabilities.push(capability);
                capability.info().iter().for_each(|info| chosen.provide(info.availability()));
            }
        }
        let late = LATE_EXTENSIONS.iter().filter(|(name, _)| chosen.extensions.contains(name));
        let version = late
            .map(|&(_, first)| first.min(chosen.target.version))
            .fold(chosen.version, Version::max);
        ensure!(
            version <= chosen.ceiling,
            module,
            "needs SPIR-V {version}, but uses something that ended with {}",
            chosen.ceiling
        );
        Ok((version, Vce::of(self.cx, version, chosen.capabilities, chosen.extensions)))
    }
}

/// What it takes to pass on a logical pointer.
fn variable_pointer(op: OpRef, ty: Type) -> Option<Requirement> {
    match ty.as_pointer(op.cx())?.1 {
        StorageClass::StorageBuffer => {
            Some(spirv::capability(&[Cap::VariablePointersStorageBuffer]))
        }
        StorageClass::Workgroup if op.kind() != spirv::FunctionCall::KIND => {
            Some(spirv::capability(&[Cap::VariablePointers]))
        }
        _ => None,
    }
}
