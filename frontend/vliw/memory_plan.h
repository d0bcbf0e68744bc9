// The back end's first stage: decides where each memory object lives on TeraScale, and by which
// path each access goes. It also words the reasons that reports give for both.
#pragma once

#include <optional>

#include "frontend/vliw/code.h"
#include "program/build.h"

namespace clscope::frontend::vliw {

// How one access reaches its data.
struct AccessRoute {
  enum class Kind : std::uint8_t { memory, scratch, lds, gds, registers, constant_cache };
  Kind kind = Kind::memory;
  program::MemoryPath path = program::MemoryPath::cached;
  bool is_read_only = false;
  // Which array in registers, which constant buffer, or which parameter is the image.
  std::uint32_t index = 0;
  // The address within its object, when that is known at compile time.
  std::optional<std::uint32_t> offset;
  // For private memory: what to subtract from the wave code's address, to get the offset in the
  // array in registers, or in scratch.
  std::uint32_t base = 0;
};

struct MemoryPlan {
  std::vector<AccessRoute> routes;  // By access.
  std::vector<IndexedArray> arrays;
  std::vector<program::Place> objects;
  std::vector<std::uint32_t> constant_buffers;  // As in program::MachineCode.
  std::uint32_t scratch_bytes = 0;
};

// Whether it writes parts of dwords.
bool is_narrow_store(const program::Access& access);

// Private arrays may take up to half of `register_budget`. Throws program::BuildError for an access
// that the card cannot make.
MemoryPlan plan_memory(const program::Kernel& kernel, const program::Target& target,
                       std::uint32_t register_budget);

}  // namespace clscope::frontend::vliw
