// Complex numbers, one in each quadrant. Each thread fills a column.

!rows = memref<44x4xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_x = arith.constant dense<[0.75, -1.5, -0.5, 2.0]> : vector<4xf32>
    %x = vector.extract %all_x[%i] : f32 from vector<4xf32>
    %all_y = arith.constant dense<[1.0, 0.5, -0.25, -1.5]> : vector<4xf32>
    %y = vector.extract %all_y[%i] : f32 from vector<4xf32>
    %all_n = arith.constant dense<[2, 3, 0, -1]> : vector<4xi32>
    %n = vector.extract %all_n[%i] : i32 from vector<4xi32>
    %a = complex.create %x, %y : complex<f32>
    %b = complex.constant [1.5 : f32, -0.5 : f32] : complex<f32>

    %abs = complex.abs %a : complex<f32>
    // NEAR: 1.25, 1.5811, 0.55902, 2.5
    affine.store %abs, %out[0, %i] : !rows

    %angle = complex.angle %a : complex<f32>
    // NEAR: 0.9273, 2.8198, -2.6779, -0.6435
    affine.store %angle, %out[1, %i] : !rows

    %add = complex.add %a, %b : complex<f32>
    %add_re = complex.re %add : complex<f32>
    // NEAR: 2.25, 0, 1, 3.5
    affine.store %add_re, %out[2, %i] : !rows
    %add_im = complex.im %add : complex<f32>
    // NEAR: 0.5, 0, -0.75, -2
    affine.store %add_im, %out[3, %i] : !rows

    %sub = complex.sub %a, %b : complex<f32>
    %sub_re = complex.re %sub : complex<f32>
    // NEAR: -0.75, -3, -2, 0.5
    affine.store %sub_re, %out[4, %i] : !rows
    %sub_im = complex.im %sub : complex<f32>
    // NEAR: 1.5, 1, 0.25, -1
    affine.store %sub_im, %out[5, %i] : !rows

    %mul = complex.mul %a, %b : complex<f32>
    %mul_re = complex.re %mul : complex<f32>
    // NEAR: 1.625, -2, -0.875, 2.25
    affine.store %mul_re, %out[6, %i] : !rows
    %mul_im = complex.im %mul : complex<f32>
    // NEAR: 1.125, 1.5, -0.125, -3.25
    affine.store %mul_im, %out[7, %i] : !rows

    %div = complex.div %a, %b : complex<f32>
    %div_re = complex.re %div : complex<f32>
    // NEAR: 0.25, -1, -0.25, 1.5
    affine.store %div_re, %out[8, %i] : !rows
    %div_im = complex.im %div : complex<f32>
    // NEAR: 0.75, 0, -0.25, -0.5
    affine.store %div_im, %out[9, %i] : !rows

    %pow = complex.pow %a, %b : complex<f32>
    %pow_re = complex.re %pow : complex<f32>
    // NEAR: 0.63839, -5.3183, -0.091365, 0.42082
    affine.store %pow_re, %out[10, %i] : !rows
    %pow_im = complex.im %pow : complex<f32>
    // NEAR: 2.1282, -6.1662, 0.060454, -2.8343
    affine.store %pow_im, %out[11, %i] : !rows

    %atan2 = complex.atan2 %a, %b : complex<f32>
    %atan2_re = complex.re %atan2 : complex<f32>
    // NEAR: 0.46365, -0.7854, -0.25957, 1.0172
    affine.store %atan2_re, %out[12, %i] : !rows
    %atan2_im = complex.im %atan2 : complex<f32>
    // NEAR: 0.80472, 0, -0.23888, -0.14695
    affine.store %atan2_im, %out[13, %i] : !rows

    %neg = complex.neg %a : complex<f32>
    %neg_re = complex.re %neg : complex<f32>
    // NEAR: -0.75, 1.5, 0.5, -2
    affine.store %neg_re, %out[14, %i] : !rows
    %neg_im = complex.im %neg : complex<f32>
    // NEAR: -1, -0.5, 0.25, 1.5
    affine.store %neg_im, %out[15, %i] : !rows

    %conj = complex.conj %a : complex<f32>
    %conj_re = complex.re %conj : complex<f32>
    // NEAR: 0.75, -1.5, -0.5, 2
    affine.store %conj_re, %out[16, %i] : !rows
    %conj_im = complex.im %conj : complex<f32>
    // NEAR: -1, -0.5, 0.25, 1.5
    affine.store %conj_im, %out[17, %i] : !rows

    %sign = complex.sign %a : complex<f32>
    %sign_re = complex.re %sign : complex<f32>
    // NEAR: 0.6, -0.94868, -0.89443, 0.8
    affine.store %sign_re, %out[18, %i] : !rows
    %sign_im = complex.im %sign : complex<f32>
    // NEAR: 0.8, 0.31623, -0.44721, -0.6
    affine.store %sign_im, %out[19, %i] : !rows

    %rsqrt = complex.rsqrt %a : complex<f32>
    %rsqrt_re = complex.re %rsqrt : complex<f32>
    // NEAR: 0.8, 0.12739, 0.30729, 0.6
    affine.store %rsqrt_re, %out[20, %i] : !rows
    %rsqrt_im = complex.im %rsqrt : complex<f32>
    // NEAR: -0.4, -0.785, 1.3017, 0.2
    affine.store %rsqrt_im, %out[21, %i] : !rows

    %expm1 = complex.expm1 %a : complex<f32>
    %expm1_re = complex.re %expm1 : complex<f32>
    // NEAR: 0.14382, -0.80418, -0.41232, -0.47732
    affine.store %expm1_re, %out[22, %i] : !rows
    %expm1_im = complex.im %expm1 : complex<f32>
    // NEAR: 1.7814, 0.10697, -0.15006, -7.3705
    affine.store %expm1_im, %out[23, %i] : !rows

    %log1p = complex.log1p %a : complex<f32>
    %log1p_re = complex.re %log1p : complex<f32>
    // NEAR: 0.7009, -0.34657, -0.58158, 1.2102
    affine.store %log1p_re, %out[24, %i] : !rows
    %log1p_im = complex.im %log1p : complex<f32>
    // NEAR: 0.51915, 2.3562, -0.46365, -0.46365
    affine.store %log1p_im, %out[25, %i] : !rows

    %sqrt = complex.sqrt %a : complex<f32>
    %sqrt_re = complex.re %sqrt : complex<f32>
    // NEAR: 1, 0.20142, 0.17178, 1.5
    affine.store %sqrt_re, %out[26, %i] : !rows
    %sqrt_im = complex.im %sqrt : complex<f32>
    // NEAR: 0.5, 1.2412, -0.72767, -0.5
    affine.store %sqrt_im, %out[27, %i] : !rows

    %exp = complex.exp %a : complex<f32>
    %exp_re = complex.re %exp : complex<f32>
    // NEAR: 1.1438, 0.19582, 0.58768, 0.52268
    affine.store %exp_re, %out[28, %i] : !rows
    %exp_im = complex.im %exp : complex<f32>
    // NEAR: 1.7814, 0.10697, -0.15006, -7.3705
    affine.store %exp_im, %out[29, %i] : !rows

    %log = complex.log %a : complex<f32>
    %log_re = complex.re %log : complex<f32>
    // NEAR: 0.22314, 0.45815, -0.58158, 0.91629
    affine.store %log_re, %out[30, %i] : !rows
    %log_im = complex.im %log : complex<f32>
    // NEAR: 0.9273, 2.8198, -2.6779, -0.6435
    affine.store %log_im, %out[31, %i] : !rows

    %sin = complex.sin %a : complex<f32>
    %sin_re = complex.re %sin : complex<f32>
    // NEAR: 1.0518, -1.1248, -0.49449, 2.139
    affine.store %sin_re, %out[32, %i] : !rows
    %sin_im = complex.im %sin : complex<f32>
    // NEAR: 0.85988, 0.036861, -0.22169, 0.88609
    affine.store %sin_im, %out[33, %i] : !rows

    %cos = complex.cos %a : complex<f32>
    %cos_re = complex.re %cos : complex<f32>
    // NEAR: 1.1291, 0.079765, 0.90515, -0.97895
    affine.store %cos_re, %out[34, %i] : !rows
    %cos_im = complex.im %cos : complex<f32>
    // NEAR: -0.80106, 0.51979, -0.12111, 1.9361
    affine.store %cos_im, %out[35, %i] : !rows

    %tan = complex.tan %a : complex<f32>
    %tan_re = complex.re %tan : complex<f32>
    // NEAR: 0.26024, -0.25515, -0.5045, -0.080391
    affine.store %tan_re, %out[36, %i] : !rows
    %tan_im = complex.im %tan : complex<f32>
    // NEAR: 0.94624, 2.1248, -0.31242, -1.0641
    affine.store %tan_im, %out[37, %i] : !rows

    %tanh = complex.tanh %a : complex<f32>
    %tanh_re = complex.re %tanh : complex<f32>
    // NEAR: 1.0997, -0.94437, -0.48549, 1.0369
    affine.store %tanh_re, %out[38, %i] : !rows
    %tanh_im = complex.im %tanh : complex<f32>
    // NEAR: 0.46961, 0.079324, -0.19806, -0.0053621
    affine.store %tanh_im, %out[39, %i] : !rows

    %powi = complex.powi %a, %n : complex<f32>, i32
    %powi_re = complex.re %powi : complex<f32>
    // NEAR: -0.4375, -2.25, 1, 0.32
    affine.store %powi_re, %out[40, %i] : !rows
    %powi_im = complex.im %powi : complex<f32>
    // NEAR: 1.5, 3.25, 0, 0.24
    affine.store %powi_im, %out[41, %i] : !rows

    %c = complex.constant [-1.5 : f32, 0.5 : f32] : complex<f32>
    %eq = complex.eq %a, %c : complex<f32>
    %eq_f32 = arith.uitofp %eq : i1 to f32
    // GIVES: 0, 1, 0, 0
    affine.store %eq_f32, %out[42, %i] : !rows

    %neq = complex.neq %a, %c : complex<f32>
    %neq_f32 = arith.uitofp %neq : i1 to f32
    // GIVES: 1, 0, 1, 1
    affine.store %neq_f32, %out[43, %i] : !rows
    gpu.return
  }
}
