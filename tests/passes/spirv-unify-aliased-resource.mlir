// RUN: spirel opt %s --spirv-unify-aliased-resource | FileCheck %s

!quads = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  // CHECK-NOT: @longs
  // CHECK: @quads bind(0, 0) :
  spirv.GlobalVariable @longs bind(0, 0) {aliased} : !longs
  spirv.GlobalVariable @quads bind(0, 0) {aliased} : !quads
  // An atomic cannot go through another type, so these two stay.
  // CHECK: @counters bind(0, 1) {aliased}
  // CHECK: @totals bind(0, 1) {aliased}
  spirv.GlobalVariable @counters bind(0, 1) {aliased} : !words
  spirv.GlobalVariable @totals bind(0, 1) {aliased} : !quads

  // The second i64 of a vector starts at its third component.
  // CHECK-LABEL: @store
  // CHECK: %[[QUAD:.*]] = spirv.SDiv %arg0, %cst2_i32
  // CHECK: %[[HALF:.*]] = spirv.SMod %arg0, %cst2_i32
  // CHECK: %[[LANE:.*]] = spirv.IMul %[[HALF]], %cst2_i32
  // CHECK: %[[FIRST:.*]] = spirv.AccessChain %quads_addr[%cst0_i32, %[[QUAD]], %[[LANE]]]
  // CHECK: %[[BOTH:.*]] = spirv.Bitcast %arg1 : i64 to vector<2xf32>
  // CHECK: %[[LOW:.*]] = spirv.CompositeExtract %[[BOTH]][0 : i32]
  // CHECK: spirv.Store "StorageBuffer" %[[FIRST]], %[[LOW]]
  // CHECK: spirv.CompositeExtract %[[BOTH]][1 : i32]
  spirv.func @store(%i: i32, %x: i64) "None" {
    %zero = spirv.Constant 0 : i32
    %longs = spirv.mlir.addressof @longs : !longs
    %0 = spirv.AccessChain %longs[%zero, %i] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    spirv.Store "StorageBuffer" %0, %x : i64
    %counters = spirv.mlir.addressof @counters : !words
    %1 = spirv.AccessChain %counters[%zero, %i] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %2 = spirv.AtomicIIncrement <Device> <None> %1 : !spirv.ptr<i32, StorageBuffer>
    spirv.Return
  }
  // CHECK: spirv.EntryPoint "GLCompute" @store, @quads{{$}}
  spirv.EntryPoint "GLCompute" @store, @longs, @quads
}
