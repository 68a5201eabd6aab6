// Tensors become buffers, and structured and affine ops stay.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --empty-tensor-to-alloc-tensor --one-shot-bufferize=bufferize-function-boundaries -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --one-shot-bufferize -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=INNER
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --empty-tensor-to-alloc-tensor | FileCheck %s --check-prefix=ALLOC

// ALLOC: bufferization.alloc_tensor() : tensor<2x2xi32>

// CHECK: @square(%arg0: memref<2x2xi32>) -> memref<2x2xi32>
// CHECK-NOT: {{tensor|dealloc}}
// CHECK: %[[NEW:.*]] = memref.alloc()
// CHECK: linalg.fill {{.*}} outs(%[[NEW]]
// CHECK-NEXT: linalg.matmul {{.*}} outs(%[[NEW]]
// CHECK-NEXT: return %[[NEW]]
// CHECK-NOT: {{tensor|dealloc}}
// CHECK: affine.for
// CHECK-NOT: {{tensor|dealloc}}

// INNER: @square(%arg0: tensor<2x2xi32>) -> tensor<2x2xi32>
// INNER-NEXT: bufferization.to_buffer %arg0 read_only
// INNER: linalg.matmul {{.*}} memref<2x2xi32>
// INNER-NEXT: bufferization.to_tensor
func.func @square(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<2x2xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<2x2xi32>) -> tensor<2x2xi32>
  %y = linalg.matmul ins(%x, %x : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// OUT: ( 199, 7 )
// OUT-NEXT: ( 634, 22 )
func.func @main() {
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %second = call @square(%x) : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %fourth = call @square(%second) : (tensor<2x2xi32>) -> tensor<2x2xi32>
  affine.for %i = 0 to 2 {
    %a = tensor.extract %fourth[%i, %i] : tensor<2x2xi32>
    %b = tensor.extract %second[%i, %i] : tensor<2x2xi32>
    %both = vector.from_elements %a, %b : vector<2xi32>
    vector.print %both : vector<2xi32>
  }
  return
}
