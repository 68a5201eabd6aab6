// The ops that `--convert-arith-to-spirv` gives.
// RUN: spirel opt %s --convert-arith-to-spirv | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @addi(
  // CHECK: spirv.IAdd %arg0, %arg1 : i32
  gpu.func @addi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.addi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @subi(
  // CHECK: spirv.ISub %arg0, %arg1 : i32
  gpu.func @subi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.subi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @muli(
  // CHECK: spirv.IMul %arg0, %arg1 : i32
  gpu.func @muli(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.muli %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @divsi(
  // CHECK: spirv.SDiv %arg0, %arg1 : i32
  gpu.func @divsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.divsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @divui(
  // CHECK: spirv.UDiv %arg0, %arg1 : i32
  gpu.func @divui(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.divui %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @remsi(
  // CHECK-DAG: spirv.GL.SAbs {{.*}} : i32
  // CHECK-DAG: spirv.UMod {{.*}} : i32
  // CHECK-DAG: spirv.SNegate {{.*}} : i32
  gpu.func @remsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.remsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @remui(
  // CHECK: spirv.UMod %arg0, %arg1 : i32
  gpu.func @remui(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.remui %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @ceildivsi(
  // CHECK-DAG: spirv.SDiv {{.*}} : i32
  // CHECK-DAG: spirv.IMul {{.*}} : i32
  // CHECK-DAG: spirv.IAdd {{.*}} : i32
  gpu.func @ceildivsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.ceildivsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @ceildivui(
  // CHECK-DAG: spirv.ISub {{.*}} : i32
  // CHECK-DAG: spirv.UDiv {{.*}} : i32
  // CHECK-DAG: spirv.IAdd {{.*}} : i32
  gpu.func @ceildivui(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.ceildivui %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @floordivsi(
  // CHECK-DAG: spirv.SDiv {{.*}} : i32
  // CHECK-DAG: spirv.IMul {{.*}} : i32
  // CHECK-DAG: spirv.IAdd {{.*}} : i32
  gpu.func @floordivsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.floordivsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @andi(
  // CHECK: spirv.BitwiseAnd %arg0, %arg1 : i32
  gpu.func @andi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.andi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @ori(
  // CHECK: spirv.BitwiseOr %arg0, %arg1 : i32
  gpu.func @ori(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.ori %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @xori(
  // CHECK: spirv.BitwiseXor %arg0, %arg1 : i32
  gpu.func @xori(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.xori %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @shli(
  // CHECK: spirv.ShiftLeftLogical %arg0, %arg1 : i32, i32
  gpu.func @shli(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.shli %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @shrsi(
  // CHECK: spirv.ShiftRightArithmetic %arg0, %arg1 : i32, i32
  gpu.func @shrsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.shrsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @shrui(
  // CHECK: spirv.ShiftRightLogical %arg0, %arg1 : i32, i32
  gpu.func @shrui(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.shrui %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @maxsi(
  // CHECK: spirv.GL.SMax %arg0, %arg1 : i32
  gpu.func @maxsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.maxsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @maxui(
  // CHECK: spirv.GL.UMax %arg0, %arg1 : i32
  gpu.func @maxui(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.maxui %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @minsi(
  // CHECK: spirv.GL.SMin %arg0, %arg1 : i32
  gpu.func @minsi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.minsi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @minui(
  // CHECK: spirv.GL.UMin %arg0, %arg1 : i32
  gpu.func @minui(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = arith.minui %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @andi_of_booleans(
  // CHECK: spirv.LogicalAnd %arg0, %arg1 : i1
  gpu.func @andi_of_booleans(%a: i1, %b: i1, %out: memref<i1>) kernel {
    %r = arith.andi %a, %b : i1
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @ori_of_booleans(
  // CHECK: spirv.LogicalOr %arg0, %arg1 : i1
  gpu.func @ori_of_booleans(%a: i1, %b: i1, %out: memref<i1>) kernel {
    %r = arith.ori %a, %b : i1
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @xori_of_booleans(
  // CHECK: spirv.LogicalNotEqual %arg0, %arg1 : i1
  gpu.func @xori_of_booleans(%a: i1, %b: i1, %out: memref<i1>) kernel {
    %r = arith.xori %a, %b : i1
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_eq(
  // CHECK: spirv.IEqual %arg0, %arg1 : i32
  gpu.func @cmpi_eq(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi eq, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_ne(
  // CHECK: spirv.INotEqual %arg0, %arg1 : i32
  gpu.func @cmpi_ne(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi ne, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_slt(
  // CHECK: spirv.SLessThan %arg0, %arg1 : i32
  gpu.func @cmpi_slt(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi slt, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_sle(
  // CHECK: spirv.SLessThanEqual %arg0, %arg1 : i32
  gpu.func @cmpi_sle(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi sle, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_sgt(
  // CHECK: spirv.SGreaterThan %arg0, %arg1 : i32
  gpu.func @cmpi_sgt(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi sgt, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_sge(
  // CHECK: spirv.SGreaterThanEqual %arg0, %arg1 : i32
  gpu.func @cmpi_sge(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi sge, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_ult(
  // CHECK: spirv.ULessThan %arg0, %arg1 : i32
  gpu.func @cmpi_ult(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi ult, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_ule(
  // CHECK: spirv.ULessThanEqual %arg0, %arg1 : i32
  gpu.func @cmpi_ule(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi ule, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_ugt(
  // CHECK: spirv.UGreaterThan %arg0, %arg1 : i32
  gpu.func @cmpi_ugt(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi ugt, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpi_uge(
  // CHECK: spirv.UGreaterThanEqual %arg0, %arg1 : i32
  gpu.func @cmpi_uge(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %r = arith.cmpi uge, %a, %b : i32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @addui_extended(
  // CHECK-DAG: %[[IADD_CARRY:.*]] = spirv.IAddCarry %arg0, %arg1 : !spirv.struct<(i32, i32)>
  // CHECK-DAG: spirv.CompositeExtract %[[IADD_CARRY]][0 : i32] : !spirv.struct<(i32, i32)>
  // CHECK-DAG: %[[PART:.*]] = spirv.CompositeExtract %[[IADD_CARRY]][1 : i32] : !spirv.struct<(i32, i32)>
  // CHECK-DAG: spirv.IEqual %[[PART]], %{{.*}} : i32
  gpu.func @addui_extended(%a: i32, %b: i32, %out: memref<i1>) kernel {
    %sum, %r = arith.addui_extended %a, %b : i32, i1
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @mulsi_extended(
  // CHECK-DAG: %[[SMUL_EXTENDED:.*]] = spirv.SMulExtended %arg0, %arg1 : !spirv.struct<(i32, i32)>
  // CHECK-DAG: spirv.CompositeExtract %[[SMUL_EXTENDED]][0 : i32] : !spirv.struct<(i32, i32)>
  // CHECK-DAG: spirv.CompositeExtract %[[SMUL_EXTENDED]][1 : i32] : !spirv.struct<(i32, i32)>
  gpu.func @mulsi_extended(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %low, %r = arith.mulsi_extended %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @mului_extended(
  // CHECK-DAG: %[[UMUL_EXTENDED:.*]] = spirv.UMulExtended %arg0, %arg1 : !spirv.struct<(i32, i32)>
  // CHECK-DAG: spirv.CompositeExtract %[[UMUL_EXTENDED]][0 : i32] : !spirv.struct<(i32, i32)>
  // CHECK-DAG: spirv.CompositeExtract %[[UMUL_EXTENDED]][1 : i32] : !spirv.struct<(i32, i32)>
  gpu.func @mului_extended(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %low, %r = arith.mului_extended %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @select(
  // CHECK: spirv.Select %arg0, %arg1, %arg2 : i1, i32
  gpu.func @select(%a: i1, %b: i32, %c: i32, %out: memref<i32>) kernel {
    %r = arith.select %a, %b, %c : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @constant(
  // CHECK: spirv.Constant 42 : i32
  gpu.func @constant(%out: memref<i32>) kernel {
    %r = arith.constant 42 : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }
}
