// What a launch has touched in its buffers, and what it must not touch. With these the engine
// finds races between commands. Addresses are the host's.
#pragma once

#include <memory>
#include <string>

#include "program/wave_code.h"
#include "sim/exec/faults/kernel_error.h"
#include "support/byte_set.h"

namespace clscope::sim {

// The bytes that one line has read, written or updated in one buffer or image.
struct Footprint {
  std::uint64_t buffer = 0;  // An address in it.
  std::string variable;
  program::AccessKind kind = program::AccessKind::load;
  const program::SiteTable* sites = nullptr;
  program::SiteId site = program::SiteId::none;
  std::shared_ptr<support::ByteSet> bytes;
};

// Bytes that another command, or the host through a map, may be using meanwhile.
struct Hazard {
  std::shared_ptr<const support::ByteSet> bytes;
  program::AccessKind kind = program::AccessKind::load;
  ErrorKind error = ErrorKind::race;
  std::string reason;  // It ends the error's message.
};

// Whether two accesses to one place need an order.
constexpr bool conflict(program::AccessKind first, program::AccessKind second) {
  return first != second || first == program::AccessKind::store;
}

}  // namespace clscope::sim
