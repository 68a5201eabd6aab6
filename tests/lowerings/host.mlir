// These ops stay in host code, which runs them. Only what they launch is compiled.
// RUN: spirel run %s --device interpreter | FileCheck %s
// RUN: spirel compile %s --emit mlir -o - | FileCheck %s --check-prefix=KERNELS
// RUN: spirel compile %s -o - | spirv-val --target-env vulkan1.3 -

// KERNELS-DAG: spirv.EntryPoint "GLCompute" @double
// KERNELS-DAG: spirv.ExecutionMode @double "LocalSize", 4, 1, 1
// KERNELS-DAG: spirv.EntryPoint "GLCompute" @inline_launch_kernel
// KERNELS-DAG: spirv.ExecutionMode @inline_launch_kernel "LocalSize", 2, 1, 1
!four = memref<4xi32>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @double(%data: !four) kernel {
      %i = gpu.thread_id x
      %x = memref.load %data[%i] : !four
      %twice = arith.addi %x, %x : i32
      memref.store %twice, %data[%i] : !four
      gpu.return
    }
  }

  func.func @show(%data: !four) {
    %c0 = arith.constant 0 : index
    %all = vector.load %data[%c0] : !four, vector<4xi32>
    vector.print %all : vector<4xi32>
    return
  }

  // CHECK: ( 6, 6, 6, 6 )
  func.func @device_memory(%host: !four) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %first = arith.constant 0 : i32
    %three = arith.constant 3 : i32
    gpu.set_default_device %first
    %device = gpu.alloc () : !four
    gpu.memset %device, %three : !four, i32
    gpu.launch_func @kernels::@double blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%device : !four)
    gpu.wait
    gpu.memcpy %host, %device : !four, !four
    gpu.dealloc %device : !four
    call @show(%host) : (!four) -> ()
    return
  }

  // CHECK: ( 0, 1, 6, 6 )
  func.func @inline_launch(%host: !four) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %any = memref.cast %host : !four to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%x, %y, %z) in (%sx = %c2, %sy = %c1, %sz = %c1) {
      %n = arith.index_cast %x : index to i32
      memref.store %n, %host[%x] : !four
      gpu.terminator
    }
    gpu.host_unregister %any : memref<*xi32>
    call @show(%host) : (!four) -> ()
    return
  }

  // CHECK: ( 0, 1, 6, 6 )
  func.func @indirect_call(%host: !four) {
    %callee = func.constant @show : (!four) -> ()
    func.call_indirect %callee(%host) : (!four) -> ()
    return
  }

  // CHECK: {{^73$}}
  func.func @inner_product(%host: !four) {
    %zero = arith.constant 0 : i32
    %sum = memref.alloc() : memref<i32>
    memref.store %zero, %sum[] : memref<i32>
    linalg.dot ins(%host, %host : !four, !four) outs(%sum : memref<i32>)
    %total = memref.load %sum[] : memref<i32>
    vector.print %total : i32
    return
  }

  // A longer buffer starts with the elements of the old one.
  // CHECK: {{^1$}}
  func.func @grow(%host: !four) {
    %c1 = arith.constant 1 : index
    %longer = memref.realloc %host : !four to memref<8xi32>
    %second = memref.load %longer[%c1] : memref<8xi32>
    vector.print %second : i32
    memref.dealloc %longer : memref<8xi32>
    return
  }

  func.func @main() {
    %host = memref.alloc() : !four
    call @device_memory(%host) : (!four) -> ()
    call @inline_launch(%host) : (!four) -> ()
    call @indirect_call(%host) : (!four) -> ()
    call @inner_product(%host) : (!four) -> ()
    call @grow(%host) : (!four) -> ()
    return
  }
}
