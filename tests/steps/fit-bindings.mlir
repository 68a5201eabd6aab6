// The target binds 128 MiB at a time, and each large buffer here has 160 MB.
// RUN: spirel opt %s --spirel-set-target --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fit-bindings | FileCheck %s
// RUN: spirel opt %s --spirel-set-target=target=%S/tiny.json --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fit-bindings | FileCheck %s --check-prefix=FEW

// CHECK: func.func @windows
// CHECK: memref.view {{.*}} to memref<33554432xi32>
// CHECK: spirel.launch
// CHECK: memref.view {{.*}} to memref<6445568xi32>
// CHECK: spirel.launch
func.func @windows(%large: memref<40000000xi32>, %x: i32) {
  linalg.fill ins(%x : i32) outs(%large : memref<40000000xi32>)
  return
}

// CHECK: func.func @chunks
// CHECK: %[[FIRST:.*]] = memref.view {{.*}} to memref<33554432xi32>
// CHECK: %[[SECOND:.*]] = memref.view {{.*}} to memref<6445568xi32>
// CHECK: scf.if
// CHECK: memref.load %[[FIRST]]
// CHECK: memref.load %[[SECOND]]
func.func @chunks(%large: memref<40000000xi32>, %keys: memref<8xi32>) {
  scf.forall (%i) in (8) {
    %key = memref.load %keys[%i] : memref<8xi32>
    %at = arith.index_cast %key : i32 to index
    %found = memref.load %large[%at] : memref<40000000xi32>
    memref.store %found, %keys[%i] : memref<8xi32>
  }
  return
}

// FEW: func.func @three_buffers
// FEW: %[[BOTH:.*]] = memref.alloc() : memref<16xf32>
// FEW: memref.store {{.*}}, %[[BOTH]]
// FEW: memref.store {{.*}}, %[[BOTH]]
// FEW: memref.load %[[BOTH]]
// FEW: memref.load %[[BOTH]]
// FEW: memref.dealloc %[[BOTH]]
func.func @three_buffers(%a: memref<8xf32>, %b: memref<8xf32>, %sum: memref<8xf32>) {
  linalg.add ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%sum : memref<8xf32>)
  return
}
