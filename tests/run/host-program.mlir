// Launches in a loop, on a view, with the host touching the buffer in between.
// RUN: spirel run %s --device interpreter | FileCheck %s
// RUN: spirel run %s --check --repeat 2 | FileCheck %s --check-prefixes=CHECK,TIMED

// CHECK: rank = 2 offset = 0 sizes = [2, 3] strides = [3, 1] data =
// CHECK-NEXT: {{.}}[1, 4, 1],
// CHECK-NEXT: [1, 12, 1]]
// CHECK-NEXT: ( 1, 12, 1 )
// TIMED-NEXT: {{.*}} ms, the median of 4 launches
!column = memref<2xindex, strided<[3], offset: 1>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %grid = memref.alloc() : memref<2x3xindex>
  gpu.memset %grid, %c1 : memref<2x3xindex>, index
  %column = memref.subview %grid[0, 1] [2, 1] [1, 1] : memref<2x3xindex> to !column
  scf.for %step = %c0 to %c2 step %c1 {
    %last = memref.load %column[%c1] : !column
    %more = arith.addi %last, %c1 : index
    %same = arith.addi %more, %step : index
    memref.store %same, %column[%c1] : !column
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
      %x = memref.load %column[%tx] : !column
      %twice = arith.addi %x, %x : index
      memref.store %twice, %column[%tx] : !column
      gpu.terminator
    }
  }
  %any = memref.cast %grid : memref<2x3xindex> to memref<*xindex>
  call @printMemrefInd(%any) : (memref<*xindex>) -> ()
  %row = vector.load %grid[%c1, %c0] : memref<2x3xindex>, vector<3xindex>
  vector.print %row : vector<3xindex>
  return
}
func.func private @printMemrefInd(memref<*xindex>)
