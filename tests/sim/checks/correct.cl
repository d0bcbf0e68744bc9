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
