// What cannot be compiled is an error at its own line.
// RUN: not spirel compile %s -o %t.spv --kernel recursion 2>&1 | FileCheck %s --check-prefix=RECURSION
// RUN: not spirel compile %s -o %t.spv --kernel two_entries 2>&1 | FileCheck %s --check-prefix=ENTRIES
// RUN: not spirel compile %s -o %t.spv --kernel open_size 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not spirel compile %s -o %t.spv --kernel no_workgroup 2>&1 | FileCheck %s --check-prefix=WORKGROUP
// RUN: not spirel compile %s -o %t.spv --kernel counter 2>&1 | FileCheck %s --check-prefix=GLOBAL
// RUN: not spirel compile %s -o %t.spv --kernel vast 2>&1 | FileCheck %s --check-prefix=VAST
// RUN: not spirel compile %s -o %t.spv --kernel absent 2>&1 | FileCheck %s --check-prefix=ABSENT
gpu.module @kernels {
  func.func private @forever() {
    // RECURSION: errors.mlir:12:5: error: `func.call` cannot be inlined: it is recursive
    func.call @forever() : () -> ()
    return
  }
  gpu.func @recursion() kernel {
    func.call @forever() : () -> ()
    gpu.return
  }
  gpu.func @two_entries(%which: i1) kernel {
    cf.cond_br %which, ^a, ^b
  ^a:
    // ENTRIES: errors.mlir:23:5: error: `cf.br` closes a loop that has several entries
    cf.br ^b
  ^b:
    cf.br ^a
  }
  gpu.func @open_size(%n: index, %x: f32) kernel {
    // SIZE: errors.mlir:29:10: error: `memref.alloca` has a size that is known only at run time
    %m = memref.alloca(%n) : memref<?xf32>
    memref.store %x, %m[%n] : memref<?xf32>
    gpu.return
  }
  // WORKGROUP: errors.mlir:34:3: error: `gpu.func` `@no_workgroup` has no workgroup size
  gpu.func @no_workgroup() kernel {
    %i = gpu.thread_id x
    gpu.return
  }
  memref.global "private" @count : memref<i32> = dense<0>
  gpu.func @counter(%x: i32) kernel {
    // GLOBAL: errors.mlir:41:10: error: `memref.get_global` is written to
    %m = memref.get_global @count : memref<i32>
    memref.store %x, %m[] : memref<i32>
    gpu.return
  }
  // VAST: errors.mlir:46:18: error: a kernel cannot take {{.*}} larger than a 32-bit index can address
  gpu.func @vast(%m: memref<65536x65536xf32>) kernel {
    gpu.return
  }
  // ABSENT: error: there is no kernel `absent`
}
