// A program built for one device, with its program-scope variables in that device's memory.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "program/build.h"
#include "runtime/engine/memory/address_space.h"
#include "sim/exec/launch/loaded_program.h"

namespace clscope::runtime {

namespace debug {
class SourceProgram;
}

// What the recorder remembers of a kernel that it has described.
struct RecordedKernel {
  int process = 0;          // The process that described it. A forked child must do so again.
  std::uint64_t index = 0;  // Among the kernel records of that process.
  // The global and group sizes that were recorded in detail, and the work-items of the largest.
  std::set<std::pair<std::array<std::uint64_t, 3>, std::array<std::uint32_t, 3>>> sizes;
  std::uint64_t most_items = 0;
};

struct Executable {
  Executable(AddressSpace& addresses, program::BuildRequest built_from, program::Program compiled)
      : request(std::move(built_from)),
        range(addresses, sim::LoadedProgram::data_bytes(compiled)),
        loaded(std::make_shared<sim::LoadedProgram>(
            std::make_shared<const program::Program>(std::move(compiled)), range.address())) {}

  const program::Program& program() const { return loaded->program(); }

  program::BuildRequest request;
  AddressRange range;  // Of its variables and constants.
  std::shared_ptr<sim::LoadedProgram> loaded;
  // The separate build for --check, once it has been tried. Null if that failed.
  std::optional<std::shared_ptr<sim::LoadedProgram>> checked;
  std::shared_ptr<debug::SourceProgram> debugged;  // The build for the debugger, once it is needed.
  std::set<std::uint32_t> verified;  // The kernels that --verify-homes has stepped, by index.
  std::map<std::uint32_t, RecordedKernel> recorded;  // By the kernel's index in the program.
};

}  // namespace clscope::runtime
