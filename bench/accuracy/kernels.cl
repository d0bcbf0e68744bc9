// The kernels of the accuracy benchmark, apart from clpeak's own.

// Adding the local id keeps the chase on the vector path.
kernel void chase(global ulong* cells, uint steps) {
  ulong at = get_local_id(0);
  #pragma nounroll
  for (uint i = 0; i < steps; ++i) at = cells[at];
  if (at == ULONG_MAX) cells[0] = at;
}

// Each cell holds the byte offset of the next, so that little stands between two loads.
kernel void chase_unrolled(global uchar* cells, uint steps) {
  uint at = get_local_id(0);
  #pragma unroll 32
  for (uint i = 0; i < steps; ++i) at = *(global uint*)(cells + at);
  if (at == UINT_MAX) cells[0] = 0;
}

// Leaves the caches as a long chase in the same order would.
kernel void visit(global const uint* cells, global const uint* order, global uint* never) {
  const uint next = cells[order[get_global_id(0)]];
  if (next == UINT_MAX) *never = next;
}

kernel void relu(global const float* in, global float* out) {
  const size_t i = get_global_id(0);
  out[i] = max(in[i], 0.0f);
}

kernel void copy_float(global const float* in, global float* out) {
  const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = in[i];
}

kernel void copy_float4(global const float4* in, global float4* out) {
  const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = in[i];
}

kernel void copy_complete(global const float* in, global float* out) {
  const int i = get_global_id(0);
  if (i < 0) atomic_add((global int*)out, 1);
  out[i] = in[i];
}

kernel void copy_rotated(global const float* in, global float* out) {
  const int i = get_global_id(0);
  const int j = (i & ~15) | ((i + 1) & 15);
  out[j] = in[j];
}

kernel void copy_reversed(global const float* in, global float* out) {
  const int i = get_global_id(0);
  const int j = i & 1 ? i : (i & ~63) + 62 - (i & 63);
  out[j] = in[j];
}

kernel void copy_misaligned(global const float* in, global float* out) {
  const int i = get_global_id(0) + 1;
  out[i] = in[i];
}
