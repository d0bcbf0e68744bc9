// What the executor keeps of a program between launches.
#pragma once

#include <map>

#include "sim/exec/host/hot_kernel.h"
#include "sim/exec/launch/loaded_program.h"
#include "sim/exec/lower/decoded_kernel.h"
#include "sim/exec/memory/aligned_bytes.h"

namespace clscope::sim {

struct LoadedProgram::State {
  // Safe to call from several threads.
  std::shared_ptr<const DecodedKernel> decoded(const program::Kernel& kernel,
                                               const LaunchShape& shape);
  // So is this. Null if the program has no host compiler.
  std::shared_ptr<HotKernel> hot(const program::Kernel& kernel, const DecodedKernel& interpreted,
                                 const HostFacts& facts);

  std::optional<HostCompiler> host_compiler;
  AlignedBytes memory;
  std::vector<Region> data;  // As Program::data is numbered.

 private:
  std::map<std::pair<const program::Kernel*, LaunchShape>, std::shared_ptr<const DecodedKernel>>
      decoded_;
  std::map<std::tuple<const program::Kernel*, LaunchShape, HostFacts>, std::shared_ptr<HotKernel>>
      hot_;
};

}  // namespace clscope::sim
