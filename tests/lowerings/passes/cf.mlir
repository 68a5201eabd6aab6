// The ops that `--convert-cf-to-spirv` and `--convert-ub-to-spirv` give.
// RUN: spirel opt %s --convert-cf-to-spirv --convert-ub-to-spirv | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @branches(
  // CHECK-DAG: spirv.BranchConditional %arg0, ^bb1, ^bb2
  // CHECK-DAG: spirv.Branch ^bb2
  gpu.func @branches(%wanted: i1, %a: f32, %i: index, %out: memref<64xf32>) kernel {
    cf.cond_br %wanted, ^write, ^done
  ^write:
    memref.store %a, %out[%i] : memref<64xf32>
    cf.br ^done
  ^done:
    gpu.return
  }

  // CHECK-LABEL: func @poison(
  // CHECK: spirv.Undef : f32
  gpu.func @poison(%out: memref<f32>) kernel {
    %r = ub.poison : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @unreachable(
  // CHECK: spirv.Unreachable
  gpu.func @unreachable(%wanted: i1, %a: f32, %i: index, %out: memref<64xf32>) kernel {
    cf.cond_br %wanted, ^write, ^never
  ^never:
    ub.unreachable
  ^write:
    memref.store %a, %out[%i] : memref<64xf32>
    gpu.return
  }
}
