// Each iteration of a kernel's loop gets fresh memory, as long as the loop can still reach the old.
// RUN: spirel compile %s | spirv-val --target-env vulkan1.3 -
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel run %s -O0 | FileCheck %s
// RUN: spirel run %s --device interpreter | FileCheck %s

// CHECK: [55, 89, 12, 1013, 144, 0]

!pair = memref<2xi32>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // Writes (b, a + b) for (a, b). In place, it would double b.
    func.func @step(%old: !pair, %new: !pair) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %b = memref.load %old[%c1] : !pair
      memref.store %b, %new[%c0] : !pair
      %a = memref.load %old[%c0] : !pair
      %sum = arith.addi %a, %b : i32
      memref.store %sum, %new[%c1] : !pair
      return
    }

    gpu.func @kernel(%count: index, %out: memref<6xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %start = memref.alloca() : !pair
      memref.store %zero, %start[%c0] : !pair
      memref.store %one, %start[%c1] : !pair

      // Two carried values: the newest, and the one before it.
      %last:2 = scf.for %i = %c0 to %count step %c1 iter_args(%before = %start, %old = %start) -> (!pair, !pair) {
        %new = memref.alloca() : !pair
        func.call @step(%old, %new) : (!pair, !pair) -> ()
        scf.yield %old, %new : !pair, !pair
      }
      %ninth = memref.load %last#0[%c1] : !pair
      memref.store %ninth, %out[%c0] : memref<6xi32>
      %tenth = memref.load %last#1[%c1] : !pair
      memref.store %tenth, %out[%c1] : memref<6xi32>

      // An outer loop keeps what an inner one made in its iteration 2, through a view.
      %none = memref.cast %start : !pair to memref<?xi32>
      %kept = scf.for %i = %c0 to %count step %c1 iter_args(%old = %none) -> memref<?xi32> {
        %made = scf.for %j = %c0 to %count step %c1 iter_args(%unused = %old) -> memref<?xi32> {
          %new = memref.alloc() : !pair
          %sum = affine.apply affine_map<(i, j) -> (i + j + 1)>(%i, %j)
          %value = arith.index_cast %sum : index to i32
          memref.store %value, %new[%c0] : !pair
          %view = memref.cast %new : !pair to memref<?xi32>
          scf.yield %view : memref<?xi32>
        }
        %is_wanted = arith.cmpi eq, %i, %c2 : index
        %next = arith.select %is_wanted, %made, %old : memref<?xi32>
        scf.yield %next : memref<?xi32>
      }
      %twelve = memref.load %kept[%c0] : memref<?xi32>
      memref.store %twelve, %out[%c2] : memref<6xi32>

      %limit = arith.constant 1000 : i32
      %large = scf.while (%old = %start) : (!pair) -> !pair {
        %new = memref.alloc() : !pair
        func.call @step(%old, %new) : (!pair, !pair) -> ()
        %b = memref.load %new[%c1] : !pair
        %goes_on = arith.cmpi slt, %b, %limit : i32
        scf.condition(%goes_on) %new : !pair
      } do {
      ^bb0(%new: !pair):
        scf.yield %new : !pair
      }
      %a = memref.load %large[%c0] : !pair
      %offset = arith.constant 26 : i32
      %shifted = arith.addi %a, %offset : i32
      memref.store %shifted, %out[%c3] : memref<6xi32>
      cf.br ^loop(%c0, %start : index, !pair)

    ^loop(%i: index, %old: !pair):
      %new = memref.alloc() : !pair
      func.call @step(%old, %new) : (!pair, !pair) -> ()
      %next = arith.addi %i, %c1 : index
      %goes_on = arith.cmpi ult, %i, %count : index
      cf.cond_br %goes_on, ^loop(%next, %new : index, !pair), ^end

    ^end:
      %eleventh = memref.load %new[%c1] : !pair
      memref.store %eleventh, %out[%c4] : memref<6xi32>
      gpu.return
    }
  }

  memref.global "private" @out : memref<6xi32> = dense<0>

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c10 = arith.constant 10 : index
    %out = memref.get_global @out : memref<6xi32>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%c10 : index, %out : memref<6xi32>)
    %any = memref.cast %out : memref<6xi32> to memref<*xi32>
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    return
  }

  func.func private @printMemrefI32(memref<*xi32>)
}
