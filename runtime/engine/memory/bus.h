// Bus-addressable memory (AMD's DirectGMA). One device publishes a buffer at a bus address, and
// another opens a window on it and writes straight into it. A 32-bit marker beside the buffer lets
// the writer signal the owner.
#pragma once

#include <map>

#include "runtime/engine/memory/memory.h"

namespace clscope::runtime {

// What a bus-addressable buffer shares with the windows on it.
struct BusTarget {
  explicit BusTarget(AddressSpace& addresses) : marker(addresses, 1) {}

  Device* device = nullptr;  // The owner, once the buffer has been published.
  AddressRange marker;
  std::map<std::uint32_t, Ref<Event>> signals;  // The commands that write the marker, by value.
  std::multimap<std::uint32_t, Ref<Event>> waiters;  // Those that wait for a value yet to come.
};

// The published buffers, by bus address. It does not keep them alive.
class BusDirectory {
 public:
  // The buffer's bus address is its device address.
  void publish(const Ref<Memory>& buffer, Device& owner) {
    std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
    buffer->bus->device = &owner;
    buffers_[buffer->storage->device_address()] = buffer;
  }

  // Null if no buffer is published there.
  Ref<Memory> find(std::uint64_t address) const {
    const auto found = buffers_.find(address);
    return found == buffers_.end() ? nullptr : found->second.lock();
  }

 private:
  std::map<std::uint64_t, std::weak_ptr<Memory>> buffers_;
};

}  // namespace clscope::runtime
