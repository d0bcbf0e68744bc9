// More kernels for the speed benchmark: small groups, doubles, bytes, images, contended atomics, a
// random gather, and loops over global and private memory.

kernel void group1(global float* out, global const float* x) {
  size_t i = get_global_id(0);
  float sum = 0;
  for (int k = 1; k <= 8; ++k) sum = sum * x[i] + k;
  out[i] = sum;
}

kernel void group8(global float* out, global const float* x, int n) {
  int i = get_global_id(0);
  if (i + 2 < n) out[i] = x[i] - 2 * x[i + 1] + x[i + 2];
}

kernel void group32(global uint* out, global const uint* in) {
  local uint sums[32];
  uint i = get_local_id(0), sum = in[get_global_id(0)];
  for (uint gap = 1; gap < 32; gap *= 2) {
    sums[i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= gap) sum += sums[i - gap];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void doubles(global double* out, global const double* in, int steps) {
  size_t i = get_global_id(0);
  double x = in[i], v = 0;
  for (int step = 0; step < steps; ++step) {
    v -= 0.01 * (x + x * x * x);
    x += 0.01 * v;
  }
  out[i] = sqrt(x * x + v * v);
}

kernel void bytes(global uchar* out, global const uchar* in, int n) {
  int x = get_global_id(0), y = get_global_id(1), sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) sum += in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
  }
  out[y * n + x] = sum / 9;
}

kernel void pixels(global uchar4* out, global const uchar4* under, global const uchar4* over) {
  size_t i = get_global_id(0);
  uint4 a = convert_uint4(under[i]), b = convert_uint4(over[i]);
  out[i] = convert_uchar4((a * (255 - b.w) + b * b.w) >> 8);
}

kernel void image(global float4* out, read_only image2d_t in, int n) {
  const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int x = get_global_id(0), y = get_global_id(1);
  float4 sum = 0;
  for (int dx = -2; dx <= 2; ++dx) sum += read_imagef(in, nearest, (int2)(x + dx, y));
  out[y * n + x] = sum / 5;
}

kernel void contended(global uint* out, global const uint* in) {
  atomic_inc(&out[in[get_global_id(0)] & 3]);
}

kernel void scattered(global uint* out, global const uint* in, global const uint* places) {
  size_t i = get_global_id(0);
  out[i] = in[places[i]];
}

kernel void untiled(global float* c, global const float* a, global const float* b, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

kernel void tally(global uint* out, global const uint* in, int rounds) {
  uint counts[64] = {0}, key = in[get_global_id(0)], most = 0;
  for (int round = 0; round < rounds; ++round) {
    key = key * 1664525 + 1013904223;
    most = max(most, ++counts[key >> 26]);
  }
  out[get_global_id(0)] = most;
}
