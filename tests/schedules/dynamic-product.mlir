// A batch of products of which nothing is known, and a sum that is shorter than one round.
// ARGS: 3x37x5 3x5x21 3x37x21
!any = tensor<?x?x?xf32>
func.func @main(%a: !any, %b: !any, %c: !any) -> !any {
  %product = linalg.batch_matmul ins(%a, %b : !any, !any) outs(%c : !any) -> !any
  %magnitude = math.absf %product : !any
  %root = math.sqrt %magnitude : !any
  return %root : !any
}
