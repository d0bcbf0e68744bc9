// cl_kernel: one kernel of a program, with the arguments set so far.
#pragma once

#include <variant>

#include "runtime/opencl/memory/memory.h"
#include "runtime/opencl/program/program.h"
#include "sim/exec/launch/launch.h"

namespace clscope::runtime {

// An argument does not keep its memory object alive; only an enqueued command does.
struct MemoryArgument {
  std::weak_ptr<Memory> memory;
  bool is_null = false;
  const void* pointer = nullptr;  // Into shared virtual memory; without `memory`, the host's own.
};

using KernelArgument = std::variant<std::monostate, sim::ValueBytes, MemoryArgument,
                                    sim::LocalBytes, sim::SamplerBinding>;

class Kernel final : public ApiObject<Kernel, cl_kernel, CL_INVALID_KERNEL> {
 public:
  static constexpr const char* kNoun = "kernel";

  // `definition` belongs to an executable of `owner`, which cannot change while the kernel lives.
  Kernel(Ref<Program> owner, const program::Kernel& definition);
  ~Kernel() override;

  struct OnDevice {
    Ref<Executable> executable;
    std::uint32_t index;
    const program::Kernel& code;
  };
  // A null handle stands for the only device of the program.
  const Device& device_or_only(cl_device_id handle) const;
  // Refuses with `code` if the program has not been built for the device.
  OnDevice on(const Device& device, cl_int code) const;
  const program::Parameter& parameter(cl_uint index) const;
  // What the __local arguments add to a group's local memory.
  std::uint64_t local_argument_bytes() const;

  const Ref<Program> program;
  const program::Kernel& signature;
  std::vector<KernelArgument> arguments;
  std::vector<const void*> svm_pointers;
  std::optional<bool> uses_system_memory;
};

}  // namespace clscope::runtime
