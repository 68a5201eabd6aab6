// A device gets a resource straight from its file, in hex or as raw bytes.
// REQUIRES: vulkan
// RUN: spirel run %S/commands.mlir --device 0 | FileCheck %S/commands.mlir
// RUN: spirel opt %S/commands.mlir --emit-bytecode | spirel run --device 0 | FileCheck %S/commands.mlir
