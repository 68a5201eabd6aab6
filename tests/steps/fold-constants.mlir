// The scale depends on constants alone. The weights are packed once for both products, on a GPU.
// RUN: spirel opt %s --spirel-set-target --spirel-fuse --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fold-constants | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK-NOT: math.exp
// CHECK-NOT: get_global @constant
// CHECK: func.func @print
// CHECK: memref.global "private" @[[SCALE:folded_.]] : memref<3xf32> = uninitialized {spirel.initializer}
// CHECK: memref.global "private" @[[PACKED:folded_.]] : memref<2x3xf32> = uninitialized {spirel.initializer}
// CHECK: func.func @initialize_0() attributes {spirel.initializer}
// CHECK: math.exp
// CHECK: func.func @initialize_1()
// CHECK: memref.get_global @[[PACKED]]
// CHECK: memref.load %{{.*}}[%arg1, %arg0] : memref<3x2xf32>
// CHECK-NOT: func.func

// Later calls find the same constants, and so does a stored program.
// REQUIRES: vulkan
// RUN: spirel run %s --entry print --check --repeat 3 --target vulkan1.3 | FileCheck %s --check-prefix=OUT
// RUN: spirel compile %s --emit program -o %t
// RUN: spirel run %t --entry print | FileCheck %s --check-prefix=OUT
// OUT: {{^}}3{{$}}
// OUT: {{^}}59.8{{[0-9]*$}}
// OUT-NOT: initialize
#by_rows = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
func.func @main(%x: tensor<4x2xf32>, %y: tensor<4x2xf32>) -> tensor<4x3xf32> {
  %logarithms = arith.constant dense<[-100.0, 0.0, 1.0]> : tensor<3xf32>
  %weights = arith.constant dense<[[1.0, 0.5], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x3xf32>
  %scale = math.exp %logarithms : tensor<3xf32>
  %scales = linalg.broadcast ins(%scale : tensor<3xf32>) outs(%zeros : tensor<4x3xf32>) dimensions = [0]
  %first = linalg.matmul indexing_maps = #by_rows ins(%x, %weights : tensor<4x2xf32>, tensor<3x2xf32>)
      outs(%zeros : tensor<4x3xf32>) -> tensor<4x3xf32>
  %scaled = arith.mulf %first, %scales : tensor<4x3xf32>
  %second = linalg.matmul indexing_maps = #by_rows ins(%y, %weights : tensor<4x2xf32>, tensor<3x2xf32>)
      outs(%scaled : tensor<4x3xf32>) -> tensor<4x3xf32>
  return %second : tensor<4x3xf32>
}

func.func @print() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %twos = arith.constant dense<2.0> : tensor<4x2xf32>
  %signed = arith.constant dense<[[2.0, 2.0], [2.0, 2.0], [6.0, -5.0], [2.0, 2.0]]> : tensor<4x2xf32>
  %result = call @main(%twos, %signed) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x3xf32>
  %unscaled = tensor.extract %result[%c0, %c0] : tensor<4x3xf32>
  %scaled = tensor.extract %result[%c2, %c2] : tensor<4x3xf32>
  vector.print %unscaled : f32
  vector.print %scaled : f32
  return
}
