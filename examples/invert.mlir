// An image filter: inverts the colours of a picture of any size, and keeps its alpha.
// For a picture of 640 by 480 pixels:
//   spirel run examples/invert.mlir --groups 80,60 --arg photo.png --out-dir out
!image = memref<?x?xvector<4xf32>, #spirv.storage_class<Image>>
gpu.module @kernels {
  gpu.func @invert(%image: !image) kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %height = memref.dim %image, %c0 : !image
    %width = memref.dim %image, %c1 : !image
    %in_row = arith.cmpi ult, %x, %width : index
    %in_column = arith.cmpi ult, %y, %height : index
    %inside = arith.andi %in_row, %in_column : i1
    scf.if %inside {
      %white = arith.constant dense<1.0> : vector<4xf32>
      %texel = memref.load %image[%y, %x] : !image
      %inverse = arith.subf %white, %texel : vector<4xf32>
      %result = vector.shuffle %inverse, %texel [0, 1, 2, 7] : vector<4xf32>, vector<4xf32>
      memref.store %result, %image[%y, %x] : !image
    }
    gpu.return
  }
}
