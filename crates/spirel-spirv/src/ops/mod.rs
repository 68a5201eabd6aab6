//! The ops: a file for each family.

macro_rules! families {
    ($($file:ident: $family:ident,)*) => {
        $(mod $file;)*
        $(pub use self::$file::*;)*

        pub(crate) static FAMILIES: &[spirel_ir::def::Family] =
            &[$($family,)* crate::extended::EXTENDED];
    };
}

families! {
    arithmetic: ARITHMETIC_OPS,
    atomic: ATOMIC_OPS,
    bit: BIT_OPS,
    branch: BRANCH_OPS,
    cast: CAST_OPS,
    cl: CL_OPS,
    composite: COMPOSITE_OPS,
    constant: CONSTANT_OPS,
    cooperative: COOPERATIVE_OPS,
    function: FUNCTION_OPS,
    gl: GL_OPS,
    graph: GRAPH_OPS,
    group: GROUP_OPS,
    image: IMAGE_OPS,
    logical: LOGICAL_OPS,
    matrix: MATRIX_OPS,
    memory: MEMORY_OPS,
    module: MODULE_OPS,
    pipeline: PIPELINE_OPS,
    structured: STRUCTURED_OPS,
    variable: VARIABLE_OPS,
}
