// The launches that one launch from the host enqueues on the device, and that those enqueue in
// turn. A child starts once its parent and the events that it waits for have finished.
//
//   ChildLaunches children(root, has_default_queue);   // Before running `root`.
//   run(root);
//   children.finished(start_ns, end_ns, completed);
//   while (const Launch* child = children.next()) { run(*child); children.finished(...); }
#pragma once

#include <memory>

#include "program/device_queue.h"
#include "sim/exec/launch/launch.h"

namespace clscope::sim {

class ChildLaunches {
 public:
  static constexpr std::uint32_t kMostEvents = program::kDeviceEvents;
  static constexpr std::uint32_t kQueueBytes = 1 << 22;  // For what one launch enqueues.

  // Gives `root` its device queue. A child may have at most `max_local_bytes` of local memory.
  ChildLaunches(Launch& root, bool has_default_queue, std::uint64_t max_local_bytes);
  ~ChildLaunches();

  // Run one launch at a time. It stays valid until the next call.
  const Launch* next();
  void finished(std::uint64_t start_ns, std::uint64_t end_ns, bool completed);
  // Once next() has given null: whether every child ran to its end. If not, the root's event fails.
  bool succeeded() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clscope::sim
