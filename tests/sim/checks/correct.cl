// Kernels that look like bugs to a careless checker. They are launched as those of bugs.cl are.
#define KERNEL(name) kernel void name(global int* out, global const int* in, int n)
#define I get_global_id(0)
#define L get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { char tag; int count; float3 place; union { char small; long large; }; } Record;

KERNEL(guarded_load) {
  local int shared;
  if (L == 0) shared = in[I];
  out[I] = L == 0 ? shared : 0;
}
KERNEL(guarded_unwritten_value) {
  int value;
  if (in[I] > n) value = in[I];
  out[I] = in[I] > n ? value : 0;
}
KERNEL(lane_by_lane) {
  local int4 quads[32];
  int4 quad;
  quad.x = 1;
  quad.yz = (int2)(2, 3);
  quad.w = 4;
  if (L % 4 == 0) quads[L / 4].x = quad.x;
  if (L % 4 == 1) quads[L / 4].y = quad.y;
  SYNC;
  out[I] = quads[L / 4].x + quads[L / 4].y + quad.w;
}
KERNEL(padding) {
  local Record shared[2];
  Record record;
  record.tag = record.count = record.small = 1;
  record.place = 2;
  if (L == 0) shared[0] = record;
  SYNC;
  if (I < n) ((global Record*)out)[I] = shared[0];
}
KERNEL(masked_bits) {
  uchar4 bytes;
  bytes.x = I;
  out[I] = as_int(bytes) & 0xff;
}
KERNEL(atomics) {
  local int count;
  if (L == 0) count = 0;
  SYNC;
  atomic_add(&count, in[I]);
  SYNC;
  atomic_max(out, count);
}
KERNEL(compare_and_swap_loop) {
  int seen = out[0], expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(out, expected, as_int(as_float(expected) + 1));
  } while (seen != expected);
}
KERNEL(all_raise_one_flag) {
  if (in[I] > n) out[0] = 1;
}
KERNEL(neighbouring_bytes) {
  ((global char*)out)[I] = in[I];
}
KERNEL(last_group_sums) {
  local bool is_last;
  if (L == 0) {
    out[1 + get_group_id(0)] = in[I];
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    is_last = atomic_inc(out) == get_num_groups(0) - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (is_last && L < 2) out[10 + L] = out[1 + L];
}
KERNEL(lock) {
  for (bool is_done = L != 0; !is_done;) {
    if (atomic_xchg(out, 1) == 0) {
      out[1] += 1;
      atomic_xchg(out, 0);
      is_done = true;
    }
  }
}
KERNEL(copy_and_print) {
  local int tile[128];
  event_t done = async_work_group_copy(tile, in + I - L, 128, 0);
  wait_group_events(1, &done);
  out[I] = tile[127 - L] + (int)sin((float)I);
  if (L < 2) printf("%d\n", out[I]);
}
KERNEL(matrix_through_a_flat_pointer) {
  int matrix[4][2];
  int* flat = &matrix[0][0];
  for (int k = 0; k < n; ++k) flat[k] = *(matrix[0] + k) = k;
  global const struct { int length, items[1]; }* list = (global const void*)in;
  out[I] = matrix[3][1] + list->items[n];
}
KERNEL(copy_out_after_barrier) {
  local int tile[128];
  tile[127 - L] = in[I];
  SYNC;
  event_t done = async_work_group_copy(out + I - L, tile, 128, 0);
  wait_group_events(1, &done);
}
KERNEL(double_buffering) {
  local int tiles[2][32];
  event_t next = async_work_group_copy(tiles[0], in, 32, 0);
  for (int k = 0; k < n; ++k) {
    wait_group_events(1, &next);
    if (k + 1 < n) next = async_work_group_copy(tiles[(k + 1) % 2], in + 32 * (k + 1), 32, 0);
    out[I] += tiles[k % 2][L % 32];
    SYNC;
  }
}
KERNEL(copies_share_an_event) {
  local int front[64], back[64];
  event_t done = async_work_group_copy(front, in, 64, 0);
  async_work_group_copy(back, in + 64, 64, done);
  wait_group_events(1, &done);
  out[I] = front[L / 2] + back[L / 2];
}
KERNEL(list_of_events) {
  local int front[64], back[64];
  event_t done[2];
  done[0] = async_work_group_copy(front, in, 64, 0);
  done[1] = async_work_group_copy(back, in + 64, 64, 0);
  out[I] = in[L];
  wait_group_events(2, done);
  out[I] += front[L / 2] + back[L / 2];
}
KERNEL(written_between_a_strided_copy) {
  local int column[16];
  if (L < 16) column[L] = L;
  SYNC;
  event_t done = async_work_group_strided_copy(out + I - L, column, 16, n, 0);
  if (L % n != 0) out[I] = -1;
  wait_group_events(1, &done);
}
int sign_of_nonzero(int value) {
  if (value > 0) return 1;
  if (value < 0) return -1;
}
int store_one(global int* place) { *place = 1; }
KERNEL(missing_return_does_no_harm) {
  store_one(out + I);
  out[I] += sign_of_nonzero(in[I] + 1);
}
KERNEL(flags_chosen_at_run_time) {
  out[I] = in[I];
  barrier(n > 0 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
  if (L == 0) out[I] = out[I + 100];
}
KERNEL(components_apart) {
  global int4* quad = (global int4*)out + I / 4;
  if (I % 4 == 0) quad->xz = 1;
  if (I % 4 == 1) quad->yw = 2;
}
KERNEL(written_bits_selected) {
  int word;
  word = bitselect(word, in[I], 0xff00);
  out[I] = word & 0xff00;
}
KERNEL(written_component_through_maths) {
  float2 angles;
  angles.x = I;
  out[I] = 100 * cos(angles).x + pow(angles, 1.5f).x;
}
KERNEL(ticket_after_fence) {
  local int votes[128], voters;
  votes[L] = voters = 0;
  SYNC;
  votes[L] = in[I];
  mem_fence(CLK_LOCAL_MEM_FENCE);
  if (atomic_inc(&voters) == 127) {
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[I] = votes[0] + votes[64];
  }
}
KERNEL(reversed_in_place) {
  local int tile[128];
  tile[L] = out[I ^ 127] + 1;
  SYNC;
  out[I] = tile[L];
}
KERNEL(in_place_through_a_private_array) {
  local int tile[128];
  int own[8];
  for (int k = 0; k < n; ++k) own[k] = out[I ^ 64 ^ k];
  tile[L] = own[I % n] + 1;
  SYNC;
  out[I] = tile[127 - L];
}
