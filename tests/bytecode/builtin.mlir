// Each kind of builtin attribute, type and location, and each way to number values.
// RUN: spirel opt %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t
// RUN: spirel opt %s --allow-unregistered-dialect --emit-bytecode | spirel opt --allow-unregistered-dialect --mlir-print-debuginfo | SameAs %t

"some.numbers"() {
  bools = [true, false], none = 0 : i0, nibble = -3 : i4, byte = 200 : ui8, short = -2 : si16,
  odd = -1 : i33, least = -9223372036854775808, most = 18446744073709551615 : ui64, at = -5 : index,
  wide = [0 : i128, 5 : i65, -1 : i128, 340282366920938463463374607431768211455 : ui128],
  floats = [-1.5 : f16, 2.0 : bf16, 0x7FC00001 : f32, -0.0, 1.0 : f80, -2.5 : f128, 1.0 : tf32],
  tiny = [0.5 : f8E4M3FN, -1.0 : f4E2M1FN]
} : () -> ()

"some.others"() {
  flag, text = "a\00\FF", typed = "x" : i32, empty = "", nested = {a = {}, b = []},
  flat = @a, path = @a::@b::@c, map = affine_map<(d0)[s0] -> (d0 + s0)>,
  set = affine_set<(d0) : (d0 >= 0)>, foreign = #other.thing<"x", 3> : i32,
  twins = [distinct[0]<1 : i32>, distinct[1]<1 : i32>, distinct[0]<1 : i32>], place = loc("here")
} : () -> ()

"some.elements"() {
  arrays = [array<i1: true, false>, array<i8: -1>, array<i64>, array<f32: 1.5, -2.0>],
  bits = dense<[true, false, true, true, false, false, true, false, true]> : vector<9xi1>,
  splats = [dense<true> : tensor<20xi1>, dense<false> : tensor<1xi1>, dense<7> : tensor<1000xi16>],
  nibbles = dense<[-1, 2]> : tensor<2xi4>, indices = dense<[1, -1]> : tensor<2xindex>,
  complex = dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>, nothing = dense<> : tensor<0xf32>,
  strings = [dense<["a", "b"]> : tensor<2x!other.text>, dense<"a"> : tensor<3x!other.text>],
  sparse = [sparse<[[0, 1], [2, 0]], [1, 5]> : tensor<3x2xi32>, sparse<> : tensor<4xf32>],
  weights = dense_resource<weights> : tensor<2xi32>, small = dense_resource<small> : tensor<3xi8>,
  elided = dense_resource<__elided__> : tensor<8xf32>
} : () -> ()

"some.types"() {
  scalars = [i1, si7, ui64, index, bf16, f16, f32, f64, f80, f128, f8E5M2, none, complex<f64>],
  vectors = [vector<f32>, vector<2x3xi8>, vector<2x[4]xf32>],
  tensors = [tensor<?x0x2xf32>, tensor<*xi1>, tensor<2xf32, "encoded">],
  memrefs = [memref<f32>, memref<?x2xf32, 3>, memref<4xf32, strided<[2], offset: ?>>,
             memref<*xf32>, memref<*xf32, #gpu.address_space<workgroup>>],
  others = [tuple<>, tuple<i32, tuple<f32>>, (i32, f32) -> (i1, i1), !other<"odd">]
} : () -> ()

"some.locations"() ({
^bb0(%a: i32 loc(unknown), %b: i32 loc("argument")):
  "some.range"() : () -> () loc("a.py":1:2 to :9)
  "some.lines"() : () -> () loc("a.py":1:2 to 3:4)
  "some.line"() : () -> () loc("a.py":7:0)
  "some.call"() : () -> () loc(callsite("f"("a.py":1:1) at "b.py":2:2))
  "some.fused"() : () -> () loc(fused["x", "y"])
  "some.noted"() : () -> () loc(fused<"cse">["x", "y"])
}) : () -> ()

// A value may be used before it is defined, even inside its own op.
%early = "some.early"(%late#1) <{kept = 1 : i32}> ({
  "some.inner"(%early, %late#0) : (i32, f32) -> ()
}, {}) : (i32) -> i32
%late:2 = "some.late"() : () -> (f32, i32)

func.func @blocks(%x: i32, %c: i1) -> i32 {
  cf.br ^define
^use(%y: i32):
  %sum = arith.addi %y, %twice : i32
  return %sum : i32
^define:
  %twice = arith.addi %x, %x : i32
  cf.cond_br %c, ^use(%twice : i32), ^use(%x : i32)
}

{-#
  dialect_resources: {
    builtin: { weights: "0x100000000700000002010000", small: "0x01000000010203" }
  }
#-}
