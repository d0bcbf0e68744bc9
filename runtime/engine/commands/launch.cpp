#include "runtime/engine/commands/launch.h"

#include "runtime/engine/error.h"
#include "sim/exec/launch/group_size.h"
#include "support/host.h"

namespace clscope::runtime {
namespace {

constexpr std::uint64_t kMostWorkItems = std::uint64_t{1} << 48;
// The executor lays out a wave's private memory for this many lanes, whatever the wave size.
constexpr std::uint64_t kExecutorLanes = 64;

void set_global_range(sim::Launch& launch, const NdRange& range) {
  launch.dimensions = range.dimensions;
  double items = 1;
  for (std::uint32_t axis = 0; axis < range.dimensions; ++axis) {
    const std::size_t global = range.global.at(axis);
    items *= global;
    ensure(global > 0 && global <= UINT32_MAX, Failure::invalid_global_size,
           "the global size {} in dimension {} is not from 1 to {}", global, axis, UINT32_MAX);
    ensure(items <= kMostWorkItems, Failure::invalid_global_size,
           "a launch has at most 2^48 work-items");
    ensure(range.offset.at(axis) <= SIZE_MAX - global, Failure::invalid_global_offset,
           "the global offset and size overflow in dimension {}", axis);
    launch.global_size.at(axis) = global;
    launch.global_offset.at(axis) = range.offset.at(axis);
  }
}

void set_group_size(sim::Launch& launch, const NdRange& range, const program::Kernel& kernel,
                    const Device& device, const HostInterface& host) {
  const auto& required = kernel.required_group_size;
  const bool has_required = required[0] != 0;
  if (!range.group && !has_required) return sim::choose_group(launch, kernel);
  Size3 size{1, 1, 1};
  for (std::uint32_t axis = 0; axis < range.dimensions; ++axis)
    size.at(axis) = range.group ? range.group->at(axis) : required.at(axis);
  const std::uint32_t longest = device.card.dispatch.max_required_group_size;
  ensure(std::ranges::max(size) <= longest, Failure::invalid_group_side,
         "a group of {} x {} x {} exceeds the {}'s {} of {}", size[0], size[1], size[2],
         device.product(), host.name_of(Limit::group_side), longest);
  ensure(!has_required || std::ranges::equal(size, required), Failure::invalid_group_size,
         "kernel '{}' requires groups of {} x {} x {}, not {} x {} x {}", kernel.name, required[0],
         required[1], required[2], size[0], size[1], size[2]);
  ensure(size[0] * size[1] * size[2] <= kernel.max_group_size, Failure::invalid_group_size,
         "a group of {} x {} x {} exceeds the {}'s {} of {}", size[0], size[1], size[2],
         device.product(), host.name_of(Limit::group_size), kernel.max_group_size);
  for (std::uint32_t axis = 0; axis < launch.dimensions; ++axis) {
    const std::uint64_t global = launch.global_size.at(axis);
    ensure(size.at(axis) > 0 && (!kernel.needs_uniform_groups || global % size.at(axis) == 0),
           Failure::invalid_group_size,
           "the global size {} is not a multiple of the local size {} in dimension {}", global,
           size.at(axis), axis);
    launch.group_size.at(axis) = size.at(axis);
  }
}

void check_parameter_counts(const program::Kernel& kernel, const Device& device) {
  ensure(std::ranges::count(kernel.parameters, program::ParameterKind::counter,
                            &program::Parameter::kind) <= Limits::kCounters,
         Failure::out_of_resources, "a kernel takes at most {} counters", Limits::kCounters);
  const auto images = [&](program::ImageAccess access) {
    return std::ranges::count(kernel.parameters, access, &program::Parameter::image_access);
  };
  ensure(images(program::ImageAccess::read_only) <= Limits::kReadImages &&
             images(program::ImageAccess::write_only) <= device.limits.write_images,
         Failure::out_of_resources,
         "a kernel on the {} reads at most {} images and writes at most {}", device.product(),
         Limits::kReadImages, device.limits.write_images);
}

// The private arrays of all live groups must fit in the host's memory. Timing keeps every resident
// group alive at once; fast mode keeps one for each host thread, unless groups wait for each other.
void check_private_memory(const KernelLaunch& work, std::uint64_t groups, bool is_timed) {
  const program::Kernel& kernel = work.kernel();
  const unsigned threads = work.launch.host_threads;
  const std::uint64_t live_groups =
      std::min<std::uint64_t>(groups, is_timed || kernel.may_wait_for_other_groups
                                          ? work.occupancy.resident_groups
                                          : (threads != 0 ? threads : support::host_cores()));
  const std::uint64_t bytes =
      live_groups * work.occupancy.waves_per_group * kExecutorLanes * kernel.private_bytes;
  ensure(bytes <= support::spare_host_bytes(), Failure::out_of_resources,
         "kernel '{}' has {} bytes of private arrays, which for {} groups at a time take {} MiB "
         "of the host's memory, and clscope uses at most {} MiB{}",
         kernel.name, kernel.private_bytes, live_groups, bytes >> 20,
         support::spare_host_bytes() >> 20, is_timed ? "; --mode fast needs less" : "");
}

}  // namespace

Command launch_command(const Device& device, const LaunchRequest& request, const Settings& settings,
                       const HostInterface& host) {
  Command command{.kind = CommandKind::launch, .launch = std::make_unique<KernelLaunch>()};
  KernelLaunch& work = *command.launch;
  work.executable = request.executable;
  work.has_default_queue = request.has_default_queue;
  work.launch.program = request.executable->loaded;
  work.launch.kernel = request.kernel;
  work.launch.printf_buffer_bytes = Limits::kPrintfBytes;
  work.launch.host_threads = settings.threads;
  work.launch.stop = &work.stop;
  set_global_range(work.launch, request.range);
  set_group_size(work.launch, request.range, work.kernel(), device, host);
  bind_arguments(command, request.arguments, device, host);
  check_parameter_counts(work.kernel(), device);
  fit_to_device(work, device, settings, host);
  if (request.svm != nullptr) bind_shared_memory(command, request.arguments, device, *request.svm);
  return command;
}

void fit_to_device(KernelLaunch& work, const Device& device, const Settings& settings,
                   const HostInterface& host) {
  const program::Kernel& kernel = work.kernel();
  const sim::Launch& launch = work.launch;
  const std::uint64_t argument_bytes = local_bytes_of(launch.arguments);
  const std::uint64_t local_bytes = kernel.local_bytes + argument_bytes;
  ensure(local_bytes <= device.target.max_local_bytes, Failure::out_of_resources,
         "kernel '{}' needs {} bytes of local memory, and the {}'s {} is {}", kernel.name,
         local_bytes, device.product(), host.name_of(Limit::local_memory),
         device.target.max_local_bytes);

  const auto [x, y, z] = launch.group_size;
  const program::Resources& used = kernel.resources;
  work.needs = {used.vector_registers, used.scalar_registers,
                used.lds_bytes + (device.card.lds.holds_local ? argument_bytes : 0), x * y * z};
  work.occupancy = arch::occupancy_of(device.card, work.needs);
  const arch::Occupancy& occupancy = work.occupancy;
  ensure(occupancy.groups > 0, Failure::out_of_resources,
         "not even one group of kernel '{}' fits on a compute unit of the {}, for lack of {}",
         kernel.name, device.product(), name_of(occupancy.limited_by));

  std::uint64_t groups = 1;
  for (int axis = 0; axis < 3; ++axis)
    groups *= (launch.global_size.at(axis) - 1) / launch.group_size.at(axis) + 1;
  ensure(
      !kernel.syncs_all_groups || groups <= occupancy.resident_groups, Failure::out_of_resources,
      "kernel '{}' has a global barrier, so all its {} groups must be resident at once, and the {} "
      "holds {} of them (limited by {})",
      kernel.name, groups, device.product(), occupancy.resident_groups,
      name_of(occupancy.limited_by));
  const bool may_be_timed =
      settings.time_only.empty()
          ? settings.mode != Mode::fast
          : std::ranges::count(settings.time_only, kernel.name, &LaunchRange::kernel) != 0;
  check_private_memory(work, groups, may_be_timed);
}

}  // namespace clscope::runtime
