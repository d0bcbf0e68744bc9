// Computes VALUE for one element. `never` is 0 and no value is 77, but the compiler cannot know
// that, and so keeps the ballast and the loads.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void stream(
    global double* out, global const double* restrict a, global const double* restrict b,
    global const double* restrict c, local double* ballast, ulong count, int never) {
  uint id = get_group_id(0) * GROUP + get_local_id(0);
#if WRAP
  int i = id % WRAP;
#else
  int i = id;
#endif
  if (i < 0 || i >= count) return;
  if (never) ballast[get_local_id(0)] = a[get_local_id(0)];
  double value = VALUE;
  if (STORES || value == 77.0) out[i] = value;
  if (never) out[i] = ballast[i];
}
