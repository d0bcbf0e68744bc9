#include "cli/player/player.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdio>

#include "cli/player/played_memory.h"
#include "runtime/launch_file/matching.h"

namespace clscope::cli {
namespace {

namespace opencl = runtime::opencl;
using namespace launch_file;
using Kind = Argument::Kind;

// The compiler knows a header by the path that the captured program had for it, but the file to
// edit is the launch file's.
std::string with_files_named(const std::string& log, const LaunchFile& file) {
  std::string text = "\n" + log;
  for (const auto& [name, path] : file.files_by_name) {
    for (const char* lead : {"\n", "included from "})
      boost::replace_all(text, fmt::format("{}{}:", lead, name), fmt::format("{}{}:", lead, path));
  }
  return text.substr(1);
}

class Player {
 public:
  explicit Player(const LaunchFile& file) : file_(file), path_(file.input_files.front()) {
    opencl::suppress_error_reasons();
    check(cl_.clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &device_, nullptr), path_);
    context_ = make(path_, cl_.clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = make(path_, cl_.clCreateCommandQueue, context_, device_, 0);
    build();
    memory_.emplace(context_, device_, queue_).create(file.buffers);
  }

  bool run() {
    std::vector<cl_kernel> kernels;
    kernels.reserve(file_.launches.size());
    for (const LaunchSpec& launch : file_.launches) kernels.push_back(prepare(launch));
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const LaunchSpec& launch = file_.launches[index];
      const auto or_null = [](const auto& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
      for (std::size_t turn = 0; turn < launch.repeat; ++turn) {
        // Each waits for the one before, so none runs after one that was stopped.
        cl_event before = last_;
        check(cl_.clEnqueueNDRangeKernel(queue_, kernels[index], launch.global.size(),
                                         or_null(launch.offset), launch.global.data(),
                                         or_null(launch.group), before != nullptr ? 1 : 0,
                                         before != nullptr ? &before : nullptr, &last_),
              launch.place);
        if (before != nullptr) cl_.clReleaseEvent(before);
      }
    }
    return last_ == nullptr || cl_.clWaitForEvents(1, &last_) == CL_SUCCESS;
  }

  const Array& read(const Buffer& buffer) { return memory_->read(buffer); }

 private:
  void build() {
    opencl::place_next_at(file_.program_address);
    if (file_.binary.empty()) {
      program_ = opencl::create_program(context_, file_.build_request());
    } else {
      const auto* bytes = reinterpret_cast<const unsigned char*>(file_.binary.data());
      const std::size_t size = file_.binary.size();
      program_ = make(file_.source.name, cl_.clCreateProgramWithBinary, context_, 1, &device_,
                      &size, &bytes, nullptr);
      opencl::place_next_at(file_.program_address);
    }
    const cl_int code = cl_.clBuildProgram(program_, 0, nullptr, nullptr, nullptr, nullptr);
    std::size_t size = 0;
    cl_.clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    cl_.clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    std::fputs(with_files_named(log, file_).c_str(), stderr);
    if (code == CL_SUCCESS) return;
    const bool is_one_file = file_.linked.empty() && file_.files_by_name.empty();
    throw LaunchError((is_one_file ? file_.source.name : "the program of " + path_) +
                      " does not build for this card");
  }

  cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) const {
    if (argument.kind == Kind::local)
      return cl_.clSetKernelArg(kernel, index, argument.size, nullptr);
    if (argument.kind != Kind::sampler) return memory_->set_argument(kernel, index, argument);
    const auto [normalized, addressing, filter] = argument.sampler;
    void* handle =
        make("the sampler", cl_.clCreateSampler, context_, normalized, addressing, filter);
    return cl_.clSetKernelArg(kernel, index, sizeof handle, &handle);
  }

  cl_kernel prepare(const LaunchSpec& launch) const {
    cl_kernel kernel = nullptr;
    if (!launch.kernel.empty()) {
      kernel = make(launch.place, cl_.clCreateKernel, program_, launch.kernel.c_str());
    } else if (cl_.clCreateKernelsInProgram(program_, 1, &kernel, nullptr) != CL_SUCCESS ||
               kernel == nullptr) {
      reject_unnamed_kernel(launch);
    }
    const program::Kernel& signature = opencl::signature_of(kernel);
    check_arguments(launch, signature);
    for (cl_uint index = 0; index < signature.parameters.size(); ++index) {
      const program::Parameter& parameter = signature.parameters[index];
      const Argument argument = argument_for(file_, launch, parameter, index);
      cl_int code = CL_SUCCESS;
      try {
        code = set_argument(kernel, index, converted_for(parameter, argument));
      } catch (const LaunchError& error) {
        throw LaunchError(fmt::format("{}: argument {} ({} {}): {}", argument.place, index,
                                      parameter.type_name, parameter.name, error.what()));
      }
      check(code, argument.place);
    }
    check(memory_->share_with(kernel), launch.place);
    return kernel;
  }

  const cl_icd_dispatch& cl_ = opencl::dispatch_table();
  const LaunchFile& file_;
  const std::string& path_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_event last_ = nullptr;
  std::optional<PlayedMemory> memory_;
};

}  // namespace

PlayOutcome play(const LaunchFile& file, const PlayOptions& options) {
  Player player(file);
  if (!player.run()) return {};
  PlayOutcome outcome{.has_completed = true};
  for (const Buffer& buffer : file.buffers) {
    const bool checks = options.checks && buffer.expected.kind != DataSource::Kind::none;
    const bool saves = options.saves && !buffer.save.empty();
    if (!checks && !saves) continue;
    const Array& found = player.read(buffer);
    if (saves) save_data(buffer.save, found, buffer.shape);
    if (!checks) continue;
    if (const std::optional<std::string> mismatch = find_mismatch(buffer, found))
      outcome.failures.push_back({buffer.name, *mismatch});
  }
  return outcome;
}

}  // namespace clscope::cli
