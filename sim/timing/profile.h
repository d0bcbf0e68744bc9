// A launch's tallies, extended to all its groups and turned into cycles: what the explanation and
// the findings are drawn from.
#pragma once

#include "sim/timing/run.h"

namespace clscope::sim::timing {

using CauseShares = std::array<double, kCauses.size()>;

struct Profile {
  // The fixed cost of the launch apart, its cycles are shared out by the time that waves spent.
  Profile(const arch::Device& device, const Run& run, const Extent& extent, std::uint64_t cycles);

  // How many times the whole launch ran a step, for each time that it was timed.
  double scale_of(const Step& step) const;
  double cycles_of(const Step& step, bool contended) const;
  const BlockCount& visits_of(const TimedInstruction& instruction) const;
  double share_of(Part part) const { return part_shares[static_cast<std::size_t>(part)]; }

  const arch::Device& device;
  const Run& run;
  const Extent& extent;
  std::uint64_t cycles;
  double cycles_per_tick = 0;             // Of one wave's time.
  std::vector<CauseShares> instructions;  // Cycles, by TimedKernel::instructions.
  CauseShares of_no_instruction{};
  std::array<double, kParts.size()> part_shares{};
};

}  // namespace clscope::sim::timing
