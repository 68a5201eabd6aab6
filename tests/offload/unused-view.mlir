// A view that is erased as dead is not asked whether it overlaps itself.
// RUN: spirel compile %s --emit mlir | FileCheck %s

// CHECK: spirv.EntryPoint
func.func @main(%x: tensor<?x8xf32>, %step: index) -> tensor<2x8xf32> {
  %buffer = bufferization.to_buffer %x : tensor<?x8xf32> to memref<?x8xf32>
  %unused = memref.subview %buffer[0, 0] [2, 8] [%step, 1] : memref<?x8xf32> to memref<2x8xf32, strided<[?, 1]>>
  %rows = tensor.extract_slice %x[0, 0] [2, 8] [1, 1] : tensor<?x8xf32> to tensor<2x8xf32>
  %y = math.exp %rows : tensor<2x8xf32>
  return %y : tensor<2x8xf32>
}
