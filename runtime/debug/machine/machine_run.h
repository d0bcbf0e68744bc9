// One work-group in the card's machine code. It starts from the memory as it was when the
// debugger's group started, and keeps its writes to itself.
#pragma once

#include <unordered_map>

#include "sim/exec/memory/undo_log.h"
#include "sim/isa/machine_group.h"

namespace clscope::runtime::debug {

class MachineRun {
 public:
  // A wave is stepped no further than this. It is several seconds' worth.
  static constexpr std::uint64_t kMostSteps = 1'000'000;

  // Both throw sim::StepError.
  MachineRun(const sim::Launch& launch, const sim::GroupMemory::GroupId& group,
             const sim::UndoLog& undo);
  // Runs one instruction. At a barrier, the other waves run until they are there too. False if that
  // was the wave's last.
  bool step(unsigned index);

  const sim::MachineWave& wave(unsigned index) const { return *waves_.at(index); }
  std::uint64_t steps(unsigned index) const { return progress_[index].steps; }
  std::uint64_t barriers_passed(unsigned index) const { return progress_[index].barriers; }
  const sim::GroupMemory& memory() const { return memory_; }

 private:
  struct Progress {
    std::uint64_t steps = 0;
    std::uint64_t barriers = 0;
    bool is_finished = false;
  };

  void step_alone(unsigned index);

  sim::LaunchState state_;
  sim::GroupMemory memory_;
  sim::MachineWaves waves_;
  std::vector<Progress> progress_;
  std::unordered_map<const std::byte*, std::byte> written_;
};

}  // namespace clscope::runtime::debug
