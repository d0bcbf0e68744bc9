// In each pass, a work-item reads 8 elements and squares each STEPS times.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ITEMS ((int)get_num_groups(0) * GROUP)
#define GAP (BY_GROUP ? GROUP : ITEMS)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void square(global T* cells, T bias) {
  int first = BY_GROUP ? get_group_id(0) * GROUP * 8 + get_local_id(0) : get_global_id(0);
  for (int pass = 0; pass < PASSES; pass++) {
    int at = first + pass * 8 * ITEMS;
    T values[8], total = 0;
#pragma unroll
    for (int i = 0; i < 8; i++) {
      T x = cells[at + i * GAP];
      for (int step = 0; step < STEPS; step++) x = x * x + bias;
      values[i] = x;
    }
#pragma unroll
    for (int i = 0; i < 4; i++) total += values[2 * i] * values[2 * i + 1];
    // Never true, but the compiler must keep the work.
    if (total == (T)-1) cells[at] = total;
  }
}
