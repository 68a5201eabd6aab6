// The first query may see no key, and the others only the keys before them, from the fourth on.
// ARGS: 2x19x12 2x23x12 2x23x20 2x19x20
func.func @main(%q: tensor<2x19x12xf32>, %k: tensor<2x23x12xf32>, %v: tensor<2x23x20xf32>,
    %out: tensor<2x19x20xf32>) -> tensor<2x19x20xf32> {
  %c3 = arith.constant 3 : index
  %mask = tensor.generate {
  ^bb0(%head: index, %query: index, %key: index):
    %from_fourth = arith.subi %key, %c3 : index
    %is_seen = arith.cmpi ult, %from_fourth, %query : index
    tensor.yield %is_seen : i1
  } : tensor<2x19x23xi1>
  %result = tm_tensor.attention
      ins(%q, %k, %v, %mask : tensor<2x19x12xf32>, tensor<2x23x12xf32>, tensor<2x23x20xf32>, tensor<2x19x23xi1>)
      outs(%out : tensor<2x19x20xf32>) -> tensor<2x19x20xf32>
  return %result : tensor<2x19x20xf32>
}
