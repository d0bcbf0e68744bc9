#include "runtime/engine/memory/memory.h"

#include "runtime/engine/memory/bus.h"

namespace clscope::runtime {

sim::BufferBinding Memory::buffer_binding() const {
  return {.host = data(),
          .size = size,
          .device_address = storage->device_address() + offset,
          .writable = !is_read_only,
          .in_host_memory = storage->in_host_memory() || peer() != nullptr,
          .is_coarse_grained = parent ? parent->is_coarse_grained : is_coarse_grained,
          .is_unprotected = !wraps_host_pointer,
          .is_write_only = is_write_only};
}

sim::ImageBinding Memory::image_binding() const {
  const auto side = [&](int axis) { return static_cast<std::uint32_t>(image->extent.at(axis)); };
  return {.memory = buffer_binding(),
          .type = static_cast<std::uint32_t>(image->type),
          .channel_order = image->format.channel_order,
          .channel_type = image->format.channel_type,
          .width = side(0),
          .height = side(1),
          .depth = image->is_array() ? 1 : side(2),
          .layers = image->is_array() ? side(2) : 1,
          .row_pitch = image->row_pitch,
          .slice_pitch = image->slice_pitch};
}

void Memory::make_view_of(const Ref<Memory>& whole, std::size_t origin) {
  parent = whole;
  storage = whole->storage;
  offset = whole->offset + origin;
}

Device* Memory::peer() const { return is_window ? bus->device : nullptr; }

bool SvmAllocations::remove(const void* start) {
  return by_start_.erase(static_cast<const std::byte*>(start)) == 1;
}

Ref<Memory> SvmAllocations::find(const void* pointer) const {
  const auto* address = static_cast<const std::byte*>(pointer);
  const auto after = by_start_.upper_bound(address);
  if (after == by_start_.begin()) return nullptr;
  const Ref<Memory>& memory = std::prev(after)->second;
  return address < memory->data() + memory->size ? memory : nullptr;
}

}  // namespace clscope::runtime
