// The ops of `nvgpu` whose views `--fold-memref-alias-ops` folds.

module {
  func.func @tiles(%arg0: memref<8x8xf16>, %arg1: memref<8x8xf16, 3>, %arg2: index) {
    %0 = nvgpu.ldmatrix %arg1[%arg2, %arg2] {numTiles = 1 : i32, transpose = false} : memref<8x8xf16, 3> -> vector<1x2xf16>
    %1 = nvgpu.device_async_copy %arg0[%arg2, %arg2], %arg1[%arg2, %arg2], 4 : memref<8x8xf16> to memref<8x8xf16, 3>
    return
  }
}
