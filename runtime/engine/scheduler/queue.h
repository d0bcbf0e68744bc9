// A command queue: turns the order in which commands are enqueued into dependences between their
// events. The CommandScheduler is what enqueues to it and waits for it.
#pragma once

#include <map>

#include "runtime/engine/scheduler/event.h"

namespace clscope::runtime {

class Queue {
 public:
  Queue(Device& owner, std::uint32_t number_in_engine, std::uint32_t hardware)
      : device(owner), number(number_in_engine), hardware_index(hardware) {}

  Device& device;
  const std::uint32_t number;          // What the timeline calls it.
  const std::uint32_t hardware_index;  // It picks the card's hardware queue and DMA engine.
  bool is_out_of_order = false;        // Change it only while the queue is empty.

 private:
  friend class CommandScheduler;

  // When some finished commands had all ended, on the timeline and on the program's clock.
  struct End {
    void include(const Event& event);
    void delay(Event& later) const;

    std::uint64_t ns = 0;
    std::int64_t program_ns = 0;
  };

  void append(const Ref<Event>& event, bool has_wait_list);
  void retire(const Event& event);

  std::map<std::uint64_t, Ref<Event>> unfinished_;  // By number.
  // The command that all later ones follow: the latest barrier, or in order, the latest of all.
  std::uint64_t barrier_ = 0;
  End barrier_end_;
  End latest_end_;
  // Out of order, the latest marker or barrier that waits for all the commands before it.
  std::uint64_t full_marker_ = 0;
  Ref<Taint> failed_read_;     // What made a read or a map fail since the queue was last finished.
  std::uint64_t flushed_ = 0;  // Commands up to this number have been flushed.
};

}  // namespace clscope::runtime
