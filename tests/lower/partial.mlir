// A pass converts its own dialects, and casts where a value meets an op that stays.
// RUN: spirel opt %s --convert-arith-to-spirv | FileCheck %s --check-prefix=ARITH
// RUN: spirel opt %s --convert-scf-to-spirv | FileCheck %s --check-prefix=SCF
// RUN: spirel opt %s --convert-cf-to-spirv | FileCheck %s --check-prefix=CF
// RUN: spirel opt %s --convert-math-to-spirv | FileCheck %s --check-prefix=MATH
// RUN: spirel opt %s --convert-vector-to-spirv | FileCheck %s --check-prefix=VECTOR
// RUN: spirel opt %s --map-memref-spirv-storage-class --convert-memref-to-spirv | FileCheck %s --check-prefix=MEMREF

// An emulated byte is extended before an op that depends on its sign.
// ARITH-LABEL: @byte
// ARITH: %[[WORD:.*]] = builtin.unrealized_conversion_cast %arg0 : i8 to i32
// ARITH: %[[LOW:.*]] = spirv.BitwiseAnd %[[WORD]], %cst255_i32
// ARITH: spirv.ConvertUToF %[[LOW]]
// ARITH: math.exp
// MATH: arith.uitofp
// MATH: spirv.GL.Exp
func.func @byte(%byte: i8) -> f32 {
  %x = arith.uitofp %byte : i8 to f32
  %y = math.exp %x : f32
  return %y : f32
}

// A loop that may make no iteration gives its initial value.
// SCF-LABEL: spirv.func @double
// SCF: %[[RESULT:.*]] = spirv.Variable
// SCF-NEXT: spirv.mlir.loop
// SCF-NEXT: spirv.Branch ^bb1(%{{.*}}, %arg1 : i32, f32)
// SCF-NEXT: ^bb1(%{{.*}}: i32, %[[CARRIED:.*]]: f32)
// SCF-NEXT: spirv.Store "Function" %[[RESULT]], %[[CARRIED]]
func.func @double(%count: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %grown = scf.for %i = %c0 to %count step %c1 iter_args(%x = %start) -> f32 {
    %twice = arith.addf %x, %x : f32
    scf.yield %twice : f32
  }
  return %grown : f32
}

// A use may come before its definition in the text.
// ARITH-LABEL: @out_of_order
// ARITH: spirv.IMul %[[SUM:[0-9]+]], %{{.*}} : i32
// ARITH: %[[SUM]] = spirv.IAdd
// CF-LABEL: @out_of_order
// CF: spirv.Branch ^bb2(%{{.*}} : i32)
func.func @out_of_order(%n: index) -> index {
  cf.br ^first(%n : index)
^second:
  %square = arith.muli %sum, %sum : index
  return %square : index
^first(%m: index):
  %sum = arith.addi %m, %m : index
  cf.br ^second
}

// VECTOR-LABEL: @lanes
// VECTOR: spirv.VectorShuffle [0 : i32, 2 : i32, 1 : i32, 3 : i32]
// VECTOR: %[[INDEX:.*]] = spirv.BitwiseAnd %{{.*}}, %cst3_i32
// VECTOR: spirv.VectorExtractDynamic %{{.*}}[%[[INDEX]]]
func.func @lanes(%a: vector<2xf32>, %b: vector<2xf32>, %i: index) -> f32 {
  %mixed = vector.interleave %a, %b : vector<2xf32> -> vector<4xf32>
  %lane = vector.extract %mixed[%i] : f32 from vector<4xf32>
  return %lane : f32
}

// MEMREF-LABEL: @packed
// MEMREF-SAME: memref<8xi8, #spirv.storage_class<Workgroup>>
// MEMREF: !spirv.array<2 x i32>
// MEMREF: spirv.AtomicAnd <Workgroup>
// MEMREF-NEXT: spirv.AtomicOr <Workgroup>
func.func @packed(%bytes: memref<8xi8, 3>, %i: index, %byte: i8) {
  memref.store %byte, %bytes[%i] : memref<8xi8, 3>
  return
}
