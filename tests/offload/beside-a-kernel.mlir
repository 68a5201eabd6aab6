// Beside a hand-written kernel, linalg ops still go to the device, and written loops stay.
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel compile %s -o %t.spv --reflect - | FileCheck %s --check-prefix=KERNELS

// The size of the launch is arithmetic on constants.
// KERNELS: "entry_point"
// KERNELS: "entry_point"
// KERNELS-NOT: "entry_point"
// CHECK: ( 0, 4, 16, 36 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %half = affine.apply affine_map<(n) -> (n ceildiv 2)>(%c7)
  %threads = arith.maxsi %half, %c1 : index
  %data = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %number = arith.index_cast %i : index to i32
    memref.store %number, %data[%i] : memref<4xi32>
    gpu.terminator
  }
  linalg.add ins(%data, %data : memref<4xi32>, memref<4xi32>) outs(%data : memref<4xi32>)
  scf.forall (%i) in (4) {
    %x = memref.load %data[%i] : memref<4xi32>
    %square = arith.muli %x, %x : i32
    memref.store %square, %data[%i] : memref<4xi32>
  }
  %all = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
