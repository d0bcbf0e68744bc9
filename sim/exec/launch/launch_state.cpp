#include "sim/exec/launch/launch_state.h"

#include <algorithm>
#include <cstring>

#include "program/argument_block.h"
#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/loaded_state.h"
#include "sim/exec/memory/undo_log.h"

namespace clscope::sim {
namespace {

using program::kNone;
using program::ObjectKind;
using program::Space;

// Far above any card's buffers.
constexpr std::uint64_t kArgumentBlockAddress = 1ULL << 44;
constexpr std::uint64_t kPrintfBufferAddress = kArgumentBlockAddress + (1ULL << 32);
constexpr std::uint64_t kNearBytes = 1 << 16;
constexpr Region kNoRegion;

Region region_of_buffer(const BufferBinding& buffer) {
  const auto start = reinterpret_cast<std::uint64_t>(buffer.host);
  return {start,
          buffer.size,
          buffer.writable ? buffer.size : 0,
          buffer.device_address - start,
          kNone,
          buffer.in_host_memory,
          buffer.is_unprotected,
          buffer.is_write_only,
          buffer.written};
}

Region region_of_offsets(std::uint64_t start, std::uint64_t size) { return {start, size, size}; }

LaunchShape shape_of(const Launch& launch) {
  LaunchShape shape{launch.group_size};
  for (unsigned axis = 0; axis < 3; ++axis) {
    shape.has_even_groups =
        shape.has_even_groups && launch.global_size.at(axis) % launch.group_size.at(axis) == 0;
    shape.has_offset = shape.has_offset || launch.global_offset.at(axis) != 0;
  }
  return shape;
}

}  // namespace

LaunchState::LaunchState(const Launch& launch)
    : launch(launch),
      program(launch.program->program()),
      kernel(program.kernels.at(launch.kernel)),
      decoded(launch.program->state().decoded(kernel, shape_of(launch))),
      group_items(launch.group_size[0] * launch.group_size[1] * launch.group_size[2]),
      local_bytes(kernel.local_bytes),
      images(kernel.parameters.size()),
      errors(kernel),
      argument_block_(kernel.argument_block_bytes) {
  std::vector<Region> parameters(kernel.parameters.size());
  for (std::uint32_t index = 0; index < parameters.size(); ++index) parameters[index] = bind(index);
  if (counter_offset(counters_.size()) != 0) gds = AlignedBytes(counter_offset(counters_.size()));
  for (std::size_t index = 0; index < counters_.size(); ++index) {
    if (counters_[index].size >= 4)
      std::memcpy(gds.data() + counter_offset(index),
                  reinterpret_cast<void*>(counters_[index].start), 4);
  }
  write_hidden_arguments();
  for (const program::MemoryObject& object : kernel.objects) {
    regions.push_back(region_of(object, parameters));
    regions.back().object = regions.size() - 1;
  }
  list_global_regions();
  regions.push_back(region_of_offsets(0, local_bytes));
  regions.push_back(region_of_offsets(0, kernel.private_bytes));
}

template <class T>
void LaunchState::put(std::uint32_t offset, T value) {
  std::memcpy(argument_block_.data() + offset, &value, sizeof value);
}

Region LaunchState::bind(std::uint32_t index) {
  const program::Parameter& parameter = kernel.parameters[index];
  const Argument& argument = launch.arguments.at(index);
  if (const auto* value = std::get_if<ValueBytes>(&argument)) {
    std::copy_n(value->begin(), std::min<std::size_t>(value->size(), parameter.size),
                argument_block_.data() + parameter.offset);
  } else if (const auto* buffer = std::get_if<BufferBinding>(&argument)) {
    Region region = region_of_buffer(*buffer);
    if (parameter.kind == program::ParameterKind::counter) {
      const std::uint32_t offset = counter_offset(counters_.size());
      counters_.push_back(region);
      put(parameter.offset, offset);
      return region_of_offsets(offset, 4);
    }
    if (parameter.kind == program::ParameterKind::constant) region.writable_size = 0;
    put(parameter.offset, region.start + buffer->pointer_offset);
    return region;
  } else if (const auto* local = std::get_if<LocalBytes>(&argument)) {
    const std::uint64_t alignment = std::max(parameter.alignment, 16U);
    const std::uint64_t start = (local_bytes + alignment - 1) / alignment * alignment;
    local_bytes = start + local->size;
    put<std::uint32_t>(parameter.offset, start);
    return region_of_offsets(start, local->size);
  } else if (const auto* image = std::get_if<ImageBinding>(&argument)) {
    images[index] = view_of(*image);
    put(parameter.offset, argument_block_.address() + parameter.descriptor_offset);
    put(parameter.descriptor_offset, program::ImageDescriptor{index,
                                                              {},
                                                              image->width,
                                                              image->height,
                                                              image->depth,
                                                              image->layers,
                                                              image->channel_type,
                                                              image->channel_order});
    return region_of_buffer(image->memory);
  } else {
    put<std::uint64_t>(parameter.offset, sampler_bits(std::get<SamplerBinding>(argument)));
  }
  return {};
}

void LaunchState::store_counters() {
  for (std::size_t index = 0; index < counters_.size(); ++index) {
    if (counters_[index].writable_size < 4) continue;
    if (launch.undo != nullptr) launch.undo->save(counters_[index].start, 4);
    std::memcpy(reinterpret_cast<void*>(counters_[index].start), gds.data() + counter_offset(index),
                4);
  }
}

void LaunchState::write_hidden_arguments() {
  namespace hidden = program::hidden;
  const std::uint32_t start = kernel.hidden_arguments_offset;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t items = launch.global_size.at(axis);
    const std::uint32_t size = launch.group_size.at(axis);
    groups.at(axis) = (items + size - 1) / size;
    put<std::uint32_t>(start + hidden::kFullGroups + 4 * axis, items / size);
    put<std::uint16_t>(start + hidden::kGroupSize + 2 * axis, size);
    put<std::uint16_t>(start + hidden::kLastGroupSize + 2 * axis, items % size);
    put(start + hidden::kGlobalOffset + 8 * axis, launch.global_offset.at(axis));
    put<std::uint16_t>(start + hidden::kPacketGroupSize + 2 * axis, size);
    put<std::uint32_t>(start + hidden::kPacketGridSize + 4 * axis, items);
  }
  put<std::uint16_t>(start + hidden::kDimensions, launch.dimensions);
  put(start + hidden::kApertures, std::array{program::kPrivateAperture, program::kLocalAperture});
  put(start + hidden::kDeviceQueue, launch.device_queue.host);
  if (std::ranges::count(kernel.objects, ObjectKind::printf_buffer, &program::MemoryObject::kind) ==
      0)
    return;
  const std::uint64_t room = std::min<std::uint64_t>(launch.printf_buffer_bytes, 1U << 30);
  printf_buffer = AlignedBytes(program::kPrintfHeaderBytes + room);
  const std::array<std::uint32_t, 2> header = {program::kPrintfHeaderBytes,
                                               static_cast<std::uint32_t>(printf_buffer.size())};
  std::memcpy(printf_buffer.data(), header.data(), sizeof header);
  put(start + hidden::kPrintfBuffer, printf_buffer.address());
}

Region LaunchState::region_of(const program::MemoryObject& object,
                              const std::vector<Region>& parameters) {
  switch (object.kind) {
    case ObjectKind::parameter: return parameters[object.index];
    case ObjectKind::program_data: return launch.program->state().data[object.index];
    case ObjectKind::local:
    case ObjectKind::private_: return region_of_offsets(object.offset, object.size);
    case ObjectKind::argument_block:
      return region_of_buffer(
          {argument_block_.data(), argument_block_.size(), kArgumentBlockAddress, 0, false});
    case ObjectKind::gds: return region_of_offsets(object.offset, object.size);
    case ObjectKind::device_queue: return region_of_buffer(launch.device_queue);
    case ObjectKind::printf_buffer: break;
  }
  return region_of_buffer({printf_buffer.data(), printf_buffer.size(), kPrintfBufferAddress});
}

void LaunchState::list_global_regions() {
  for (const Region& region : regions) {
    const Space space = kernel.objects[region.object].space;
    if (space == Space::global || space == Space::constant) global_regions_.push_back(region);
  }
  for (const BufferBinding& memory : launch.other_memory)
    global_regions_.push_back(region_of_buffer(memory));
  const std::vector<Region>& data = launch.program->state().data;
  global_regions_.insert(global_regions_.end(), data.begin(), data.end());
  std::ranges::sort(global_regions_, {}, [](const Region& region) {
    return std::tuple(region.start, ~region.size, ~region.writable_size, region.object);
  });
  // A region inside another, such as a sub-buffer beside its parent, adds nothing to what is
  // allowed.
  std::vector<Region> outermost;
  for (const Region& region : global_regions_) {
    shares_memory_with_host = shares_memory_with_host || region.in_host_memory;
    if (outermost.empty() ||
        region.start + region.size > outermost.back().start + outermost.back().size) {
      if (region.size != 0) outermost.push_back(region);
    } else {
      if (region.writable_size != 0) outermost.back().writable_size = outermost.back().size;
      outermost.back().is_write_only &= region.is_write_only;
    }
  }
  global_regions_ = std::move(outermost);
}

void LaunchState::write_fixed_registers(const DecodedKernel& code, std::byte* registers) const {
  const DefaultFloatMode float_mode(kernel.flushes_subnormals);
  std::ranges::copy(code.constants, registers);
  for (const LaunchInput& input : code.inputs) {
    if (input.op == program::Op::argument) {
      std::memcpy(registers + input.slot, argument_block_.data() + input.immediate, 8);
    } else {
      std::memcpy(registers + input.slot, &regions[input.immediate].start, 8);
    }
  }
  const Step* first = code.prologue.data();
  first->run(first, registers, nullptr, kAllLanes);
}

bool LaunchState::has_overlapping_objects() const {
  const auto is_global = [&](const Region& region) {
    if (region.object == kNone) return false;
    const Space space = kernel.objects[region.object].space;
    return space == Space::global || space == Space::constant;
  };
  for (const Region& written : regions) {
    if (written.writable_size == 0 || !is_global(written)) continue;
    for (const Region& other : regions) {
      if (&other != &written && is_global(other) && other.start < written.start + written.size &&
          written.start < other.start + other.size)
        return true;
    }
  }
  return false;
}

const Region& LaunchState::region_holding(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(global_regions_, address, {}, &Region::start);
  if (after == global_regions_.begin()) return kNoRegion;
  const Region& region = *std::prev(after);
  return address - region.start < region.size ? region : kNoRegion;
}

const Region* LaunchState::region_near(std::uint64_t address) const {
  const Region* nearest = nullptr;
  std::uint64_t least = kNearBytes;
  for (const Region& region : global_regions_) {
    const std::uint64_t distance =
        address < region.start ? region.start - address : address - region.start - region.size;
    if (distance >= least || name_of(region).empty()) continue;
    least = distance;
    nearest = &region;
  }
  return nearest;
}

std::string LaunchState::name_of(const Region& region) const {
  return region.object != kNone ? kernel.objects[region.object].name : "";
}

WorkItem LaunchState::work_item(const Wave& wave, unsigned lane) const {
  WorkItem item = launch.global_offset;
  for (unsigned axis = 0; axis < 3; ++axis) {
    item.at(axis) += std::uint64_t{wave.group_id[axis]} * launch.group_size.at(axis) +
                     wave.local_ids[axis * kLanes + lane];
  }
  item[0] += std::uint64_t{wave.local_ids[kGroupOffsetRow * kLanes + lane]} * launch.group_size[0];
  return item;
}

}  // namespace clscope::sim
