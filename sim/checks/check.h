// --check: runs a launch once more, from a compile of its own, to look for data races,
// uninitialised values and the faults that the optimiser removes.
#pragma once

#include <memory>
#include <vector>

#include "sim/exec/faults/kernel_error.h"
#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// `program` was built with BuildRequest::for_checks.
std::shared_ptr<LoadedProgram> load_for_checks(program::Program program);

struct CheckResult {
  std::vector<KernelError> errors;
  bool ran_out_of_memory = false;  // So only the first groups were checked.
};

// Call it before the launch itself runs. It leaves the launch's memory as it found it. A launch
// that may be exchanging data with the running host cannot be run twice, and is not checked.
CheckResult check_launch(const Launch& launch, const std::shared_ptr<LoadedProgram>& program,
                         std::uint64_t resident_groups);

// Adds to the check's errors those of the launch itself that it has not already found.
void merge_errors(std::vector<KernelError>& checked, const std::vector<KernelError>& of_launch);

}  // namespace clscope::sim
