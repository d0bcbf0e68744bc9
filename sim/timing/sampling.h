// Picks the groups of a launch that are timed, and extends their time to the others.
//
// Groups are timed from the first on, on the whole chip, until it is full and the caches have
// settled. If most of the launch is still to come, a few groups scattered over it are probed. Then
// only stretches of groups are timed, far more of them if the probes were uneven, and the last
// groups, which make the tail. The time that waves spend at each step of the kernel, times the
// number of times that the other groups run that step, is shared among as many waves as were
// resident.
#pragma once

#include <vector>

#include "sim/exec/launch/execution.h"
#include "sim/timing/tally.h"

namespace clscope::sim::timing {

struct Run;
class Dispatcher;
class MemorySystem;

// A whole launch, of which some groups may not have been timed.
struct Extent {
  std::vector<BlockCount> blocks;
  std::uint64_t waves = 0;
  double wave_ticks = 0;
  Tick untimed = 0;  // What the groups that were not timed add.
};

class Sampler {
 public:
  Sampler(const arch::Device& device, Run& run);

  bool has_more() const { return stretch_ < stretches_.size(); }
  bool is_sampling() const { return is_sampling_; }
  // Sampling starts only while the launch has the chip to itself.
  std::uint64_t next_group(Tick now, bool is_alone, MemorySystem& memory,
                           const Dispatcher& dispatcher);

  // Once the timed groups have ended: computes the others, unless this is an estimate, and leaves
  // the caches as the whole launch would.
  Extent finish(MemorySystem& memory, ExecutionResult& result);

 private:
  struct Stretch {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
  };
  struct Snapshot {
    Tick time = 0;
    double wave_ticks = 0;
    std::vector<StepTally> steps;
  };
  using Fills = std::vector<std::array<double, kFarCaches>>;  // Bytes by object, then of no object.

  Snapshot snapshot(Tick now, const Dispatcher& dispatcher) const;
  Fills fills() const;
  bool caches_have_settled(MemorySystem& memory);
  void consider_sampling(MemorySystem& memory);
  double probe_groups(std::uint64_t count);
  void plan(std::uint64_t wanted, std::uint64_t most_stretches);
  void fill_caches(MemorySystem& memory) const;
  void estimate_other_groups(std::vector<BlockCount>& blocks) const;
  Tick untimed_ticks(const Extent& extent, double& wave_ticks) const;

  Run& run_;
  std::uint32_t simds_;
  std::uint64_t total_;
  std::uint64_t round_;  // The groups that the chip holds at once.
  std::uint64_t row_;    // The groups of the first dimension.
  std::vector<Stretch> stretches_;
  std::size_t stretch_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t checkpoint_;
  std::uint64_t last_checkpoint_ = 0;
  bool is_sampling_ = false;
  bool is_uneven_ = false;
  std::vector<std::uint64_t> probed_;
  std::vector<BlockCount> probed_blocks_;
  Fills last_fills_;
  Fills expected_fills_;  // Over the whole launch.
  Snapshot steady_from_;
  Snapshot steady_to_;
};

}  // namespace clscope::sim::timing
