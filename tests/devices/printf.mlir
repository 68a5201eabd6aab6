// A kernel prints with no layer, workgroup by workgroup, and before the host goes on.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 --f64-as-f32 | FileCheck %s
// RUN: spirel run %s --device interpreter | FileCheck %s
// RUN: spirel compile %s --emit program --f64-as-f32 -o %t.program
// RUN: spirel run %t.program --device 0 | FileCheck %s

// CHECK: 0: -5000000000 -3 ff 2.50 0.125 100%
// CHECK-NEXT: 1: -5000000000 -3 ff 2.50 0.125 100%
// CHECK-NEXT: odd
// CHECK-NEXT: 2: -5000000000 -3 ff 2.50 0.125 100%
// CHECK-NEXT: done

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %long = arith.constant -5000000000 : i64
    %byte = arith.constant -3 : i8
    %word = arith.constant 255 : i32
    %double = arith.constant 2.5 : f64
    %half = arith.constant 0.125 : f16
    gpu.printf "%lu: %lld %d %x %.2f %g 100%%\n", %bx, %long, %byte, %word, %double, %half
        : index, i64, i8, i32, f64, f16
    %is_odd = arith.cmpi eq, %bx, %c1 : index
    scf.if %is_odd {
      gpu.printf "odd\n"
    }
    gpu.terminator
  }
  vector.print str "done\n"
  return
}
