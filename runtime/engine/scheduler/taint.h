// Keeps the host from taking what a failed command left behind for a result. The memory that the
// command could write is tainted, and so is the memory that later commands compute or copy from
// that. Reading or mapping tainted memory fails, until a call has returned the error to the host.
// After that the host may look at what there is.
#pragma once

#include "runtime/engine/scheduler/event.h"

namespace clscope::runtime {

// One failure. The events and the storage that it reaches share it.
struct Taint {
  bool was_reported() const { return last_affected != UINT64_MAX; }

  // It affects the commands up to this number: those enqueued before the host was told.
  std::uint64_t last_affected = UINT64_MAX;
};

// For a command that is about to start. It takes on the taint of the memory that it needs, and
// clears that of the memory that it replaces whole. A second call does nothing.
void inherit_taint(Event& event);
bool shows_taint_to_host(const Event& event);
// For a command that has just finished.
void spread_taint(Event& event);

}  // namespace clscope::runtime
