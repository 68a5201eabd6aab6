// The expansions compute what the ops do, and leave none of them.
// RUN: spirel run %s | FileCheck %s
// RUN: spirel opt %s --arith-expand="include-bf16=true include-f8e8m0=true" -o %t.mlir
// RUN: spirel run %t.mlir | FileCheck %s
// RUN: spirel opt %t.mlir | FileCheck %s --check-prefix=LEFT

// LEFT-NOT: {{arith.(ceil|floor|max|min|extf|truncf)}}
// LEFT: return
// LEFT-NOT: {{arith.(ceil|floor|max|min|extf|truncf)}}

!ints = vector<5xi32>
!floats = vector<3xf32>

func.func @main() {
  %a = arith.constant dense<[7, -7, 0, -2147483648, 6]> : !ints
  %b = arith.constant dense<[2, 2, -3, 3, -3]> : !ints
  // CHECK: ( 4, -3, 0, -715827882, -2 )
  %0 = arith.ceildivsi %a, %b : !ints
  vector.print %0 : !ints
  // CHECK: ( 3, -4, 0, -715827883, -2 )
  %1 = arith.floordivsi %a, %b : !ints
  vector.print %1 : !ints
  // CHECK: ( 4, 2147483645, 0, 715827883, 1 )
  %2 = arith.ceildivui %a, %b : !ints
  vector.print %2 : !ints
  // CHECK: ( 2, 2, 0, 3, 6 )
  %3 = arith.minui %a, %b : !ints
  vector.print %3 : !ints

  %x = arith.constant dense<[1.0, 0x7FC00000, 257.0]> : !floats
  %y = arith.constant dense<[0x7FC00000, 2.0, 259.0]> : !floats
  // CHECK: ( nan, nan, 259 )
  %4 = arith.maximumf %x, %y : !floats
  vector.print %4 : !floats
  // CHECK: ( 1, 2, 257 )
  %5 = arith.minnumf %x, %y : !floats
  vector.print %5 : !floats
  // CHECK: ( nan, 2, 260 )
  %6 = arith.truncf %y : !floats to vector<3xbf16>
  %7 = arith.extf %6 : vector<3xbf16> to !floats
  vector.print %7 : !floats
  // CHECK: ( 1, nan, 256 )
  %8 = arith.truncf %x : !floats to vector<3xf8E8M0FNU>
  %9 = arith.extf %8 : vector<3xf8E8M0FNU> to !floats
  vector.print %9 : !floats
  return
}
