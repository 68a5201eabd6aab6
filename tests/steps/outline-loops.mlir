// Three copies to other offsets share a kernel, which knows that those are multiples of 8.
// RUN: spirel opt %s --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fit-bindings --spirel-outline-loops | FileCheck %s

// CHECK: gpu.launch_func {{.*}}@spread_kernel::@spread_kernel {{.*}}%c1{{.*}} : index)
// CHECK: gpu.launch_func {{.*}}@spread_kernel::@spread_kernel {{.*}}%c2{{.*}} : index)
// CHECK: gpu.launch_func {{.*}}@spread_kernel::@spread_kernel {{.*}}%c5{{.*}} : index)
// CHECK: gpu.func @spread_kernel
// CHECK: arith.muli %arg2, %c8
// CHECK-NOT: gpu.func
func.func @spread(%part: tensor<8xf32>) -> tensor<64xf32> {
  %0 = tensor.empty() : tensor<64xf32>
  %1 = tensor.insert_slice %part into %0[8] [8] [1] : tensor<8xf32> into tensor<64xf32>
  %2 = tensor.insert_slice %part into %1[16] [8] [1] : tensor<8xf32> into tensor<64xf32>
  %3 = tensor.insert_slice %part into %2[40] [8] [1] : tensor<8xf32> into tensor<64xf32>
  return %3 : tensor<64xf32>
}
