// One run of a launch on a chip of its own, perhaps with the cause of a finding taken away.
#pragma once

#include <deque>

#include "sim/timing/chip.h"
#include "sim/timing/sampling/launch_totals.h"

namespace clscope::sim::advice {

// What a trial runs. A remedy changes it.
struct Setup {
  Setup(const arch::Device& device, Launch from);

  const program::Kernel& kernel() const { return launch.program->program().kernels[launch.kernel]; }
  // These keep what the ops point to.
  timing::Relief* keep(std::unique_ptr<timing::Relief> relief);
  void set_path(std::size_t op, program::MemoryPath path);
  void remove(std::size_t op);
  // Takes an instruction's time down to this share of it.
  void scale(std::size_t instruction, double share);
  // The same for the switch to the TeraScale clause that it opens, alone.
  void scale_clause_switch(std::size_t instruction, double share);

  Launch launch;
  timing::TimedKernel code;
  std::optional<arch::Occupancy> occupancy;  // In place of the launch's own.
  // If not 0, the launch's work is divided among so many groups, which are more than its own.
  std::uint64_t groups = 0;
  double barrier_share = 1;  // Of the barriers that are still needed.

 private:
  std::vector<std::unique_ptr<timing::Relief>> reliefs_;
  std::deque<program::MemoryOperation> operations_;
};

struct Conditions {
  bool sampling = true;
  bool has_warm_caches = false;   // They begin with as much of the launch's buffers as they hold.
  std::uint64_t most_cycles = 0;  // The trial is given up after so many.
};

class Trial {
 public:
  // Runs it. The setup must outlive this object.
  Trial(const arch::Device& device, const Setup& setup, const Conditions& conditions);

  // False if it was given up, or was stopped.
  bool has_finished() const { return has_finished_; }
  // Whether it went out of bounds.
  bool has_errors() const { return has_errors_; }
  // Without the launch's fixed cost.
  double running_cycles() const;
  std::uint64_t cycles() const;
  const timing::ActiveLaunch& launch() const { return launch_; }
  const timing::LaunchTotals& totals() const { return totals_; }

 private:
  timing::ActiveLaunch launch_;
  timing::LaunchTotals totals_;
  bool has_finished_ = false;
  bool has_errors_ = false;
};

}  // namespace clscope::sim::advice
