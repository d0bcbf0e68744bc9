// A launch under the debugger. It runs from the debugger's own build, in the program's real
// buffers, and all that it writes is undone when this is destroyed. The program's results come from
// the ordinary launch that follows.
#pragma once

#include "runtime/debug/machine/machine_view.h"

namespace clscope::runtime::debug {

// A launch as the program made it.
struct Subject {
  const program::Kernel& kernel() const {
    return launch.program->program().kernels.at(launch.kernel);
  }

  const sim::Launch& launch;
  std::uint64_t number = 0;  // Among its kernel's launches.
  std::uint64_t resident_groups = 1;
  std::uint32_t lds_banks = 32;
};

// Where a work-item runs.
struct Seat {
  std::uint64_t group = 0;
  unsigned wave = 0;
  unsigned lane = 0;
};

class DebuggedLaunch {
 public:
  DebuggedLaunch(const Subject& of_program, std::shared_ptr<SourceProgram> built);
  ~DebuggedLaunch() { whole_launch_.restore(); }
  DebuggedLaunch(const DebuggedLaunch&) = delete;
  DebuggedLaunch& operator=(const DebuggedLaunch&) = delete;

  // The variables of the program whose present values could not be taken over from the card's
  // build.
  const std::vector<std::string>& lost_variables() const { return lost_variables_; }
  const CardCode& card();
  // Throws sim::StepError.
  void step_machine_code();

  // Leaves the group that is running, and starts this one as if the launch had just come to it.
  void jump_to_group(std::uint64_t number);

  // The lane's variables are those that the user sees, so in machine code they may be unavailable.
  Lane lane(unsigned wave, unsigned index) const;
  Id3 group_size_of(const sim::Group::Id& id) const;
  Id3 local_id_of(const Lane& lane) const;
  Id3 item_of(const Lane& lane) const;
  // These give nothing for an id that is outside the launch.
  std::optional<std::uint64_t> number_of_group(const Id3& id) const;
  std::optional<Seat> seat_of(const Id3& item) const;
  // In the launch's dimensions: "(12, 3)".
  std::string text_of(const Id3& id) const;

  const Subject subject;
  const std::shared_ptr<SourceProgram> program;
  SourceKernel& source;

 private:
  sim::Launch launch_for_debugger();

  std::vector<std::string> lost_variables_;
  sim::UndoLog whole_launch_;
  sim::UndoLog one_group_{&whole_launch_};
  const sim::Launch launch_;
  std::optional<CardCode> card_;

 public:
  sim::Execution::State state;
  GroupReplay group;
  std::optional<MachineView> machine;

 private:
  const sim::AlignedBytes gds_at_start_;
};

}  // namespace clscope::runtime::debug
