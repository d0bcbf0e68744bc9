#include "sim/timing/active_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace clscope::sim::timing {
namespace {

arch::GroupNeeds needs_of(const Launch& launch, const Execution& execution) {
  const program::Resources& used = execution.kernel().resources;
  const std::uint64_t of_arguments =
      execution.local_bytes_per_group() - execution.kernel().local_bytes;
  const auto [x, y, z] = launch.group_size;
  return {used.vector_registers, used.scalar_registers, used.lds_bytes + of_arguments, x * y * z};
}

arch::Occupancy occupancy_of(const arch::Device& device, const program::Kernel& kernel,
                             const arch::GroupNeeds& needs) {
  arch::Occupancy occupancy = arch::occupancy_of(device, needs);
  if (occupancy.groups == 0) {
    throw std::invalid_argument(
        fmt::format("a group of {} work-items of kernel {} does not fit on a compute unit of the "
                    "{}: it is limited by {}",
                    needs.group_size, kernel.name, device.product, name_of(occupancy.limited_by)));
  }
  return occupancy;
}

// An odd number of rows spreads the waves over the channels. A row has an element of each lane.
std::uint64_t scratch_stride_of(const arch::Device& device, const program::Kernel& kernel) {
  const std::uint64_t element = device.rules().memory.scratch_interleave_bytes;
  const std::uint64_t rows = (kernel.private_bytes + kernel.resources.scratch_bytes) / element | 1;
  return rows * element * device.wave_size;
}

}  // namespace

ActiveLaunch::ActiveLaunch(const arch::Device& device, const Launch& launch,
                           std::shared_ptr<const TimedKernel> code, bool records_details)
    : launch(launch),
      execution(launch),
      code(std::move(code)),
      needs(needs_of(launch, execution)),
      occupancy(occupancy_of(device, kernel(), needs)),
      scratch_stride(scratch_stride_of(device, kernel())) {
  for (const Argument& argument : launch.arguments) {
    const BufferBinding* buffer = memory_of(argument);
    if (buffer != nullptr && buffer->in_host_memory && buffer->is_coarse_grained)
      cached_host_memory.push_back({buffer->device_address, buffer->size});
  }
  tally.ops.resize(this->code->ops.size());
  tally.memory.resize(this->code->memory_ops);
  tally.objects.resize(this->code->memory_ops);
  tally.executed_bytes.resize(kernel().objects.size() + 1);
  tally.blocks.resize(this->code->blocks.size());
  // Groups that are not all resident cannot meet. They go on polling, and the executor reports it.
  if (kernel().syncs_all_groups && execution.group_count() <= occupancy.resident_groups)
    global_sync.emplace().reset(execution.group_count(), 0);
  if (records_details) details = std::make_unique<DetailRecorder>(device, *this);
}

std::optional<AddressRange> ActiveLaunch::range_of(std::uint32_t object) const {
  if (object >= kernel().objects.size() ||
      kernel().objects[object].kind != program::ObjectKind::parameter) {
    return std::nullopt;
  }
  const BufferBinding* buffer = memory_of(launch.arguments.at(kernel().objects[object].index));
  if (buffer == nullptr || buffer->in_host_memory) return std::nullopt;
  return AddressRange{buffer->device_address, buffer->size};
}

bool ActiveLaunch::caches_in_host_memory(const AccessRecord& access) const {
  return access.in_host_memory && access.lanes != 0 &&
         std::ranges::any_of(cached_host_memory, [&](const AddressRange& range) {
           return access.address(std::countr_zero(access.lanes)) - range.first < range.bytes;
         });
}

std::string ActiveLaunch::name_of(std::uint32_t object) const {
  return object < kernel().objects.size() ? kernel().objects[object].name : "";
}

}  // namespace clscope::sim::timing
