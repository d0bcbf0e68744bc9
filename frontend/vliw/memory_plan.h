// Decides where each memory object lives on TeraScale, and by which path each access goes.
#pragma once

#include <optional>

#include "frontend/vliw/code.h"
#include "program/build.h"

namespace clscope::frontend::vliw {

struct Route {
  enum class Kind : std::uint8_t { memory, scratch, lds, gds, registers, constant_cache };
  Kind kind = Kind::memory;
  program::MemoryPath path = program::MemoryPath::cached;
  bool is_read_only = false;
  std::uint32_t index = 0;              // Of the array in registers, or of the constant buffer.
  std::optional<std::uint32_t> offset;  // In its object, when known at compile time.
  std::uint32_t base = 0;               // Where the wave code has an array that is in registers.
};

struct MemoryPlan {
  std::vector<Route> routes;  // By access.
  std::vector<IndexedArray> arrays;
  std::vector<program::Place> objects;
  std::uint32_t scratch_bytes = 0;
};

// Arrays may take up to half of `register_budget`. Throws BuildError for an access that the card
// cannot make.
MemoryPlan plan_memory(const program::Kernel& kernel, const program::Target& target,
                       std::uint32_t register_budget);

}  // namespace clscope::frontend::vliw
