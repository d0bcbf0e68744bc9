// cl_context: a set of devices that share objects.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runtime/opencl/platform/device.h"

namespace clscope::runtime {

class Memory;
class Queue;

class Context final : public ApiObject<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  static constexpr const char* kNoun = "context";
  using Notify = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

  ~Context() override;

  bool has(const Device& device) const;
  // Refuses unless some device takes images.
  void require_images() const;
  bool has_opencl_2() const;
  // Gives a device that has it, or refuses.
  const Device& require_opencl_2(const char* feature) const;

  std::vector<Ref<Device>> devices;
  std::vector<cl_context_properties> properties;
  std::uint32_t queues_made = 0;
  std::map<const std::byte*, Ref<Memory>> svm;
  std::map<const Device*, std::weak_ptr<Queue>> default_device_queues;
  std::vector<std::function<void()>> on_destruction;
};

// Runs callbacks in the reverse of their order, once the lock is free.
void call_in_reverse(std::vector<std::function<void()>>& callbacks);

}  // namespace clscope::runtime
