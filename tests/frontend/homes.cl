// One variable for each way in which a card places data.
constant float weights[4] = {1, 2, 3, 4};

float blend(float near, float far) {
  float middle = near * 0.25f + far;
  return middle * middle + sqrt(middle) + near;
}

kernel void homes(global float* out, constant float* table, int count) {
  local float tile[64];
  const int steps = 3;
  int item = get_global_id(0);
  int never_used = item * 7;
  float small[16];
  float large[400];
  float sum = 0;
  tile[item % 64] = out[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 16; ++i) small[i] = tile[i];
  for (int turn = 0; turn < count; ++turn) {
    large[turn] = sum;
    sum += small[turn % 16] * table[turn] + weights[turn & steps];
  }
  int once = item ^ count;
  out[item] = blend(sum, large[once & 255]);
}

kernel void spills(global float* out, int count) {
  float16 kept[36];
#pragma unroll
  for (int i = 0; i < 36; ++i) kept[i] = vload16(get_global_id(0) * 36 + i, out);
  for (int turn = 0; turn < count; ++turn) {
#pragma unroll
    for (int i = 0; i < 36; ++i) kept[i] = kept[i] * kept[(i + 1) % 36] + 1;
  }
#pragma unroll
  for (int i = 0; i < 36; ++i) vstore16(kept[i], get_global_id(0) * 36 + i, out);
}
