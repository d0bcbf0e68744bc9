__kernel void count_down(__global const int* table, __global int* out) {
  const int id = get_global_id(0);
  int x = id;
  if (id % 4 == 0)
    x = table[id];
  else
    out[id + 64] = id;
  while (x > 40)
    x -= table[x % 64];
  out[id] = x;
}
