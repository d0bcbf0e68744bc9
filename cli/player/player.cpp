#include "cli/player/player.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "runtime/launch_file/matching.h"
#include "runtime/opencl/driver.h"

namespace clscope::cli {
namespace {

namespace opencl = runtime::opencl;
using namespace launch_file;
using Kind = Argument::Kind;

void check(cl_int code, const std::string& place) {
  if (code != CL_SUCCESS) throw LaunchError(place + ": " + opencl::last_error_reason());
}

// Calls an entry point whose last parameter is its error code.
template <class Function, class... Values>
auto make(const std::string& place, Function function, Values... values) {
  cl_int code = CL_SUCCESS;
  const auto made = function(values..., &code);
  check(code, place);
  return made;
}

cl_mem_flags flags_of(const Buffer& buffer) {
  const cl_mem_flags access = buffer.access == Access::read_only    ? CL_MEM_READ_ONLY
                              : buffer.access == Access::write_only ? CL_MEM_WRITE_ONLY
                                                                    : CL_MEM_READ_WRITE;
  return access | (buffer.in_host_memory ? CL_MEM_ALLOC_HOST_PTR : 0);
}

// An image's width, and then whichever of its height, depth and layers it has.
std::array<std::size_t, 3> sizes_of(const Buffer& image) {
  std::array<std::size_t, 3> sizes{1, 1, 1};
  std::copy(image.shape.rbegin(), image.shape.rend(), sizes.begin());
  return sizes;
}

class Player {
 public:
  explicit Player(const LaunchFile& file) : file_(file), path_(file.input_files.front()) {
    opencl::suppress_error_reasons();
    check(cl_.clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &device_, nullptr), path_);
    context_ = make(path_, cl_.clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = make(path_, cl_.clCreateCommandQueue, context_, device_, 0);
    build();
    for (const Buffer& buffer : file.buffers) create(buffer);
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

  const Array& read(const Buffer& buffer) {
    auto& [handle, array] = memory_.at(buffer.name);
    if (!buffer.image) {
      check(cl_.clEnqueueReadBuffer(queue_, handle, CL_TRUE, 0, array.bytes.size(),
                                    array.bytes.data(), 0, nullptr, nullptr),
            buffer.place);
      return array;
    }
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region = sizes_of(buffer);
    check(cl_.clEnqueueReadImage(queue_, handle, CL_TRUE, origin.data(), region.data(), 0, 0,
                                 array.bytes.data(), 0, nullptr, nullptr),
          buffer.place);
    return array;
  }

 private:
  void build() {
    opencl::place_next_at(file_.program_address);
    if (file_.binary.empty()) {
      const char* text = file_.source.text.c_str();
      program_ = make(path_, cl_.clCreateProgramWithSource, context_, 1, &text, nullptr);
      opencl::name_source(program_, file_.source.name);
    } else {
      const auto* bytes = reinterpret_cast<const unsigned char*>(file_.binary.data());
      const std::size_t size = file_.binary.size();
      program_ = make(file_.source.name, cl_.clCreateProgramWithBinary, context_, 1, &device_,
                      &size, &bytes, nullptr);
      opencl::place_next_at(file_.program_address);
    }
    const cl_int code =
        cl_.clBuildProgram(program_, 0, nullptr, file_.source.options.c_str(), nullptr, nullptr);
    std::size_t size = 0;
    cl_.clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    cl_.clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    std::fputs(log.c_str(), stderr);
    if (code != CL_SUCCESS) throw LaunchError(file_.source.name + " does not build for this card");
  }

  void create(const Buffer& buffer) {
    const ElementType type = buffer.type.value_or(ElementType());
    std::size_t elements = buffer.shape.empty() ? 0 : 1;
    for (const std::size_t side : buffer.shape) elements *= side;
    const std::size_t scalars = elements * type.stored_components();
    cl_ulong most_bytes = 0;
    cl_.clGetDeviceInfo(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most_bytes, &most_bytes,
                        nullptr);
    // Let the driver reject a buffer that is too large, before its data takes any time or memory.
    if (scalars * type.bytes > most_bytes)
      make(buffer.place, cl_.clCreateBuffer, context_, 0, scalars * type.bytes, nullptr);

    Array array = make_data(buffer.data, buffer.type, elements);
    if (!array.warning.empty()) fmt::print(stderr, "clscope: {}\n", array.warning);
    if (array.size() % array.type.stored_components() != 0)
      throw LaunchError(buffer.place + ": the data does not fill its last " + array.type.name());
    void* host = buffer.data.kind == DataSource::Kind::none ? nullptr : array.bytes.data();
    const cl_mem_flags flags = flags_of(buffer) | (host != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
    opencl::place_next_at(buffer.address);
    cl_mem handle = nullptr;
    if (!buffer.image || buffer.image->type == runtime::ImageType::image1d_buffer) {
      handle = make(buffer.place, cl_.clCreateBuffer, context_, flags, array.bytes.size(), host);
      opencl::count_as_written(handle);
    }
    if (buffer.image) {
      const cl_image_format format{buffer.image->format.channel_order,
                                   buffer.image->format.channel_type};
      const std::array<std::size_t, 3> sizes = sizes_of(buffer);
      cl_image_desc description{.image_type = static_cast<cl_mem_object_type>(buffer.image->type),
                                .image_width = sizes[0],
                                .image_height = sizes[1],
                                .image_depth = sizes[2],
                                .image_array_size = buffer.shape.front()};
      description.buffer = handle;
      handle = make(buffer.place, cl_.clCreateImage, context_, handle != nullptr ? 0 : flags,
                    &format, &description, handle != nullptr ? nullptr : host);
    }
    if (buffer.save.empty() && buffer.expected.kind == DataSource::Kind::none)
      std::string().swap(array.bytes);
    memory_[buffer.name] = {handle, std::move(array)};
  }

  cl_mem memory_for(const Argument& argument) const {
    if (argument.kind == Kind::null) return nullptr;
    cl_mem whole = memory_.at(argument.buffer).first;
    if (argument.is_whole_buffer()) return whole;
    std::size_t size = 0;
    cl_.clGetMemObjectInfo(whole, CL_MEM_SIZE, sizeof size, &size, nullptr);
    const cl_buffer_region region{argument.offset, argument.size != 0
                                                       ? argument.size
                                                       : size - std::min(size, argument.offset)};
    return make(argument.buffer, cl_.clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                &region);
  }

  cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) const {
    if (argument.kind == Kind::local)
      return cl_.clSetKernelArg(kernel, index, argument.size, nullptr);
    if (argument.kind == Kind::bytes)
      return cl_.clSetKernelArg(kernel, index, argument.bytes.size(), argument.bytes.data());
    void* handle = nullptr;
    if (argument.kind == Kind::sampler) {
      const auto [normalized, addressing, filter] = argument.sampler;
      handle = make("the sampler", cl_.clCreateSampler, context_, normalized, addressing, filter);
    } else {
      handle = memory_for(argument);
    }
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
  std::map<std::string, std::pair<cl_mem, Array>> memory_;
};

}  // namespace

bool play(const LaunchFile& file, const PlayOptions& options) {
  Player player(file);
  if (!player.run()) return false;
  bool is_right = true;
  for (const Buffer& buffer : file.buffers) {
    const bool checks = options.checks && buffer.expected.kind != DataSource::Kind::none;
    const bool saves = options.saves && !buffer.save.empty();
    if (!checks && !saves) continue;
    const Array& found = player.read(buffer);
    if (saves) save_data(buffer.save, found, buffer.shape);
    if (!checks) continue;
    if (const std::optional<std::string> mismatch = find_mismatch(buffer, found)) {
      fmt::print(stderr, "clscope: {}\n", *mismatch);
      is_right = false;
    }
  }
  return is_right;
}

}  // namespace clscope::cli
