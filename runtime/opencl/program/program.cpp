#include "runtime/opencl/program/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/engine/compiler/binary.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"

namespace clscope::runtime::opencl {
namespace {

cl_program create_with_source(cl_context context, cl_uint count, const char** strings,
                              const std::size_t* lengths) {
  const Ref<Program> program = new_program(context, 0, nullptr);
  require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "the list of strings is empty");
  std::string& source = program->source.emplace();
  for (cl_uint index = 0; index < count; ++index) {
    require(strings[index] != nullptr, CL_INVALID_VALUE, "string {} is null", index);
    const bool counted = lengths != nullptr && lengths[index] > 0;
    // Hosts often give a length that includes the terminator, or is that of a whole array.
    source.append(strings[index], strnlen(strings[index], counted ? lengths[index] : SIZE_MAX / 2));
  }
  return program->hand_out();
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* lengths, const unsigned char** binaries,
                              cl_int* statuses) {
  const Ref<Program> program = new_program(context, count, devices);
  require(count > 0, CL_INVALID_VALUE, "the list of devices is empty");
  require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "there are no binaries");
  cl_int code = CL_SUCCESS;
  std::string reason;
  for (cl_uint index = 0; index < count; ++index) {
    cl_int status = CL_SUCCESS;
    if (lengths[index] == 0 || binaries[index] == nullptr) {
      status = code = CL_INVALID_VALUE;
      reason = "a binary is empty";
    } else {
      try {
        program->build_for(devices[index]).binary =
            read_binary({reinterpret_cast<const char*>(binaries[index]), lengths[index]});
      } catch (const program::DecodeError& error) {
        status = code = CL_INVALID_BINARY;
        reason = fmt::format("the binary cannot be used: {}", error.what());
      }
    }
    if (statuses != nullptr) statuses[index] = status;
  }
  require(code == CL_SUCCESS, code, "{}", reason);
  load_binaries(*program);
  return program->hand_out();
}

cl_program create_with_built_in_kernels(cl_context context, cl_uint count,
                                        const cl_device_id* devices, const char* /*names*/) {
  new_program(context, count, devices);
  reject(CL_INVALID_VALUE, "clscope's devices have no built-in kernels");
}

std::string binary_of(const DeviceBuild& build) {
  return build.binary ? write_binary(*build.binary) : "";
}

void answer_binaries(const Program& program, const Answer& answer) {
  std::vector<char*> targets(program.builds.size());
  const std::size_t bytes = targets.size() * sizeof(char*);
  if (answer.destination != nullptr && answer.capacity >= bytes) {
    std::memcpy(targets.data(), answer.destination, bytes);
  }
  answer.list(targets);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (targets[index] != nullptr) binary_of(program.builds[index]).copy(targets[index], SIZE_MAX);
  }
}

void get_program_info(cl_program handle, cl_program_info name, std::size_t capacity, void* value,
                      std::size_t* size) {
  const Ref<Program> program = Program::from(handle);
  const Answer answer{capacity, value, size};
  const auto for_each_build = [&](auto field) {
    std::vector<decltype(field(program->builds[0]))> values;
    for (const DeviceBuild& build : program->builds) values.push_back(field(build));
    answer.list(values);
  };
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return answer.as<cl_uint>(program->references());
    case CL_PROGRAM_CONTEXT: return answer.as<cl_context>(program->context->handle());
    case CL_PROGRAM_NUM_DEVICES: return answer.as<cl_uint>(program->builds.size());
    case CL_PROGRAM_DEVICES:
      return for_each_build([](const DeviceBuild& build) { return handle_of(*build.device); });
    case CL_PROGRAM_SOURCE: return answer.text(program->source.value_or(""));
    case CL_PROGRAM_BINARY_SIZES:
      return for_each_build([](const DeviceBuild& build) { return binary_of(build).size(); });
    case CL_PROGRAM_BINARIES: return answer_binaries(*program, answer);
    case CL_PROGRAM_NUM_KERNELS: return answer.as<std::size_t>(program->kernel_names().size());
    case CL_PROGRAM_KERNEL_NAMES:
      return answer.text(fmt::format("{}", fmt::join(program->kernel_names(), ";")));
    default: reject_query(name);
  }
}

cl_program_binary_type binary_type(const DeviceBuild& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.binary->goal) {
    case program::BuildGoal::object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case program::BuildGoal::library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    default: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
}

void get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name,
                    std::size_t capacity, void* value, std::size_t* size) {
  const DeviceBuild& build = Program::from(handle)->build_for(device);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return answer.as<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return answer.text(build.options);
    case CL_PROGRAM_BUILD_LOG: return answer.text(build.log);
    case CL_PROGRAM_BINARY_TYPE: return answer.as<cl_program_binary_type>(binary_type(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return answer.as<std::size_t>(
          build.executable ? sim::LoadedProgram::data_bytes(build.executable->program()) : 0);
    default: reject_query(name);
  }
}

}  // namespace

DeviceBuild* Program::find_build(const Device& device) {
  const auto found = std::ranges::find_if(
      builds, [&](const DeviceBuild& build) { return build.device == &device; });
  return found == builds.end() ? nullptr : &*found;
}

DeviceBuild& Program::build_for(cl_device_id device) {
  DeviceBuild* build = find_build(device_from(device));
  require(build != nullptr, CL_INVALID_DEVICE, "the device is not one of the program's");
  return *build;
}

const program::Program& Program::any_executable() const {
  for (const DeviceBuild& build : builds) {
    if (build.executable) return build.executable->program();
  }
  reject(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built with success");
}

std::vector<std::string> Program::kernel_names() const {
  std::vector<std::string> names;
  for (const program::Kernel& kernel : any_executable().kernels) {
    if (!kernel.is_block) names.push_back(kernel.name);
  }
  return names;
}

Ref<Program> new_program(cl_context context, cl_uint device_count, const cl_device_id* devices) {
  auto program = std::make_shared<Program>();
  program->context = Context::from(context);
  require((device_count == 0) == (devices == nullptr), CL_INVALID_VALUE,
          "the list of devices must be null exactly when its length is 0");
  for (cl_device_id handle : std::span(devices, device_count)) {
    Device* device = &device_from(handle);
    require(program->context->has(*device), CL_INVALID_DEVICE, "a device is not in the context");
    if (program->find_build(*device) == nullptr) program->builds.push_back({device});
  }
  if (device_count == 0) {
    for (Device* device : program->context->devices) program->builds.push_back({device});
  }
  return program;
}

cl_program create_program(cl_context context, const program::BuildRequest& request) {
  cl_program handle = nullptr;
  guarded("create_program", [&] {
    const Ref<Program> program = new_program(context, 0, nullptr);
    for (DeviceBuild& build : program->builds) {
      for (program::SourceUnit& unit : build.binary.emplace(request).units)
        unit.options.insert(0, build.device->identity.build_options);
    }
    handle = program->hand_out();
  });
  return handle;
}

void add_program_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateProgramWithSource, create_with_source);
  CLSCOPE_ENTRY(clCreateProgramWithBinary, create_with_binary);
  CLSCOPE_ENTRY(clCreateProgramWithBuiltInKernels, create_with_built_in_kernels);
  CLSCOPE_ENTRY(clRetainProgram, Program::retain_handle);
  CLSCOPE_ENTRY(clReleaseProgram, Program::release_handle);
  CLSCOPE_ENTRY(clGetProgramInfo, get_program_info);
  CLSCOPE_ENTRY(clGetProgramBuildInfo, get_build_info);
}

}  // namespace clscope::runtime::opencl
