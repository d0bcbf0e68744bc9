// Every 64 work-items read the same elements, `step` apart, and rows of a group lie `pitch` apart.
// Adding `zero` to the pointer keeps the compiler from moving the loads out of the loop.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void strided_loads(
    global T* out, global T* in, int zero, int step, int pitch, int rounds) {
  T total = 0;
  in += get_local_id(0) % 64 * step + (get_local_id(1) % 32 + 1) * pitch;
#pragma nounroll
  for (int round = 0; round < rounds; round++) {
    in += zero;
#pragma unroll
    for (int i = 0; i < 32; i += 8) total += in[i] * in[i + 4];
  }
  if (total == 77) out[get_local_id(0)] = total;
}
