// RUN: spirel opt %s --allow-unregistered-dialect '--one-shot-bufferize=allow-unknown-ops bufferize-function-boundaries' | FileCheck %s
// RUN: not spirel opt %s --allow-unregistered-dialect --one-shot-bufferize 2>&1 | FileCheck %s --check-prefix=REFUSED

// CHECK: %[[IN:.*]] = bufferization.to_tensor %arg0
// CHECK: %[[OUT:.*]] = "other.shuffle"(%[[IN]])
// CHECK: %[[BUFFER:.*]] = bufferization.to_buffer %[[OUT]] read_only
// CHECK: memref.load %[[BUFFER]]
func.func @first(%x: tensor<4xf32>, %i: index) -> f32 {
  // REFUSED: :[[@LINE+1]]:{{.*}} `other.shuffle` cannot be run on tensors
  %y = "other.shuffle"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %first = tensor.extract %y[%i] : tensor<4xf32>
  return %first : f32
}
