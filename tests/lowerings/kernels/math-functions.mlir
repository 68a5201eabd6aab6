// Functions that a device approximates. Each thread fills a column.

!rows = memref<28x4xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_x = arith.constant dense<[-2.5, -0.25, 0.75, 3.0]> : vector<4xf32>
    %x = vector.extract %all_x[%i] : f32 from vector<4xf32>
    %all_unit = arith.constant dense<[-0.875, -0.25, 0.125, 0.75]> : vector<4xf32>
    %unit = vector.extract %all_unit[%i] : f32 from vector<4xf32>
    %all_large = arith.constant dense<[1.25, 2.0, 10.0, 100.0]> : vector<4xf32>
    %large = vector.extract %all_large[%i] : f32 from vector<4xf32>
    %all_n = arith.constant dense<[3, -2, 0, 4]> : vector<4xi32>
    %n = vector.extract %all_n[%i] : i32 from vector<4xi32>

    %sin = math.sin %x : f32
    // NEAR: -0.59847, -0.2474, 0.68164, 0.14112
    affine.store %sin, %out[0, %i] : !rows

    %cos = math.cos %x : f32
    // NEAR: -0.80114, 0.96891, 0.73169, -0.98999
    affine.store %cos, %out[1, %i] : !rows

    %tan = math.tan %x : f32
    // NEAR: 0.74702, -0.25534, 0.9316, -0.14255
    affine.store %tan, %out[2, %i] : !rows

    %atan = math.atan %x : f32
    // NEAR: -1.1903, -0.24498, 0.6435, 1.249
    affine.store %atan, %out[3, %i] : !rows

    %sinh = math.sinh %x : f32
    // NEAR: -6.0502, -0.25261, 0.82232, 10.018
    affine.store %sinh, %out[4, %i] : !rows

    %cosh = math.cosh %x : f32
    // NEAR: 6.1323, 1.0314, 1.2947, 10.068
    affine.store %cosh, %out[5, %i] : !rows

    %tanh = math.tanh %x : f32
    // NEAR: -0.98661, -0.24492, 0.63515, 0.99505
    affine.store %tanh, %out[6, %i] : !rows

    %asinh = math.asinh %x : f32
    // NEAR: -1.6472, -0.24747, 0.69315, 1.8184
    affine.store %asinh, %out[7, %i] : !rows

    %exp = math.exp %x : f32
    // NEAR: 0.082085, 0.7788, 2.117, 20.086
    affine.store %exp, %out[8, %i] : !rows

    %exp2 = math.exp2 %x : f32
    // NEAR: 0.17678, 0.8409, 1.6818, 8
    affine.store %exp2, %out[9, %i] : !rows

    %expm1 = math.expm1 %x : f32
    // NEAR: -0.91792, -0.2212, 1.117, 19.086
    affine.store %expm1, %out[10, %i] : !rows

    %erf = math.erf %x : f32
    // NEAR: -0.99959, -0.27633, 0.71116, 0.99998
    affine.store %erf, %out[11, %i] : !rows

    %asin = math.asin %unit : f32
    // NEAR: -1.0654, -0.25268, 0.12533, 0.84806
    affine.store %asin, %out[12, %i] : !rows

    %acos = math.acos %unit : f32
    // NEAR: 2.6362, 1.8235, 1.4455, 0.72273
    affine.store %acos, %out[13, %i] : !rows

    %atanh = math.atanh %unit : f32
    // NEAR: -1.354, -0.25541, 0.12566, 0.97296
    affine.store %atanh, %out[14, %i] : !rows

    %log1p = math.log1p %unit : f32
    // NEAR: -2.0794, -0.28768, 0.11778, 0.55962
    affine.store %log1p, %out[15, %i] : !rows

    %acosh = math.acosh %large : f32
    // NEAR: 0.69315, 1.317, 2.9932, 5.2983
    affine.store %acosh, %out[16, %i] : !rows

    %log = math.log %large : f32
    // NEAR: 0.22314, 0.69315, 2.3026, 4.6052
    affine.store %log, %out[17, %i] : !rows

    %log2 = math.log2 %large : f32
    // NEAR: 0.32193, 1, 3.3219, 6.6439
    affine.store %log2, %out[18, %i] : !rows

    %log10 = math.log10 %large : f32
    // NEAR: 0.09691, 0.30103, 1, 2
    affine.store %log10, %out[19, %i] : !rows

    %sqrt = math.sqrt %large : f32
    // NEAR: 1.118, 1.4142, 3.1623, 10
    affine.store %sqrt, %out[20, %i] : !rows

    %rsqrt = math.rsqrt %large : f32
    // NEAR: 0.89443, 0.70711, 0.31623, 0.1
    affine.store %rsqrt, %out[21, %i] : !rows

    %cross = arith.subf %x, %large : f32
    %atan2 = math.atan2 %unit, %cross : f32
    // NEAR: -2.9124, -3.0309, 3.1281, 3.1339
    affine.store %atan2, %out[22, %i] : !rows

    %powf = math.powf %large, %x : f32
    // NEAR: 0.57243, 0.8409, 5.6234, 1e+06
    affine.store %powf, %out[23, %i] : !rows

    // A negative base has a power where the exponent is whole.
    %whole = arith.sitofp %n : i32 to f32
    %signed_power = math.powf %x, %whole : f32
    // NEAR: -15.625, 16, 1, 81
    affine.store %signed_power, %out[24, %i] : !rows

    %fpowi = math.fpowi %x, %n : f32, i32
    // NEAR: -15.625, 16, 1, 81
    affine.store %fpowi, %out[25, %i] : !rows

    %sine, %cosine = math.sincos %x : f32
    // NEAR: -0.59847, -0.2474, 0.68164, 0.14112
    affine.store %sine, %out[26, %i] : !rows
    // NEAR: -0.80114, 0.96891, 0.73169, -0.98999
    affine.store %cosine, %out[27, %i] : !rows
    gpu.return
  }
}
