// Finds an instruction's stall for earlier ALU results. An instruction issues once the registers
// that it reads are ready, and a transcendental also waits for the one before it. The kernel is
// gone through once, in the order of its blocks, on the clock of a wave that never waits for
// memory.
#pragma once

#include <array>

#include "sim/timing/cu/issue_cost.h"

namespace clscope::sim::timing {

class Scoreboard {
 public:
  // Gives the stall before the instruction.
  Tick issue(const program::MachineInstruction& instruction, const IssueCost& cost) {
    const bool is_transcendental = cost.transcendental_busy != 0;
    Tick start = is_transcendental ? std::max(now_, transcendental_free_) : now_;
    for (const program::RegisterRange range : instruction.reads) {
      for (unsigned i = 0; i < range.count; ++i) start = std::max(start, ready(range, i));
    }
    for (const program::RegisterRange range : instruction.writes) {
      for (unsigned i = 0; i < range.count; ++i) ready(range, i) = start + cost.latency;
    }
    if (is_transcendental) transcendental_free_ = start + cost.transcendental_busy;
    const Tick stall = start - now_;
    now_ = start + cost.interval;
    return stall;
  }
  // Lets time go by in which nothing issues.
  void pass(Tick time) { now_ += time; }

 private:
  static constexpr unsigned kRegisters = 512;

  Tick& ready(program::RegisterRange range, unsigned i) {
    return ready_[static_cast<unsigned>(range.file)][(range.first + i) % kRegisters];
  }

  std::array<std::array<Tick, kRegisters>, 3> ready_{};  // By RegisterFile, then by register.
  Tick now_ = 0;
  Tick transcendental_free_ = 0;
};

}  // namespace clscope::sim::timing
