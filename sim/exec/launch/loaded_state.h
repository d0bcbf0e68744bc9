// What the executor keeps of a program between launches.
#pragma once

#include <map>

#include "sim/exec/launch/loaded_program.h"
#include "sim/exec/lower/decoded_kernel.h"
#include "sim/exec/memory/aligned_bytes.h"

namespace clscope::sim {

struct LoadedProgram::State {
  // Safe to call from several threads.
  std::shared_ptr<const DecodedKernel> decoded(const program::Kernel& kernel,
                                               const LaunchShape& shape);

  AlignedBytes memory;
  std::vector<Region> data;  // As Program::data is numbered.

 private:
  std::map<std::pair<const program::Kernel*, LaunchShape>, std::shared_ptr<const DecodedKernel>>
      decoded_;
};

}  // namespace clscope::sim
