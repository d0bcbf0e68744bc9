// --check: runs a launch once more, from a compile of its own, to look for data races,
// uninitialised values and the faults that the optimiser removes.
#pragma once

#include <memory>
#include <vector>

#include "sim/checks/footprint.h"
#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// `program` was built with BuildRequest::for_checks. The result has each kernel twice. The second
// copy, which is slower, also follows the values that it reads from buffers.
std::shared_ptr<LoadedProgram> load_for_checks(program::Program program);

// Whether the launch may be exchanging data with the running host, and so cannot be run twice.
bool may_talk_to_host(const Launch& launch, const program::Kernel& kernel);

struct CheckOptions {
  std::uint64_t resident_groups = 1;
  std::vector<Hazard> hazards;
  bool lists_reads = false;  // Among the footprints. Writes always are.
};

struct CheckResult {
  std::vector<KernelError> errors;
  std::vector<Footprint> footprints;
  bool is_complete = false;        // Every group ran to its end.
  bool ran_out_of_memory = false;  // So only the first groups were checked.
};

// Call it before the launch itself runs. It leaves the launch's memory as it found it, and adds to
// each BufferBinding::written. A launch that may talk to the host is not checked.
CheckResult check_launch(const Launch& launch, const std::shared_ptr<LoadedProgram>& program,
                         const CheckOptions& options);

// Adds to the check's errors those of the launch itself that it has not already found.
void merge_errors(std::vector<KernelError>& checked, const std::vector<KernelError>& of_launch);

}  // namespace clscope::sim
