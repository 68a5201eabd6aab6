//! The kernels that the benchmarks compile.

use std::fmt::Write;

/// The ops of one stage, which is a tiled product, a guarded update and a vector step.
const STAGE_OPS: usize = 26;

pub struct Size {
    pub name: &'static str,
    pub description: &'static str,
    pub kernels: usize,
    pub kernel_ops: usize,
}

pub const SIZES: [Size; 3] = [
    Size { name: "one", description: "one kernel of 100 ops", kernels: 1, kernel_ops: 104 },
    Size { name: "many", description: "500 kernels, 100,000 ops", kernels: 500, kernel_ops: 208 },
    Size { name: "huge", description: "one kernel of 50,000 ops", kernels: 1, kernel_ops: 50_000 },
];

impl Size {
    pub fn generate(&self) -> String {
        generate(self.kernels, self.kernel_ops / STAGE_OPS)
    }
}

const HEADER: &str = "\
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], \
[SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
";

/// A module of `kernels` kernels. Each stage stores to a row of its own, so that nothing is dead.
fn generate(kernels: usize, stages: usize) -> String {
    let mut text = String::from(HEADER);
    let out = format!("memref<{stages}x256xf32>");
    for kernel in 0..kernels {
        _ = write!(
            text,
            "    gpu.func @kernel_{kernel}(%a: memref<512x512xf32>, %v: memref<512xvector<4xf32>>, %out: {out}) kernel \
attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c32 = arith.constant 32 : index
      %i = gpu.global_id x
      %carry0 = arith.constant 0.0 : f32
"
        );
        (0..stages)
            .for_each(|stage| write_stage(&mut text, stage, (kernel * 7 + stage * 13) % 251, &out));
        text += "      gpu.return\n    }\n";
    }
    text + "  }\n}\n"
}

fn write_stage(text: &mut String, n: usize, seed: usize, out: &str) {
    let next = n + 1;
    let top = seed + 1;
    let scale = 1.0 + seed as f64 / 256.0;
    let tile = format!("memref<32x256xf32, strided<[512, 1], offset: {}>>", top * 512 + 3);
    _ = write!(
        text,
        "      %row{n} = arith.constant {n} : index
      %top{n} = arith.constant {top} : index
      %scale{n} = arith.constant {scale:.8} : f32
      %tile{n} = memref.subview %a[{top}, 3] [32, 256] [1, 1] : memref<512x512xf32> to {tile}
      %dot{n} = scf.for %k = %c0 to %c32 step %c1 iter_args(%sum = %carry{n}) -> (f32) {{
        %x = memref.load %tile{n}[%k, %i] : {tile}
        %y = memref.load %a[%top{n}, %k] : memref<512x512xf32>
        %xy = arith.mulf %x, %y : f32
        %new = arith.addf %sum, %xy : f32
        scf.yield %new : f32
      }}
      %inside{n} = arith.cmpi ult, %i, %top{n} : index
      %kept{n} = scf.if %inside{n} -> (f32) {{
        %scaled = arith.mulf %dot{n}, %scale{n} : f32
        %grown = math.exp %scaled : f32
        scf.yield %grown : f32
      }} else {{
        %size = math.absf %dot{n} : f32
        %root = math.sqrt %size : f32
        scf.yield %root : f32
      }}
      %at{n} = arith.addi %i, %top{n} : index
      %four{n} = memref.load %v[%at{n}] : memref<512xvector<4xf32>>
      %splat{n} = vector.broadcast %kept{n} : f32 to vector<4xf32>
      %mixed{n} = vector.fma %four{n}, %splat{n}, %four{n} : vector<4xf32>
      %total{n} = vector.reduction <add>, %mixed{n} : vector<4xf32> into f32
      %lane{n} = vector.extract %four{n}[1] : f32 from vector<4xf32>
      %carry{next} = arith.subf %total{n}, %lane{n} : f32
      memref.store %carry{next}, %out[%row{n}, %i] : {out}
"
    );
}
