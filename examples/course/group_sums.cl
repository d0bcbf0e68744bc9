// Adds up each work-group's part of `in`.
__kernel void group_sums(__global const int* in, __global int* sums) {
  __local int part[GROUP];
  const int lid = get_local_id(0);
  part[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
    if (lid < half_way)
      part[lid] += part[lid + half_way];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0)
    sums[get_group_id(0)] = part[0];
}
