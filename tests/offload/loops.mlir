// Which loops become kernels, and that the results are those of running them in order.
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel compile %s -o %t.spv --reflect - | FileCheck %s --check-prefix=KERNELS

// CHECK: [0, 1, 3, 6, 10, 15, 21, 28]
// CHECK: 84
// CHECK: 4999950000
// CHECK: 7
// The tiled nest, the two reductions and the forall, but not the running sum.
// KERNELS-COUNT-4: "entry_point"
// KERNELS-NOT: "entry_point"
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %many = arith.constant 100000 : index
  %zero = arith.constant 0 : i64
  %line = memref.alloc() : memref<8xi64>
  affine.for %tile = 0 to 2 {
    affine.for %i = 0 to 4 {
      %at = affine.apply affine_map<(tile, i) -> (tile * 4 + i)>(%tile, %i)
      %number = arith.index_cast %at : index to i64
      affine.store %number, %line[%tile * 4 + %i] : memref<8xi64>
    }
  }
  affine.for %i = 1 to 8 {
    %before = affine.load %line[%i - 1] : memref<8xi64>
    %here = affine.load %line[%i] : memref<8xi64>
    %sum = arith.addi %before, %here : i64
    affine.store %sum, %line[%i] : memref<8xi64>
  }
  %any = memref.cast %line : memref<8xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()

  %total = affine.parallel (%i) = (0) to (8) reduce ("addi") -> i64 {
    %x = affine.load %line[%i] : memref<8xi64>
    affine.yield %x : i64
  }
  vector.print %total : i64
  %triangle = scf.parallel (%i) = (%c0) to (%many) step (%c1) init (%zero) -> i64 {
    %x = arith.index_cast %i : index to i64
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %sum = arith.addi %a, %b : i64
      scf.reduce.return %sum : i64
    }
  }
  vector.print %triangle : i64

  %blank = tensor.empty() : tensor<4x2xindex>
  %pairs = scf.forall (%i) in (4) shared_outs(%out = %blank) -> tensor<4x2xindex> {
    %twice = arith.addi %i, %i : index
    %odd = arith.addi %twice, %c1 : index
    %pair = tensor.from_elements %twice, %odd : tensor<2xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %pair into %out[%i, 0] [1, 2] [1, 1] : tensor<2xindex> into tensor<4x2xindex>
    }
  }
  %last = tensor.extract %pairs[%c3, %c1] : tensor<4x2xindex>
  vector.print %last : index
  return
}
func.func private @printMemrefI64(memref<*xi64>)
