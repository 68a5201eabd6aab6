// What front ends leave of `ml_program` and `llvm`.

module {
  ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
  ml_program.global public mutable @state : tensor<?xf32> {note}
  ml_program.global nested @one(1 : i32) : i32
  func.func @f() {
    %seed = ml_program.global_load @seed : tensor<i64>
    %one = ml_program.global_load_const @one : i32
    ml_program.global_store @seed = %seed : tensor<i64>
    %0 = llvm.mlir.undef : f32
    %1 = llvm.mlir.poison : vector<2xf32>
    return
  }
}
