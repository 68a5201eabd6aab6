//! The numbers that the format is made of.

/// The version that MLIR 22 writes. Each older one lacks something of those in `since`.
pub const NEWEST_VERSION: u64 = 6;

/// The first version that has each feature.
pub mod since {
    /// A flag says whether a dialect's name is followed by its version.
    pub const DIALECT_VERSIONS: u64 = 1;
    /// The regions of an isolated op are a section of their own.
    pub const NESTED_SECTIONS: u64 = 2;
    pub const USE_LIST_ORDERS: u64 = 3;
    /// A block's argument may go without a location.
    pub const OPTIONAL_LOCATIONS: u64 = 4;
    /// The op names are preceded by their number.
    pub const OP_NAME_COUNT: u64 = 4;
    /// Properties are apart from attributes.
    pub const PROPERTIES: u64 = 5;
    /// `operandSegmentSizes` is an array of numbers, and no attribute.
    pub const NATIVE_SEGMENTS: u64 = 6;
}

/// Fills the gap before something that is aligned.
pub const PADDING: u8 = 0xCB;
/// Set in the first byte of a section that states an alignment.
pub const SECTION_IS_ALIGNED: u8 = 0x80;

/// The bits that say which parts an op has.
pub mod has {
    pub const ATTRS: u8 = 1;
    pub const RESULTS: u8 = 1 << 1;
    pub const OPERANDS: u8 = 1 << 2;
    pub const SUCCESSORS: u8 = 1 << 3;
    pub const REGIONS: u8 = 1 << 4;
    pub const USE_LIST_ORDERS: u8 = 1 << 5;
    pub const PROPERTIES: u8 = 1 << 6;
    pub const UNDEFINED: u8 = 1 << 7;
}

/// Declares enumerations whose cases are numbered in order, from zero.
macro_rules! codes {
    ($($(#[$doc:meta])* enum $name:ident { $($case:ident),+ $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($case),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$case),+];

            pub fn from_code(code: u64) -> Option<Self> {
                Self::ALL.get(usize::try_from(code).ok()?).copied()
            }
        }
    )*};
}

codes! {
    enum Section {
        Strings, Dialects, Entries, EntrySizes, Ops, Resources, ResourceSizes, DialectVersion,
        Properties,
    }

    enum ResourceKind { Blob, Bool, String }

    /// The builtin attributes that have a binary encoding.
    enum AttrCode {
        Array, Dict, String, TypedString, FlatSymbolRef, SymbolRef, Type, Unit, Int, Float,
        CallSite, FileLineColumn, Fused, FusedWithMetadata, NameLocation, UnknownLocation,
        DenseResource, DenseArray, Dense, DenseStrings, Sparse, Distinct, FileRange,
    }

    /// The builtin types that have a binary encoding.
    enum TypeCode {
        Int, Index, Function, BF16, F16, F32, F64, F80, F128, Complex, MemRef, MemRefInSpace, None,
        Tensor, TensorWithEncoding, Tuple, UnrankedMemRef, UnrankedMemRefInSpace, UnrankedTensor,
        Vector, ScalableVector,
    }
}

/// The only dialect whose binary encodings and resources are known here.
pub const BUILTIN: &[u8] = b"builtin";

/// In the order of their codes, which are the low two bits of an integer type's number.
pub const SIGNEDNESSES: [spirel_ir::Signedness; 3] = {
    use spirel_ir::Signedness::*;
    [Signless, Signed, Unsigned]
};
