// Goes through each block of 64 words by columns of 8, so every quarter of a wave touches all of it.
__kernel void reorder(__global uint* cells) {
  const int lane = get_global_id(0) % 64, block = get_global_id(0) - lane;
  ++cells[block + lane % 8 * 8 + lane / 8];
}
