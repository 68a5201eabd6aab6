// Arithmetic on integers and floats.

module {
  func.func @integers(%arg0: i32, %arg1: i32, %arg2: vector<4xi8>) {
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.subi %arg0, %arg1 : i32
    %2 = arith.muli %arg0, %arg1 : i32
    %3 = arith.divsi %arg0, %arg1 : i32
    %4 = arith.divui %arg0, %arg1 : i32
    %5 = arith.ceildivsi %arg0, %arg1 : i32
    %6 = arith.ceildivui %arg0, %arg1 : i32
    %7 = arith.floordivsi %arg0, %arg1 : i32
    %8 = arith.remsi %arg0, %arg1 : i32
    %9 = arith.remui %arg0, %arg1 : i32
    %10 = arith.andi %arg0, %arg1 : i32
    %11 = arith.ori %arg0, %arg1 : i32
    %12 = arith.xori %arg0, %arg1 : i32
    %13 = arith.shli %arg0, %arg1 : i32
    %14 = arith.shrsi %arg0, %arg1 : i32
    %15 = arith.shrui %arg0, %arg1 : i32
    %16 = arith.maxsi %arg0, %arg1 : i32
    %17 = arith.maxui %arg0, %arg1 : i32
    %18 = arith.minsi %arg0, %arg1 : i32
    %19 = arith.minui %arg0, %arg1 : i32
    %20 = arith.addi %arg0, %arg1 overflow<nsw, nuw> : i32
    %21 = arith.shli %arg2, %arg2 overflow<nuw> : vector<4xi8>
    %22 = arith.divsi %arg0, %arg1 exact : i32
    %23 = arith.shrui %arg0, %arg1 exact : i32
    %sum, %overflow = arith.addui_extended %arg0, %arg1 : i32, i1
    %low, %high = arith.mulsi_extended %arg0, %arg1 : i32
    %low_0, %high_1 = arith.mului_extended %arg0, %arg1 : i32
    %24 = arith.cmpi eq, %arg0, %arg1 : i32
    %25 = arith.cmpi ne, %arg0, %arg1 : i32
    %26 = arith.cmpi slt, %arg0, %arg1 : i32
    %27 = arith.cmpi sle, %arg0, %arg1 : i32
    %28 = arith.cmpi sgt, %arg0, %arg1 : i32
    %29 = arith.cmpi sge, %arg0, %arg1 : i32
    %30 = arith.cmpi ult, %arg0, %arg1 : i32
    %31 = arith.cmpi ule, %arg0, %arg1 : i32
    %32 = arith.cmpi ugt, %arg0, %arg1 : i32
    %33 = arith.cmpi uge, %arg0, %arg1 : i32
    return
  }

  func.func @floats(%arg0: f32, %arg1: f32) {
    %0 = arith.addf %arg0, %arg1 : f32
    %1 = arith.subf %arg0, %arg1 : f32
    %2 = arith.mulf %arg0, %arg1 : f32
    %3 = arith.divf %arg0, %arg1 : f32
    %4 = arith.remf %arg0, %arg1 : f32
    %5 = arith.maximumf %arg0, %arg1 : f32
    %6 = arith.minimumf %arg0, %arg1 : f32
    %7 = arith.maxnumf %arg0, %arg1 : f32
    %8 = arith.minnumf %arg0, %arg1 : f32
    %9 = arith.negf %arg0 : f32
    %10 = arith.mulf %arg0, %arg1 fastmath<nnan,contract> : f32
    %11 = arith.addf %arg0, %arg1 fastmath<fast> : f32
    %12 = arith.cmpf false, %arg0, %arg1 : f32
    %13 = arith.cmpf oeq, %arg0, %arg1 : f32
    %14 = arith.cmpf ogt, %arg0, %arg1 : f32
    %15 = arith.cmpf oge, %arg0, %arg1 : f32
    %16 = arith.cmpf olt, %arg0, %arg1 : f32
    %17 = arith.cmpf ole, %arg0, %arg1 : f32
    %18 = arith.cmpf one, %arg0, %arg1 : f32
    %19 = arith.cmpf ord, %arg0, %arg1 : f32
    %20 = arith.cmpf ueq, %arg0, %arg1 : f32
    %21 = arith.cmpf ugt, %arg0, %arg1 : f32
    %22 = arith.cmpf uge, %arg0, %arg1 : f32
    %23 = arith.cmpf ult, %arg0, %arg1 : f32
    %24 = arith.cmpf ule, %arg0, %arg1 : f32
    %25 = arith.cmpf une, %arg0, %arg1 : f32
    %26 = arith.cmpf uno, %arg0, %arg1 : f32
    %27 = arith.cmpf true, %arg0, %arg1 : f32
    return
  }

  func.func @casts(%arg0: i32, %arg1: f32, %arg2: f16, %arg3: index, %arg4: f8E8M0FNU) {
    %0 = arith.extsi %arg0 : i32 to i64
    %1 = arith.extui %arg0 : i32 to i64
    %2 = arith.trunci %arg0 : i32 to i8
    %3 = arith.trunci %arg0 overflow<nsw> : i32 to i8
    %4 = arith.extf %arg2 : f16 to f32
    %5 = arith.truncf %arg1 : f32 to bf16
    %6 = arith.truncf %arg1 toward_zero fastmath<nnan> : f32 to f16
    %7 = arith.fptosi %arg1 : f32 to i32
    %8 = arith.fptoui %arg1 : f32 to i32
    %9 = arith.sitofp %arg0 : i32 to f32
    %10 = arith.uitofp %arg0 : i32 to f32
    %11 = arith.bitcast %arg0 : i32 to f32
    %12 = arith.index_cast %arg0 : i32 to index
    %13 = arith.index_castui %arg3 : index to i32
    %14 = arith.scaling_extf %arg2, %arg4 : f16, f8E8M0FNU to f32
    %15 = arith.scaling_truncf %arg1, %arg4 : f32, f8E8M0FNU to f16
    return
  }

  func.func @choices(%arg0: i1, %arg1: vector<2xi1>, %arg2: vector<2xf32>) {
    %true = arith.constant true
    %c-3_i64 = arith.constant -3 : i64
    %c7 = arith.constant 7 : index
    %cst = arith.constant 0x7FC00000 : f32
    %cst_0 = arith.constant dense<[1.500000e+00, 2.500000e+00]> : vector<2xf32>
    %0 = arith.select %arg0, %arg2, %cst_0 : vector<2xf32>
    %1 = arith.select %arg1, %arg2, %cst_0 : vector<2xi1>, vector<2xf32>
    return
  }
}
