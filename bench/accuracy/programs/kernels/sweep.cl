// Every group reads all of `in` in each round. Adding `zero` to the pointer keeps the compiler from
// reusing the loads of the round before.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sweep(
    global float4* restrict out, global const float4* restrict in, int zero, int rounds) {
  float4 total = 0;
  in += get_local_id(0);
  for (int round = 0; round < rounds; round += UNROLLED_SWEEPS) {
#pragma unroll
    for (int repeat = 0; repeat < UNROLLED_SWEEPS; repeat++) {
      in += zero;
#pragma unroll UNROLLED_STEPS
      for (int i = 0; i < COUNT; i += GROUP) total += in[i] * in[i + COUNT];
      total *= 1.7f;
    }
  }
  if (all(total == 77.0f)) out[get_local_id(0)] = total;
}
