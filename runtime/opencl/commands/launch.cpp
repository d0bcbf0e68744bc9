// clEnqueueNDRangeKernel: checks a launch against the card's limits, and binds its arguments.
#include <algorithm>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/memory/svm.h"
#include "runtime/opencl/platform/platform.h"
#include "runtime/opencl/program/kernel.h"
#include "sim/exec/launch/group_size.h"
#include "sim/exec/launch/host.h"

namespace clscope::runtime {
namespace {

using program::ParameterKind;
using std::size_t;

constexpr std::uint64_t kMostWorkItems = std::uint64_t{1} << 48;

void set_group(sim::Launch& launch, const program::Kernel& kernel, const Device& device,
               const size_t* local) {
  const auto& required = kernel.required_group_size;
  const bool has_required = required[0] != 0;
  if (local == nullptr) {
    require(!has_required, CL_INVALID_WORK_GROUP_SIZE,
            "kernel '{}' requires groups of {} x {} x {}, so the local size must be given",
            kernel.name, required[0], required[1], required[2]);
    return sim::choose_group(launch, kernel);
  }
  Size3 size{1, 1, 1};
  std::copy_n(local, launch.dimensions, size.begin());
  const std::uint32_t longest = device.card.dispatch.max_required_group_size;
  require(std::ranges::max(size) <= longest, CL_INVALID_WORK_ITEM_SIZE,
          "a group of {} x {} x {} exceeds the {}'s CL_DEVICE_MAX_WORK_ITEM_SIZES of {}", size[0],
          size[1], size[2], device.product(), longest);
  require(!has_required || std::ranges::equal(size, required), CL_INVALID_WORK_GROUP_SIZE,
          "kernel '{}' requires groups of {} x {} x {}, not {} x {} x {}", kernel.name, required[0],
          required[1], required[2], size[0], size[1], size[2]);
  require(size[0] * size[1] * size[2] <= kernel.max_group_size, CL_INVALID_WORK_GROUP_SIZE,
          "a group of {} x {} x {} exceeds the {}'s CL_DEVICE_MAX_WORK_GROUP_SIZE of {}", size[0],
          size[1], size[2], device.product(), kernel.max_group_size);
  for (std::uint32_t axis = 0; axis < launch.dimensions; ++axis) {
    const std::uint64_t global = launch.global_size.at(axis);
    require(size.at(axis) > 0 && (!kernel.needs_uniform_groups || global % size.at(axis) == 0),
            CL_INVALID_WORK_GROUP_SIZE,
            "the global size {} is not a multiple of the local size {} in dimension {}", global,
            size.at(axis), axis);
    launch.group_size.at(axis) = size.at(axis);
  }
}

void set_range(sim::Launch& launch, cl_uint dimensions, const size_t* offset,
               const size_t* global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a launch has 1 to 3 dimensions, not {}", dimensions);
  require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null");
  launch.dimensions = dimensions;
  double items = 1;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    items *= global[axis];
    require(global[axis] > 0 && global[axis] <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
            "the global size {} in dimension {} is not from 1 to {}", global[axis], axis,
            UINT32_MAX);
    require(items <= kMostWorkItems, CL_INVALID_GLOBAL_WORK_SIZE,
            "a launch has at most 2^48 work-items");
    launch.global_size.at(axis) = global[axis];
    if (offset == nullptr) continue;
    require(offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET,
            "the global offset and size overflow in dimension {}", axis);
    launch.global_offset.at(axis) = offset[axis];
  }
}

sim::ImageBinding bind_image(const Memory& memory) {
  const ImageLayout& image = *memory.image;
  const auto side = [&](int axis) { return static_cast<std::uint32_t>(image.extent.at(axis)); };
  return {memory.binding(),
          image.type,
          image.format.image_channel_order,
          image.format.image_channel_data_type,
          side(0),
          side(1),
          image.is_array() ? 1 : side(2),
          image.is_array() ? side(2) : 1,
          image.row_pitch,
          image.slice_pitch};
}

sim::Argument bind_memory(Command& command, const program::Parameter& parameter,
                          const MemoryArgument& argument, const Device& device) {
  if (argument.is_null) return sim::BufferBinding{};
  const Ref<Memory> memory = argument.memory.lock();
  if (!memory && argument.pointer != nullptr && device.has_system_svm())
    return bind_system_pointer(argument.pointer);
  require(memory != nullptr, CL_INVALID_KERNEL_ARGS,
          "the memory object of argument '{}' has been released", parameter.name);
  const bool is_constant = parameter.kind == ParameterKind::constant;
  require(!is_constant || memory->size <= device.limits.constant_bytes, CL_OUT_OF_RESOURCES,
          "__constant argument '{}' has {} bytes, and the {}'s CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE "
          "is {}",
          parameter.name, memory->size, device.product(), device.limits.constant_bytes);
  const bool writes = !is_constant && !parameter.is_const &&
                      (memory->pipe || parameter.image_access != program::ImageAccess::read_only) &&
                      (memory->flags & CL_MEM_READ_ONLY) == 0;
  command.use(memory, true, writes);
  if (memory->image) return bind_image(*memory);
  sim::BufferBinding binding = memory->binding();
  if (argument.pointer != nullptr)
    binding.pointer_offset = static_cast<const std::byte*>(argument.pointer) - binding.host;
  return binding;
}

void bind_arguments(Command& command, const Kernel& kernel, const Device& device) {
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    const program::Parameter& parameter = kernel.signature.parameters[index];
    command.launch->launch.arguments.push_back(std::visit(
        [&]<class Value>(const Value& value) -> sim::Argument {
          if constexpr (std::is_same_v<Value, std::monostate>) {
            refuse(CL_INVALID_KERNEL_ARGS, "argument {} ({} {}) of kernel '{}' has not been set",
                   index, parameter.type_name, parameter.name, kernel.signature.name);
          } else if constexpr (std::is_same_v<Value, MemoryArgument>) {
            return bind_memory(command, parameter, value, device);
          } else {
            return value;
          }
        },
        kernel.arguments[index]));
  }
}

void check_counts(const program::Kernel& kernel, const Device& device) {
  require(std::ranges::count(kernel.parameters, ParameterKind::counter,
                             &program::Parameter::kind) <= Limits::kCounters,
          CL_OUT_OF_RESOURCES, "a kernel takes at most {} counters", Limits::kCounters);
  const auto count = [&](program::ImageAccess access) {
    return std::ranges::count(kernel.parameters, access, &program::Parameter::image_access);
  };
  require(count(program::ImageAccess::read_only) <= Limits::kReadImages &&
              count(program::ImageAccess::write_only) <= device.limits.write_images,
          CL_OUT_OF_RESOURCES, "a kernel on the {} reads at most {} images and writes at most {}",
          device.product(), Limits::kReadImages, device.limits.write_images);
}

// Timing keeps every resident group at once. The executor lays each wave out for 64 lanes.
void check_private_memory(const KernelLaunch& work, std::uint64_t groups) {
  const program::Kernel& kernel = work.kernel();
  const bool is_timed = platform().settings.mode != Mode::fast;
  const unsigned threads = work.launch.host_threads;
  const std::uint64_t live_groups =
      std::min<std::uint64_t>(groups, is_timed || kernel.may_wait_for_other_groups
                                          ? work.occupancy.resident_groups
                                          : (threads != 0 ? threads : sim::host_cores()));
  const std::uint64_t bytes =
      live_groups * work.occupancy.waves_per_group * 64 * kernel.private_bytes;
  require(bytes <= sim::spare_host_bytes(), CL_OUT_OF_RESOURCES,
          "kernel '{}' has {} bytes of private arrays, which for {} groups at a time take {} MiB "
          "of the host's memory, and clscope uses at most {} MiB{}",
          kernel.name, kernel.private_bytes, live_groups, bytes >> 20,
          sim::spare_host_bytes() >> 20, is_timed ? "; --mode fast needs less" : "");
}

template <cl_command_type type>
void enqueue_kernel(cl_command_queue queue_handle, cl_kernel handle, cl_uint dimensions,
                    const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                    const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(queue_handle);
  const Ref<Kernel> kernel = Kernel::from(handle);
  require(kernel->program->context == queue->context, CL_INVALID_CONTEXT,
          "the kernel and the queue belong to different contexts");
  const Device& device = *queue->device;
  const auto [executable, index, code] = kernel->on(device, CL_INVALID_PROGRAM_EXECUTABLE);

  Command command;
  command.launch = std::make_unique<KernelLaunch>();
  command.launch->executable = executable;
  sim::Launch& launch = command.launch->launch;
  launch.program = executable->loaded;
  launch.kernel = index;
  launch.printf_buffer_bytes = Limits::kPrintfBytes;
  launch.host_threads = platform().settings.threads;
  launch.stop = &command.launch->stop;
  set_range(launch, dimensions, offset, global);
  set_group(launch, code, device, local);
  bind_arguments(command, *kernel, device);
  check_counts(code, device);
  command.launch->fit_to(device);
  if (device.has_opencl_2()) share_memory(command, *kernel, device);
  command.launch->has_default_queue = !queue->context->default_device_queues[&device].expired();
  queue->enqueue(type, std::move(command), {count, list, out});
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* list,
                  cl_event* out) {
  const size_t one = 1;
  enqueue_kernel<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, count, list, out);
}

}  // namespace

void KernelLaunch::fit_to(const Device& device) {
  const program::Kernel& code = kernel();
  std::uint64_t argument_bytes = 0;
  for (const sim::Argument& argument : launch.arguments) {
    const auto* local = std::get_if<sim::LocalBytes>(&argument);
    if (local != nullptr) argument_bytes += std::min<std::uint64_t>(local->size, UINT32_MAX);
  }
  const std::uint64_t local_bytes = code.local_bytes + argument_bytes;
  require(local_bytes <= device.target.max_local_bytes, CL_OUT_OF_RESOURCES,
          "kernel '{}' needs {} bytes of local memory, and the {}'s CL_DEVICE_LOCAL_MEM_SIZE is {}",
          code.name, local_bytes, device.product(), device.target.max_local_bytes);
  const auto [x, y, z] = launch.group_size;
  const program::Resources& used = code.resources;
  needs = {used.vector_registers, used.scalar_registers,
           used.lds_bytes + (device.card.lds.holds_local ? argument_bytes : 0), x * y * z};
  occupancy = arch::occupancy_of(device.card, needs);
  require(occupancy.groups > 0, CL_OUT_OF_RESOURCES,
          "not even one group of kernel '{}' fits on a compute unit of the {}, for lack of {}",
          code.name, device.product(), name_of(occupancy.limited_by));
  std::uint64_t groups = 1;
  for (int axis = 0; axis < 3; ++axis)
    groups *= (launch.global_size.at(axis) - 1) / launch.group_size.at(axis) + 1;
  require(
      !code.syncs_all_groups || groups <= occupancy.resident_groups, CL_OUT_OF_RESOURCES,
      "kernel '{}' has a global barrier, so all its {} groups must be resident at once, and the {} "
      "holds {} of them (limited by {})",
      code.name, groups, device.product(), occupancy.resident_groups,
      name_of(occupancy.limited_by));
  check_private_memory(*this, groups);
}

void add_launch_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clEnqueueNDRangeKernel, enqueue_kernel<CL_COMMAND_NDRANGE_KERNEL>);
  CLSCOPE_ENTRY(clEnqueueTask, enqueue_task);
}

}  // namespace clscope::runtime
