// Functions whose results are exact. Each thread fills a column.

!rows = memref<13x6xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[2.5, -2.5, 3.5, -0.75, 0.49999997, 8388609.0]> : vector<6xf32>
    %a = vector.extract %all_a[%i] : f32 from vector<6xf32>
    %all_b = arith.constant dense<[-1.0, 2.0, 4.0, -8.0, 0.0, 1.0]> : vector<6xf32>
    %b = vector.extract %all_b[%i] : f32 from vector<6xf32>
    %all_odd = arith.constant dense<[1.0, 0.0, 0x7F800000, 0xFF800000, 0x7FC00000, -3.0]> : vector<6xf32>
    %odd = vector.extract %all_odd[%i] : f32 from vector<6xf32>

    %absf = math.absf %a : f32
    // GIVES: 2.5, 2.5, 3.5, 0.75, 0.4999999701976776, 8388609
    affine.store %absf, %out[0, %i] : !rows

    %ceil = math.ceil %a : f32
    // GIVES: 3, -2, 4, 0, 1, 8388609
    affine.store %ceil, %out[1, %i] : !rows

    %floor = math.floor %a : f32
    // GIVES: 2, -3, 3, -1, 0, 8388609
    affine.store %floor, %out[2, %i] : !rows

    %trunc = math.trunc %a : f32
    // GIVES: 2, -2, 3, 0, 0, 8388609
    affine.store %trunc, %out[3, %i] : !rows

    %round = math.round %a : f32
    // GIVES: 3, -3, 4, -1, 0, 8388609
    affine.store %round, %out[4, %i] : !rows

    %roundeven = math.roundeven %a : f32
    // GIVES: 2, -2, 4, -1, 0, 8388609
    affine.store %roundeven, %out[5, %i] : !rows

    %copysign = math.copysign %a, %b : f32
    // GIVES: -2.5, 2.5, 3.5, -0.75, 0.4999999701976776, 8388609
    affine.store %copysign, %out[6, %i] : !rows

    %fma = math.fma %a, %b, %b : f32
    // GIVES: -3.5, -3, 18, -2, 0, 8388610
    affine.store %fma, %out[7, %i] : !rows

    %low = arith.constant -1.0 : f32
    %high = arith.constant 3.0 : f32
    %clampf = math.clampf %b to [%low, %high] : f32
    // GIVES: -1, 2, 3, -1, 0, 1
    affine.store %clampf, %out[8, %i] : !rows

    %isnan = math.isnan %odd : f32
    %isnan_f32 = arith.uitofp %isnan : i1 to f32
    // GIVES: 0, 0, 0, 0, 1, 0
    affine.store %isnan_f32, %out[9, %i] : !rows

    %isinf = math.isinf %odd : f32
    %isinf_f32 = arith.uitofp %isinf : i1 to f32
    // GIVES: 0, 0, 1, 1, 0, 0
    affine.store %isinf_f32, %out[10, %i] : !rows

    %isfinite = math.isfinite %odd : f32
    %isfinite_f32 = arith.uitofp %isfinite : i1 to f32
    // GIVES: 1, 1, 0, 0, 0, 1
    affine.store %isfinite_f32, %out[11, %i] : !rows

    %isnormal = math.isnormal %odd : f32
    %isnormal_f32 = arith.uitofp %isnormal : i1 to f32
    // GIVES: 1, 0, 0, 0, 0, 1
    affine.store %isnormal_f32, %out[12, %i] : !rows
    gpu.return
  }
}
