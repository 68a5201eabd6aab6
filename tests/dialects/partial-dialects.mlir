// What spirel lacks of `llvm` and `ml_program` passes through as an unregistered dialect does.
// RUN: spirel opt %s --allow-unregistered-dialect | FileCheck %s

// CHECK: %[[POINTER:.*]] = llvm.mlir.undef : !llvm.ptr
// CHECK: "llvm.load"(%[[POINTER]]) : (!llvm.ptr) -> f32
func.func @f() -> f32 {
  %pointer = llvm.mlir.undef : !llvm.ptr
  %value = "llvm.load"(%pointer) : (!llvm.ptr) -> f32
  return %value : f32
}
