// Streams and collides the populations of each cell in place. Opposite directions swap their planes
// at every tick, so no second copy of the lattice is needed.
#define CELLS (SIDE * SIDE * SIDE)
#define PLANE ((ulong)CELLS)

#if HALVES
#define stored half
float get(global const stored* p) { return vload_half(0, p) * 0x1p-15f; }
void put(global stored* p, float value) { vstore_half_rte(value * 0x1p15f, 0, p); }
#else
#define stored float
float get(global const stored* p) { return *p; }
void put(global stored* p, float value) { *p = value; }
#endif

// One direction of each opposite pair.
constant int3 directions[9] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1},  {1, 1, 0}, {1, 0, 1},
                               {0, 1, 1}, {1, -1, 0}, {1, 0, -1}, {0, 1, -1}};

// A dot product in which the zeros of a known direction cost nothing.
float along(int3 d, float3 u) {
  return (d.x ? d.x * u.x : -0.0f) + (d.y ? d.y * u.y : -0.0f) + (d.z ? d.z * u.z : -0.0f);
}

kernel void lattice_step(global stored* planes, global uchar* flags, ulong tick) {
  const uint cell = get_global_id(0);
  if (cell >= CELLS || (flags[cell] & 3) == 1) return;  // A solid cell.
  const uint x = cell % SIDE, y = cell / SIDE % SIDE, z = cell / (SIDE * SIDE), odd = tick & 1;
  global stored *here[9], *there[9];
  float rest = get(planes + cell), ahead[9], behind[9], density = rest;
  float3 velocity = 0;
#pragma unroll
  for (int k = 0; k < 9; k++) {
    const int3 d = directions[k];
    const uint neighbour = (d.x ? (x + SIDE + d.x) % SIDE : x) +
                           (d.y ? (y + SIDE + d.y) % SIDE : y) * SIDE +
                           (d.z ? (z + SIDE + d.z) % SIDE : z) * (SIDE * SIDE);
    here[k] = planes + (2 * k + 2 - odd) * PLANE + cell;
    there[k] = planes + (2 * k + 1 + odd) * PLANE + neighbour;
    ahead[k] = get(here[k]);
    behind[k] = get(there[k]);
    density += ahead[k] + behind[k];
    const float flow = ahead[k] - behind[k];
    if (d.x) velocity.x += d.x * flow;
    if (d.y) velocity.y += d.y * flow;
    if (d.z) velocity.z += d.z * flow;
  }

  // Each population moves by `rate` towards its equilibrium. They are stored less their values at
  // rest, so their sum is the density's excess over 1.
  const float excess = density, rate = 1 / 3.5f;
  density += 1;
  velocity = 3 * clamp(velocity / density, -0.57735f, 0.57735f);
  const float calm =
      -(velocity.x * velocity.x + velocity.y * velocity.y + velocity.z * velocity.z) * (1 / 3.0f);
  put(planes + cell, fma(1 - rate, rest, rate * (1 / 3.0f) * fma(density, 0.5f * calm, excess)));
#pragma unroll
  for (int k = 0; k < 9; k++) {
    const float weight = k < 3 ? 1 / 18.0f : 1 / 36.0f;
    const float v = along(directions[k], velocity), square = fma(v, v, calm);
    put(there[k], fma(1 - rate, ahead[k],
                      rate * fma(weight * density, fma(0.5f, square, v), weight * excess)));
    put(here[k], fma(1 - rate, behind[k],
                     rate * fma(weight * density, fma(0.5f, square, -v), weight * excess)));
  }
}
