// Chooses the code that a launch's groups run at full speed: how many lanes a host wave has,
// whether it holds several groups, and whether it is interpreted.
#pragma once

#include "sim/exec/host/hot_kernel.h"
#include "sim/exec/launch/execution.h"
#include "sim/exec/launch/launch_state.h"

namespace clscope::sim {

struct FullSpeedCode {
  FullSpeedCode(const LaunchState& launch, const RunOptions& options, bool is_observed);

  // It changes at most once, from interpreted to host code.
  const DecodedKernel* best() const {
    const DecodedKernel* hosted = hot != nullptr ? hot->code() : nullptr;
    return hosted != nullptr ? hosted : interpreted.get();
  }

  std::shared_ptr<const DecodedKernel> interpreted;
  std::shared_ptr<HotKernel> hot;  // Null if there will be no host code.
  unsigned lanes = kLanes;         // Work-items in each host wave.
  unsigned groups_per_wave = 1;
};

// Tells the HotKernel of the time that one thread spends on a launch.
class Warmer {
 public:
  Warmer(const FullSpeedCode& code, unsigned threads);

  // Call it before each turn of a group. Reading the clock every time would cost too much.
  bool is_due() { return hot_ != nullptr && ++turns_ % kTurnsPerReading == 0; }
  // `started` counts this thread's groups, and `left` those that any thread has still to start.
  void count_time(std::uint64_t started, std::uint64_t left);

 private:
  static constexpr std::uint32_t kTurnsPerReading = 16;

  HotKernel* hot_;  // Null once time no longer matters.
  unsigned threads_;
  std::uint32_t turns_ = 0;
  std::chrono::steady_clock::time_point counted_until_;
  std::uint64_t counted_groups_ = 0;
  unsigned readings_ = 0;
  std::chrono::duration<double> group_time_{};
};

}  // namespace clscope::sim
