// cl_command_queue: one of the engine's queues, with its context and its properties.
#pragma once

#include "runtime/engine/scheduler/queue.h"
#include "runtime/opencl/commands/event.h"
#include "runtime/opencl/memory/memory.h"

namespace clscope::runtime::opencl {

class ApiQueue final : public Queue,
                       public ApiObject<ApiQueue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr const char* kNoun = "command queue";

  ApiQueue(Device& owner, std::uint32_t number_in_engine, std::uint32_t hardware)
      : Queue(owner, number_in_engine, hardware) {}

  cl_command_queue_properties properties() const { return properties_; }
  void set_properties(cl_command_queue_properties properties);
  // If so, only kernels enqueue to it.
  bool is_on_device() const { return (properties_ & CL_QUEUE_ON_DEVICE) != 0; }

  // Each rejects an object of another kind or another context.
  Ref<ApiMemory> memory(cl_mem handle) const;
  Ref<ApiMemory> buffer(cl_mem handle) const;
  Ref<ApiMemory> image(cl_mem handle) const;

  // Checks the wait list, hands the command to the engine, and gives the host its event.
  void enqueue(cl_command_type type, Command command, const EventParameters& events,
               cl_bool blocking = CL_FALSE);

  Ref<Context> context;
  cl_uint device_queue_bytes = 0;

 private:
  cl_command_queue_properties properties_ = 0;
};

}  // namespace clscope::runtime::opencl
