// Conversions between numbers. Each thread fills a column.

!rows = memref<10x4xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_x = arith.constant dense<[2.75, -2.75, 0.5, 1025.75]> : vector<4xf32>
    %x = vector.extract %all_x[%i] : f32 from vector<4xf32>
    %all_n = arith.constant dense<[3, -256, 384, 65536]> : vector<4xi32>
    %n = vector.extract %all_n[%i] : i32 from vector<4xi32>

    %sitofp = arith.sitofp %n : i32 to f32
    // GIVES: 3, -256, 384, 65536
    affine.store %sitofp, %out[0, %i] : !rows

    %uitofp = arith.uitofp %n : i32 to f32
    // GIVES: 3, 4294967040, 384, 65536
    affine.store %uitofp, %out[1, %i] : !rows

    %fptosi = arith.fptosi %x : f32 to i32
    %fptosi_f32 = arith.sitofp %fptosi : i32 to f32
    // GIVES: 2, -2, 0, 1025
    affine.store %fptosi_f32, %out[2, %i] : !rows

    %size = math.absf %x : f32
    %fptoui = arith.fptoui %size : f32 to i32
    %fptoui_f32 = arith.sitofp %fptoui : i32 to f32
    // GIVES: 2, 2, 0, 1025
    affine.store %fptoui_f32, %out[3, %i] : !rows

    %byte = arith.trunci %n : i32 to i8
    %extsi = arith.extsi %byte : i8 to i32
    %extsi_f32 = arith.sitofp %extsi : i32 to f32
    // GIVES: 3, 0, -128, 0
    affine.store %extsi_f32, %out[4, %i] : !rows

    %extui = arith.extui %byte : i8 to i32
    %extui_f32 = arith.sitofp %extui : i32 to f32
    // GIVES: 3, 0, 128, 0
    affine.store %extui_f32, %out[5, %i] : !rows

    // Mesa drops a narrowing that is widened again, unless it is `NoContraction`.
    %half = arith.truncf %x : f32 to f16
    %half_f32 = arith.extf %half : f16 to f32
    // GIVES: 2.75, -2.75, 0.5, 1026
    affine.store %half_f32, %out[6, %i] : !rows

    %chopped = arith.truncf %x toward_zero : f32 to f16
    %chopped_f32 = arith.extf %chopped : f16 to f32
    // GIVES: 2.75, -2.75, 0.5, 1025
    affine.store %chopped_f32, %out[7, %i] : !rows

    %brain = arith.truncf %x : f32 to bf16
    %brain_f32 = arith.extf %brain : bf16 to f32
    // GIVES: 2.75, -2.75, 0.5, 1024
    affine.store %brain_f32, %out[8, %i] : !rows

    %bitcast = arith.bitcast %x : f32 to i32
    %bitcast_f32 = arith.sitofp %bitcast : i32 to f32
    // GIVES: 1076887552, -1070596096, 1056964608, 1149253632
    affine.store %bitcast_f32, %out[9, %i] : !rows
    gpu.return
  }
}
