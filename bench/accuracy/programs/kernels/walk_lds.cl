// Neighbouring work-items walk side by side round SIZE floats of LDS.
kernel void walk_lds(global const float* in, global float* out, int rounds) {
  local float cells[SIZE];
  int id = get_global_id(0), at = get_local_id(0), each = SIZE / get_local_size(0);
  float total = 0;
  if (!WRITES)
    for (int i = 0; i < each; i++) cells[at * each + i] = in[at * each + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int round = 0; round < rounds; round++) {
    float part = 0;
#pragma unroll
    for (int i = 0; i < 16; i++) {
      if (WRITES)
        cells[(at + i) & (SIZE - 1)] = id;
      else
        part += cells[(at + i) & (SIZE - 1)];
    }
    total += part;
    at = (at + 16) & (SIZE - 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = WRITES ? cells[get_local_id(0)] : total;
}
