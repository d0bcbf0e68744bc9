#include "cli/player/player.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "runtime/opencl/driver.h"
#include "support/spelling.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

using namespace launch_file;
using Kind = Argument::Kind;
using program::ParameterKind;

void check(cl_int code, const std::string& place) {
  if (code != CL_SUCCESS) throw LaunchError(place + ": " + runtime::last_refusal());
}

// Calls an entry point whose last parameter is its error code.
template <class Function, class... Values>
auto make(const std::string& place, Function function, Values... values) {
  cl_int code = CL_SUCCESS;
  const auto made = function(values..., &code);
  check(code, place);
  return made;
}

// Clang spells a resolved vector type as "uint __attribute__((ext_vector_type(4)))".
std::optional<ElementType> type_of(const program::Parameter& parameter) {
  std::string name = parameter.base_type;
  if (const std::size_t lanes = name.rfind('('); lanes != std::string::npos) {
    name = name.substr(0, name.find(' ')) + name.substr(lanes + 1, name.find(')') - lanes - 1);
  }
  return ElementType::named(name);
}

std::string pack(const Argument& argument, const program::Parameter& parameter) {
  const std::optional<ElementType> type = type_of(parameter);
  if (!type) throw LaunchError("it takes { struct = [...] } or { bytes = \"...\" }");
  if (argument.numbers.size() != 1 && argument.numbers.size() != type->lanes) {
    throw LaunchError(fmt::format("it takes {}", support::counted(type->lanes, "number")));
  }
  std::string bytes(type->bytes * type->stored_lanes(), '\0');
  for (std::size_t lane = 0; lane < type->lanes; ++lane) {
    type->store(&bytes[lane * type->bytes], argument.numbers[lane % argument.numbers.size()]);
  }
  return bytes;
}

bool matches(const Buffer& buffer, const Array& found) {
  const Array expected = make_data(buffer.expected, found.type, found.size());
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Number got = found[index];
    const Number wanted = expected[index];
    const bool is_padding = found.type.lanes == 3 && index % 4 == 3;
    const bool is_close =
        std::isfinite(wanted) &&
        std::abs(got - wanted) <= buffer.tolerance * std::max(1.0L, std::abs(wanted));
    if (is_padding || got == wanted || is_close || (std::isnan(got) && std::isnan(wanted)))
      continue;
    if (wrong++ == 0) first = index;
  }
  if (wrong == 0) return true;
  fmt::print(stderr,
             "clscope: {}: '{}' is not as expected in {} of {} numbers; the first is {}[{}] = {}, "
             "not {}\n",
             buffer.expected.place, buffer.name, wrong, found.size(), buffer.name, first,
             to_text(found[first], found.type), to_text(expected[first], found.type));
  return false;
}

class Player {
 public:
  explicit Player(const LaunchFile& file) : file_(file), path_(file.input_files.front()) {
    runtime::explain_nothing();
    check(cl_.clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &device_, nullptr), path_);
    context_ = make(path_, cl_.clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = make(path_, cl_.clCreateCommandQueue, context_, device_, 0);
    build();
    for (const Buffer& buffer : file.buffers) create(buffer);
  }

  bool run() {
    std::vector<cl_kernel> kernels;
    kernels.reserve(file_.steps.size());
    for (const Step& step : file_.steps) kernels.push_back(prepare(step));
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const Step& step = file_.steps[index];
      const auto or_null = [](const auto& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
      for (std::size_t turn = 0; turn < step.repeat; ++turn) {
        // Each waits for the one before, so none runs after one that was stopped.
        cl_event before = last_;
        check(cl_.clEnqueueNDRangeKernel(queue_, kernels[index], step.global.size(),
                                         or_null(step.offset), step.global.data(),
                                         or_null(step.group), before != nullptr ? 1 : 0,
                                         before != nullptr ? &before : nullptr, &last_),
              step.place);
        if (before != nullptr) cl_.clReleaseEvent(before);
      }
    }
    return last_ == nullptr || cl_.clWaitForEvents(1, &last_) == CL_SUCCESS;
  }

  const Array& read(const Buffer& buffer) {
    auto& [handle, array] = memory_.at(buffer.name);
    if (buffer.image.image_type == 0) {
      check(cl_.clEnqueueReadBuffer(queue_, handle, CL_TRUE, 0, array.bytes.size(),
                                    array.bytes.data(), 0, nullptr, nullptr),
            buffer.place);
      return array;
    }
    const std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> region{1, 1, 1};
    std::copy(buffer.shape.rbegin(), buffer.shape.rend(), region.begin());
    check(cl_.clEnqueueReadImage(queue_, handle, CL_TRUE, origin.data(), region.data(), 0, 0,
                                 array.bytes.data(), 0, nullptr, nullptr),
          buffer.place);
    return array;
  }

 private:
  void build() {
    runtime::place_next_at(file_.program_address);
    if (file_.binary.empty()) {
      const char* text = file_.source.text.c_str();
      program_ = make(path_, cl_.clCreateProgramWithSource, context_, 1, &text, nullptr);
      runtime::name_source(program_, file_.source.name);
    } else {
      const auto* bytes = reinterpret_cast<const unsigned char*>(file_.binary.data());
      const std::size_t size = file_.binary.size();
      program_ = make(file_.source.name, cl_.clCreateProgramWithBinary, context_, 1, &device_,
                      &size, &bytes, nullptr);
      runtime::place_next_at(file_.program_address);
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
    std::size_t lanes = buffer.shape.empty() ? 0 : type.stored_lanes();
    for (const std::size_t side : buffer.shape) lanes *= side;
    cl_ulong most_bytes = 0;
    cl_.clGetDeviceInfo(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most_bytes, &most_bytes,
                        nullptr);
    // The driver refuses it, before its data takes any time or memory.
    if (lanes * type.bytes > most_bytes)
      make(buffer.place, cl_.clCreateBuffer, context_, 0, lanes * type.bytes, nullptr);

    Array array = make_data(buffer.data, buffer.type, lanes);
    if (array.size() % array.type.stored_lanes() != 0)
      throw LaunchError(buffer.place + ": the data does not fill its last " + array.type.name());
    void* host = buffer.data.kind == DataSource::Kind::none ? nullptr : array.bytes.data();
    const cl_mem_flags flags = buffer.flags | (host != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
    runtime::place_next_at(buffer.address);
    cl_image_desc image = buffer.image;
    cl_mem handle = nullptr;
    if (image.image_type == 0 || image.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      handle = image.buffer =
          make(buffer.place, cl_.clCreateBuffer, context_, flags, array.bytes.size(), host);
    }
    if (image.image_type != 0) {
      handle = make(buffer.place, cl_.clCreateImage, context_, handle != nullptr ? 0 : flags,
                    &buffer.format, &image, handle != nullptr ? nullptr : host);
    }
    if (buffer.save.empty() && buffer.expected.kind == DataSource::Kind::none)
      std::string().swap(array.bytes);
    memory_[buffer.name] = {handle, std::move(array)};
  }

  // One that is left out is the buffer or the macro of its own name.
  Argument argument_for(const Step& step, const program::Parameter& parameter,
                        std::size_t index) const {
    const auto is_named = [&](const std::string& name) {
      return support::lower_case(name) == support::lower_case(parameter.name);
    };
    if (index < step.arguments.size() && step.arguments[index].name.empty())
      return step.arguments[index];
    if (step.arguments.empty() || !step.arguments[0].name.empty()) {
      for (const bool exact : {true, false}) {
        const auto fits = [&](const std::string& name) {
          return exact ? name == parameter.name : is_named(name);
        };
        const auto given = std::ranges::find_if(step.arguments, fits, &Argument::name);
        if (given != step.arguments.end()) return *given;
      }
      for (const bool exact : {true, false}) {
        const auto fits = [&](const auto& entry) {
          return exact ? entry.first == parameter.name : is_named(entry.first);
        };
        if (parameter.kind == ParameterKind::value) {
          const auto macro = std::ranges::find_if(file_.defines, fits);
          if (macro != file_.defines.end())
            return {.place = step.place, .numbers = {evaluate(macro->second, file_.defines)}};
        } else if (const auto buffer = std::ranges::find_if(memory_, fits);
                   buffer != memory_.end()) {
          return {.kind = Kind::buffer, .place = step.place, .buffer = buffer->first};
        }
      }
    }
    throw LaunchError(
        fmt::format("{}: argument {} ({} {}) of the kernel is missing; add it to 'args'",
                    step.place, index, parameter.type_name, parameter.name));
  }

  cl_mem memory_for(const Argument& argument) const {
    if (argument.kind == Kind::null) return nullptr;
    if (argument.kind != Kind::buffer)
      throw LaunchError("it takes the name of a buffer or an image");
    cl_mem whole = memory_.at(argument.buffer).first;
    if (argument.offset == 0 && argument.size == 0) return whole;
    std::size_t size = 0;
    cl_.clGetMemObjectInfo(whole, CL_MEM_SIZE, sizeof size, &size, nullptr);
    const cl_buffer_region region{argument.offset, argument.size != 0
                                                       ? argument.size
                                                       : size - std::min(size, argument.offset)};
    return make(argument.buffer, cl_.clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                &region);
  }

  cl_int set_argument(cl_kernel kernel, cl_uint index, const program::Parameter& parameter,
                      const Argument& argument) const {
    if (parameter.kind == ParameterKind::local) {
      if (argument.kind != Kind::local) throw LaunchError("it takes { local = BYTES }");
      return cl_.clSetKernelArg(kernel, index, argument.size, nullptr);
    }
    if (parameter.kind == ParameterKind::value) {
      if (argument.kind != Kind::numbers && argument.kind != Kind::bytes)
        throw LaunchError("it takes a value");
      const std::string bytes =
          argument.kind == Kind::bytes ? argument.bytes : pack(argument, parameter);
      return cl_.clSetKernelArg(kernel, index, bytes.size(), bytes.data());
    }
    void* handle = nullptr;
    if (parameter.kind == ParameterKind::sampler) {
      if (argument.kind != Kind::sampler) throw LaunchError("it takes { sampler = { ... } }");
      const auto [normalized, addressing, filter] = argument.sampler;
      handle = make("the sampler", cl_.clCreateSampler, context_, normalized, addressing, filter);
    } else {
      handle = memory_for(argument);
    }
    return cl_.clSetKernelArg(kernel, index, sizeof handle, &handle);
  }

  cl_kernel prepare(const Step& step) const {
    cl_kernel kernel = nullptr;
    if (!step.kernel.empty()) {
      kernel = make(step.place, cl_.clCreateKernel, program_, step.kernel.c_str());
    } else if (cl_.clCreateKernelsInProgram(program_, 1, &kernel, nullptr) != CL_SUCCESS ||
               kernel == nullptr) {
      throw LaunchError(step.place + ": 'kernel' is missing, and the source has not exactly one");
    }
    const program::Kernel& signature = runtime::signature_of(kernel);
    std::vector<std::string> names;
    names.reserve(signature.parameters.size());
    for (const program::Parameter& parameter : signature.parameters)
      names.push_back(support::lower_case(parameter.name));
    for (const Argument& argument : step.arguments) {
      if (argument.name.empty() ? step.arguments.size() <= names.size()
                                : std::ranges::count(names, support::lower_case(argument.name)) > 0)
        continue;
      throw LaunchError(fmt::format("{}: kernel '{}' has {}{}", argument.place, signature.name,
                                    argument.name.empty()
                                        ? "only " + support::counted(names.size(), "parameter")
                                        : "no parameter '" + argument.name + "'.",
                                    support::suggestion(argument.name, names)));
    }
    for (cl_uint index = 0; index < names.size(); ++index) {
      const program::Parameter& parameter = signature.parameters[index];
      const Argument argument = argument_for(step, parameter, index);
      cl_int code = CL_SUCCESS;
      try {
        code = set_argument(kernel, index, parameter, argument);
      } catch (const LaunchError& error) {
        throw LaunchError(fmt::format("{}: argument {} ({} {}): {}", argument.place, index,
                                      parameter.type_name, parameter.name, error.what()));
      }
      check(code, argument.place);
    }
    return kernel;
  }

  const cl_icd_dispatch& cl_ = runtime::dispatch_table();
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
    if (checks && !matches(buffer, found)) is_right = false;
  }
  return is_right;
}

}  // namespace clscope::cli
