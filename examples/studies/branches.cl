// Runs of RUN neighbouring work-items take the same side of a branch.
__kernel void branches(__global float* out) {
  float x = get_global_id(0);
  if (get_global_id(0) / RUN % 2) {
    for (int i = 0; i < 512; ++i) x = mad(x, 0.5f, 1.0f);
  } else {
    for (int i = 0; i < 512; ++i) x = mad(x, 0.25f, 2.0f);
  }
  out[get_global_id(0)] = x;
}
