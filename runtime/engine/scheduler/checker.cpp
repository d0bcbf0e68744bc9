#include "runtime/engine/scheduler/checker.h"

#include <utility>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/scheduler/simulator.h"
#include "sim/checks/check.h"

namespace clscope::runtime {

void Checker::check(KernelLaunch& work) {
  if (!settings_.check) return;
  const Watchdog::Watch watch(watchdog_, &work);
  Executable& executable = *work.executable;
  if (!executable.checked) executable.checked = build(executable.request);
  if (*executable.checked == nullptr) return;
  sim::CheckResult result;
  {
    const Simulating simulating;
    result = sim::check_launch(work.launch, *executable.checked, work.occupancy.resident_groups);
  }
  work.found_by_check = std::move(result.errors);
  if (result.ran_out_of_memory) {
    host_.warn("only the first groups of kernel '" + work.kernel().name +
               "' were checked for races and uninitialised values: the history of their accesses "
               "took half of the host's memory");
  }
}

void Checker::add_errors(KernelLaunch& work, sim::ExecutionResult& result) const {
  if (!settings_.check) return;
  sim::merge_errors(work.found_by_check, result.errors);
  result.errors = std::exchange(work.found_by_check, {});
}

std::shared_ptr<sim::LoadedProgram> Checker::build(program::BuildRequest request) {
  request.for_checks = true;
  program::BuildResult result;
  {
    const Unlocked unlocked;
    result = compile(request, settings_.cache);
  }
  if (result.status == program::BuildStatus::built)
    return sim::load_for_checks(std::move(result.program));
  host_.warn(
      "a program is not checked for races or uninitialised values, because its compile for --check "
      "failed:\n" +
      result.log);
  return nullptr;
}

}  // namespace clscope::runtime
