// Transposes each block of 64 words, as 4 rows of 16, so every quarter of a wave touches all of it.
__kernel void reorder(__global const uint* in, __global uint* out) {
  const int lane = get_global_id(0) % 64, block = get_global_id(0) - lane;
  out[block + lane] = in[block + lane % 4 * 16 + lane / 4];
}
