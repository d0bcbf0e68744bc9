#include "runtime/opencl/program/kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/memory/sampler.h"

namespace clscope::runtime::opencl {
namespace {

using program::ImageAccess;
using program::Parameter;
using program::ParameterKind;

const program::Kernel* find_kernel(const program::Program& program, std::string_view name) {
  const auto found = std::ranges::find(program.kernels, name, &program::Kernel::name);
  return found == program.kernels.end() || found->is_block ? nullptr : &*found;
}

bool is_same_on_all_devices(const Program& program, const program::Kernel& kernel) {
  return std::ranges::all_of(program.builds, [&](const DeviceBuild& build) {
    if (!build.executable) return true;
    const program::Kernel* other = find_kernel(build.executable->program(), kernel.name);
    return other != nullptr && std::ranges::equal(kernel.parameters, other->parameters,
                                                  [](const Parameter& a, const Parameter& b) {
                                                    return a.kind == b.kind && a.size == b.size;
                                                  });
  });
}

cl_kernel create_kernel(cl_program handle, const char* name) {
  const Ref<Program> program = Program::from(handle);
  const program::Program& built = program->any_executable();
  require(name != nullptr, CL_INVALID_VALUE, "the name is null");
  const program::Kernel* definition = find_kernel(built, name);
  if (definition == nullptr) {
    reject(CL_INVALID_KERNEL_NAME, "the program has no kernel '{}'; it has: {}", name,
           fmt::join(program->kernel_names(), ", "));
  }
  require(is_same_on_all_devices(*program, *definition), CL_INVALID_KERNEL_DEFINITION,
          "kernel '{}' has other parameters on another device", name);
  return std::make_shared<Kernel>(program, *definition)->hand_out();
}

void create_all_kernels(cl_program handle, cl_uint capacity, cl_kernel* out, cl_uint* count) {
  const Ref<Program> program = Program::from(handle);
  std::vector<Ref<Kernel>> kernels;
  for (const program::Kernel& kernel : program->any_executable().kernels) {
    if (is_same_on_all_devices(*program, kernel)) {
      kernels.push_back(std::make_shared<Kernel>(program, kernel));
    }
  }
  if (out != nullptr) {
    require(capacity >= kernels.size(), CL_INVALID_VALUE, "there are {} kernels, but room for {}",
            kernels.size(), capacity);
    for (const Ref<Kernel>& kernel : kernels) *out++ = kernel->hand_out();
  }
  if (count != nullptr) *count = kernels.size();
}

cl_kernel clone_kernel(cl_kernel handle) {
  const Ref<Kernel> original = Kernel::from(handle);
  const auto clone = std::make_shared<Kernel>(original->program, original->signature);
  clone->arguments = original->arguments;
  return clone->hand_out();
}

ImageType image_type_of(std::string_view type) {
  if (type == "image1d_t") return ImageType::image1d;
  if (type == "image1d_buffer_t") return ImageType::image1d_buffer;
  if (type == "image1d_array_t") return ImageType::image1d_array;
  if (type == "image3d_t") return ImageType::image3d;
  return type.starts_with("image2d_array") ? ImageType::image2d_array : ImageType::image2d;
}

template <class Handle>
Handle read_handle(const void* value) {
  Handle handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, sizeof(void*));
  return handle;
}

KernelArgument read_argument(const Kernel& kernel, const Parameter& parameter, std::size_t size,
                             const void* value) {
  if (parameter.kind == ParameterKind::local) {
    require(value == nullptr, CL_INVALID_ARG_VALUE, "a __local argument takes a size and no value");
    require(size > 0, CL_INVALID_ARG_SIZE, "a __local argument needs a size above 0");
    return sim::LocalBytes{size};
  }
  const bool is_value = parameter.kind == ParameterKind::value;
  const bool is_buffer =
      parameter.kind == ParameterKind::global || parameter.kind == ParameterKind::constant;
  const std::size_t wanted = is_value ? parameter.size : sizeof(void*);
  require(size == wanted, CL_INVALID_ARG_SIZE, "it takes {} bytes, not {}", wanted, size);
  require(value != nullptr || is_buffer, CL_INVALID_ARG_VALUE, "the value is null");
  if (is_value) {
    const auto* bytes = static_cast<const std::byte*>(value);
    return sim::ValueBytes(bytes, bytes + size);
  }
  if (parameter.kind == ParameterKind::sampler) {
    return Sampler::from(read_handle<cl_sampler>(value))->modes;
  }
  if (parameter.kind == ParameterKind::queue) {
    require(ApiQueue::from(read_handle<cl_command_queue>(value), CL_INVALID_DEVICE_QUEUE)
                ->is_on_device(),
            CL_INVALID_DEVICE_QUEUE, "the queue is not on the device");
    // A device has one queue for kernels, so any value but null stands for it.
    return sim::ValueBytes(sizeof(void*), std::byte{1});
  }
  if (is_buffer && read_handle<cl_mem>(value) == nullptr) return MemoryArgument{.is_null = true};
  const Ref<ApiMemory> memory = ApiMemory::from(read_handle<cl_mem>(value));
  require(memory->context == kernel.program->context, CL_INVALID_MEM_OBJECT,
          "the memory object belongs to another context");
  if (is_buffer || parameter.kind == ParameterKind::counter) {
    require(memory->is_buffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
    require(is_buffer || memory->size >= sizeof(cl_uint), CL_INVALID_ARG_VALUE,
            "a counter's buffer needs 4 bytes");
  } else if (parameter.kind == ParameterKind::pipe) {
    require(memory->pipe.has_value(), CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
  } else {
    require(memory->image && memory->image->type == image_type_of(parameter.base_type),
            CL_INVALID_MEM_OBJECT, "the memory object is not an image of that type");
    const cl_mem_flags forbidden =
        (parameter.image_access != ImageAccess::write_only ? CL_MEM_WRITE_ONLY : 0) |
        (parameter.image_access != ImageAccess::read_only ? CL_MEM_READ_ONLY : 0);
    require((memory->flags() & forbidden) == 0, CL_INVALID_ARG_VALUE,
            "the image's flags forbid the access that the kernel declares");
  }
  return MemoryArgument{memory};
}

void set_argument(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
  const Ref<Kernel> kernel = Kernel::from(handle);
  const Parameter& parameter = kernel->parameter(index);
  try {
    kernel->arguments.values[index] = read_argument(*kernel, parameter, size, value);
  } catch (const ApiError& error) {
    reject(error.code(), "argument {} ({} {}) of kernel '{}': {}", index, parameter.type_name,
           parameter.name, kernel->signature.name, error.what());
  }
}

void get_kernel_info(cl_kernel handle, cl_kernel_info name, std::size_t capacity, void* value,
                     std::size_t* size) {
  const Ref<Kernel> kernel = Kernel::from(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return answer.text(kernel->signature.name);
    case CL_KERNEL_NUM_ARGS: return answer.as<cl_uint>(kernel->arguments.values.size());
    case CL_KERNEL_REFERENCE_COUNT: return answer.as<cl_uint>(kernel->references());
    case CL_KERNEL_CONTEXT: return answer.as<cl_context>(kernel->program->context->handle());
    case CL_KERNEL_PROGRAM: return answer.as<cl_program>(kernel->program->handle());
    case CL_KERNEL_ATTRIBUTES: return answer.text(kernel->signature.attributes);
    default: reject_query(name);
  }
}

cl_kernel_arg_address_qualifier address_qualifier(ParameterKind kind) {
  switch (kind) {
    case ParameterKind::value:
    case ParameterKind::queue:
    case ParameterKind::sampler: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    case ParameterKind::constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ParameterKind::local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  }
}

void get_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name,
                       std::size_t capacity, void* value, std::size_t* size) {
  constexpr std::array<cl_uint, 4> kAccess = {
      CL_KERNEL_ARG_ACCESS_NONE, CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
      CL_KERNEL_ARG_ACCESS_READ_WRITE};
  const Ref<Kernel> kernel = Kernel::from(handle);
  const Parameter& parameter = kernel->parameter(index);
  require(!kernel->program->hides_argument_info, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
          "the build options lack -cl-kernel-arg-info");
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_KERNEL_ARG_NAME: return answer.text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME: return answer.text(parameter.type_name);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return answer.as<cl_uint>(address_qualifier(parameter.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return answer.as<cl_uint>(kAccess.at(static_cast<std::size_t>(parameter.image_access)));
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return answer.as<cl_kernel_arg_type_qualifier>(
          (parameter.kind == ParameterKind::pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0) |
          (parameter.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
          (parameter.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
          (parameter.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    default: reject_query(name);
  }
}

void get_group_info(cl_kernel handle, cl_device_id device_handle, cl_kernel_work_group_info name,
                    std::size_t capacity, void* value, std::size_t* size) {
  const Ref<Kernel> kernel = Kernel::from(handle);
  const Device& device = kernel->device_or_only(device_handle);
  const program::Kernel& code = kernel->on(device, CL_INVALID_DEVICE).code;
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return answer.as<std::size_t>(code.max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: {
      const auto [x, y, z] = code.required_group_size;
      return answer.as<Size3>({x, y, z});
    }
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return answer.as<cl_ulong>(code.local_bytes + local_bytes_of(kernel->arguments.values));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return answer.as<std::size_t>(device.card.wave_size);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return answer.as<cl_ulong>(code.resources.scratch_bytes);
    default: reject_query(name);
  }
}

// A sub-group is a wave.
void get_sub_group_info(cl_kernel handle, cl_device_id device_handle, cl_kernel_sub_group_info name,
                        std::size_t input_bytes, const void* input, std::size_t capacity,
                        void* value, std::size_t* size) {
  const Device& device = Kernel::from(handle)->device_or_only(device_handle);
  require(device.has_extension("cl_khr_subgroups"), CL_INVALID_OPERATION,
          "the {} has no sub-groups; the Radeon RX 5700 XT has", device.product());
  if (name != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE &&
      name != CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
    reject_query(name);
  require(input != nullptr && input_bytes > 0 && input_bytes <= sizeof(Size3) &&
              input_bytes % sizeof(std::size_t) == 0,
          CL_INVALID_VALUE, "the input must be a local size of one to three dimensions");
  Size3 group{1, 1, 1};
  std::memcpy(group.data(), input, input_bytes);
  const std::size_t wave = device.card.wave_size;
  Answer{capacity, value, size}.as<std::size_t>(name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE
                                                    ? (group[0] * group[1] * group[2] + wave - 1) /
                                                          wave
                                                    : wave);
}

}  // namespace

Kernel::Kernel(Ref<Program> owner, const program::Kernel& definition)
    : program(std::move(owner)), signature(definition), arguments(definition) {
  ++program->kernels_alive;
}

Kernel::~Kernel() { --program->kernels_alive; }

const Device& Kernel::device_or_only(cl_device_id handle) const {
  if (handle != nullptr) return device_from(handle);
  require(program->builds.size() == 1, CL_INVALID_DEVICE,
          "the kernel has several devices, so one must be named");
  return *program->builds.front().device;
}

Kernel::OnDevice Kernel::on(const Device& device, cl_int code) const {
  const DeviceBuild* build = program->find_build(device);
  const program::Kernel* found = build != nullptr && build->executable
                                     ? find_kernel(build->executable->program(), signature.name)
                                     : nullptr;
  require(found != nullptr, code, "the program has not been built for the {}", device.product());
  const auto& kernels = build->executable->program().kernels;
  return {build->executable, static_cast<std::uint32_t>(found - kernels.data()), *found};
}

const Parameter& Kernel::parameter(cl_uint index) const {
  require(index < arguments.values.size(), CL_INVALID_ARG_INDEX,
          "kernel '{}' has {} arguments, so {} is not the index of one", signature.name,
          arguments.values.size(), index);
  return signature.parameters[index];
}

const program::Kernel& signature_of(cl_kernel kernel) {
  const EngineLock lock;
  return Kernel::from(kernel)->signature;
}

void add_kernel_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateKernel, create_kernel);
  CLSCOPE_ENTRY(clCreateKernelsInProgram, create_all_kernels);
  CLSCOPE_ENTRY(clCloneKernel, clone_kernel);
  CLSCOPE_ENTRY(clRetainKernel, Kernel::retain_handle);
  CLSCOPE_ENTRY(clReleaseKernel, Kernel::release_handle);
  CLSCOPE_ENTRY(clSetKernelArg, set_argument);
  CLSCOPE_ENTRY(clGetKernelInfo, get_kernel_info);
  CLSCOPE_ENTRY(clGetKernelArgInfo, get_argument_info);
  CLSCOPE_ENTRY(clGetKernelWorkGroupInfo, get_group_info);
  CLSCOPE_ENTRY(clGetKernelSubGroupInfo, get_sub_group_info);
  CLSCOPE_ENTRY(clGetKernelSubGroupInfoKHR, get_sub_group_info);
}

}  // namespace clscope::runtime::opencl
