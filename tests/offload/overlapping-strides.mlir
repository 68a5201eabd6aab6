// A loop over a memref whose strides overlap keeps its order.
// RUN: spirel run %s --check | FileCheck %s

!windows = memref<300x300xi32, strided<[1, 1]>>
!open = memref<?x?xi32, strided<[?, ?]>>

// Nothing in its type says that the rows overlap.
func.func private @count(%windows: !open) {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 300 {
      %old = affine.load %windows[%i, %j] : !open
      %new = arith.addi %old, %one : i32
      affine.store %new, %windows[%i, %j] : !open
    }
  }
  return
}

func.func @main() {
  %middle = arith.constant 298 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %line = memref.alloc() : memref<599xi32>
  linalg.fill ins(%zero : i32) outs(%line : memref<599xi32>)
  %windows = memref.reinterpret_cast %line to offset: [0], sizes: [300, 300], strides: [1, 1]
      : memref<599xi32> to !windows

  // CHECK: ( 299, 300, 299 )
  %open = memref.cast %windows : !windows to !open
  call @count(%open) : (!open) -> ()
  %once = vector.load %line[%middle] : memref<599xi32>, vector<3xi32>
  vector.print %once : vector<3xi32>

  // CHECK-NEXT: ( 598, 600, 598 )
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%windows : !windows) {
  ^bb0(%old: i32):
    %new = arith.addi %old, %one : i32
    linalg.yield %new : i32
  }
  %twice = vector.load %line[%middle] : memref<599xi32>, vector<3xi32>
  vector.print %twice : vector<3xi32>
  return
}
