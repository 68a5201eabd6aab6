// RUN: spirel opt %s --canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: spirel opt %s --cse | FileCheck %s --check-prefix=CSE
// RUN: spirel opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: spirel opt %s --inline | FileCheck %s --check-prefix=INLINE

// FOLD-LABEL: @edges
// FOLD-DAG: arith.constant -4 : i8
// FOLD-DAG: arith.constant 0x7FC00000 : f32
// The lowest number over -1 overflows, and a shift of -1 depends on the width of `index`.
// FOLD: arith.divsi
// FOLD: arith.shrui
func.func @edges() -> (i8, f32, i8, index) {
  %a = arith.constant -7 : i8
  %b = arith.constant 2 : i8
  %lowest = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %nan = arith.constant 0x7FC00000 : f32
  %one = arith.constant 1.0 : f32
  %all = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %0 = arith.floordivsi %a, %b : i8
  %1 = arith.maximumf %one, %nan : f32
  %2 = arith.divsi %lowest, %minus_one : i8
  %3 = arith.shrui %all, %c1 : index
  return %0, %1, %2, %3 : i8, f32, i8, index
}

// CSE-LABEL: @repeats
// CSE: arith.addi
// CSE-NOT: arith.addi
// CSE: memref.load
// CSE-NEXT: memref.store
// CSE-NEXT: memref.load
func.func @repeats(%x: index, %y: index, %m: memref<?xf32>) -> (f32, f32) {
  %i = arith.addi %x, %y : index
  %j = arith.addi %y, %x : index
  %a = memref.load %m[%i] : memref<?xf32>
  %b = memref.load %m[%j] : memref<?xf32>
  memref.store %b, %m[%x] : memref<?xf32>
  %c = memref.load %m[%i] : memref<?xf32>
  return %a, %c : f32, f32
}

// HOIST-LABEL: @invariants
// HOIST-NEXT: arith.muli
// HOIST-NEXT: scf.for
// HOIST-NEXT: arith.divui
func.func @invariants(%n: index, %m: memref<?xindex>) {
  scf.for %i = %n to %n step %n {
    %square = arith.muli %n, %n : index
    %may_trap = arith.divui %square, %n : index
    memref.store %may_trap, %m[%i] : memref<?xindex>
  }
  return
}

// INLINE-NOT: @magnitude
// INLINE: func.func private @endless
// INLINE: @caller
// INLINE: cf.cond_br
// INLINE: call @endless
func.func private @magnitude(%x: i32, %is_negative: i1) -> i32 {
  cf.cond_br %is_negative, ^flip, ^keep
^flip:
  %y = math.absi %x : i32
  return %y : i32
^keep:
  return %x : i32
}
func.func private @endless() {
  call @endless() : () -> ()
  return
}
func.func @caller(%x: i32, %c: i1) -> i32 {
  %y = call @magnitude(%x, %c) : (i32, i1) -> i32
  call @endless() : () -> ()
  return %y : i32
}
