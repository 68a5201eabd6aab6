// Four steps are one dot product, and the zero point of the right factor takes the sum of the left one.
// RUN: spirel opt %s --spirel-form-dot-products | FileCheck %s
// RUN: spirel compile %s --emit mlir | FileCheck %s --check-prefix=SPIRV
// RUN: spirel compile %s --emit mlir --target vulkan1.1 | FileCheck %s --check-prefix=WITHOUT

// CHECK-NOT: arith.extsi
// CHECK: %[[LEFT:.*]] = vector.from_elements %arg0, %arg1, %arg1, %arg0
// CHECK: %[[RIGHT:.*]] = vector.from_elements %arg1, %arg1, %arg0, %arg0
// CHECK: %[[DOT:.*]] = vector.contract {{.*}} %[[LEFT]], %[[RIGHT]], %arg3
// CHECK: %[[SUM:.*]] = vector.contract {{.*}} %[[LEFT]], %cst
// CHECK: %[[EXCESS:.*]] = arith.muli %[[SUM]], %arg2
// CHECK: arith.subi %[[DOT]], %[[EXCESS]]
// SPIRV: spirv.SDot
// WITHOUT-NOT: spirv.SDot
#target = #spirv.target_env<#spirv.vce<v1.6, [Shader, Int8, StorageBuffer8BitAccess, DotProduct, DotProductInput4x8Bit], []>,
  #spirv.resource_limits<>>
module attributes {spirv.target_env = #target} {
  gpu.module @m {
    gpu.func @k(%x: i8, %y: i8, %zero_point: i32, %start: i32, %out: memref<i32>) kernel attributes {spirel.coalesce} {
      %a = arith.extsi %x : i8 to i32
      %b = arith.extsi %y : i8 to i32
      %c = arith.subi %a, %zero_point : i32
      %d = arith.subi %b, %zero_point : i32
      %p0 = arith.muli %a, %d : i32
      %s0 = arith.addi %start, %p0 : i32
      %p1 = arith.muli %b, %d : i32
      %s1 = arith.addi %s0, %p1 : i32
      %p2 = arith.muli %b, %c : i32
      %s2 = arith.addi %s1, %p2 : i32
      %p3 = arith.muli %a, %c : i32
      %s3 = arith.addi %s2, %p3 : i32
      memref.store %s3, %out[] : memref<i32>
      gpu.return
    }
  }
}
