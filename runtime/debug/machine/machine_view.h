// --machine: keeps the card's machine code beside the debugger's group.
//
// Optimised code has no exact place for a line, and a register may hold a variable's last value or
// its next. So the debugger's own build decides where a wave stops, and what its variables are. The
// machine code is brought to that instruction of the line at which its registers agree best, and a
// value is shown only if a place that its ranges name really holds it.
#pragma once

#include "runtime/debug/machine/card_code.h"
#include "runtime/debug/machine/machine_run.h"

namespace clscope::runtime::debug {

class MachineView final : public Memory {
 public:
  // Throws sim::StepError if the kernel's machine code cannot be stepped at all.
  MachineView(const sim::Launch& launch, const CardCode& card, const SourceKernel& source,
              const GroupReplay& group, const sim::LaunchState& state, const sim::UndoLog& undo);

  // The lane's wave, at the instruction that goes with where the debugger's is.
  const sim::MachineWave& wave(const Lane& lane) const;
  // Puts it at its first instruction.
  void go_to_start(const Lane& lane);
  // One instruction forwards or backwards. Throws DebugError at either end.
  void step(const Lane& lane, bool is_forwards);
  // The debugger's wave has moved to follow the machine's, which is to stay where it is.
  void stay(const Lane& lane) { targets_[lane.wave].source_steps = group_.steps(lane.wave); }
  // Gives a function that says how well the wave's registers, as they are now, agree with the
  // variables at a statement that the debugger's wave has come to.
  std::function<double(const Statement&)> rater(const Lane& lane) const;

  std::uint64_t read(const Lane& lane, const Address& at, unsigned bytes) const override;
  std::string label_of(const Address& at) const override { return group_.label_of(at); }

 private:
  // One instruction as a lane came to it.
  struct Moment {
    std::uint32_t position = 0;
    std::uint32_t visits = 0;  // By the wave, before this one.
    std::uint64_t barriers_passed = 0;
    bool is_active = false;
    std::vector<std::uint64_t> held;  // By each of the claims there.
  };
  struct Trace {
    Lane lane;
    std::unique_ptr<MachineRun> run;  // Null once the wave can go no further.
    std::vector<Moment> moments;
    std::map<std::uint32_t, std::uint32_t> visits;
  };
  struct Target {
    std::uint64_t source_steps = 0;
    std::uint64_t steps = 0;
  };
  // The values of the variables in scope at a statement, read once each.
  class SourceValues;

  Moment moment_of(const sim::MachineWave& wave, unsigned lane) const;
  const Moment* moment_at(const Lane& lane, std::uint64_t steps) const;
  std::uint64_t find_instruction(const Lane& lane) const;
  bool holds_private(const Lane& lane, std::uint64_t offset, unsigned bytes,
                     std::uint64_t bits) const;

  const sim::Launch& launch_;
  const CardCode& card_;
  const SourceKernel& source_;
  const GroupReplay& group_;
  const sim::LaunchState& state_;
  const sim::UndoLog& undo_;

  // All of these are worked out on demand, for one group.
  mutable std::uint64_t group_number_ = 0;
  mutable std::map<unsigned, Target> targets_;  // By wave.
  mutable std::unique_ptr<MachineRun> run_;
  mutable std::optional<Trace> trace_;
};

}  // namespace clscope::runtime::debug
