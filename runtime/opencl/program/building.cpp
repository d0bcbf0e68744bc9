// clBuildProgram, clCompileProgram and clLinkProgram. A compiled object or a library holds only its
// sources, which are known to compile; linking compiles them again together.
#include <algorithm>
#include <cstring>

#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"
#include "runtime/opencl/program/program.h"

namespace clscope::runtime::opencl {
namespace {

using program::BuildGoal;
using program::BuildRequest;
using program::BuildStatus;
using Notify = void(CL_CALLBACK*)(cl_program, void*);

struct Task {
  DeviceBuild* build;
  BuildRequest request;
};

// Building, compiling and linking each have their own error codes.
struct Codes {
  cl_int bad_options;
  cl_int failed;
};

void check_callback(Notify notify, const void* data) {
  require(notify != nullptr || data == nullptr, CL_INVALID_VALUE,
          "there is user data but no callback");
}

std::vector<DeviceBuild*> chosen_builds(Program& program, cl_uint count,
                                        const cl_device_id* devices) {
  require((count == 0) == (devices == nullptr), CL_INVALID_VALUE,
          "the list of devices must be null exactly when its length is 0");
  std::vector<DeviceBuild*> builds;
  for (cl_device_id device : std::span(devices, count))
    builds.push_back(&program.build_for(device));
  if (count == 0) {
    for (DeviceBuild& build : program.builds) builds.push_back(&build);
  }
  require(program.kernels_alive == 0, CL_INVALID_OPERATION,
          "kernels of the program are still alive");
  for (const DeviceBuild* build : builds) {
    require(build->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another thread is building the program");
  }
  return builds;
}

// `keeps_binary`: the program has no source, so a failure must not lose what it was made from.
BuildStatus run(Task& task, bool keeps_binary) {
  DeviceBuild& build = *task.build;
  Build result = engine().build(*build.device, std::move(task.request));
  const bool built = result.status == BuildStatus::built;
  build.status = built ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  build.log = std::move(result.log);
  build.executable = std::move(result.executable);
  if (built) {
    build.binary = std::move(result.request);
  } else if (!keeps_binary) {
    build.binary.reset();
  }
  return result.status;
}

void run_all(Program& program, std::vector<Task> tasks, const std::string& options, Notify notify,
             void* data, Codes codes) {
  for (const Task& task : tasks) {
    task.build->status = CL_BUILD_IN_PROGRESS;
    task.build->options = options;
    task.build->executable.reset();
  }
  cl_int code = CL_SUCCESS;
  std::string log;
  for (Task& task : tasks) {
    const BuildStatus status = run(task, !program.source);
    if (status == BuildStatus::built) continue;
    code = status == BuildStatus::bad_options ? codes.bad_options : codes.failed;
    log = task.build->log;
  }
  if (notify != nullptr) after_unlock([=, handle = program.handle()] { notify(handle, data); });
  require(code == CL_SUCCESS, code, "the build log says:\n{}", log);
}

std::string text_of(const char* options) { return options == nullptr ? "" : options; }

BuildRequest from_source(const Program& program, const arch::DeviceIdentity& identity,
                         const char* options) {
  return {
      .units = {{.text = *program.source, .options = identity.build_options + text_of(options)}}};
}

void build_program(cl_program handle, cl_uint count, const cl_device_id* devices,
                   const char* options, Notify notify, void* data) {
  const Ref<Program> program = Program::from(handle);
  check_callback(notify, data);
  require(!program->is_linked, CL_INVALID_OPERATION, "the program came from clLinkProgram");
  program->hides_argument_info = platform().settings.identity != arch::Identity::amd &&
                                 options != nullptr &&
                                 std::strstr(options, "-cl-kernel-arg-info") == nullptr;
  std::vector<Task> tasks;
  for (DeviceBuild* build : chosen_builds(*program, count, devices)) {
    require(program->source || build->binary, CL_INVALID_BINARY, "the device has no binary");
    tasks.push_back({build, program->source
                                ? from_source(*program, build->device->identity, options)
                                : *build->binary});
    tasks.back().request.goal = BuildGoal::executable;
  }
  run_all(*program, std::move(tasks), text_of(options), notify, data,
          {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE});
}

void compile_program(cl_program handle, cl_uint count, const cl_device_id* devices,
                     const char* options, cl_uint header_count, const cl_program* headers,
                     const char** header_names, Notify notify, void* data) {
  const Ref<Program> program = Program::from(handle);
  check_callback(notify, data);
  require((header_count == 0) == (headers == nullptr) &&
              (header_count == 0) == (header_names == nullptr),
          CL_INVALID_VALUE, "the headers and their names must be null exactly when there are none");
  const std::vector<DeviceBuild*> builds = chosen_builds(*program, count, devices);
  require(program->source.has_value(), CL_INVALID_OPERATION, "the program has no source");
  std::vector<program::SourceFile> embedded;
  for (cl_uint index = 0; index < header_count; ++index) {
    const Ref<Program> header = Program::from(headers[index]);
    require(header->source && header_names[index] != nullptr, CL_INVALID_VALUE,
            "header {} has no source or no name", index);
    embedded.push_back({header_names[index], *header->source});
  }
  std::vector<Task> tasks;
  tasks.reserve(builds.size());
  for (DeviceBuild* build : builds) {
    tasks.push_back({build, from_source(*program, build->device->identity, options)});
    tasks.back().request.goal = BuildGoal::object;
    tasks.back().request.units[0].headers = embedded;
  }
  run_all(*program, std::move(tasks), text_of(options), notify, data,
          {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE});
}

std::vector<Task> link_tasks(Program& linked, std::span<const cl_program> inputs,
                             const std::string& options) {
  const bool library = options.find("-create-library") != std::string::npos;
  require(library || options.find("-enable-link-options") == std::string::npos,
          CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs -create-library");
  std::vector<Task> tasks;
  for (DeviceBuild& build : linked.builds) {
    BuildRequest request{.goal = library ? BuildGoal::library : BuildGoal::executable,
                         .link_options = options};
    std::size_t present = 0;
    for (cl_program handle : inputs) {
      const DeviceBuild* input = Program::from(handle)->find_build(*build.device);
      if (input == nullptr || !input->binary) continue;
      require(input->binary->goal != BuildGoal::executable, CL_INVALID_OPERATION,
              "only compiled objects and libraries can be linked");
      ++present;
      std::ranges::copy(input->binary->units, std::back_inserter(request.units));
    }
    require(present == 0 || present == inputs.size(), CL_INVALID_OPERATION,
            "some of the programs have not been compiled for the {}", build.device->product());
    if (present > 0) tasks.push_back({&build, std::move(request)});
  }
  require(!tasks.empty(), CL_INVALID_OPERATION, "none of the programs has been compiled");
  return tasks;
}

// A link that fails still gives a program, so that the host can read its log.
cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices,
                        const char* options, cl_uint input_count, const cl_program* inputs,
                        Notify notify, void* data, cl_int* code_out) {
  cl_program handle = nullptr;
  const cl_int code = guarded("clLinkProgram", [&] {
    const Ref<Program> linked = new_program(context, count, devices);
    linked->is_linked = true;
    check_callback(notify, data);
    require(input_count > 0 && inputs != nullptr, CL_INVALID_VALUE,
            "the list of programs is empty");
    std::vector<Task> tasks = link_tasks(*linked, {inputs, input_count}, text_of(options));
    handle = linked->hand_out();
    try {
      run_all(*linked, std::move(tasks), text_of(options), nullptr, nullptr,
              {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE});
    } catch (const ApiError& error) {
      if (error.code() != CL_LINK_PROGRAM_FAILURE) {
        Program::release_handle(std::exchange(handle, nullptr));
      }
      throw;
    }
  });
  if (code_out != nullptr) *code_out = code;
  if (handle != nullptr && notify != nullptr) notify(handle, data);
  return handle;
}

}  // namespace

void load_binaries(Program& program) {
  for (DeviceBuild& build : program.builds) {
    if (!build.binary || build.binary->goal != BuildGoal::executable) continue;
    Task task{&build, *build.binary};
    run(task, true);
    build.status = CL_BUILD_NONE;
  }
}

void add_building_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clBuildProgram, build_program);
  CLSCOPE_ENTRY(clCompileProgram, compile_program);
  table.clLinkProgram = link_program;
}

}  // namespace clscope::runtime::opencl
