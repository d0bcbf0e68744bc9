// cl_context: a set of devices that share objects.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runtime/engine/memory/memory.h"
#include "runtime/opencl/platform/device.h"

namespace clscope::runtime::opencl {

class ApiQueue;

class Context final : public ApiObject<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  static constexpr const char* kNoun = "context";
  using Notify = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

  ~Context() override;

  bool has(const Device& device) const;
  // A context has a feature if any of its devices has.
  bool has_images() const;
  bool has_opencl_2() const;
  void require_images() const;
  // Gives the first device that has OpenCL 2.0, or fails the call.
  const Device& require_opencl_2(const char* feature) const;

  std::vector<Device*> devices;
  std::vector<cl_context_properties> properties;
  std::uint32_t queues_made = 0;
  SvmAllocations svm;
  std::map<const Device*, std::weak_ptr<ApiQueue>> default_device_queues;
  std::vector<std::function<void()>> destructor_callbacks;
};

// Runs them newest first, as the specification asks, once the lock is free.
void run_destructor_callbacks(std::vector<std::function<void()>>& callbacks);

}  // namespace clscope::runtime::opencl
