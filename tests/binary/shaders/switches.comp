// Fallthrough, shared and empty cases, a default in the middle, and exits through a switch.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint at = gl_GlobalInvocationID.x, value = data[at];
  for (int step = -3; step < 6; ++step) {
    switch (int(value % 7) - 2) {
      case -2:
        value += 5;
      case -1:
      case 4:
        if (value % 3 == 0) break;
        value *= 3;
      default:
        if (step > 0) {
          if (value % 5 == 0) continue;
          switch (value & 3) {
            case 0: data[at] = value; return;
            case 1: value += 17; continue;
            case 2: break;
          }
        }
        value ^= 0x55;
      case 1:
        value += uint(step);
        break;
      case 2:
        break;
    }
    if (value % 29 == 0) break;
    value = value * 5 + 1;
  }
  data[at] = value + 1;
}
