//! The grammar's enumerations as attributes of the SPIR-V dialect, with MLIR's spellings.

use super::{EnumDef, Enumeration};
use crate::grammar::{self, Kind, Version};

crate::enumeration!(
    Version,
    "spirv.version",
    Bracketed,
    None,
    Own(&[
        ("v1.0", 0),
        ("v1.1", 1),
        ("v1.2", 2),
        ("v1.3", 3),
        ("v1.4", 4),
        ("v1.5", 5),
        ("v1.6", 6)
    ]),
    |version: Version| version.0.into(),
    |minor| Version(minor as u8)
);

macro_rules! spirv_enums {
    ($($kind:ident = $name:literal $(, $separator:literal)? $(as $style:ident)? { $($text:literal = $value:literal),* })*) => {
        $(crate::enumeration!(
            grammar::$kind, $name, spirv_enums!(@style $($style)?), spirv_enums!(@optional $($separator)?),
            Grammar(Kind::$kind, &[$(($text, $value)),*]),
            |value: grammar::$kind| value.0, grammar::$kind
        );)*

        /// The enumerations of the SPIR-V dialect that come from the grammar.
        pub const SPIRV_ENUMS: &[&EnumDef] = &[$(grammar::$kind::DEF,)* Version::DEF];
    };
    (@style) => { Bracketed };
    (@style $style:ident) => { $style };
    (@optional) => { None };
    (@optional $value:literal) => { Some($value) };
}

spirv_enums! {
    AddressingModel = "spirv.addressing_model" {}
    BuiltIn = "spirv.built_in" {}
    Capability = "spirv.capability" {
        "StorageTensorArrayDynamicIndexingEXT" = 4175, "StorageTensorArrayNonUniformIndexingEXT" = 4176,
        "StorageUniform16" = 4434, "ComputeDerivativeGroupQuadsNV" = 5288,
        "GroupNonUniformPartitionedNV" = 5297, "ComputeDerivativeGroupLinearNV" = 5350,
        "FPGAMemoryAttributesINTEL" = 5824, "ArbitraryPrecisionIntegersINTEL" = 5844,
        "ArbitraryPrecisionFloatingPointINTEL" = 5845, "FPGALoopControlsINTEL" = 5888,
        "FPGAMemoryAccessesINTEL" = 5898, "FPGAClusterAttributesINTEL" = 5904, "LoopFuseINTEL" = 5906,
        "FPGABufferLocationINTEL" = 5920, "ArbitraryPrecisionFixedPointINTEL" = 5922,
        "USMStorageClassesINTEL" = 5935, "IOPipesINTEL" = 5943, "FPGARegINTEL" = 5948,
        "LongConstantCompositeINTEL" = 6089, "OptNoneINTEL" = 6094, "Bfloat16ConversionINTEL" = 6115,
        "JointMatrixINTEL" = 6118
    }
    CooperativeMatrixLayout = "spirv.coop_matrix_layout_khr" { "RowMajor" = 0, "ColumnMajor" = 1 }
    CooperativeMatrixOperands = "spirv.cooperative_matrix_operands_khr", "|" {
        "None" = 0, "ASigned" = 1, "BSigned" = 2, "CSigned" = 4, "ResultSigned" = 8, "AccSat" = 16
    }
    CooperativeMatrixUse = "spirv.coop_matrix_use_khr" { "MatrixA" = 0, "MatrixB" = 1, "MatrixAcc" = 2 }
    Decoration = "spirv.decoration" {
        "RegisterINTEL" = 5825, "MemoryINTEL" = 5826, "NumbanksINTEL" = 5827, "BankwidthINTEL" = 5828,
        "MaxPrivateCopiesINTEL" = 5829, "SinglepumpINTEL" = 5830, "DoublepumpINTEL" = 5831,
        "MaxReplicatesINTEL" = 5832, "SimpleDualPortINTEL" = 5833, "MergeINTEL" = 5834,
        "BankBitsINTEL" = 5835, "ForcePow2DepthINTEL" = 5836, "BurstCoalesceINTEL" = 5899,
        "CacheSizeINTEL" = 5900, "DontStaticallyCoalesceINTEL" = 5901, "PrefetchINTEL" = 5902,
        "StallEnableINTEL" = 5905, "FuseLoopsInFunctionINTEL" = 5907, "BufferLocationINTEL" = 5921,
        "IOPipeStorageINTEL" = 5944
    }
    Dim = "spirv.dim" { "Dim1D" = 0, "Dim2D" = 1, "Dim3D" = 2 }
    ExecutionMode = "spirv.execution_mode" {
        "DerivativeGroupQuadsNV" = 5289, "DerivativeGroupLinearNV" = 5290
    }
    ExecutionModel = "spirv.execution_model" {}
    FPEncoding = "spirv.f_p_encoding" {}
    FPFastMathMode = "spirv.fastmath_mode", "|" {
        "AllowContractFastINTEL" = 0x1_0000, "AllowReassocINTEL" = 0x2_0000
    }
    FPRoundingMode = "spirv.fp_rounding_mode" {}
    FunctionControl = "spirv.function_control", "|" { "OptNoneINTEL" = 0x1_0000 }
    GroupOperation = "spirv.group_operation" {
        "PartitionedReduceNV" = 6, "PartitionedInclusiveScanNV" = 7, "PartitionedExclusiveScanNV" = 8
    }
    ImageFormat = "spirv.image_format" {}
    ImageOperands = "spirv.image_operands", "|" {}
    LinkageType = "spirv.linkage_type" {}
    LoadCacheControl = "spirv.load_cache_control" as Bare {
        "Uncached" = 0, "Cached" = 1, "Streaming" = 2, "InvalidateAfterR" = 3, "ConstCached" = 4
    }
    LoopControl = "spirv.loop_control", "|" {
        "InitiationIntervalINTEL" = 0x1_0000, "MaxConcurrencyINTEL" = 0x2_0000,
        "DependencyArrayINTEL" = 0x4_0000, "PipelineEnableINTEL" = 0x8_0000,
        "LoopCoalesceINTEL" = 0x10_0000, "MaxInterleavingINTEL" = 0x20_0000,
        "SpeculatedIterationsINTEL" = 0x40_0000, "NoFusionINTEL" = 0x80_0000
    }
    MemoryAccess = "spirv.memory_access", "|" {}
    MemoryModel = "spirv.memory_model" {}
    MemorySemantics = "spirv.memory_semantics", "|" { "None" = 0 }
    PackedVectorFormat = "spirv.packed_vector_format" {}
    Scope = "spirv.scope" {}
    SelectionControl = "spirv.selection_control", "|" {}
    StorageClass = "spirv.storage_class" { "DeviceOnlyINTEL" = 5936, "HostOnlyINTEL" = 5937 }
    StoreCacheControl = "spirv.store_cache_control" as Bare {
        "Uncached" = 0, "WriteThrough" = 1, "WriteBack" = 2, "Streaming" = 3
    }
}
