// Each kernel has one planted bug, on the line that names its kind. All run as 256 work-items in
// groups of 128, on buffers of 256 elements with in[i] = i, and n = 8. bench/planted_bugs.py also
// gives them to Oclgrind.
#define KERNEL(name) kernel void name(global int* out, global const int* in, int n)
#define I get_global_id(0)
#define L get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { char tag; int count; float weight; } Record;

KERNEL(write_past_end) {
  out[I + 1] = 1;  // out-of-bounds
}
KERNEL(read_before_start) {
  out[I] = in[(int)I - 1];  // out-of-bounds
}
KERNEL(guard_off_by_one) {
  if (I + n <= 256) out[I] = in[I + n];  // out-of-bounds
}
KERNEL(vector_past_end) {
  out[I] = vload4(0, in + I).w;  // out-of-bounds
}
KERNEL(atomic_past_end) {
  atomic_inc(out + in[I] * 2);  // out-of-bounds
}
KERNEL(unsigned_wrap) {
  uint at = (uint)I - n;
  out[I] = in[at];  // out-of-bounds
}
KERNEL(chosen_pointer) {
  global const int* from = I % 2 ? in : out + 256;
  out[I] = from[I];  // out-of-bounds
}
KERNEL(halo_past_tile) {
  local int tile[128];
  tile[L] = in[I];
  SYNC;
  out[I] = tile[L + 1];  // out-of-bounds
}
KERNEL(tile_into_neighbour) {
  local int first[127], second[128];
  second[L] = 0;
  first[L] = 1;  // out-of-bounds
  SYNC;
  out[I] = first[L / 2] + second[L / 2];
}
KERNEL(loop_past_private) {
  int own[4];
  for (int k = 0; k <= 4; ++k) own[k] = k;  // out-of-bounds
  out[I] = own[I % 4];
}
KERNEL(constant_index_past_private) {
  int own[4] = {1, 2, 3, 4}, last = 4;
  out[I] = own[last];  // out-of-bounds
}
KERNEL(index_past_registers) {
  int own[8] = {0};
  own[I % 8] = 1;
  out[I] = own[I % 2 + n];  // out-of-bounds
}
KERNEL(large_private_array) {
  int own[500];
  for (int k = 0; k < 500; ++k) own[k] = k;
  out[I] = own[2 * I];  // out-of-bounds
}
constant int table[6] = {1, 1, 2, 3, 5, 8};
KERNEL(past_constant_table) {
  out[I] = table[I % n];  // out-of-bounds
}
KERNEL(null_pointer) {
  global int* nowhere = n > 0 ? 0 : out;
  nowhere[I] = 1;  // out-of-bounds
}
KERNEL(misaligned_word) {
  out[I] = *(global const int*)((global const char*)in + 2);  // misaligned
}
KERNEL(misaligned_vector) {
  out[I] = ((global const int4*)(in + 1))[I / 8].y;  // misaligned
}
KERNEL(misaligned_local) {
  local int words[128];
  words[L] = 1;
  SYNC;
  local char* bytes = (local char*)words;
  out[I] = *(local short*)(bytes + n + 1);  // misaligned
}
KERNEL(write_to_input) {
  ((global int*)in)[I] = 0;  // read-only
}
KERNEL(barrier_in_branch) {
  if (L < n) SYNC;  // barrier-divergence
}
KERNEL(barrier_after_return) {
  if (I >= 200) return;
  SYNC;  // barrier-divergence
}
KERNEL(barrier_in_uneven_loop) {
  for (int k = L; k < 130; k += 128) SYNC;  // barrier-divergence
}
KERNEL(missing_barrier) {
  local int tile[128];
  if (L < 128) tile[L] = 0;
  SYNC;
  tile[L] = in[I];
  out[I] = tile[127 - L];  // race
}
KERNEL(missing_second_barrier) {
  local int tile[128];
  for (int k = 0; k < n; ++k) {
    tile[L] = in[I] + k;
    SYNC;
    out[I] += tile[127 - L];  // race
  }
}
KERNEL(wave_synchronous_sum) {
  local volatile int sums[128];
  sums[L] = in[I];
  SYNC;
  for (int step = 16; step > 0; step /= 2) {
    if (L < step) sums[L] += sums[L + step];  // race
  }
}
KERNEL(wrong_fence) {
  out[I] = in[I];
  SYNC;
  if (L == 0) out[I] = out[I + 100];  // race
}
KERNEL(barrier_across_groups) {
  out[I] = in[I];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (I == 0) out[0] = out[200];  // race
}
KERNEL(sum_without_atomics) {
  out[0] += in[I];  // race
}
KERNEL(sum_of_groups) {
  if (L == 0) out[0] += in[I] + 1;  // race
}
KERNEL(colliding_writes) {
  out[I / 2] = in[I];  // race
}
KERNEL(stencil_in_place) {
  if (I > 0) out[I] = out[I - 1] + 1;  // race
}
KERNEL(local_histogram) {
  local int bins[128];
  bins[L] = 0;
  SYNC;
  ++bins[in[I] % n];  // race
}
KERNEL(reset_beside_atomic) {
  if (I == 200) out[0] = 0;
  if (I < 100) atomic_inc(out);  // race
}
KERNEL(broadcast_without_barrier) {
  local int shared;
  if (L == 0) shared = in[I];
  out[I] = shared;  // race
}
KERNEL(sum_not_zeroed) {
  int sum;
  for (int k = 0; k < n; ++k) sum += in[k];
  out[I] = sum;  // uninitialized
}
KERNEL(set_on_one_path) {
  int chosen;
  if (in[I] % 2) chosen = 5;
  out[I] = chosen;  // uninitialized
}
KERNEL(flag_not_set) {
  bool found;
  for (int k = 0; k < n; ++k) {
    if (in[k] == I) found = true;
  }
  if (found) out[I] = 1;  // uninitialized
}
KERNEL(index_not_set) {
  int best;
  if (I < n) best = I;
  out[I] = in[best & 255];  // uninitialized
}
KERNEL(half_filled_array) {
  int own[16];
  for (int k = 0; k < n; ++k) own[k] = k;
  out[I] = own[I % 16];  // uninitialized
}
KERNEL(half_filled_tile) {
  local int tile[256];
  tile[L] = in[I];
  SYNC;
  out[I] = tile[2 * L];  // uninitialized
}
KERNEL(bins_not_cleared) {
  local int bins[8];
  atomic_inc(&bins[I % n]);
  SYNC;
  out[I] = bins[I % n];  // uninitialized
}
KERNEL(vector_lane_not_set) {
  int2 pair;
  pair.x = 1;
  if (I < 128) vstore2(pair, I, out);  // uninitialized
}
KERNEL(field_not_set) {
  Record record;
  record.tag = 1;
  record.weight = 2;
  if (I < 64) ((global Record*)out)[I] = record;  // uninitialized
}
void maybe_set(int* result, int value) {
  if (value > 3) *result = value;
}
KERNEL(result_not_set) {
  int result;
  maybe_set(&result, in[I]);
  out[I] = result * 2;  // uninitialized
}
KERNEL(member_into_its_neighbour) {
  struct { int first[8], second[8]; } pair = {{0}};
  out[I] = pair.first[n];  // out-of-bounds
}
KERNEL(row_into_the_next) {
  local int tile[17][8];
  tile[L / 8][L % 8 + 1] = 1;  // out-of-bounds
}
KERNEL(cleared_while_others_count) {
  if (I == 0) out[0] = 0;
  atomic_inc(out);  // race
}
KERNEL(printed_before_it_is_set) {
  int value;
  if (I == 0) printf("%d\n", value);  // uninitialized
}
