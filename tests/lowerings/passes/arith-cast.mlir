// The ops that `--convert-arith-to-spirv` gives.
// RUN: spirel opt %s --convert-arith-to-spirv | FileCheck %s

#target = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16, Float64, Int8, Int16, Int64], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
module attributes {spirv.target_env = #target} {
  gpu.module @kernels {
    // CHECK-LABEL: func @extsi(
    // CHECK: spirv.SConvert %arg0 : i32 to i64
    gpu.func @extsi(%a: i32, %out: memref<i64>) kernel {
      %r = arith.extsi %a : i32 to i64
      memref.store %r, %out[] : memref<i64>
      gpu.return
    }

    // CHECK-LABEL: func @extui(
    // CHECK: spirv.UConvert %arg0 : i32 to i64
    gpu.func @extui(%a: i32, %out: memref<i64>) kernel {
      %r = arith.extui %a : i32 to i64
      memref.store %r, %out[] : memref<i64>
      gpu.return
    }

    // CHECK-LABEL: func @trunci(
    // CHECK: spirv.SConvert %arg0 : i64 to i32
    gpu.func @trunci(%a: i64, %out: memref<i32>) kernel {
      %r = arith.trunci %a : i64 to i32
      memref.store %r, %out[] : memref<i32>
      gpu.return
    }

    // CHECK-LABEL: func @extf(
    // CHECK: spirv.FConvert %arg0 : f32 to f64
    gpu.func @extf(%a: f32, %out: memref<f64>) kernel {
      %r = arith.extf %a : f32 to f64
      memref.store %r, %out[] : memref<f64>
      gpu.return
    }

    // CHECK-LABEL: func @truncf(
    // CHECK: spirv.FConvert %arg0 : f64 to f32
    gpu.func @truncf(%a: f64, %out: memref<f32>) kernel {
      %r = arith.truncf %a : f64 to f32
      memref.store %r, %out[] : memref<f32>
      gpu.return
    }

    // CHECK-LABEL: func @sitofp(
    // CHECK: spirv.ConvertSToF %arg0 : i32 to f32
    gpu.func @sitofp(%a: i32, %out: memref<f32>) kernel {
      %r = arith.sitofp %a : i32 to f32
      memref.store %r, %out[] : memref<f32>
      gpu.return
    }

    // CHECK-LABEL: func @uitofp(
    // CHECK: spirv.ConvertUToF %arg0 : i32 to f32
    gpu.func @uitofp(%a: i32, %out: memref<f32>) kernel {
      %r = arith.uitofp %a : i32 to f32
      memref.store %r, %out[] : memref<f32>
      gpu.return
    }

    // CHECK-LABEL: func @fptosi(
    // CHECK: spirv.ConvertFToS %arg0 : f32 to i32
    gpu.func @fptosi(%a: f32, %out: memref<i32>) kernel {
      %r = arith.fptosi %a : f32 to i32
      memref.store %r, %out[] : memref<i32>
      gpu.return
    }

    // CHECK-LABEL: func @fptoui(
    // CHECK: spirv.ConvertFToU %arg0 : f32 to i32
    gpu.func @fptoui(%a: f32, %out: memref<i32>) kernel {
      %r = arith.fptoui %a : f32 to i32
      memref.store %r, %out[] : memref<i32>
      gpu.return
    }

    // CHECK-LABEL: func @bitcast(
    // CHECK: spirv.Bitcast %arg0 : f32 to i32
    gpu.func @bitcast(%a: f32, %out: memref<i32>) kernel {
      %r = arith.bitcast %a : f32 to i32
      memref.store %r, %out[] : memref<i32>
      gpu.return
    }

    // CHECK-LABEL: func @index_cast(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: spirv.SConvert %[[A]] : i32 to i64
    gpu.func @index_cast(%a: index, %out: memref<i64>) kernel {
      %r = arith.index_cast %a : index to i64
      memref.store %r, %out[] : memref<i64>
      gpu.return
    }

    // CHECK-LABEL: func @index_castui(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: spirv.UConvert %[[A]] : i32 to i64
    gpu.func @index_castui(%a: index, %out: memref<i64>) kernel {
      %r = arith.index_castui %a : index to i64
      memref.store %r, %out[] : memref<i64>
      gpu.return
    }
  }
}
