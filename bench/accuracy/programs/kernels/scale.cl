#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void scale(
    global double* restrict out, global const double* restrict in, int count) {
  int i = get_group_id(0) * GROUP + get_local_id(0);
  if (i < count) out[i] = 0.25 * in[i];
}
