// A launch's cycles, shared out among its instructions and the causes of their time. The results
// and the findings are all drawn from it.
//
// Thousands of waves spend time at once, while the launch has only its cycles. So the cycles, less
// the launch's fixed cost, are shared out in proportion to the time that waves spent.
#pragma once

#include <array>
#include <vector>

#include "sim/analysis/utilisation.h"
#include "sim/timing/active_launch.h"
#include "sim/timing/launch_timing.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::analysis {

using results::Finding;
using timing::Component;
using timing::MemoryTally;
using timing::TimedInstruction;
using timing::TimedOp;

// Cycles by cause, not yet rounded.
struct CauseShares {
  std::array<double, kCauses.size()> values{};
  double& operator[](Cause cause) { return values[static_cast<std::size_t>(cause)]; }
  double operator[](Cause cause) const { return values[static_cast<std::size_t>(cause)]; }
};

class Profile {
 public:
  Profile(const arch::Device& device, const timing::ActiveLaunch& launch,
          const timing::LaunchTotals& totals, std::uint64_t cycles);

  // How many times the whole launch ran an op, for each time that it was timed.
  double scale_of(const TimedOp& op) const;
  // What waits for the op cost the launch: those that contention caused, or the others.
  double cycles_of(const TimedOp& op, bool contended) const;
  double cycles_of(const TimedOp& op) const { return cycles_of(op, false) + cycles_of(op, true); }
  // The waves and lanes that ran the instruction, in the whole launch.
  BlockCount visits_of(const TimedInstruction& instruction) const;
  const MemoryTally& memory_tally_of(const TimedOp& op) const {
    return launch.tally.memory[op.memory_index];
  }
  const program::SiteTable& sites() const { return launch.kernel().code.sites; }
  double overhead_cycles() const { return 1.0 * launch.overhead() / timing::kClock; }
  double running_cycles() const { return cycles - overhead_cycles(); }
  // The share of the running cycles for which the busiest unit was at work.
  double busiest_share() const {
    return utilisation.of(utilisation.busiest()) * cycles / std::max(running_cycles(), 1.0);
  }

  const arch::Device& device;
  const timing::ActiveLaunch& launch;
  const timing::TimedKernel& code;
  const timing::LaunchTotals& totals;
  std::uint64_t cycles;
  std::vector<CauseShares> instructions;  // By TimedKernel::instructions.
  CauseShares of_no_instruction;          // Such as the launch's fixed cost.
  Utilisation utilisation;

 private:
  double wait_ticks_of(const TimedOp& op, bool contended) const;
  void charge_wave_ticks();
  void scale_to_cycles();
  Utilisation measure_utilisation() const;

  double cycles_per_wave_tick_ = 0;
};

}  // namespace clscope::sim::analysis
