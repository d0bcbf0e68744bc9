// cl_mem: one of the engine's memory objects, with its context, its flags and its callbacks.
#pragma once

#include "runtime/opencl/platform/context.h"

namespace clscope::runtime::opencl {

// cl_amd_bus_addressable_memory's flags, which Khronos's headers lack.
inline constexpr cl_mem_flags kBusAddressable = cl_mem_flags{1} << 30;
inline constexpr cl_mem_flags kExternalPhysical = cl_mem_flags{1} << 31;

class ApiMemory final : public Memory, public ApiObject<ApiMemory, cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  static constexpr const char* kNoun = "memory object";

  ~ApiMemory() override;

  cl_mem_flags flags() const { return flags_; }
  // Also tells the engine what they mean for kernels.
  void set_flags(cl_mem_flags flags);
  // Gives it `size` bytes of storage where its flags ask. It does not copy from `host`.
  void allocate(void* host);
  // Makes it a view of `whole` from `origin` on, with the flags that it inherits.
  void share(const Ref<ApiMemory>& whole, std::size_t origin);
  // Null unless it is such a view.
  ApiMemory* api_parent() const { return static_cast<ApiMemory*>(parent.get()); }
  cl_mem parent_handle() const { return parent ? api_parent()->handle() : nullptr; }
  void require_host_read() const;
  void require_host_write() const;

  Ref<Context> context;
  bool uses_svm = false;
  std::vector<std::function<void()>> destructor_callbacks;

 private:
  cl_mem_flags flags_ = 0;
};

// These reject contradictory flags, and flags that disagree with the host pointer.
void check_memory_flags(cl_mem_flags flags);
void check_host_pointer(cl_mem_flags flags, const void* host);
// For the properties of OpenCL 3.0's calls, of which none is defined.
void require_no_properties(const cl_mem_properties* properties);

}  // namespace clscope::runtime::opencl
