// RUN: spirel opt %s --canonicalize --cse | FileCheck %s

!pair = !spirv.struct<(i32, i32)>

// CHECK-LABEL: @carry_of_zero
// CHECK: spirv.CompositeConstruct %arg0, %cst0_i32
func.func @carry_of_zero(%x: i32) -> !pair {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.IAddCarry %x, %zero : !pair
  return %0 : !pair
}

// CHECK-LABEL: @high_half
// CHECK: return %cst-1_i32
func.func @high_half() -> i32 {
  %a = spirv.Constant -3 : i32
  %b = spirv.Constant 5 : i32
  %0 = spirv.SMulExtended %a, %b : !pair
  %1 = spirv.CompositeExtract %0[1 : i32] : !pair
  return %1 : i32
}

// An insert into a part of what is extracted must not be skipped.
// CHECK-LABEL: @overlapping_insert
// CHECK: %[[NEW:.*]] = spirv.CompositeInsert
// CHECK: spirv.CompositeExtract %[[NEW]]
func.func @overlapping_insert(%row: vector<2xf32>, %x: f32) -> vector<2xf32> {
  %0 = spirv.CompositeConstruct %row : (vector<2xf32>) -> !spirv.array<1 x vector<2xf32>>
  %1 = spirv.CompositeInsert %x, %0[0 : i32, 1 : i32] : f32 into !spirv.array<1 x vector<2xf32>>
  %2 = spirv.CompositeExtract %1[0 : i32] : !spirv.array<1 x vector<2xf32>>
  return %2 : vector<2xf32>
}

// CHECK-LABEL: @chains
// CHECK-NEXT: %cst4_i32 = spirv.Constant 4
// CHECK-NEXT: %[[R:.*]] = spirv.UMod %arg0, %cst4_i32
// CHECK-NEXT: spirv.INotEqual %[[R]], %arg0
func.func @chains(%x: i32) -> i1 {
  %c4 = spirv.Constant 4 : i32
  %c12 = spirv.Constant 12 : i32
  %0 = spirv.UMod %x, %c12 : i32
  %1 = spirv.UMod %0, %c4 : i32
  %2 = spirv.Bitcast %1 : i32 to f32
  %3 = spirv.Bitcast %2 : f32 to i32
  %4 = spirv.IEqual %3, %x : i32
  %5 = spirv.LogicalNot %4 : i1
  return %5 : i1
}

// CHECK-LABEL: @two_stores
// CHECK-NEXT: %[[V:.*]] = spirv.Select %arg0, %arg2, %arg3
// CHECK-NEXT: spirv.Store "Function" %arg1, %[[V]]
func.func @two_stores(%c: i1, %p: !spirv.ptr<f32, Function>, %a: f32, %b: f32) {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^yes, ^no
  ^yes:
    spirv.Store "Function" %p, %a : f32
    spirv.Branch ^end
  ^no:
    spirv.Store "Function" %p, %b : f32
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge
  }
  return
}

// The wrapped op is neither folded nor shared with its twin outside.
// CHECK-LABEL: @wrapped
// CHECK: wraps "spirv.IAdd"
// CHECK: wraps "spirv.IMul"
spirv.SpecConstant @n = 2 : i32
func.func @wrapped() -> (i32, i32, i32) {
  %one = spirv.Constant 1 : i32
  %n = spirv.mlir.referenceof @n : i32
  %0 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%one, %one) : (i32, i32) -> i32
  %1 = spirv.IMul %n, %n : i32
  %2 = spirv.SpecConstantOperation wraps "spirv.IMul"(%n, %n) : (i32, i32) -> i32
  return %0, %1, %2 : i32, i32, i32
}
