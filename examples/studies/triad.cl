__kernel void triad(__global const float4* a, __global const float4* b, __global float4* c) {
  const int i = get_global_id(0);
  c[i] = a[i] + 3 * b[i];
}
