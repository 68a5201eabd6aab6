// A whole program with no gpu op: both parallel loops become kernels. It prints 332833500.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = arith.constant 1000 : index
  %zero = arith.constant 0 : i32
  %numbers = memref.alloc() : memref<1000xi32>
  scf.parallel (%i) = (%c0) to (%length) step (%c1) {
    %number = arith.index_cast %i : index to i32
    memref.store %number, %numbers[%i] : memref<1000xi32>
  }
  %dot = scf.parallel (%i) = (%c0) to (%length) step (%c1) init (%zero) -> i32 {
    %x = memref.load %numbers[%i] : memref<1000xi32>
    %square = arith.muli %x, %x : i32
    scf.reduce(%square : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  vector.print %dot : i32
  memref.dealloc %numbers : memref<1000xi32>
  return
}
