// Views of one buffer are bound where they lie, or get a copy of their own if no binding can start
// there. Either way, each launch sees what the ones before it have written through other views.
// RUN: spirel run %s --device interpreter | FileCheck %s
// RUN: spirel run %s --device 0 | FileCheck %s

// CHECK: ( 1, 1, 1, 1 )
// CHECK-NEXT: ( 2, 3, 3, 3 )
// CHECK-NEXT: ( 3, 3, 3, 3 )
// CHECK-NEXT: ( 4, 4, 4, 4 )

!four = memref<4xi32>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @next(%from: !four, %to: !four) kernel {
      %i = gpu.global_id x
      %one = arith.constant 1 : i32
      %old = memref.load %from[%i] : !four
      %new = arith.addi %old, %one : i32
      memref.store %new, %to[%i] : !four
      gpu.return
    }
    gpu.func @both(%from: !four, %first: !four, %second: !four) kernel {
      %i = gpu.global_id x
      %one = arith.constant 1 : i32
      %old = memref.load %from[%i] : !four
      %new = arith.addi %old, %one : i32
      memref.store %old, %first[%i] : !four
      memref.store %new, %second[%i] : !four
      gpu.return
    }
  }

  memref.global "private" @bytes : memref<1024xi8> = dense<0>

  func.func @view(%start: index) -> !four {
    %bytes = memref.get_global @bytes : memref<1024xi8>
    %view = memref.view %bytes[%start][] : memref<1024xi8> to !four
    return %view : !four
  }

  func.func @print(%view: !four) {
    %c0 = arith.constant 0 : index
    %numbers = vector.load %view[%c0] : !four, vector<4xi32>
    vector.print %numbers : vector<4xi32>
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c256 = arith.constant 256 : index
    %c512 = arith.constant 512 : index
    %c516 = arith.constant 516 : index
    %c768 = arith.constant 768 : index
    %c900 = arith.constant 900 : index
    %a = call @view(%c0) : (index) -> !four
    %b = call @view(%c256) : (index) -> !four
    %c = call @view(%c512) : (index) -> !four
    %unaligned = call @view(%c516) : (index) -> !four
    %d = call @view(%c768) : (index) -> !four
    %far = call @view(%c900) : (index) -> !four
    gpu.launch_func @kernels::@next blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%a : !four, %b : !four)
    gpu.launch_func @kernels::@next blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%b : !four, %c : !four)
    gpu.launch_func @kernels::@next blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%c : !four, %d : !four)
    gpu.launch_func @kernels::@both blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%d : !four, %unaligned : !four, %a : !four)
    gpu.launch_func @kernels::@both blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%unaligned : !four, %d : !four, %far : !four)
    call @print(%b) : (!four) -> ()
    call @print(%c) : (!four) -> ()
    call @print(%d) : (!four) -> ()
    call @print(%far) : (!four) -> ()
    return
  }
}
