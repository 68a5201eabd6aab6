// MLIR reads our encoding of all that is builtin, and we read its own.
// RUN: mlir-opt-22 %S/builtin.mlir --allow-unregistered-dialect --emit-bytecode -o %t.theirs
// RUN: spirel opt %S/builtin.mlir --allow-unregistered-dialect --emit-bytecode -o %t.ours
// RUN: mlir-opt-22 %t.theirs --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope -o %t.locations
// RUN: spirel opt %t.theirs --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | SameAs %t.locations
// RUN: mlir-opt-22 %t.ours --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | SameAs %t.locations

// Only this form of the text shows the resources.
// RUN: mlir-opt-22 %t.theirs --allow-unregistered-dialect -o %t.resources
// RUN: spirel opt %t.theirs --allow-unregistered-dialect | SameAs %t.resources
// RUN: mlir-opt-22 %t.ours --allow-unregistered-dialect | SameAs %t.resources
