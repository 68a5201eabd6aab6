// After optimization, pointers that are made in a construct are used after it.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint at = gl_GlobalInvocationID.x, table[4] = uint[](3, 5, 7, 11), turn = 0;
  while (true) {
    if (++turn > 9) {
      break;
    } else {
      table[(at + turn) % 4] += data[at];
      if (table[(at + turn) % 4] % 5 == 0) continue;
    }
    table[(at + turn) % 4] ^= turn;
    data[at] += table[turn % 4];
  }
  data[at] += table[0] + table[3];
}
