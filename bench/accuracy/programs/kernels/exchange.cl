// In each round, a work-item does 8 x STEPS multiply-adds on 8 values, and then PAIRS times stores
// one of them and loads another in its place. It walks round 16 elements, of which SPARE are left
// over at the end of a lap.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ITEMS ((int)get_num_groups(0) * GROUP)
#define GAP (BY_GROUP ? GROUP : ITEMS)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void exchange(
    global volatile T* cells, T bias, T never, int rounds) {
  int first = BY_GROUP ? get_group_id(0) * GROUP * 16 + get_local_id(0) : get_global_id(0);
  int at = first, restart = 0;
  T v[8];
#pragma unroll
  for (int i = 0; i < 8; i++) v[i] = bias + (T)get_global_id(0) + (T)(i * i);
#pragma nounroll
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < 8 * STEPS; i++) v[i & 7] = v[i & 7] * v[i & 7] + v[(i + 4) & 7];
#pragma unroll
    for (int pair = 0; pair < PAIRS; pair++, at += GAP) {
      cells[at + 16 * ITEMS] = v[pair & 7];
      v[pair & 7] = cells[at];
    }
    if (at >= first + (17 - PAIRS) * GAP) {
      restart = restart < SPARE ? restart + 1 : 0;
      at = first + restart * GAP;
    }
  }
  T total = v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7];
  if (total == never) cells[0] = total;
}
