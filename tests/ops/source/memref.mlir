// Buffers, views of them, and accesses.

module {
  memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16 : i64}
  memref.global @scratch : memref<4xf32> = uninitialized
  func.func @buffers(%arg0: index, %arg1: f32) {
    %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
    %alloca = memref.alloca() : memref<4xf32, #gpu.address_space<private>>
    %0 = memref.realloc %alloc(%arg0) : memref<?xf32> to memref<?xf32>
    memref.copy %alloc, %0 : memref<?xf32> to memref<?xf32>
    memref.dealloc %0 : memref<?xf32>
    %1 = memref.get_global @table : memref<2xi32>
    %2 = memref.alloca_scope  -> (f32) {
      memref.alloca_scope.return %arg1 : f32
    }
    return
  }

  func.func @accesses(%arg0: memref<4x6xf32>, %arg1: index, %arg2: index) {
    %0 = memref.load %arg0[%arg1, %arg2] : memref<4x6xf32>
    memref.store %0, %arg0[%arg2, %arg1] {nontemporal = true} : memref<4x6xf32>
    memref.prefetch %arg0[%arg1, %arg2], read, locality<3>, data : memref<4x6xf32>
    %1 = memref.atomic_rmw maximumf %0, %arg0[%arg1, %arg2] : (f32, memref<4x6xf32>) -> f32
    %2 = memref.generic_atomic_rmw %arg0[%arg1, %arg2] : memref<4x6xf32> {
    ^bb0(%arg3: f32):
      memref.atomic_yield %arg3 : f32
    }
    return
  }

  func.func @views(%arg0: memref<4x6xf32>, %arg1: index, %arg2: memref<64xi8>, %arg3: memref<2xindex>) {
    %subview = memref.subview %arg0[%arg1, 2] [1, 2] [1, 2] : memref<4x6xf32> to memref<2xf32, strided<[2], offset: ?>>
    %expand_shape = memref.expand_shape %arg0 [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x6xf32> into memref<24xf32>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
    %view = memref.view %arg2[%arg1][%arg1] : memref<64xi8> to memref<?xi32>
    %cast = memref.cast %arg0 : memref<4x6xf32> to memref<*xf32>
    %memspacecast = memref.memory_space_cast %arg0 : memref<4x6xf32> to memref<4x6xf32, 1>
    %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%arg1], sizes: [3], strides: [2] : memref<4x6xf32> to memref<3xf32, strided<[2], offset: ?>>
    %reshape = memref.reshape %arg0(%arg3) : (memref<4x6xf32>, memref<2xindex>) -> memref<?x?xf32>
    %assume_align = memref.assume_alignment %arg0, 16 : memref<4x6xf32>
    %0:2 = memref.distinct_objects %arg0, %arg2 : memref<4x6xf32>, memref<64xi8>
    return
  }

  func.func @metadata(%arg0: memref<?xf32>, %arg1: index) {
    %dim = memref.dim %arg0, %arg1 : memref<?xf32>
    %0 = memref.rank %arg0 : memref<?xf32>
    %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0 : memref<?xf32> -> memref<f32>, index, index, index
    %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<?xf32> -> index
    return
  }
}
