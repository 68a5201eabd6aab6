// Casts that keep their bits, or that another cast undoes, run in host code.
// RUN: spirel run %s --device interpreter | FileCheck %s

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index

  // CHECK: 200
  %byte = arith.constant -56 : i8
  %unsigned = builtin.unrealized_conversion_cast %byte : i8 to ui8
  vector.print %unsigned : ui8

  // CHECK-NEXT: ( 1, 255 )
  %bytes = arith.constant dense<[1, -1]> : vector<2xi8>
  %lanes = builtin.unrealized_conversion_cast %bytes : vector<2xi8> to vector<2xui8>
  vector.print %lanes : vector<2xui8>

  // CHECK-NEXT: -56
  %away = builtin.unrealized_conversion_cast %byte : i8 to tuple<f32>
  %back = builtin.unrealized_conversion_cast %away : tuple<f32> to i8
  vector.print %back : i8

  // CHECK-NEXT: 8
  %indices = memref.alloc() : memref<2xindex>
  memref.store %c8, %indices[%c1] : memref<2xindex>
  %longs = builtin.unrealized_conversion_cast %indices : memref<2xindex> to memref<2xi64>
  %long = memref.load %longs[%c1] : memref<2xi64>
  vector.print %long : i64

  // CHECK-NEXT: 16
  // CHECK-NEXT: 8
  %raw = builtin.unrealized_conversion_cast %indices : memref<2xindex> to memref<?xi8>
  %size = memref.dim %raw, %c0 : memref<?xi8>
  vector.print %size : index
  %words = memref.view %raw[%c8][] : memref<?xi8> to memref<2xi32>
  %word = memref.load %words[%c0] : memref<2xi32>
  vector.print %word : i32
  memref.dealloc %raw : memref<?xi8>
  return
}
