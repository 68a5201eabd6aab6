// A lane that has left a loop must not take part in a subgroup operation after the exit.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint at = gl_GlobalInvocationID.x, value = data[at], total = 0;
  for (uint turn = 0; turn < 5; ++turn) {
    if (value % 2 == 0) {
      if ((value >> turn) % 3 == 0) break;
      if ((value >> turn) % 5 == 0) continue;
      total += subgroupAdd(value);
    }
    total += subgroupAdd(1u);
  }
  data[at] = total;
}
