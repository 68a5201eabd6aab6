//! `--map-memref-spirv-storage-class`.

use rustc_hash::FxHashMap;
use spirel_dialects::gpu;
use spirel_ir::grammar::{Capability, StorageClass};
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::types::MemRefType;
use spirel_ir::{
    Attr, AttrData, Body, Context, NamedAttr, Op, Region, Result, Type, TypeData, Value,
};
use spirel_spirv::TARGET_ENV;

pub const PASS: Pass = Pass {
    options: &[PassOption::new(
        "client-api",
        OptionKind::Choice(&["vulkan", "opencl"]),
        "vulkan",
        "Whose numbering of memory spaces holds, unless a `spirv.target_env` says.",
    )],
    ..Pass::new(
        "map-memref-spirv-storage-class",
        "Replaces the memory space of each memref type by a SPIR-V storage class.",
        run,
    )
};

fn run(run: &mut PassRun) -> Result {
    let opencl = match run.inherited_attr(TARGET_ENV).map(|_| super::target(run)) {
        Some(target) if target.allows(Capability::Kernel) => true,
        Some(target) if target.allows(Capability::Shader) => false,
        _ => run.options.text("client-api") == "opencl",
    };
    map_storage_classes(&mut run.module.body, opencl)
}

/// The class of a numbered memory space.
fn numbered_class(space: i64, opencl: bool) -> Option<StorageClass> {
    Some(match (space, opencl) {
        (0, false) => StorageClass::StorageBuffer,
        (0, true) => StorageClass::CrossWorkgroup,
        (1, _) => StorageClass::Generic,
        (3, _) => StorageClass::Workgroup,
        (4, false) => StorageClass::Uniform,
        (4, true) | (8, false) => StorageClass::UniformConstant,
        (5, _) => StorageClass::Private,
        (6, _) => StorageClass::Function,
        (7, false) => StorageClass::PushConstant,
        (7, true) | (12, false) => StorageClass::Image,
        (9, false) => StorageClass::Input,
        (10, false) => StorageClass::Output,
        (11, false) => StorageClass::PhysicalStorageBuffer,
        _ => return None,
    })
}

pub fn map_storage_classes(body: &mut Body, opencl: bool) -> Result {
    let cx = body.cx().clone();
    Mapper { cx: &cx, opencl, types: FxHashMap::default(), unknown: None }.map_body(body)
}

struct Mapper<'a> {
    cx: &'a Context,
    opencl: bool,
    types: FxHashMap<Type, Type>,
    /// A memory space that stands for no class.
    unknown: Option<Attr>,
}

impl Mapper<'_> {
    fn map_body(&mut self, body: &mut Body) -> Result {
        for root in 0..body.roots().len() {
            self.map_arguments(body, body.roots()[root]);
        }
        for op in body.all_ops() {
            self.map_op(body, op);
            if let Some(space) = self.unknown {
                let space = self.cx.show(space);
                let message = format!("uses the memory space {space}, which is no storage class");
                return Err(body.op(op).error(message));
            }
            if body.op(op).nested().is_some() {
                self.map_body(body.nested_mut(op))?;
            } else {
                let regions: Vec<Region> = body.op(op).regions().map(|region| region.id).collect();
                for region in regions {
                    self.map_arguments(body, region);
                }
            }
        }
        Ok(())
    }

    fn map_arguments(&mut self, body: &mut Body, region: Region) {
        let arguments = body.region(region).blocks().flat_map(|block| block.arguments());
        let arguments: Vec<Value> = arguments.copied().collect();
        self.map_values(body, arguments);
    }

    fn map_op(&mut self, body: &mut Body, op: Op) {
        self.map_values(body, body.op(op).results());
        for index in 0..body.op(op).props().len() {
            body.set_prop_at(op, index, body.op(op).props()[index].map(|prop| self.map_attr(prop)));
        }
        body.set_attrs(op, self.map_attr(body.op(op).attrs()));
    }

    fn map_values(&mut self, body: &mut Body, values: impl IntoIterator<Item = Value>) {
        for value in values {
            body.set_type(value, self.map_type(body.ty(value)));
        }
    }

    fn map_attr(&mut self, attr: Attr) -> Attr {
        let cx = self.cx;
        match attr.data(cx) {
            AttrData::Type(ty) => cx.type_attr(self.map_type(*ty)),
            AttrData::Array(items) => cx.array(items.iter().map(|&item| self.map_attr(item))),
            AttrData::Dict(entries) if !entries.is_empty() => {
                let map =
                    |&NamedAttr { name, value }| NamedAttr { name, value: self.map_attr(value) };
                cx.dict(entries.iter().map(map))
            }
            _ => attr,
        }
    }

    fn map_type(&mut self, ty: Type) -> Type {
        if let Some(&mapped) = self.types.get(&ty) {
            return mapped;
        }
        let mut data = ty.data(self.cx).clone();
        match &mut data {
            TypeData::MemRef(MemRefType { element, space, .. })
            | TypeData::UnrankedMemRef { element, space } => {
                *element = self.map_type(*element);
                *space = self.map_space(*space);
            }
            TypeData::Function(function) => {
                let parts = function.inputs.iter_mut().chain(&mut function.results);
                parts.for_each(|part| *part = self.map_type(*part));
            }
            TypeData::Tuple(parts) => {
                parts.iter_mut().for_each(|part| *part = self.map_type(*part))
            }
            _ => {}
        }
        let mapped = self.cx.intern_type(data);
        self.types.insert(ty, mapped);
        mapped
    }

    fn map_space(&mut self, space: Option<Attr>) -> Option<Attr> {
        let cx = self.cx;
        let numbered = |number| numbered_class(number, self.opencl);
        let class = space.map_or(numbered(0), |space| match space.as_enum(cx) {
            Some(gpu::AddressSpace::Global) => numbered(0),
            Some(gpu::AddressSpace::Workgroup) => Some(StorageClass::Workgroup),
            Some(gpu::AddressSpace::Private) => Some(StorageClass::Function),
            None => space.as_enum(cx).or_else(|| numbered(space.as_int(cx)?)),
        });
        self.unknown = self.unknown.or(space.filter(|_| class.is_none()));
        class.map(|class| cx.enum_attr(class)).or(space)
    }
}
