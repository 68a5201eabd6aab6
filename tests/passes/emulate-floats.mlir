// Narrow floats are computed in `f32`.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s '--arith-emulate-unsupported-floats=source-types=bf16 target-type=f32' --math-extend-to-supported-types=extra-types=f16 -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK: math.sqrt %{{.*}} : vector<2xf32>
// CHECK-NEXT: arith.truncf
// CHECK: vector.reduction <add>, %{{.*}} : vector<2xf32> into f32
// CHECK: arith.cmpf ogt, %{{.*}} : f32
// CHECK: arith.select %{{.*}} : bf16
// CHECK: math.sqrt %{{.*}} : f16
// CHECK-NEXT: arith.addf %{{.*}} : f16
func.func @roots(%x: vector<2xbf16>, %least: bf16, %y: f16) -> (bf16, f16) {
  %roots = math.sqrt %x : vector<2xbf16>
  %sum = vector.reduction <add>, %roots : vector<2xbf16> into bf16
  %is_greater = arith.cmpf ogt, %sum, %least : bf16
  %greater = arith.select %is_greater, %sum, %least : bf16
  %root = math.sqrt %y : f16
  %twice = arith.addf %root, %root : f16
  return %greater, %twice : bf16, f16
}

// OUT: 4.40625
// OUT-NEXT: 8
func.func @main() {
  %x = arith.constant dense<[2.0, 9.0]> : vector<2xbf16>
  %least = arith.constant 1.0 : bf16
  %y = arith.constant 16.0 : f16
  %0:2 = call @roots(%x, %least, %y) : (vector<2xbf16>, bf16, f16) -> (bf16, f16)
  vector.print %0#0 : bf16
  vector.print %0#1 : f16
  return
}
