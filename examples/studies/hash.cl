// Four streams of a hash. Each round has two 32-bit multiplies and three simple operations.
__kernel void hash(__global uint4* out) {
  uint4 h = (uint4)(0, 1, 2, 3) + 4 * (uint)get_global_id(0);
  for (int round = 0; round < 64; ++round) {
    h *= 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35 + round;
  }
  out[get_global_id(0)] = h;
}
