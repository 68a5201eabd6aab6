// RUN: spirel --version | FileCheck %s --check-prefix=VERSION
// VERSION: spirel {{[0-9]+}}.{{[0-9]+}}.{{[0-9]+}}

// RUN: spirel --help | FileCheck %s
// RUN: spirel compile --help | FileCheck %s
// RUN: spirel run --help | FileCheck %s
// RUN: spirel opt --help | FileCheck %s
// RUN: spirel translate --help | FileCheck %s
// CHECK: Usage: spirel
// CHECK: Example
// CHECK-NEXT: spirel

// RUN: spirel completions bash | FileCheck %s --check-prefix=SHELL
// RUN: spirel completions zsh | FileCheck %s --check-prefix=SHELL
// SHELL: --workgroup-size
