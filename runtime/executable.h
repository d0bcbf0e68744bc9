// A program built for one device, with its variables in that device's memory.
#pragma once

#include "program/build.h"
#include "runtime/storage.h"
#include "sim/exec/loaded_program.h"

namespace clscope::runtime {

struct Executable {
  Executable(program::BuildRequest built_from, program::Program compiled)
      : request(std::move(built_from)),
        range(sim::LoadedProgram::data_bytes(compiled)),
        loaded(std::make_shared<sim::LoadedProgram>(
            std::make_shared<const program::Program>(std::move(compiled)), range.address())) {}

  const program::Program& program() const { return loaded->program(); }

  program::BuildRequest request;
  DeviceRange range;
  std::shared_ptr<sim::LoadedProgram> loaded;
  // The recorder's number for each kernel that it has described, by the kernel's index.
  std::map<std::uint32_t, std::uint64_t> recorded;
};

}  // namespace clscope::runtime
