// A command: the work that a queue is given. It launches a kernel, moves bytes, or does nothing but
// order other commands. launch.h, transfer.h and peer.h make them.
#pragma once

#include <functional>
#include <optional>

#include "runtime/engine/commands/kernel_launch.h"
#include "runtime/engine/memory/box.h"
#include "sim/timing/machine.h"

namespace clscope::runtime {

// What the timeline calls a command. Markers and barriers also order an out-of-order queue.
enum class CommandKind : std::uint8_t {
  marker,
  barrier,
  launch,
  read,
  write,
  copy,
  fill,
  map,
  unmap,
  migrate,
  free,
};

const char* name_of(CommandKind kind);

// How a command uses some storage, which decides what must migrate before it can start.
struct StorageUse {
  Ref<Storage> storage;
  bool needs_contents = false;  // It reads them, or overwrites only a part of them.
  bool writes = false;
  Device* device = nullptr;  // Where it is used, if not on the command's own device.
};

// For --check: what a transfer or a map does to some bytes of a memory object.
struct Touch {
  enum class Action : std::uint8_t { read, write, map_for_reading, map_for_writing, unmap };
  Box box;
  Action action = Action::read;
};

struct Command {
  void use(const Ref<Memory>& memory, bool needs_contents, bool writes) {
    retained.push_back(memory);
    uses.push_back({memory->storage, needs_contents, writes, memory->peer()});
  }

  // What the timeline calls it. The ICD sets it again, after the call that made the command.
  CommandKind kind = CommandKind::marker;
  std::vector<Ref<Memory>> retained;  // Kept alive until the command has finished.
  std::vector<StorageUse> uses;
  std::vector<Touch> touches;  // A copy's source, then its target.
  Device* device = nullptr;    // The one that carries it out, if not the queue's.
  // The host can see it run without asking the engine, so it must start without being waited for.
  bool is_host_visible = false;
  // It is also a launch that reads atomic or volatile memory, so it may spin until the host writes.
  bool may_spin_on_host = false;

  // Adds dependences beyond those of the queue and the wait list.
  std::function<void(const Ref<Event>&)> on_enqueue;
  // Runs when the command starts, without the lock. This is where a transfer moves its bytes.
  std::function<void()> on_start;
  // The host's own code, which runs on the callback thread when the command has finished.
  std::function<void()> on_finish;

  // What the simulator runs and times. A command has at most one of the two.
  std::optional<sim::Transfer> transfer;
  std::unique_ptr<KernelLaunch> launch;
};

}  // namespace clscope::runtime
