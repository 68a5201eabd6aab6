// RUN: spirel opt %s --arith-emulate-wide-int | FileCheck %s --check-prefix=WIDE
// RUN: spirel opt %s --arith-emulate-wide-int | spirel run --device interpreter | FileCheck %s
// RUN: spirel opt %s --arith-emulate-unsupported-floats=source-types=bf16 | FileCheck %s --check-prefix=ARITH
// RUN: spirel opt %s --math-extend-to-supported-types | FileCheck %s --check-prefix=MATH
// RUN: spirel opt %s --math-extend-to-supported-types=extra-types=bf16 | FileCheck %s --check-prefix=EXTRA
// RUN: not spirel opt %s --arith-emulate-wide-int=widest-int-supported=24 2>&1 | FileCheck %s --check-prefix=ODD

// WIDE: func.func @cube(%arg0: vector<2xi32>, %arg1: vector<2x2xi32>) -> vector<2x2xi32>
// WIDE-NOT: i64
// WIDE: return
// ODD: error:{{.*}}halves of 24 bits
func.func @cube(%x: i64, %v: vector<2xi64>) -> vector<2xi64> {
  %all = vector.broadcast %x : i64 to vector<2xi64>
  %square = arith.muli %all, %v : vector<2xi64>
  %cube = arith.muli %square, %v : vector<2xi64>
  return %cube : vector<2xi64>
}

// ARITH: math.sqrt %{{.*}} : bf16
// ARITH: arith.addf %{{.*}} : f32
// ARITH: arith.truncf %{{.*}} fastmath<contract> : f32 to bf16
// MATH: math.sqrt %{{.*}} : f32
// MATH: arith.addf %{{.*}} : bf16
// EXTRA: math.sqrt %{{.*}} : bf16
func.func @root_plus(%x: bf16) -> bf16 {
  %root = math.sqrt %x : bf16
  %sum = arith.addf %root, %x : bf16
  return %sum : bf16
}

// CHECK: ( -3000000000000, -27 )
// CHECK-NEXT: -3000000000000
func.func @main() {
  %x = arith.constant -3 : i64
  %v = arith.constant dense<[1000000, 3]> : vector<2xi64>
  %cubes = call @cube(%x, %v) : (i64, vector<2xi64>) -> vector<2xi64>
  vector.print %cubes : vector<2xi64>
  %first = vector.extract %cubes[0] : i64 from vector<2xi64>
  %index = arith.index_cast %first : i64 to index
  %back = arith.index_cast %index : index to i64
  vector.print %back : i64
  return
}
