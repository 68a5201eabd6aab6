// Elements that lie differently on the device than on the host. The interpreter is the reference.
// REQUIRES: vulkan
// RUN: spirel run %s --groups 1 --arg zeros --arg zeros --arg zeros --arg zeros --arg true --check
gpu.module @kernels {
  gpu.func @kernel(%triples: memref<3xvector<3xf32>>, %nibbles: memref<3xi4>, %indices: memref<3xindex>,
                   %flags: memref<3xi1>, %flag: i1) kernel attributes {known_block_size = array<i32: 3, 1, 1>} {
    %i = gpu.thread_id x
    %two = arith.constant 2 : index
    %index = arith.subi %i, %two : index
    %nibble = arith.index_cast %index : index to i4
    %float = arith.sitofp %nibble : i4 to f32
    %digits = arith.constant dense<[1.0, 2.0, 3.0]> : vector<3xf32>
    %triple = vector.insert %float, %digits[1] : f32 into vector<3xf32>
    memref.store %triple, %triples[%i] : memref<3xvector<3xf32>>
    memref.store %nibble, %nibbles[%i] : memref<3xi4>
    memref.store %index, %indices[%i] : memref<3xindex>
    memref.store %flag, %flags[%i] : memref<3xi1>
    gpu.return
  }
}
