// RUN: spirel run %s | FileCheck %s
// CHECK: ( 1, 1 )
func.func @main() {
  %first = arith.constant 0 : index
  %second = arith.constant 1 : index
  %pair = arith.constant dense<[1, 2]> : vector<2xi32>
  %x = vector.extractelement %pair[%first : index] : vector<2xi32>
  %same = vector.insertelement %x, %pair[%second : index] : vector<2xi32>
  vector.print %same : vector<2xi32>
  return
}
