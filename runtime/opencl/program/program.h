// cl_program: a source or binaries, and what became of them on each device.
#pragma once

#include <optional>

#include "runtime/engine/compiler/executable.h"
#include "runtime/opencl/platform/context.h"

namespace clscope::runtime::opencl {

// The program's state on one device.
struct DeviceBuild {
  Device* device = nullptr;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::optional<program::BuildRequest> binary;  // The request of its last successful build.
  Ref<Executable> executable;
};

class Program final : public ApiObject<Program, cl_program, CL_INVALID_PROGRAM> {
 public:
  static constexpr const char* kNoun = "program";

  DeviceBuild* find_build(const Device& device);
  DeviceBuild& build_for(cl_device_id device);
  // The program as built for some device. Fails the call if there is none.
  const program::Program& any_executable() const;
  std::vector<std::string> kernel_names() const;

  Ref<Context> context;
  std::optional<std::string> source;
  bool is_linked = false;
  // It was built with options, and they lack -cl-kernel-arg-info.
  bool hides_argument_info = false;
  std::vector<DeviceBuild> builds;
  unsigned kernels_alive = 0;
};

// Makes the program's executable binaries ready for kernels. Many hosts skip clBuildProgram.
void load_binaries(Program& program);

// An empty program for the listed devices, or for all of the context's.
Ref<Program> new_program(cl_context context, cl_uint device_count, const cl_device_id* devices);

}  // namespace clscope::runtime::opencl
