//! The attributes that say what a module needs, and what a device offers.

use rustc_hash::FxHashSet;
use spirel_ir::def::Fields;
use spirel_ir::def::prop::PropType;
use spirel_ir::grammar::{self, Capability, Kind, Scope, Version};
use spirel_ir::nearest_name;
use spirel_ir::prelude::*;

/// The attribute of a module that holds a [`TargetEnvAttr`].
pub const TARGET_ENV: &str = "spirv.target_env";

enums! {
    /// The API that takes the binary.
    enum ClientApi = "spirv.client_api", Bracketed {
        Metal = "Metal" 0, OpenCl = "OpenCL" 1, Vulkan = "Vulkan" 2, WebGpu = "WebGPU" 3,
        Unknown = "Unknown" 0xFFFF_FFFF,
    }
    /// The maker of a device.
    enum Vendor = "spirv.vendor", Bracketed {
        Amd = "AMD" 0, Apple = "Apple" 1, Arm = "ARM" 2, Broadcom = "Broadcom" 3,
        Imagination = "Imagination" 4, Intel = "Intel" 5, Nvidia = "NVIDIA" 6,
        Qualcomm = "Qualcomm" 7, SwiftShader = "SwiftShader" 8, Unknown = "Unknown" 0xFFFF_FFFF,
    }
    /// The kind of a device.
    enum DeviceType = "spirv.device_type", Bracketed {
        Cpu = "CPU" 0, DiscreteGpu = "DiscreteGPU" 1, IntegratedGpu = "IntegratedGPU" 2,
        Other = "Other" 3, Unknown = "Unknown" 0xFFFF_FFFF,
    }
}

records! {
    /// A version, capabilities and extensions: `#spirv.vce<v1.3, [Shader], []>`.
    attr Vce = "spirv.vce" {
        version: Version, capability_attrs: prop::Array, extension_attrs: prop::Array,
    } with { parse: parse_vce, print: print_vce };

    /// `#spirv.ext<SPV_KHR_8bit_storage>`
    attr ExtensionAttr = "spirv.ext" { name: prop::Str } with {
        parse: |p, fields| p.between("<", ">", parse_extension).map(|name| fields[0] = Some(name)),
        print: |p, fields| _ = p.text("<").separated(fields[0], print_extension).text(">"),
    };

    /// All that is known of a device. [`TargetEnv`](crate::TargetEnv) answers questions about it.
    attr TargetEnvAttr = "spirv.target_env" {
        vce: Vce<'static>,
        client_api: Defaulted<ClientApi, 0xFFFF_FFFF>,
        vendor: Defaulted<Vendor, 0xFFFF_FFFF>,
        device_type: Defaulted<DeviceType, 0xFFFF_FFFF>,
        device_id: Option<prop::I64>,
        limits: ResourceLimits<'static>,
    } with { parse: parse_target, print: print_target };

    /// The sizes that a device supports. The defaults are the least that Vulkan guarantees.
    attr ResourceLimits = "spirv.resource_limits" {
        max_compute_shared_memory_size: Defaulted<prop::I32, 16384>,
        max_compute_workgroup_invocations: Defaulted<prop::I32, 128>,
        max_compute_workgroup_size: Option<prop::Array>,
        subgroup_size: Defaulted<prop::I32, 32>,
        min_subgroup_size: Option<prop::I32>,
        max_subgroup_size: Option<prop::I32>,
        cooperative_matrix_properties_khr: Option<prop::Array>,
        cooperative_matrix_properties_nv: Option<prop::Array>,
    };

    /// One product of cooperative matrices that a device supports.
    attr CoopMatrixProperties = "spirv.coop_matrix_props_khr" {
        m_size: prop::I32, n_size: prop::I32, k_size: prop::I32,
        a_type: prop::AnyType, b_type: prop::AnyType, c_type: prop::AnyType,
        result_type: prop::AnyType, acc_sat: prop::Bool, scope: Scope,
    };

    /// The same for NVIDIA's older extension.
    attr NvCoopMatrixProperties = "spirv.coop_matrix_props_nv" {
        m_size: prop::I32, n_size: prop::I32, k_size: prop::I32,
        a_type: prop::AnyType, b_type: prop::AnyType, c_type: prop::AnyType,
        result_type: prop::AnyType, scope: Scope,
    };
}

impl<'a> Vce<'a> {
    /// The attribute for these, which keep their order.
    pub fn of<'e>(
        cx: &Context,
        version: Version,
        capabilities: impl IntoIterator<Item = Capability>,
        extensions: impl IntoIterator<Item = &'e str>,
    ) -> Attr {
        let capabilities: Vec<_> = capabilities.into_iter().map(|one| cx.enum_attr(one)).collect();
        let extensions: Vec<_> = extensions.into_iter().map(|name| cx.string(name)).collect();
        Self::make(cx, version, &capabilities, &extensions)
    }

    /// The newest version, and all capabilities and extensions, of `all`.
    pub fn union(cx: &Context, all: &[Vce]) -> Attr {
        let mut capabilities = FxHashSet::default();
        let mut extensions = FxHashSet::default();
        Vce::of(
            cx,
            all.iter().map(|vce| vce.version()).max().unwrap_or(Version::V1_0),
            all.iter().flat_map(|vce| vce.capabilities()).filter(|&one| capabilities.insert(one)),
            all.iter().flat_map(|vce| vce.extensions()).filter(|&one| extensions.insert(one)),
        )
    }

    pub fn capabilities(self) -> impl Iterator<Item = Capability> {
        self.capability_attrs().iter().filter_map(move |attr| attr.as_enum(self.0))
    }

    pub fn extensions(self) -> impl Iterator<Item = &'a str> {
        self.extension_attrs().iter().filter_map(move |attr| attr.as_str(self.0))
    }
}

impl ResourceLimits<'_> {
    /// The limits that every device meets.
    pub fn least(cx: &Context) -> Attr {
        cx.intern_attr(AttrData::Record(Self::DEF, vec![None; Self::DEF.fields.len()].into()))
    }
}

impl TargetEnvAttr<'_> {
    /// A target of which nothing is known but a `#spirv.vce`.
    pub fn of(cx: &Context, vce: Attr) -> Attr {
        let limits = ResourceLimits::least(cx);
        Self::make(cx, vce, ClientApi::Unknown, Vendor::Unknown, DeviceType::Unknown, None, limits)
    }
}

/// The extensions that no entry of the grammar mentions.
const OTHER_EXTENSIONS: [&str; 8] = [
    "SPV_KHR_non_semantic_info",
    "SPV_AMD_gcn_shader",
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_AMD_shader_trinary_minmax",
    "SPV_INTEL_joint_matrix",
    "SPV_INTEL_long_constant_composite",
    "SPV_NV_shader_invocation_reorder",
];

/// Every extension that has a name here, with repeats.
pub fn known_extensions() -> impl Iterator<Item = &'static str> {
    let kinds = [
        Kind::StorageClass,
        Kind::Capability,
        Kind::Decoration,
        Kind::ExecutionMode,
        Kind::BuiltIn,
        Kind::LinkageType,
    ];
    let of_enumerants =
        kinds.into_iter().flat_map(|kind| kind.info().enumerants).map(|e| e.availability());
    let of_instructions = grammar::instructions().iter().map(|entry| entry.availability());
    let all = of_enumerants.chain(of_instructions).flat_map(|needs| needs.extensions);
    all.copied().chain(OTHER_EXTENSIONS)
}

/// The name of a known extension, or that of any other in quotes.
fn parse_extension(p: &mut Parser) -> Result<Attr> {
    if p.peek() == b'"' {
        return p.string();
    }
    let loc = p.loc();
    let name = p.word("the name of an extension")?;
    if known_extensions().any(|known| known == name) {
        return Ok(p.cx.string(name));
    }
    Err(loc.error(match nearest_name(name, known_extensions()) {
        Some(nearest) => format!("unknown extension `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown extension `{name}`; put it in quotes if it is a new one"),
    }))
}

fn print_extension<'p, 'a>(p: &'p mut Printer<'a>, name: Attr) -> &'p mut Printer<'a> {
    match known_extensions().find(|&known| Some(known) == name.as_str(p.cx)) {
        Some(known) => p.text(known),
        None => p.attr(name),
    }
}

fn parse_vce(p: &mut Parser, fields: &mut Fields) -> Result {
    let cx = p.cx;
    let mut capabilities = Vec::new();
    let mut extensions = Vec::new();
    p.expect("<")?;
    let version = cx.enum_attr(p.enumerant::<Version>()?);
    p.expect(",")?;
    p.list("[", "]", |p| {
        p.enumerant::<Capability>().map(|one| capabilities.push(cx.enum_attr(one)))
    })?;
    p.expect(",")?;
    p.list("[", "]", |p| parse_extension(p).map(|name| extensions.push(name)))?;
    fields.copy_from_slice(&[version, cx.array(capabilities), cx.array(extensions)].map(Some));
    p.expect(">")
}

fn print_vce(p: &mut Printer, fields: &Fields) {
    let vce = Vce(p.cx, fields);
    p.text("<")
        .enumerant(vce.version())
        .text(", [")
        .separated(vce.capabilities(), Printer::enumerant);
    p.text("], [").separated(vce.extension_attrs().iter().copied(), print_extension).text("]>");
}

fn parse_target(p: &mut Parser, fields: &mut Fields) -> Result {
    fn known<E: Enumeration>(p: &mut Parser) -> Result<Option<Attr>> {
        Ok(Some(p.enumerant::<E>()?)
            .filter(|one| one.bits() != u32::MAX)
            .map(|one| p.cx.enum_attr(one)))
    }
    let [vce, client_api, vendor, device_type, device_id, limits] = fields else {
        unreachable!("a target has these fields")
    };
    p.expect("<")?;
    *vce = p.short_attr(&Vce::KIND)?;
    p.expect(",")?;
    if p.eat("api") {
        p.expect("=")?;
        *client_api = known::<ClientApi>(p)?;
        p.expect(",")?;
    }
    if !p.peek_word().is_empty() {
        *vendor = known::<Vendor>(p)?;
        if p.eat(":") {
            *device_type = known::<DeviceType>(p)?;
            if p.eat(":") {
                *device_id = Some(p.cx.int(Type::I64, p.integer::<u32>()?.into()));
            }
        }
        p.expect(",")?;
    }
    *limits = p.short_attr(&ResourceLimits::KIND)?;
    p.expect(">")
}

fn print_target(p: &mut Printer, fields: &Fields) {
    let target = TargetEnvAttr(p.cx, fields);
    p.text("<").attr(target.vce());
    if target.client_api() != ClientApi::Unknown {
        p.text(", api=").enumerant(target.client_api());
    }
    if target.vendor() != Vendor::Unknown {
        p.text(", ").enumerant(target.vendor());
        if target.device_type() != DeviceType::Unknown {
            p.text(":").enumerant(target.device_type());
            target.device_id().iter().for_each(|&id| _ = p.text(":").number(id));
        }
    }
    p.text(", ").attr(target.limits()).text(">");
}
