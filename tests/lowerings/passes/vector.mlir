// The ops that `--convert-vector-to-spirv` gives.
// RUN: spirel opt %s --convert-vector-to-spirv | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @broadcast(
  // CHECK: spirv.CompositeConstruct %arg0, %arg0, %arg0, %arg0 : (f32, f32, f32, f32) -> vector<4xf32>
  gpu.func @broadcast(%a: f32, %out: memref<vector<4xf32>>) kernel {
    %r = vector.broadcast %a : f32 to vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @from_elements(
  // CHECK: spirv.CompositeConstruct %arg1, %arg0 : (f32, f32) -> vector<2xf32>
  gpu.func @from_elements(%a: f32, %b: f32, %out: memref<vector<2xf32>>) kernel {
    %r = vector.from_elements %b, %a : vector<2xf32>
    memref.store %r, %out[] : memref<vector<2xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @to_elements(
  // CHECK: spirv.CompositeExtract %arg0[1 : i32] : vector<2xf32>
  gpu.func @to_elements(%a: vector<2xf32>, %out: memref<f32>) kernel {
    %first, %r = vector.to_elements %a : vector<2xf32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @extract(
  // CHECK: spirv.CompositeExtract %arg0[2 : i32] : vector<4xf32>
  gpu.func @extract(%a: vector<4xf32>, %out: memref<f32>) kernel {
    %r = vector.extract %a[2] : f32 from vector<4xf32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @extract_dynamic(
  // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
  // CHECK-DAG: %[[MASKED:.*]] = spirv.BitwiseAnd %[[B]], %{{.*}} : i32
  // CHECK-DAG: spirv.VectorExtractDynamic %arg0[%[[MASKED]]] : vector<4xf32>, i32
  gpu.func @extract_dynamic(%a: vector<4xf32>, %b: index, %out: memref<f32>) kernel {
    %r = vector.extract %a[%b] : f32 from vector<4xf32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @extractelement(
  // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
  // CHECK-DAG: %[[MASKED:.*]] = spirv.BitwiseAnd %[[B]], %{{.*}} : i32
  // CHECK-DAG: spirv.VectorExtractDynamic %arg0[%[[MASKED]]] : vector<4xf32>, i32
  gpu.func @extractelement(%a: vector<4xf32>, %b: index, %out: memref<f32>) kernel {
    %r = vector.extractelement %a[%b : index] : vector<4xf32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @insert(
  // CHECK: spirv.CompositeInsert %arg0, %arg1[2 : i32] : f32 into vector<4xf32>
  gpu.func @insert(%a: f32, %b: vector<4xf32>, %out: memref<vector<4xf32>>) kernel {
    %r = vector.insert %a, %b[2] : f32 into vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @insert_dynamic(
  // CHECK-DAG: %[[C:.*]] = builtin.unrealized_conversion_cast %arg2 :
  // CHECK-DAG: %[[MASKED:.*]] = spirv.BitwiseAnd %[[C]], %{{.*}} : i32
  // CHECK-DAG: spirv.VectorInsertDynamic %arg0, %arg1[%[[MASKED]]] : vector<4xf32>, i32
  gpu.func @insert_dynamic(%a: f32, %b: vector<4xf32>, %c: index, %out: memref<vector<4xf32>>) kernel {
    %r = vector.insert %a, %b[%c] : f32 into vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @insertelement(
  // CHECK-DAG: %[[C:.*]] = builtin.unrealized_conversion_cast %arg2 :
  // CHECK-DAG: %[[MASKED:.*]] = spirv.BitwiseAnd %[[C]], %{{.*}} : i32
  // CHECK-DAG: spirv.VectorInsertDynamic %arg0, %arg1[%[[MASKED]]] : vector<4xf32>, i32
  gpu.func @insertelement(%a: f32, %b: vector<4xf32>, %c: index, %out: memref<vector<4xf32>>) kernel {
    %r = vector.insertelement %a, %b[%c : index] : vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @extract_strided_slice(
  // CHECK: spirv.VectorShuffle [1 : i32, 2 : i32] %arg0, %arg0 : vector<4xf32>, vector<4xf32> -> vector<2xf32>
  gpu.func @extract_strided_slice(%a: vector<4xf32>, %out: memref<vector<2xf32>>) kernel {
    %r = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
    memref.store %r, %out[] : memref<vector<2xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @insert_strided_slice(
  // CHECK: spirv.VectorShuffle [0 : i32, 4 : i32, 5 : i32, 3 : i32] %arg1, %arg0 : vector<4xf32>, vector<2xf32> -> vector<4xf32>
  gpu.func @insert_strided_slice(%a: vector<2xf32>, %b: vector<4xf32>, %out: memref<vector<4xf32>>) kernel {
    %r = vector.insert_strided_slice %a, %b {offsets = [1], strides = [1]} : vector<2xf32> into vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @shuffle(
  // CHECK: spirv.VectorShuffle [3 : i32, 0 : i32, 2 : i32, 1 : i32] %arg0, %arg1 : vector<2xf32>, vector<2xf32> -> vector<4xf32>
  gpu.func @shuffle(%a: vector<2xf32>, %b: vector<2xf32>, %out: memref<vector<4xf32>>) kernel {
    %r = vector.shuffle %a, %b [3, 0, 2, 1] : vector<2xf32>, vector<2xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @interleave(
  // CHECK: spirv.VectorShuffle [0 : i32, 2 : i32, 1 : i32, 3 : i32] %arg0, %arg1 : vector<2xf32>, vector<2xf32> -> vector<4xf32>
  gpu.func @interleave(%a: vector<2xf32>, %b: vector<2xf32>, %out: memref<vector<4xf32>>) kernel {
    %r = vector.interleave %a, %b : vector<2xf32> -> vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @deinterleave(
  // CHECK-DAG: spirv.VectorShuffle [0 : i32, 2 : i32] %arg0, %arg0 : vector<4xf32>, vector<4xf32> -> vector<2xf32>
  // CHECK-DAG: spirv.VectorShuffle [1 : i32, 3 : i32] %arg0, %arg0 : vector<4xf32>, vector<4xf32> -> vector<2xf32>
  gpu.func @deinterleave(%a: vector<4xf32>, %out: memref<vector<2xf32>>) kernel {
    %even, %r = vector.deinterleave %a : vector<4xf32> -> vector<2xf32>
    memref.store %r, %out[] : memref<vector<2xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @bitcast(
  // CHECK: spirv.Bitcast %arg0 : vector<4xf32> to vector<4xi32>
  gpu.func @bitcast(%a: vector<4xf32>, %out: memref<vector<4xi32>>) kernel {
    %r = vector.bitcast %a : vector<4xf32> to vector<4xi32>
    memref.store %r, %out[] : memref<vector<4xi32>>
    gpu.return
  }

  // CHECK-LABEL: func @step(
  // CHECK-DAG: spirv.Constant 3 : i32
  // CHECK-DAG: spirv.CompositeConstruct
  gpu.func @step(%out: memref<vector<4xindex>>) kernel {
    %r = vector.step : vector<4xindex>
    memref.store %r, %out[] : memref<vector<4xindex>>
    gpu.return
  }

  // CHECK-LABEL: func @fma(
  // CHECK: spirv.GL.Fma %arg0, %arg1, %arg2 : vector<4xf32>
  gpu.func @fma(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>, %out: memref<vector<4xf32>>) kernel {
    %r = vector.fma %a, %b, %c : vector<4xf32>
    memref.store %r, %out[] : memref<vector<4xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @reduction(
  // CHECK-DAG: %[[PART:.*]] = spirv.CompositeExtract %arg0[0 : i32] : vector<2xf32>
  // CHECK-DAG: %[[PART2:.*]] = spirv.CompositeExtract %arg0[1 : i32] : vector<2xf32>
  // CHECK-DAG: %[[FMUL:.*]] = spirv.FMul %[[PART]], %[[PART2]] : f32
  // CHECK-DAG: spirv.FMul %[[FMUL]], %arg1 : f32
  gpu.func @reduction(%a: vector<2xf32>, %b: f32, %out: memref<f32>) kernel {
    %r = vector.reduction <mul>, %a, %b : vector<2xf32> into f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }
}
