// Each work-item puts one pair of keys in order.
kernel void bitonic_step(global uint* keys, uint stage, uint log2_gap) {
  uint i = get_global_id(0), gap = 1u << log2_gap;
  uint low = (i >> log2_gap) * 2 * gap + (i & (gap - 1));
  uint a = keys[low], b = keys[low + gap];
  bool descending = i >> stage & 1;
  keys[low] = descending ? max(a, b) : min(a, b);
  keys[low + gap] = descending ? min(a, b) : max(a, b);
}

// `history` holds the samples that came before the signal's first.
kernel void fir(global float* out, global float* weights, global float* signal,
                global float* history, uint taps) {
  uint i = get_global_id(0);
  float total = 0;
  for (uint back = 0; back < taps; back++) {
    if (back <= i)
      total += weights[back] * signal[i - back];
    else
      total += weights[back] * history[taps + i - back];
  }
  out[i] = total;
}
