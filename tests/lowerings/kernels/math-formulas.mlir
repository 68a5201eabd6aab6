// Functions that MLIR has no SPIR-V op for. Each thread fills a column.
// They have a formula only on Vulkan.
// UNSUPPORTED: opencl

!rows = memref<2x4xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_x = arith.constant dense<[-2.5, -0.25, 0.75, 3.0]> : vector<4xf32>
    %x = vector.extract %all_x[%i] : f32 from vector<4xf32>

    %erfc = math.erfc %x : f32
    // NEAR: 1.9996, 1.2763, 0.28884, 2.209e-05
    affine.store %erfc, %out[0, %i] : !rows

    %cbrt = math.cbrt %x : f32
    // NEAR: -1.3572, -0.62996, 0.90856, 1.4422
    affine.store %cbrt, %out[1, %i] : !rows
    gpu.return
  }
}
