//! The attributes of the dialect.

mod abi;
mod environment;

use spirel_ir::NamedAttr;
use spirel_ir::def::{EnumDef, RecordDef, SPIRV_ENUMS};
use spirel_ir::grammar::{Decoration, LinkageType, LoadCacheControl, StoreCacheControl};
use spirel_ir::prelude::*;

pub use self::abi::*;
pub use self::environment::*;

/// The attribute of an argument that holds its decoration, or an array of them.
pub const DECORATION: &str = "spirv.decoration";

enums! {
    /// Whether an image holds depths.
    enum ImageDepth = "spirv.image_depth_info", Bracketed {
        NoDepth = "NoDepth" 0, IsDepth = "IsDepth" 1, Unknown = "DepthUnknown" 2,
    }
    /// Whether an image has layers.
    enum ImageArrayed = "spirv.image_arrayed_info", Bracketed {
        NonArrayed = "NonArrayed" 0, Arrayed = "Arrayed" 1,
    }
    /// Whether an image has several samples for a texel.
    enum ImageSampling = "spirv.image_sampling_info", Bracketed {
        SingleSampled = "SingleSampled" 0, MultiSampled = "MultiSampled" 1,
    }
    /// Whether an image is read through a sampler.
    enum ImageSamplerUse = "spirv.image_sampler_use_info", Bracketed {
        Unknown = "SamplerUnknown" 0, NeedSampler = "NeedSampler" 1, NoSampler = "NoSampler" 2,
    }
    /// How a joint matrix lies in memory, by the numbers of Intel's translator. MLIR 19 swaps the first two.
    enum MatrixLayout = "spirv.matrixLayout", Bracketed {
        RowMajor = "RowMajor" 0, ColumnMajor = "ColumnMajor" 1,
        PackedA = "PackedA" 2, PackedB = "PackedB" 3,
    }
}

records! {
    /// The name under which a function or a variable is imported or exported.
    attr Linkage = "spirv.linkage_attributes" { linkage_name: prop::Str, linkage_type: LinkageType };
    /// How one level of cache treats loads through a pointer.
    attr CacheControlLoad = "spirv.cache_control_load_intel" {
        cache_level: prop::I32, load_cache_control: LoadCacheControl,
    };
    /// How one level of cache treats stores through a pointer.
    attr CacheControlStore = "spirv.cache_control_store_intel" {
        cache_level: prop::I32, store_cache_control: StoreCacheControl,
    };
}

const OWN_ENUMS: [&EnumDef; 8] = [
    ImageDepth::DEF,
    ImageArrayed::DEF,
    ImageSampling::DEF,
    ImageSamplerUse::DEF,
    MatrixLayout::DEF,
    ClientApi::DEF,
    Vendor::DEF,
    DeviceType::DEF,
];

pub(crate) static ENUMS: &[&EnumDef] = &{
    let mut all = [OWN_ENUMS[0]; OWN_ENUMS.len() + SPIRV_ENUMS.len()];
    let (own, of_grammar) = all.split_at_mut(OWN_ENUMS.len());
    own.copy_from_slice(&OWN_ENUMS);
    of_grammar.copy_from_slice(SPIRV_ENUMS);
    all
};

pub(crate) static RECORDS: &[&RecordDef] = &[
    InterfaceVarAbi::DEF,
    EntryPointAbi::DEF,
    Vce::DEF,
    TargetEnvAttr::DEF,
    ResourceLimits::DEF,
    CoopMatrixProperties::DEF,
    NvCoopMatrixProperties::DEF,
    ExtensionAttr::DEF,
    Linkage::DEF,
    CacheControlLoad::DEF,
    CacheControlStore::DEF,
];

/// The decorations in the dictionary of a function's argument.
pub fn argument_decorations(cx: &Context, attrs: Attr) -> impl Iterator<Item = Decoration> {
    let value = attrs.entry(cx, DECORATION);
    let listed = value.and_then(|value| value.as_array(cx)).unwrap_or_default();
    value.into_iter().chain(listed.iter().copied()).filter_map(|attr| attr.as_enum(cx))
}

/// The attributes of an argument, with one more decoration.
pub fn with_decoration(cx: &Context, attrs: Attr, decoration: Decoration) -> Attr {
    let others = argument_decorations(cx, attrs).filter(|&other| other != decoration);
    let all: Vec<Attr> = others.chain([decoration]).map(|one| cx.enum_attr(one)).collect();
    let value = if let [only] = all[..] { only } else { cx.array(all) };
    attrs.with_entry(cx, DECORATION, Some(value))
}

/// The attribute that stands for a decoration on an op: `non_writable` for `NonWritable`.
pub fn decoration_attr_name(decoration: Decoration) -> String {
    let name = Decoration::DEF.name_of(decoration.0).unwrap_or_default().as_bytes();
    let mut snake = String::new();
    for (at, letter) in name.iter().enumerate() {
        let is_lower = |at: usize| name.get(at).is_some_and(|other| !other.is_ascii_uppercase());
        let ends_acronym = name.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && (is_lower(at - 1) || ends_acronym) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase().into());
    }
    snake
}

/// The decoration that an attribute of this name stands for, if any.
pub fn decoration_named(attr_name: &str) -> Option<Decoration> {
    let letters = attr_name.bytes().filter(|&letter| letter != b'_');
    let letters = letters.map(|letter| letter.to_ascii_lowercase());
    let is_spelt =
        |name: &str| name.bytes().map(|letter| letter.to_ascii_lowercase()).eq(letters.clone());
    Decoration::DEF.cases().find(|case| is_spelt(case.0)).map(|case| Decoration(case.1))
}

fn expect_record(op: OpRef, entry: NamedAttr, def: &'static RecordDef) -> Result {
    let cx = op.cx();
    let fits = matches!(entry.value.data(cx), AttrData::Record(found, _) if *found == def);
    ensure!(
        fits,
        op,
        "needs a `#{}` as {}, not {}",
        def.name,
        cx.show(entry.name),
        cx.show(entry.value)
    );
    Ok(())
}

pub(crate) fn verify_on_op(v: &Verifier, op: OpRef) -> Result {
    for &entry in op.attrs().as_dict(v.cx).unwrap_or_default() {
        match entry.name.as_str(v.cx).unwrap_or_default() {
            ENTRY_POINT_ABI => expect_record(op, entry, EntryPointAbi::DEF)?,
            TARGET_ENV => expect_record(op, entry, TargetEnvAttr::DEF)?,
            name => ensure!(
                !name.starts_with("spirv."),
                op,
                "has `{name}`, but an op may have only `{ENTRY_POINT_ABI}` and `{TARGET_ENV}`"
            ),
        }
    }
    Ok(())
}

pub(crate) fn verify_in_signature(
    op: OpRef,
    ty: Type,
    entry: NamedAttr,
    on_result: bool,
) -> Result {
    let cx = op.cx();
    let name = entry.name.as_str(op.cx()).unwrap_or_default();
    let is_placed = !on_result || op.kind() == crate::GraphARM::KIND;
    ensure!(is_placed, op, "has `{name}` on a result, which only a graph may");
    if name == DECORATION {
        let all = entry.value.as_array(cx).unwrap_or(std::slice::from_ref(&entry.value));
        let fits = all.iter().all(|attr| attr.as_enum::<Decoration>(cx).is_some());
        ensure!(fits, op, "needs a `#{DECORATION}` as `{name}`, not {}", cx.show(entry.value));
        return Ok(());
    }
    ensure!(
        name == INTERFACE_VAR_ABI,
        op,
        "has `{name}`, but an argument may have only `{INTERFACE_VAR_ABI}` and `{DECORATION}`"
    );
    expect_record(op, entry, InterfaceVarAbi::DEF)?;
    let class = InterfaceVarAbi::get(cx, entry.value).and_then(InterfaceVarAbi::storage_class);
    ensure!(
        class.is_none() || ty.is_scalar(cx),
        op,
        "names a storage class for an argument of type {}, but only a scalar takes one",
        cx.show(ty)
    );
    Ok(())
}
