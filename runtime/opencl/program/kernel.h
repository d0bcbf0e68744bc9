// cl_kernel: one kernel of a program, with the arguments set so far.
#pragma once

#include "runtime/engine/commands/launch_arguments.h"
#include "runtime/opencl/program/program.h"

namespace clscope::runtime::opencl {

class Kernel final : public ApiObject<Kernel, cl_kernel, CL_INVALID_KERNEL> {
 public:
  static constexpr const char* kNoun = "kernel";

  // The kernel as it was built for one device.
  struct OnDevice {
    Ref<Executable> executable;
    std::uint32_t index;
    const program::Kernel& code;
  };

  // `definition` belongs to an executable of `owner`, which cannot be rebuilt while a kernel lives.
  Kernel(Ref<Program> owner, const program::Kernel& definition);
  ~Kernel() override;

  // A null handle stands for the only device of the program.
  const Device& device_or_only(cl_device_id handle) const;
  // Fails the call with `code` if the program has not been built for the device.
  OnDevice on(const Device& device, cl_int code) const;
  const program::Parameter& parameter(cl_uint index) const;

  const Ref<Program> program;
  const program::Kernel& signature;
  KernelArguments arguments;
};

}  // namespace clscope::runtime::opencl
