// An op that cannot be converted gets an error at its line that says why.
// RUN: spirel opt %s --convert-gpu-to-spirv --split-input-file --verify-diagnostics

gpu.module @kernels {
  gpu.func @wide(%x: f32) {
    // expected-error @+1 {{f64 needs the capability Float64}}
    %wide = arith.extf %x : f32 to f64
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @nested(%n: index, %wanted: i1) {
    scf.if %wanted {
      // expected-error @+1 {{its size is dynamic}}
      %scratch = memref.alloca(%n) : memref<?xf32, 6>
    }
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @view(%all: memref<8xf32>, %i: index) {
    // expected-error @+1 {{was not folded into the accesses}}
    %part = memref.subview %all[%i] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @far() {
    // expected-error @+1 {{does not fit the 32 bits of an index}}
    %far = arith.constant 5000000000 : index
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{a kernel needs the attribute `spirv.entry_point_abi`}}
  gpu.func @unsized() kernel {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{uses the memory space 99}}
  gpu.func @elsewhere(%data: memref<4xf32, 99>) {
    gpu.return
  }
}
