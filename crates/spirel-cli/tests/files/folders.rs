//! The scripts that run on every `.mlir` file of a folder.
//!
//! Each is a test of its own, so that a missing tool takes only its own check away. A file leaves
//! scripts out by their names, as in `// UNSUPPORTED: mlir-custom, spirv-val`, and says why.

pub struct Script {
    pub folder: &'static str,
    pub name: &'static str,
    pub lines: &'static str,
}

pub const SCRIPTS: &[Script] = &[
    Script {
        folder: "examples",
        name: "spirv-val",
        lines: "
            RUN: spirel compile %s --target vulkan1.0 | spirv-val --target-env vulkan1.0 -
            RUN: spirel compile %s --target vulkan1.1 | spirv-val --target-env vulkan1.1 -
            RUN: spirel compile %s --target vulkan1.2 | spirv-val --target-env vulkan1.2 -
            RUN: spirel compile %s --target vulkan1.3 | spirv-val --target-env vulkan1.3 -
            RUN: spirel compile %s --target vulkan1.4 | spirv-val --target-env vulkan1.4 -",
    },
    // A file under `tests/ops` is written as the printer writes it, so it is its own expectation.
    Script {
        folder: "tests/ops",
        name: "text",
        lines: "
            RUN: spirel opt %s --no-implicit-module --mlir-print-local-scope | SameAs %s
            RUN: spirel opt %s --no-implicit-module --mlir-print-op-generic -o %t
            RUN: spirel opt %t --no-implicit-module --mlir-print-local-scope | SameAs %s",
    },
    Script {
        folder: "tests/ops",
        name: "mlir-custom",
        lines: "RUN: mlir-opt-22 %s --no-implicit-module --mlir-print-local-scope | SameAs %s",
    },
    Script {
        folder: "tests/ops",
        name: "mlir-reads-generic",
        lines: "
            RUN: spirel opt %s --no-implicit-module --mlir-print-op-generic -o %t
            RUN: mlir-opt-22 %t --no-implicit-module --mlir-print-local-scope | SameAs %s",
    },
    Script {
        folder: "tests/ops",
        name: "mlir-prints-generic",
        lines: "
            RUN: mlir-opt-22 %s --no-implicit-module --mlir-print-op-generic -o %t
            RUN: spirel opt %s --no-implicit-module --mlir-print-op-generic | SameAs %t",
    },
    // Version 5 of bytecode has `operandSegmentSizes` as an attribute among the others.
    Script {
        folder: "tests/ops",
        name: "bytecode",
        lines: "
            RUN: spirel opt %s --no-implicit-module --emit-bytecode -o %t
            RUN: spirel opt %t --no-implicit-module --mlir-print-local-scope | SameAs %s
            RUN: spirel opt %s --no-implicit-module --emit-bytecode --emit-bytecode-version=5 -o %t
            RUN: spirel opt %t --no-implicit-module --mlir-print-local-scope | SameAs %s",
    },
    Script {
        folder: "tests/ops",
        name: "mlir-bytecode",
        lines: "
            RUN: spirel opt %s --no-implicit-module --emit-bytecode -o %t
            RUN: mlir-opt-22 %t --no-implicit-module --mlir-print-local-scope | SameAs %s
            RUN: mlir-opt-22 %s --no-implicit-module --emit-bytecode -o %t
            RUN: spirel opt %t --no-implicit-module --mlir-print-local-scope | SameAs %s",
    },
    Script {
        folder: "tests/ops/spirv",
        name: "binary",
        lines: "RUN: spirel translate %s --serialize-spirv | spirel translate --deserialize-spirv | SameAs %s",
    },
    Script {
        folder: "tests/ops/spirv",
        name: "spirv-val",
        lines: "RUN: spirel translate %s --serialize-spirv | spirv-val --target-env spv1.6 -",
    },
    // A round trip misses two operands that the writer and the reader both swap. Another reader does not.
    Script {
        folder: "tests/ops/spirv",
        name: "mlir-translate",
        lines: "RUN: spirel translate %s --serialize-spirv | mlir-translate-22 --deserialize-spirv | SameAs %s",
    },
    // A kernel takes one buffer, and fills it with the values that its comments give.
    Script {
        folder: "tests/lowerings/kernels",
        name: "interpreter",
        lines: "
            RUN: spirel run %s --groups 1 --arg zeros --device interpreter --out-dir %t
            RUN: Values %s %t",
    },
    Script {
        folder: "tests/lowerings/kernels",
        name: "vulkan",
        lines: "
            REQUIRES: vulkan
            RUN: spirel run %s --groups 1 --arg zeros --device 0 --out-dir %t
            RUN: Values %s %t",
    },
    Script {
        folder: "tests/lowerings/kernels",
        name: "spirv-val",
        lines: "
            RUN: spirel compile %s --target vulkan1.1 | spirv-val --target-env vulkan1.1 -
            RUN: spirel compile %s --target vulkan1.3 | spirv-val --target-env vulkan1.3 -",
    },
    Script {
        folder: "tests/lowerings/kernels",
        name: "opencl",
        lines: "RUN: spirel compile %s --target opencl2.2 | spirv-val --target-env opencl2.2 -",
    },
    Script {
        folder: "tests/lowerings/kernels",
        name: "opencl-device",
        lines: "
            REQUIRES: opencl
            RUN: spirel run %s --groups 1 --arg zeros --device opencl --out-dir %t
            RUN: Values %s %t",
    },
    // naga validates what it translates.
    Script {
        folder: "tests/lowerings/kernels",
        name: "webgpu",
        lines: "
            REQUIRES: vulkan
            RUN: spirel compile %s --emit wgsl --f64-as-f32
            RUN: spirel run %s --groups 1 --arg zeros --target webgpu --f64-as-f32 --out-dir %t
            RUN: Values %s %t",
    },
    // A program's `main` returns such values.
    Script {
        folder: "tests/lowerings/programs",
        name: "interpreter",
        lines: "
            RUN: spirel run %s --device interpreter --out-dir %t
            RUN: Values %s %t",
    },
    Script {
        folder: "tests/lowerings/programs",
        name: "vulkan",
        lines: "
            REQUIRES: vulkan
            RUN: spirel run %s --device 0 --out-dir %t
            RUN: Values %s %t",
    },
    Script {
        folder: "tests/lowerings/programs",
        name: "mlir-route",
        lines: "
            RUN: spirel opt %s --convert-elementwise-to-linalg --convert-tensor-to-linalg --linalg-generalize-named-ops --linalg-fuse-elementwise-ops --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline -o %t.mlir
            RUN: mlir-opt-22 %t.mlir | spirel opt --convert-linalg-to-parallel-loops --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --gpu-kernel-outlining --expand-strided-metadata --convert-scf-to-cf -o %t.last
            RUN: mlir-opt-22 %t.last | spirel run - --device interpreter --out-dir %t
            RUN: Values %s %t",
    },
    Script {
        folder: "tests/lowerings/programs",
        name: "spirv-val",
        lines: "RUN: spirel compile %s --target vulkan1.3 | spirv-val --target-env vulkan1.3 -",
    },
];
