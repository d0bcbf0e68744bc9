#include "runtime/debug/machine/machine_run.h"

#include <fmt/core.h>

namespace clscope::runtime::debug {

MachineRun::MachineRun(const sim::Launch& launch, const sim::GroupMemory::GroupId& group,
                       const sim::UndoLog& undo)
    : state_(launch),
      memory_(state_, group),
      waves_(start_waves(memory_)),
      progress_(waves_.size()) {
  memory_.stand_in = [this, &undo](std::byte* real, bool writes) {
    if (writes) return &written_[real];
    const auto own = written_.find(real);
    return own != written_.end() ? &own->second : const_cast<std::byte*>(undo.original(real));
  };
}

void MachineRun::step_alone(unsigned index) {
  using Status = sim::MachineWave::Status;
  Progress& progress = progress_[index];
  if (progress.steps == kMostSteps)
    throw sim::StepError(
        fmt::format("wave {} has run {} instructions, which is as far as machine code is stepped",
                    index, kMostSteps));
  ++progress.steps;
  const Status status = waves_[index]->step();
  progress.barriers += status == Status::at_barrier ? 1 : 0;
  progress.is_finished = status == Status::finished;
}

bool MachineRun::step(unsigned index) {
  step_alone(index);
  for (unsigned other = 0; other < waves_.size(); ++other) {
    while (!progress_[other].is_finished && progress_[other].barriers < progress_[index].barriers)
      step_alone(other);
  }
  return !progress_[index].is_finished;
}

}  // namespace clscope::runtime::debug
