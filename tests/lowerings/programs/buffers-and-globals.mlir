// Tensors that meet buffers and globals.

ml_program.global private @weights(dense<[1.0, 2.0]> : tensor<2xf32>) : tensor<?xf32>
ml_program.global private mutable @state(dense<[10.0, 20.0]> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private mutable @steps(5.0 : f32) : f32
ml_program.global private mutable @unused(dense<0> : tensor<i64>) : tensor<i64>

// A store leaves what was loaded before as it was.
// GIVES: 1, 2
// GIVES: 10, 20
// GIVES: 20, 40
// GIVES: 5, 10
func.func private @globals() -> (tensor<?xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %weights = ml_program.global_load_const @weights : tensor<?xf32>
  %before = ml_program.global_load @state : tensor<2xf32>
  %doubled = arith.addf %before, %before : tensor<2xf32>
  ml_program.global_store @state = %doubled : tensor<2xf32>
  %after = ml_program.global_load @state : tensor<2xf32>
  %five = ml_program.global_load @steps : f32
  %ten = arith.addf %five, %five : f32
  ml_program.global_store @steps = %ten : f32
  %stored = ml_program.global_load @steps : f32
  %steps = tensor.from_elements %five, %stored : tensor<2xf32>
  return %weights, %before, %after, %steps : tensor<?xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// GIVES: 7
func.func private @undefined() -> tensor<1xf32> {
  %undefined = llvm.mlir.undef : f32
  %poison = llvm.mlir.poison : f32
  %seven = arith.constant 7.0 : f32
  %all = tensor.from_elements %undefined, %seven, %poison : tensor<3xf32>
  %middle = tensor.extract_slice %all[1] [1] [1] : tensor<3xf32> to tensor<1xf32>
  return %middle : tensor<1xf32>
}

// NEAR: 0.268941, 0.731059
// NEAR: 0, 1
func.func private @buffers() -> (tensor<2xf32>, tensor<2xf32>) {
  %x = arith.constant dense<[0.0, 1.0]> : tensor<2xf32>
  %own = bufferization.alloc_tensor() copy(%x) : tensor<2xf32>
  %buffer = bufferization.to_buffer %own read_only : tensor<2xf32> to memref<2xf32>
  %clone = bufferization.clone %buffer : memref<2xf32> to memref<2xf32>
  linalg.softmax dimension(0) ins(%clone : memref<2xf32>) outs(%clone : memref<2xf32>)
  %shares = bufferization.to_tensor %clone restrict : memref<2xf32> to tensor<2xf32>
  %room = bufferization.alloc_tensor() : tensor<2xf32>
  %kept = bufferization.materialize_in_destination %shares in %room : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  bufferization.dealloc_tensor %own : tensor<2xf32>
  return %kept, %x : tensor<2xf32>, tensor<2xf32>
}

// Only `%b` is freed, and only once.
// GIVES: 1, 0
func.func private @dealloc() -> tensor<2xi32> {
  %true = arith.constant true
  %a = memref.alloc() : memref<2xf32>
  %b = memref.alloc() : memref<2xf32>
  %c = memref.alloc() : memref<2xf32>
  %chosen = arith.select %true, %a, %c : memref<2xf32>
  %is_owned:2 = bufferization.dealloc (%a, %b, %b : memref<2xf32>, memref<2xf32>, memref<2xf32>)
    if (%true, %true, %true) retain (%chosen, %c : memref<2xf32>, memref<2xf32>)
  memref.dealloc %a : memref<2xf32>
  memref.dealloc %c : memref<2xf32>
  %flags = tensor.from_elements %is_owned#0, %is_owned#1 : tensor<2xi1>
  %numbers = arith.extui %flags : tensor<2xi1> to tensor<2xi32>
  return %numbers : tensor<2xi32>
}

// GIVES: 2, 3, -1, 4
func.func private @masked_transfers() -> tensor<4xi32> {
  %x = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %padding = arith.constant -1 : i32
  %two = vector.constant_mask [2] : vector<4xi1>
  %three = vector.constant_mask [3] : vector<4xi1>
  %read = vector.mask %two {
    vector.transfer_read %x[%one], %padding : tensor<4xi32>, vector<4xi32>
  } : vector<4xi1> -> vector<4xi32>
  %y = vector.mask %three {
    vector.transfer_write %read, %x[%zero] : vector<4xi32>, tensor<4xi32>
  } : vector<4xi1> -> tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @main() -> (
  tensor<?xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>,
  tensor<1xf32>,
  tensor<2xf32>, tensor<2xf32>,
  tensor<2xi32>,
  tensor<4xi32>
) {
  %0:4 = call @globals() : () -> (tensor<?xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
  %1 = call @undefined() : () -> tensor<1xf32>
  %2:2 = call @buffers() : () -> (tensor<2xf32>, tensor<2xf32>)
  %3 = call @dealloc() : () -> tensor<2xi32>
  %4 = call @masked_transfers() : () -> tensor<4xi32>
  return %0#0, %0#1, %0#2, %0#3, %1, %2#0, %2#1, %3, %4 :
    tensor<?xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>,
    tensor<1xf32>,
    tensor<2xf32>, tensor<2xf32>,
    tensor<2xi32>,
    tensor<4xi32>
}
