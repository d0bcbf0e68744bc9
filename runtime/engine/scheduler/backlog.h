// Measures the commands that have not finished, and the memory that only they keep alive. Both
// follow from the order of the host's calls, so running commands to bound them keeps the timeline
// deterministic.
#pragma once

#include <utility>

#include "runtime/engine/commands/command.h"

namespace clscope::runtime {

class Backlog {
 public:
  static constexpr std::size_t kMostCommands = 1024;
  static constexpr std::size_t kMostReleasedBytes = std::size_t{128} << 20;

  void add(const Command& command) {
    ++commands_;
    if (command.is_host_visible) ++host_visible_;
    if (command.may_spin_on_host) ++spinning_;
    for (const Ref<Memory>& memory : command.retained) ++memory->storage->unfinished_uses;
  }

  void remove(const Command& command) {
    --commands_;
    if (command.is_host_visible) --host_visible_;
    if (command.may_spin_on_host) --spinning_;
    for (const Ref<Memory>& memory : command.retained) {
      Storage& storage = *memory->storage;
      if (--storage.unfinished_uses == 0 && std::exchange(storage.is_in_backlog, false))
        released_bytes_ -= storage.size();
    }
  }

  // The host has given up its own references to the storage.
  void note_released(Storage& storage) {
    if (storage.unfinished_uses > 0 && !std::exchange(storage.is_in_backlog, true))
      released_bytes_ += storage.size();
  }

  bool has_too_many_commands() const { return commands_ > kMostCommands; }
  bool holds_too_much_memory() const { return released_bytes_ > kMostReleasedBytes; }
  // If so, the host's thread must not wait for the backlog, which may be waiting for the host.
  bool may_wait_for_host() const { return host_visible_ > 0; }
  bool may_spin_on_host() const { return spinning_ > 0; }

 private:
  std::size_t commands_ = 0;
  std::size_t host_visible_ = 0;
  std::size_t spinning_ = 0;
  std::size_t released_bytes_ = 0;
};

}  // namespace clscope::runtime
