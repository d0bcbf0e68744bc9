// Groups whose numbers are equal modulo `blocks` read the same block. The blocks are interleaved in
// 32 pieces each.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void shared_blocks(
    global double* restrict out, global const double* restrict in, uint blocks) {
  double total = 0;
  for (int piece = 0; piece < 32; piece++) {
    int at = (piece * blocks + (uint)get_group_id(0) % blocks) * 2 * GROUP + get_local_id(0);
    total += in[at] * in[at + GROUP];
  }
  if (1.7 * total == 77.0) out[get_local_id(0)] = total;
}
