// Each work-item reads 16 scattered words of a table of WORDS words.
__kernel void lookup(__global const uint* table, __global uint* out) {
  uint seed = get_global_id(0), sum = 0;
  for (int i = 0; i < 16; ++i) {
    seed = (seed ^ seed >> 15) * 0x2c1b3c6d + 12345;
    sum += table[(seed >> 8) % WORDS];
  }
  out[get_global_id(0)] = sum;
}
