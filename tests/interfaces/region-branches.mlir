// Vectors are carried through any op that hands values to its regions.
// RUN: spirel opt %s --spirel-legalize-vectors | FileCheck %s

// CHECK-LABEL: @affine_ops
// CHECK: %[[LOOP:.*]]:2 = affine.for {{.*}} iter_args(%[[A:.*]] = %arg0, %[[B:.*]] = %arg1) -> (f32, f32)
// CHECK-NEXT: %[[IF:.*]]:2 = affine.if {{.*}} -> (f32, f32)
// CHECK-NEXT: affine.yield %[[B]], %[[A]]
// CHECK: affine.yield %[[A]], %[[B]]
// CHECK: affine.yield %[[IF]]#0, %[[IF]]#1
// CHECK: return %[[LOOP]]#1
func.func @affine_ops(%x: f32, %y: f32, %n: index) -> f32 {
  %start = vector.from_elements %x, %y : vector<2x1xf32>
  %end = affine.for %i = 0 to %n iter_args(%pair = %start) -> vector<2x1xf32> {
    %next = affine.if affine_set<(i) : (i - 2 >= 0)>(%i) -> vector<2x1xf32> {
      %swapped = vector.shuffle %pair, %pair [1, 0] : vector<2x1xf32>, vector<2x1xf32>
      affine.yield %swapped : vector<2x1xf32>
    } else {
      affine.yield %pair : vector<2x1xf32>
    }
    affine.yield %next : vector<2x1xf32>
  }
  %last = vector.extract %end[1, 0] : f32 from vector<2x1xf32>
  return %last : f32
}
