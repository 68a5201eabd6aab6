// A float that no `f64` holds is printed in hex, since its digits would not read back.
// RUN: spirel opt %s | spirel opt | FileCheck %s

// CHECK: a.plain = 1.500000e+00 : f128
// CHECK-SAME: b.long = 0x3FFF0000000000000000000000000001 : f128
// CHECK-SAME: c.tiny = 0x2A : f80
module attributes {
  a.plain = 1.5 : f128,
  b.long = 0x3FFF0000000000000000000000000001 : f128,
  c.tiny = 0x2A : f80
} {}
