// The expansions of `maximumf` and `minimumf` take -0 to be less than +0.
// RUN: spirel opt %s --arith-expand | spirel run | FileCheck %s

func.func @show(%a: vector<6xf32>, %b: vector<6xf32>) {
  %greater = arith.maximumf %a, %b : vector<6xf32>
  %lesser = arith.minimumf %a, %b : vector<6xf32>
  // CHECK: ( 0, 0, -0, 0, 2, 0 )
  vector.print %greater : vector<6xf32>
  // CHECK: ( -0, -0, -0, 0, 2, -3 )
  vector.print %lesser : vector<6xf32>
  return
}

func.func @main() {
  %a = arith.constant dense<[0.0, -0.0, -0.0, 0.0, 2.0, 0.0]> : vector<6xf32>
  %b = arith.constant dense<[-0.0, 0.0, -0.0, 0.0, 2.0, -3.0]> : vector<6xf32>
  call @show(%a, %b) : (vector<6xf32>, vector<6xf32>) -> ()
  return
}
