// The speed benchmark's kernels, each written as a GPU programmer would write it.

kernel void saxpy(global float* out, global const float* x, global const float* y, float a) {
  size_t i = get_global_id(0);
  out[i] = a * x[i] + y[i];
}

kernel void triad4(global float4* out, global const float4* x, global const float4* y, float a) {
  int i = get_global_id(0);
  out[i] = a * x[i] + y[i];
}

#define TILE 16
kernel void matmul(global float* c, global const float* a, global const float* b, int n) {
  local float tile_a[TILE][TILE];
  local float tile_b[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    tile_a[y][x] = a[row * n + start + x];
    tile_b[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += tile_a[y][k] * tile_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void transpose(global float* out, global const float* in, int n) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * n + top + x] = tile[x][y];
}

kernel void stencil(global float* out, global const float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  } else {
    out[i] = in[i];
  }
}

kernel void reduce(global uint* out, global const uint* in) {
  local uint sums[256];
  uint i = get_local_id(0);
  sums[i] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (i < step) sums[i] += sums[i + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i == 0) out[get_group_id(0)] = sums[0];
}

kernel void bitonic(global uint* out, global const uint* in) {
  local uint keys[256];
  uint i = get_local_id(0);
  keys[i] = in[get_global_id(0)];
  for (uint run = 2; run <= 256; run *= 2) {
    for (uint gap = run / 2; gap > 0; gap /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint other = i ^ gap;
      if (other > i) {
        uint a = keys[i], b = keys[other];
        if ((a > b) == ((i & run) == 0)) {
          keys[i] = b;
          keys[other] = a;
        }
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = keys[i];
}

kernel void mandelbrot(global int* out, int n, int limit) {
  int column = get_global_id(0), row = get_global_id(1);
  float cx = -2 + 2.5f * column / n, cy = -1.25f + 2.5f * row / n, x = 0, y = 0;
  int steps = 0;
  while (steps < limit && x * x + y * y < 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    ++steps;
  }
  out[row * n + column] = steps;
}

kernel void collatz(global uint* out) {
  uint steps = 0;
  for (uint n = get_global_id(0) + 1; n != 1; ++steps) {
    if (n & 1) {
      n = 3 * n + 1;
    } else {
      n /= 2;
    }
  }
  out[get_global_id(0)] = steps;
}

kernel void waves(global float* out, global const float* in) {
  int i = get_global_id(0);
  float x = in[i];
  out[i] = sin(9 * x) * exp(-x) + cos(5 * x) * log(1 + x) + pow(x + 1, 1.5f) / sqrt(x + 2);
}

kernel void nbody(global float4* out, global const float4* bodies, int n) {
  float3 own = bodies[get_global_id(0)].xyz, pull = 0;
  for (int j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float3 d = other.xyz - own;
    float inverse = rsqrt(dot(d, d) + 0.01f);
    pull += d * (other.w * inverse * inverse * inverse);
  }
  out[get_global_id(0)] = (float4)(pull, 0);
}

kernel void histogram(global uint* out, global const uint* in, uint n) {
  local uint bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[in[i] & 255]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[get_local_id(0)], bins[get_local_id(0)]);
}

kernel void spmv(global float* out, global const int* starts, global const int* columns,
                 global const float* values, global const float* x) {
  int row = get_global_id(0);
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
  out[row] = sum;
}

kernel void hash(global uint* out, int rounds) {
  uint h = get_global_id(0);
  for (int round = 0; round < rounds; ++round) {
    h = rotate(h * 0x85ebca6bU, 13U) + round;
    h ^= h >> 16;
    h *= 0xc2b2ae35U;
  }
  out[get_global_id(0)] = h;
}
