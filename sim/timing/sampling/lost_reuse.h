// Where groups use lines that earlier groups brought in, a window that follows a gap finds them
// missing. All windows suffer alike, so their spread does not show it. What does is that more of
// their requests go beyond L2 than did those of the groups before the first gap.
#pragma once

#include "sim/timing/active_launch.h"

namespace clscope::sim::timing {

class LostReuse {
 public:
  LostReuse(const arch::Device& device, const ActiveLaunch& launch)
      : device_(device), launch_(launch) {}

  // Whether the caches that compute units share have served much from lines that they had already.
  bool has_reuse() const {
    const Traffic so_far = traffic();
    return so_far.beyond_l2 < 0.8 * std::max(so_far.at_l2, so_far.at_shared_l1);
  }
  void note_first_gap() { before_ = traffic(); }

  // About how much longer the groups since then have taken for it, as a share of their time.
  double share_of_time() const {
    const Traffic now = traffic();
    if (before_.requests == 0 || now.requests == before_.requests) return 0;
    double lost = 0;
    for (const auto beyond : {&Traffic::beyond_l2, &Traffic::read_from_vram}) {
      const double since = (now.*beyond - before_.*beyond) / (now.requests - before_.requests);
      if (since > 0) lost = std::max(lost, 1 - before_.*beyond / before_.requests / since);
    }
    // Where the load/store units are busier than what lies beyond L2, most queueing is for them.
    const double far_share = std::min(1.0, now.far_busy / std::max(now.load_store_busy, 1.0));
    const double waiting =
        now.waiting - before_.waiting + far_share * (now.queueing - before_.queueing);
    return lost * waiting / std::max(now.elapsed - before_.elapsed, 1.0);
  }

 private:
  // Requests are counted, levels are in bytes, and times are in ticks of waves.
  struct Traffic {
    double requests = 0;
    double at_shared_l1 = 0;
    double at_l2 = 0;
    double beyond_l2 = 0;
    double read_from_vram = 0;
    double load_store_busy = 0;  // Of one unit, like the next.
    double far_busy = 0;
    double waiting = 0;
    double queueing = 0;
    double elapsed = 0;
  };

  Traffic traffic() const {
    Traffic sum;
    for (const TimedOp& op : launch_.code->ops) {
      const OpTally& time = launch_.tally.ops[launch_.index_of(op)];
      sum.elapsed += time.elapsed;
      if (op.kind != TimedOp::Kind::vector_memory) continue;
      const MemoryTally& tally = launch_.tally.memory[op.memory_index];
      const std::uint64_t at_infinity_cache = tally.passed[Level::infinity_cache];
      if (tally.passed[Level::l0] != 0) sum.at_shared_l1 += tally.passed[Level::l1];
      sum.requests += tally.cost;
      sum.at_l2 += tally.passed[Level::l2];
      sum.beyond_l2 += at_infinity_cache != 0 ? at_infinity_cache : tally.passed[Level::vram];
      sum.read_from_vram += tally.counters[Counter::vram_read_bytes];
      sum.load_store_busy += 1.0 * tally.busy[Component::load_store] / device_.compute_units;
      sum.far_busy += 1.0 * tally.busy[Component::vram] / device_.memory_channels() +
                      1.0 * tally.busy[Component::infinity_cache] / device_.infinity_cache.slices;
      sum.waiting += time.waited;
      sum.queueing += time.contended;
    }
    return sum;
  }

  const arch::Device& device_;
  const ActiveLaunch& launch_;
  Traffic before_;
};

}  // namespace clscope::sim::timing
