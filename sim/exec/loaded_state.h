// What the executor keeps of a program between launches.
#pragma once

#include <map>
#include <mutex>

#include "sim/exec/aligned_bytes.h"
#include "sim/exec/decoded_kernel.h"
#include "sim/exec/loaded_program.h"

namespace clscope::sim {

struct LoadedProgram::State {
  // Safe to call from several threads.
  std::shared_ptr<const DecodedKernel> decoded(const program::Kernel& kernel,
                                               const LaunchShape& shape);

  AlignedBytes memory;
  std::vector<Region> data;  // As Program::data is numbered.

 private:
  std::mutex mutex_;
  std::map<std::pair<const program::Kernel*, LaunchShape>, std::shared_ptr<const DecodedKernel>>
      decoded_;
};

}  // namespace clscope::sim
