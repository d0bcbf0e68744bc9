// cl_command_queue: turns the order of commands into dependences between their events.
#pragma once

#include <map>

#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

class Queue final : public ApiObject<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr const char* kNoun = "command queue";

  bool is_on_device() const { return (properties & CL_QUEUE_ON_DEVICE) != 0; }

  // Each refuses an object of another kind or another context.
  Ref<Memory> memory(cl_mem handle) const;
  Ref<Memory> buffer(cl_mem handle) const;
  Ref<Memory> image(cl_mem handle) const;

  void enqueue(cl_command_type type, Command command, const Waits& waits,
               cl_bool blocking = CL_FALSE);
  // The scheduler calls this when one of the queue's commands has finished.
  void retire(const Event& event);
  void finish();

  Ref<Context> context;
  Ref<Device> device;
  cl_command_queue_properties properties = 0;
  cl_uint device_queue_bytes = 0;
  std::uint32_t number_in_context = 0;  // It picks the hardware queue and the DMA engine.
  std::uint32_t number = 0;             // In the process.
  std::uint64_t flushed = 0;            // Commands up to this number have been flushed.

 private:
  std::map<std::uint64_t, Ref<Event>> unfinished_;  // By number.
  std::uint64_t barrier_ = 0;                       // The command that all later ones follow.
  std::uint64_t barrier_end_ns_ = 0;
  std::uint64_t latest_end_ns_ = 0;
};

// Refuses if the event ended with an error.
void require_success(const Event& event);

}  // namespace clscope::runtime
