// Kernels whose groups differ, in ways that a sample of the groups can miss. sampling.py sizes
// them, and defines IN_COUNT and OUT_COUNT as the lengths of the buffers.

// `keys` holds random numbers from 0 to 99. Most kernels take `tile` only so that its size limits
// the groups that a card holds at once, which lets a launch be long and yet quick to simulate.
#define BUFFERS global float *in, global float *out
#define ARGUMENTS BUFFERS, global int *keys, local float *tile

#define ITEM ((int)get_global_id(0))
#define LANE ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define GROUPS ((int)get_num_groups(0))

float iterate(float value, int steps) {
  for (int step = 0; step < steps; step++) value = value * value * 0.25f + 0.3f;
  return value;
}

uint scramble(uint x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

// Whether this group lies between two percentages of the launch.
bool in_band(int from, int to) { return 100 * GROUP >= from * GROUPS && 100 * GROUP < to * GROUPS; }

// Groups that differ in their work.

kernel void few_slow_groups(BUFFERS) {
  out[ITEM] = iterate(in[ITEM], scramble(GROUP) % 1000 == 0 ? 8000 : 4);
}

// It starts before the middle, and ends long after all the others.
kernel void one_slow_group(ARGUMENTS) {
  out[ITEM] = iterate(in[ITEM], GROUP == 28411 ? 60000 : 0);
}

kernel void slow_head(ARGUMENTS) { out[ITEM] = iterate(in[ITEM], in_band(0, 4) ? 1200 : 8); }

// The slow groups come just before the last ones, as where a list is padded with empty entries.
kernel void slow_tail(ARGUMENTS) { out[ITEM] = iterate(in[ITEM], in_band(94, 97) ? 1600 : 8); }

// A period that is a power of two can fall between evenly spaced samples, or pile up on one unit.
kernel void periodic(ARGUMENTS) { out[ITEM] = iterate(in[ITEM], GROUP % 128 == 77 ? 4000 : 4); }

// The product of two lower triangular matrices, with every 32nd term of each sum.
kernel void triangular(ARGUMENTS) {
  int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
  if (column > row) return;
  float total = 0;
  for (int k = column & ~31; k <= row; k += 32) total += in[row * side + k] * in[k * side + column];
  out[row * side + column] = total;
}

// A Julia set of dust: most points escape at once, and the others lie in clusters.
kernel void fractal(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0), steps = 0;
  float2 z = (float2)(x, y) * (5.0f / side) - (float2)(2.1f, 2.9f);
  for (; steps < 200 && dot(z, z) < 4; steps++)
    z = (float2)(z.x * z.x - z.y * z.y - 0.75f, 2 * z.x * z.y + 0.13f);
  out[y * side + x] = steps;
}

// A group sums one row of a sparse matrix. One row in n is at least n times as long as the least.
kernel void power_law_rows(ARGUMENTS) {
  int length = 32 * 4096 / (scramble(GROUP) % 4096 + 1), start = scramble(~GROUP) % IN_COUNT;
  float total = 0;
  for (int k = LANE; k < length; k += 64) {
    int at = (start + k) % IN_COUNT;
    total += in[at] * in[at / 8 + keys[at]];
  }
  out[ITEM] = total;
}

// Only three small discs of an image have work. The other groups return at once.
kernel void early_exit(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), at = y * get_global_size(0) + x;
  bool inside = false;
  for (int disc = 1; disc <= 3; disc++) {
    int dx = x - disc * 1409 % 2000, dy = y - disc * 587;
    inside |= dx * dx + dy * dy < 80 * 80;
  }
  if (inside) out[at] = iterate(in[at], 600);
}

// The data is nearly sorted, so waves take both arms only where it crosses the threshold.
kernel void data_branch(ARGUMENTS) {
  float value = in[ITEM];
  if (ITEM / 1024 + keys[ITEM] > 900) {
    for (int step = 0; step < 40; step++) value = native_sin(value) + native_rsqrt(value + 2);
  } else if (keys[ITEM] + ITEM / 1024 > 700) {
    value = iterate(value, 160);
  }
  out[ITEM] = value;
}

// A hash table that fills up as the launch goes on: searches take more and more dependent loads.
kernel void filling_table(ARGUMENTS) {
  int percent_full = 90 * GROUP / GROUPS, slot = scramble(ITEM / 16) % 65536, probes = 0;
  while (keys[slot + probes] < percent_full) probes++;
  out[ITEM] = probes;
}

// Only the cells near a sphere's surface do work, as in a level-set method.
kernel void shell_3d(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), side = get_global_size(0);
  int at = (z * side + y) * side + x;
  float radius = fast_length((float3)(x - 50, y - 70, z - 40));
  out[at] = iterate(in[at], fabs(radius - 24) < 2 ? 500 : 0);
}

// A stencil, whose boundary condition on two faces of the box costs far more than the inside.
kernel void faces_3d(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), side = get_global_size(0);
  int at = (z * side + y) * side + x;
  float sum = in[at] + in[at + 1] + in[at + side] + in[at + side * side];
  out[at] = iterate(sum / 4, y == 0 || z == 61 ? 600 : 0);
}

// Three kernels fused into one launch, bound by memory, by barriers and by arithmetic.
kernel void fused_phases(ARGUMENTS) {
  float value = in[ITEM];
  if (in_band(0, 55)) {
    for (int part = 1; part < 4; part++) value += in[ITEM + part * GROUPS * 64];
  } else if (in_band(55, 70)) {
    for (int step = 1; step < 32; step++) {
      tile[LANE] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value += tile[LANE ^ step];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  } else {
    value = iterate(value, 80);
  }
  out[ITEM] = value;
}

// Groups that run the same instructions, and differ only in their addresses.

kernel void locality_band(BUFFERS) {
  bool scattered = GROUP > GROUPS * 0.4 && GROUP < GROUPS * 0.5;
  out[ITEM] = in[scramble(ITEM) & (scattered ? IN_COUNT - 1 : 1023)];
}

// Each pixel is read from an angle that grows with its distance from the centre.
kernel void swirl(BUFFERS) {
  const int side = 2048;
  int x = get_global_id(0), y = get_global_id(1);
  float dx = x - side / 2, dy = y - side / 2, angle = length((float2)(dx, dy)) * 0.002f;
  float cosine = native_cos(angle), sine = native_sin(angle);
  int u = clamp((int)(dx * cosine - dy * sine) + side / 2, 0, side - 1);
  int v = clamp((int)(dx * sine + dy * cosine) + side / 2, 0, side - 1);
  out[y * side + x] = in[v * side + u];
}

// Each line of the result is written in pieces, by groups that lie far apart.
kernel void transpose(BUFFERS) {
  out[(ITEM & 1023) * (OUT_COUNT / 1024) + (ITEM >> 10)] = in[ITEM];
}

kernel void bank_conflict_band(ARGUMENTS) {
  volatile local float* cell = tile + LANE * (in_band(22, 29) ? 32 : 1);
  *cell = in[ITEM];
  for (int step = 0; step < 12; step++) *cell += 1;
  out[ITEM] = *cell;
}

// In the band, the lines that a wave reads lie 16 KiB apart, and so share a channel unless the card
// hashes its addresses. Elsewhere they are consecutive.
kernel void channel_conflict_band(ARGUMENTS) {
  int line = ITEM / 8;
  out[ITEM] = in[(in_band(63, 72) ? line % 4096 * 128 + line / 4096 : line) * 32 + ITEM % 8];
}

// A histogram of an image with a stripe of one colour.
kernel void contended_band(ARGUMENTS) {
  atomic_inc((global int*)out + (in_band(33, 36) ? 0 : ITEM % 65536));
}

// Each group reads lines at random from a table that grows from nothing to 8 MiB, past every L2.
kernel void growing_table(ARGUMENTS) {
  int lines = 1 + (int)((float)GROUP / GROUPS * (IN_COUNT / 32));
  float total = 0;
  for (int i = 0; i < 4; i++) total += in[scramble(ITEM / 8 * 4 + i) % lines * 32 + LANE % 8];
  if (total < 0) out[ITEM] = total;
}

// The second half of the launch reads the first half's data backwards. What it reads was used
// longer and longer ago, so it comes from each level of memory in turn.
kernel void mirrored_reuse(ARGUMENTS) {
  float value = in[4 * min(ITEM, OUT_COUNT - 1 - ITEM)];
  if (value < 0) out[0] = value;
}

// Laps of `in`, in which a group hits only if the groups of the lap before it have run.
void read_in_laps(BUFFERS, uint stride) {
  float value = in[ITEM * stride % IN_COUNT];
  if (value < 0) out[0] = value;
}

kernel void l2_laps(ARGUMENTS) { read_in_laps(in, out, 4); }

kernel void infinity_cache_laps(ARGUMENTS) { read_in_laps(in, out, 32); }
