// Before each machine instruction, compares every piece whose range covers it with the wave code's
// value, in every active lane.
#pragma once

#include <unordered_map>
#include <vector>

#include "sim/isa/machine_group.h"
#include "sim/isa/verify/verdicts.h"
#include "sim/isa/verify/wave_trace.h"

namespace clscope::sim {

class RangeCheck {
 public:
  RangeCheck(const program::Kernel& kernel, const WaveTrace& trace,
             const std::vector<Tolerance>& tolerances, Verdicts& verdicts);

  // A float that is within its tolerance is given the wave code's bits, so that the difference does
  // not grow.
  void before_instruction(unsigned index, MachineWave& wave);

 private:
  struct Claim {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    program::Piece piece;
    Verdict* verdict = nullptr;
  };
  static constexpr std::uint32_t kStretch = 32;

  void compare(const Claim& claim, unsigned index, MachineWave& wave, Mask active);

  const program::WaveCode& code_;
  const WaveTrace& trace_;
  const std::vector<Tolerance>& tolerances_;
  // For each kStretch positions, the claims that cover any of them.
  std::vector<std::vector<Claim>> claims_;
  std::unordered_multimap<std::uint32_t, program::BlockId> loops_starting_;  // By position.
  std::vector<std::unordered_map<program::BlockId, Trips>> trips_;           // By wave and loop.
};

}  // namespace clscope::sim
