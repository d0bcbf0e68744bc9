// Work-items start SPREAD floats apart and move on by STEP, round a buffer of a power of two.
kernel void walk_memory(global float* in, global float* out, int size, int rounds) {
  int id = get_global_id(0), at = id * SPREAD;
  float total = 0;
  for (int round = 0; round < rounds; round++) {
    float part = 0;
#pragma unroll
    for (int i = 0; i < 16; i++) {
      if (WRITES)
        out[(at + i * STEP) & (size - 1)] = id;
      else
        part += in[(at + i * STEP) & (size - 1)];
    }
    total += part;
    at = (at + 16 * STEP) & (size - 1);
  }
  if (!WRITES) out[id] = total;
}
