#include "sim/isa/verify/verify_homes.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/interpreter/float_mode.h"
#include "sim/isa/verify/card_arithmetic.h"
#include "sim/isa/verify/launch_copy.h"
#include "sim/isa/verify/object_check.h"
#include "sim/isa/verify/range_check.h"

namespace clscope::sim {
namespace {

using results::VerifiedHomes;
using Status = MachineWave::Status;

// Each wave runs up to its next barrier before the next wave starts, as in the wave code's run.
void step_group(const LaunchState& launch, const MachineWaves& waves, RangeCheck& ranges,
                ObjectCheck& objects, std::uint64_t budget, std::uint64_t& instructions) {
  std::vector<Status> statuses(waves.size(), Status::running);
  while (std::ranges::count(statuses, Status::finished) != std::ssize(waves)) {
    for (unsigned index = 0; index < waves.size(); ++index) {
      if (statuses[index] == Status::finished) continue;
      MachineWave& wave = *waves[index];
      do {
        if (instructions == budget)
          throw StepError(fmt::format("the group runs more than {} instructions", budget));
        if (launch.is_stopped()) throw StepError("the launch was stopped");
        ranges.before_instruction(index, wave);
        statuses[index] = wave.step();
        ++instructions;
      } while (statuses[index] == Status::running);
      if (statuses[index] == Status::finished) objects.after_wave(index, wave);
    }
  }
}

VerifiedHomes verify(const Launch& launch, const program::Kernel& original, Fusion fusion,
                     std::uint64_t budget) {
  program::Kernel kernel = original;
  const std::vector<Tolerance> tolerances = find_tolerances(kernel.code);
  round_as_card(kernel, fusion);
  WaveTrace trace(kernel, tolerances);
  LaunchCopy copy(launch, std::move(kernel));
  LaunchState& state = copy.state();
  const bool wave_code_finished = trace.run(state, budget);
  const std::vector<KernelError> errors = state.errors.take();
  copy.start_second_run();

  VerifiedHomes verified;
  Verdicts verdicts(original);
  GroupMemory memory(state, {});
  RangeCheck ranges(original, trace, tolerances, verdicts);
  ObjectCheck objects(original, trace, memory, verdicts);
  try {
    step_group(state, start_waves(memory), ranges, objects, budget, verified.instructions);
    if (!wave_code_finished) throw StepError("the group's wave code runs for too long");
    objects.finish();
    verified.difference = copy.first_difference(trace);
    verified.same_results = !verified.difference;
  } catch (const StepError& error) {
    verified.stopped = error.what();
  }
  verdicts.write_to(verified);
  // After a kernel error the card computes something else than the executor, which checks bounds.
  if (!errors.empty() && (verified.wrong != 0 || verified.difference))
    throw StepError("the kernel has an error, so its values are undefined: " + errors[0].message);
  return verified;
}

std::uint64_t faults_of(const VerifiedHomes& verified) {
  return verified.wrong + (verified.difference ? 1 : 0);
}

}  // namespace

VerifiedHomes verify_homes(const Launch& launch, std::uint64_t budget) {
  const DefaultFloatMode float_mode;
  const program::Kernel& kernel = launch.program->program().kernels.at(launch.kernel);
  VerifiedHomes verified;
  try {
    if (kernel.syncs_all_groups) throw StepError("its groups wait for each other");
    const std::vector<Fusion> fusions = possible_fusions(kernel);
    verified = verify(launch, kernel, fusions[0], budget);
    if (fusions.size() > 1 && faults_of(verified) != 0) {
      VerifiedHomes other = verify(launch, kernel, fusions[1], budget);
      if (faults_of(other) < faults_of(verified)) verified = std::move(other);
    }
    if (verified.instructions == budget && verified.stopped && kernel.may_wait_for_other_groups)
      *verified.stopped += ", and may be waiting for other groups";
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    verified = {.stopped = lacks_memory ? "the host has too little memory" : error.what()};
    Verdicts(kernel).write_to(verified);
  }
  return verified;
}

}  // namespace clscope::sim
