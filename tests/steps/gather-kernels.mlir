// Kernels and globals of one name are told apart, and a kernel gets an entry point for each size.
// RUN: spirel opt %s --spirel-gather-kernels | FileCheck %s
// RUN: spirel opt %s '--spirel-gather-kernels=kernel=second::k workgroup-size=4,2' | FileCheck %s --check-prefix=ONE

// CHECK: gpu.module @kernels
// CHECK-NEXT: memref.global {{.*}}@table : memref<i32> = dense<1>
// CHECK-NEXT: memref.global {{.*}}@table_1 : memref<i32> = dense<2>
// CHECK-NEXT: gpu.func @k() {{.*}}spirel.source = ["first", "k"]{{.*}}workgroup_size = [8, 1, 1]
// CHECK-NEXT: memref.get_global @table :
// CHECK: gpu.func @k_1() {{.*}}spirel.source = ["first", "k"]{{.*}}workgroup_size = [8, 8, 1]
// CHECK: gpu.func @k_2() {{.*}}spirel.source = ["second", "k"]{{.*}}workgroup_size = [1, 1, 1]
// CHECK-NEXT: memref.get_global @table_1 :
// CHECK-NOT: func.func

// ONE-NOT: "first"
// ONE: gpu.func @k() {{.*}}spirel.source = ["second", "k"]{{.*}}workgroup_size = [4, 2, 1]
module attributes {gpu.container_module} {
  gpu.module @first {
    memref.global "private" constant @table : memref<i32> = dense<1>
    gpu.func @k() kernel {
      %table = memref.get_global @table : memref<i32>
      gpu.return
    }
  }
  gpu.module @second {
    memref.global "private" constant @table : memref<i32> = dense<2>
    func.func @helper() {
      %table = memref.get_global @table : memref<i32>
      return
    }
    gpu.func @k() kernel {
      func.call @helper() : () -> ()
      gpu.return
    }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    gpu.launch_func @first::@k blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
    gpu.launch_func @first::@k blocks in (%c1, %c1, %c1) threads in (%c8, %c8, %c1)
    return
  }
}
