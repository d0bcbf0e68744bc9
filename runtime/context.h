// cl_context: a set of devices that share objects.
#pragma once

#include <functional>
#include <vector>

#include "runtime/device.h"

namespace clscope::runtime {

class Context final : public ApiObject<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  static constexpr const char* kNoun = "context";
  using Notify = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

  ~Context() override;

  bool has(const Device& device) const;
  // Refuses unless some device takes images.
  void require_images() const;
  // Passes an error that no call can return to the host's callback, if it gave one.
  void notify(std::string message) const;

  std::vector<Ref<Device>> devices;
  std::vector<cl_context_properties> properties;
  std::uint32_t queues_made = 0;
  Notify on_error = nullptr;
  void* on_error_data = nullptr;
  std::vector<std::function<void()>> on_destruction;
};

// Runs callbacks in the reverse of their order, once the lock is free.
void call_in_reverse(std::vector<std::function<void()>>& callbacks);

}  // namespace clscope::runtime
