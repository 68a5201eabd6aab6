// Integers of odd widths live in words whose spare bits hold what the truncation left there.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --device 0 | FileCheck %s

// Each row has the high halves of the signed and the unsigned product, the carry, the quotient,
// the arithmetic shift, the leading and the trailing zeros, and the signed comparison.
// CHECK: ( 279, -1917, 1, 1, -169, 0, 4, 1 )
// CHECK: ( -9790, 2192510, 1, -29, 275287, 0, 4, 0 )
// CHECK: ( -588819251789, 661032933987, 0, -106, -16575748623529, 7, 4, 1 )
// CHECK: ( 76284497481660584, -1657169765239361516, 1, 1, -135617145778982057, 0, 4, 1 )
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @in_i12(%x: i64, %y: i64) -> vector<8xi64> {
      %three = arith.constant 3 : i12
      %a = arith.trunci %x : i64 to i12
      %b = arith.trunci %y : i64 to i12
      %signed:2 = arith.mulsi_extended %a, %b : i12
      %unsigned:2 = arith.mului_extended %a, %b : i12
      %sum, %overflows = arith.addui_extended %a, %b : i12, i1
      %carry = arith.extui %overflows : i1 to i12
      %quotient = arith.divsi %a, %b : i12
      %shifted = arith.shrsi %a, %three : i12
      %leading = math.ctlz %b : i12
      %trailing = math.cttz %b : i12
      %is_less = arith.cmpi slt, %a, %b : i12
      %less = arith.extui %is_less : i1 to i12
      %all = vector.from_elements %signed#1, %unsigned#1, %carry, %quotient, %shifted, %leading, %trailing, %less : vector<8xi12>
      %row = arith.extsi %all : vector<8xi12> to vector<8xi64>
      return %row : vector<8xi64>
    }

    func.func @in_i24(%x: i64, %y: i64) -> vector<8xi64> {
      %three = arith.constant 3 : i24
      %a = arith.trunci %x : i64 to i24
      %b = arith.trunci %y : i64 to i24
      %signed:2 = arith.mulsi_extended %a, %b : i24
      %unsigned:2 = arith.mului_extended %a, %b : i24
      %sum, %overflows = arith.addui_extended %a, %b : i24, i1
      %carry = arith.extui %overflows : i1 to i24
      %quotient = arith.divsi %a, %b : i24
      %shifted = arith.shrsi %a, %three : i24
      %leading = math.ctlz %b : i24
      %trailing = math.cttz %b : i24
      %is_less = arith.cmpi slt, %a, %b : i24
      %less = arith.extui %is_less : i1 to i24
      %all = vector.from_elements %signed#1, %unsigned#1, %carry, %quotient, %shifted, %leading, %trailing, %less : vector<8xi24>
      %row = arith.extsi %all : vector<8xi24> to vector<8xi64>
      return %row : vector<8xi64>
    }

    func.func @in_i48(%x: i64, %y: i64) -> vector<8xi64> {
      %three = arith.constant 3 : i48
      %a = arith.trunci %x : i64 to i48
      %b = arith.trunci %y : i64 to i48
      %signed:2 = arith.mulsi_extended %a, %b : i48
      %unsigned:2 = arith.mului_extended %a, %b : i48
      %sum, %overflows = arith.addui_extended %a, %b : i48, i1
      %carry = arith.extui %overflows : i1 to i48
      %quotient = arith.divsi %a, %b : i48
      %shifted = arith.shrsi %a, %three : i48
      %leading = math.ctlz %b : i48
      %trailing = math.cttz %b : i48
      %is_less = arith.cmpi slt, %a, %b : i48
      %less = arith.extui %is_less : i1 to i48
      %all = vector.from_elements %signed#1, %unsigned#1, %carry, %quotient, %shifted, %leading, %trailing, %less : vector<8xi48>
      %row = arith.extsi %all : vector<8xi48> to vector<8xi64>
      return %row : vector<8xi64>
    }

    func.func @in_i63(%x: i64, %y: i64) -> vector<8xi64> {
      %three = arith.constant 3 : i63
      %a = arith.trunci %x : i64 to i63
      %b = arith.trunci %y : i64 to i63
      %signed:2 = arith.mulsi_extended %a, %b : i63
      %unsigned:2 = arith.mului_extended %a, %b : i63
      %sum, %overflows = arith.addui_extended %a, %b : i63, i1
      %carry = arith.extui %overflows : i1 to i63
      %quotient = arith.divsi %a, %b : i63
      %shifted = arith.shrsi %a, %three : i63
      %leading = math.ctlz %b : i63
      %trailing = math.cttz %b : i63
      %is_less = arith.cmpi slt, %a, %b : i63
      %less = arith.extui %is_less : i1 to i63
      %all = vector.from_elements %signed#1, %unsigned#1, %carry, %quotient, %shifted, %leading, %trailing, %less : vector<8xi63>
      %row = arith.extsi %all : vector<8xi63> to vector<8xi64>
      return %row : vector<8xi64>
    }

    gpu.func @widths(%x: i64, %y: i64, %out: memref<4xvector<8xi64>>) kernel {
      %c0 = arith.constant 0 : index
      %row0 = func.call @in_i12(%x, %y) : (i64, i64) -> vector<8xi64>
      memref.store %row0, %out[%c0] : memref<4xvector<8xi64>>
      %c1 = arith.constant 1 : index
      %row1 = func.call @in_i24(%x, %y) : (i64, i64) -> vector<8xi64>
      memref.store %row1, %out[%c1] : memref<4xvector<8xi64>>
      %c2 = arith.constant 2 : index
      %row2 = func.call @in_i48(%x, %y) : (i64, i64) -> vector<8xi64>
      memref.store %row2, %out[%c2] : memref<4xvector<8xi64>>
      %c3 = arith.constant 3 : index
      %row3 = func.call @in_i63(%x, %y) : (i64, i64) -> vector<8xi64>
      memref.store %row3, %out[%c3] : memref<4xvector<8xi64>>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %x = arith.constant 0xF0F1876543219ABC : i64
    %y = arith.constant 0x7700012300FEDCB0 : i64
    %out = memref.alloc() : memref<4xvector<8xi64>>
    gpu.launch_func @kernels::@widths blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%x : i64, %y : i64, %out : memref<4xvector<8xi64>>)
    scf.for %i = %c0 to %c4 step %c1 {
      %row = memref.load %out[%i] : memref<4xvector<8xi64>>
      vector.print %row : vector<8xi64>
    }
    return
  }
}
