// Breaks, continues and returns from several levels down, with values that outlive each construct.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

uint search(uint seed) {
  for (uint row = 0; row < 6; ++row) {
    for (uint column = 0; column < 5; ++column) {
      uint cell = (seed >> row) * 7 + column * 13;
      if (cell % 3 == 0) {
        if (cell % 5 == 0) return cell + row;
        if (cell % 2 == 0) break;
        seed += 11;
        continue;
      }
      seed ^= cell;
    }
    if (seed % 7 == 0) {
      if (row > 2) break;
    } else if (seed % 7 == 1) {
      continue;
    }
    seed = seed * 3 + 1;
  }
  return seed;
}

void main() {
  uint at = gl_GlobalInvocationID.x, value = data[at], kept;
  do {
    if (value % 11 == 3) {
      kept = 1;
      break;
    } else {
      kept = value / 3;
    }
    value = search(value + kept);
  } while (value % 4 == 1 && ++kept < 5);
  if (value % 13 == 0) return;
  data[at] = value + kept;
}
