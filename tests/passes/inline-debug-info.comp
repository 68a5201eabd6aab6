// A shader with debug information stays valid through the general passes.
// RUN: glslang -V -gV %s -o %t.spv
// RUN: spirel translate --deserialize-spirv %t.spv | spirel opt --inline --sroa --mem2reg --sccp --canonicalize --cse | spirel translate --serialize-spirv -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=OpFunctionCall

// CHECK: DebugFunctionDefinition {{.*}} %main
#version 450

layout(binding = 0) buffer Data { int numbers[]; };

int twice(int x) {
    int y = x * 2;
    if (y > 4) y += 1;
    return y;
}

void main() {
    for (int i = 0; i < 3; i++) numbers[i] = twice(numbers[i]);
    numbers[5] = twice(3);
}
