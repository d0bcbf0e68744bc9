__constant float weights[4] = {1, 3, 3, 1};

__kernel void spaces(__global float* out, __constant float* bias, int n) {
  __local float tile[256];
  float few[8], many[128];
  const int l = get_local_id(0);
  for (int i = 0; i < n; ++i) few[i % 8] = many[i] = out[i];
  tile[l] = few[l % 8] * bias[0] + many[l % n] * weights[n % 4];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = tile[255 - l];
}

__kernel void multiply(__global int4* full, __global uint4* narrow) {
  full[0] = full[1] * full[2];
  narrow[0] = mul24(narrow[1], narrow[2]);
}
