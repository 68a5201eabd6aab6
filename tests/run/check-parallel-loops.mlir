// Iterations of parallel loops are checked for races as they are written.
// RUN: not spirel run %s --check --entry shift 2>&1 | FileCheck %s --check-prefix=SHIFT
// RUN: not spirel run %s --check --entry overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: spirel run %s --check --entry phases | FileCheck %s --check-prefix=PHASES

func.func @shift() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %data = memref.alloc() : memref<5xindex>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %next = arith.addi %i, %c1 : index
    %x = memref.load %data[%next] : memref<5xindex>
    // SHIFT: :[[@LINE+2]]:{{.*}} data race: nothing orders the read by another iteration of a parallel loop and this write
    // SHIFT: :[[@LINE-2]]:{{.*}} the other read is here
    memref.store %x, %data[%i] : memref<5xindex>
  }
  return
}

func.func @overlap() -> tensor<5xindex> {
  %empty = tensor.empty() : tensor<5xindex>
  %all = scf.forall (%i) in (4) shared_outs(%out = %empty) -> tensor<5xindex> {
    %pair = tensor.splat %i : tensor<2xindex>
    scf.forall.in_parallel {
      // OVERLAP: :[[@LINE+1]]:{{.*}} data race: nothing orders the write by another iteration
      tensor.parallel_insert_slice %pair into %out[%i] [2] [1] : tensor<2xindex> into tensor<5xindex>
    }
  }
  return %all : tensor<5xindex>
}

// One inner loop ends before the next begins.
// PHASES: 3
func.func @phases() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %rows = memref.alloc() : memref<2x4xindex>
  %reversed = memref.alloc() : memref<2x4xindex>
  scf.forall (%row) in (2) {
    scf.forall (%i) in (4) {
      memref.store %i, %rows[%row, %i] : memref<2x4xindex>
    }
    scf.forall (%i) in (4) {
      %mirror = arith.subi %c3, %i : index
      %x = memref.load %rows[%row, %mirror] : memref<2x4xindex>
      memref.store %x, %reversed[%row, %i] : memref<2x4xindex>
    }
  }
  %first = memref.load %reversed[%c0, %c0] : memref<2x4xindex>
  vector.print %first : index
  return
}
