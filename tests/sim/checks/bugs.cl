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
KERNEL(copy_is_never_awaited) {
  local int tile[128];
  tile[L] = in[I];
  SYNC;
  async_work_group_copy(out + I - L, tile, 128, 0);  // async-copy
}
KERNEL(own_element_read_while_copying) {
  local int tile[128];
  event_t done = async_work_group_copy(tile, in + I - L, 128, 0);
  out[I] = tile[L];  // async-copy
  wait_group_events(1, &done);
}
KERNEL(neighbour_read_while_copying) {
  local int tile[128];
  tile[L] = 0;
  SYNC;
  event_t done = async_work_group_copy(tile, in + I - L, 128, 0);
  out[I] = tile[(L + 1) % 128];  // async-copy
  wait_group_events(1, &done);
}
KERNEL(barrier_is_no_wait) {
  local int tile[128];
  event_t done = async_work_group_copy(tile, in + I - L, 128, 0);
  SYNC;
  out[I] = tile[L / 2];  // async-copy
  wait_group_events(1, &done);
}
KERNEL(other_copy_awaited) {
  local int front[64], back[64];
  event_t has_front = async_work_group_copy(front, in, 64, 0);
  event_t has_back = async_work_group_copy(back, in + 64, 64, 0);
  wait_group_events(1, &has_front);
  out[I] = back[L / 2];  // async-copy
  wait_group_events(1, &has_back);
}
KERNEL(copied_out_without_barrier) {
  local int tile[128];
  tile[L] = in[I];  // async-copy
  event_t done = async_work_group_copy(out + I - L, tile, 128, 0);
  wait_group_events(1, &done);
}
KERNEL(source_reused_while_copying) {
  local int tile[128];
  tile[L] = in[I];
  SYNC;
  event_t done = async_work_group_copy(out + I - L, tile, 128, 0);
  tile[L] = 0;  // async-copy
  wait_group_events(1, &done);
}
KERNEL(each_item_copies_its_own) {
  local int tile[128];
  event_t done = async_work_group_copy(tile + L, in + I, 1, 0);  // async-copy
  wait_group_events(1, &done);
}
KERNEL(half_of_the_group_copies) {
  local int tile[64];
  event_t done = 0;
  if (L < 64) done = async_work_group_copy(tile, in, 64, 0);  // async-copy
  wait_group_events(1, &done);
}
KERNEL(column_written_while_copying) {
  local int column[16];
  if (L < 16) column[L] = L;
  SYNC;
  event_t done = async_work_group_strided_copy(out + I - L, column, 16, n, 0);
  if (L == 2 * n) out[I] = -1;  // async-copy
  wait_group_events(1, &done);
}
KERNEL(sign_of_zero) {
  int sign_of(int value);
  out[I] = sign_of(in[I]);
}
int sign_of(int value) {
  if (value > 0) return 1;
  if (value < 0) return -1;
}  // uninitialized
KERNEL(flags_chosen_wrongly) {
  out[I] = in[I];
  barrier(n > 0 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
  if (L == 0) out[I] = out[I + 100];  // race
}
KERNEL(components_overlap) {
  global int4* quad = (global int4*)out + I / 4;
  if (I % 4 == 0) quad->xy = 1;
  if (I % 4 == 1) quad->yz = 2;  // race
}
KERNEL(unwritten_bits_selected) {
  int word;
  word = bitselect(word, in[I], 0xff00);
  out[I] = word & 0x1ff00;  // uninitialized
}
KERNEL(unwritten_component_through_maths) {
  float2 angles;
  angles.x = I;
  out[I] = 100 * cos(angles).y;  // uninitialized
}
KERNEL(ticket_without_fence) {
  local int votes[128], voters;
  votes[L] = voters = 0;
  SYNC;
  votes[L] = in[I];
  if (atomic_inc(&voters) == 127) out[I] = votes[0] + votes[64];  // race
}
KERNEL(read_still_under_way_at_barrier) {
  local int tile[128];
  int other = out[I ^ 127];
  tile[L] = in[I];
  SYNC;
  out[I] = other + tile[127 - L];  // race
}
KERNEL(read_staged_after_barrier) {
  local int tile[128];
  int other = out[I ^ 127];
  SYNC;
  tile[L] = other;
  out[I] = tile[L] + 1;  // race
}
KERNEL(in_place_across_groups) {
  local int tile[128];
  tile[L] = out[255 - I] + 1;
  SYNC;
  out[I] = tile[127 - L];  // race
}
