// A copy or a fill that the host asks of a device.
#pragma once

#include <cstdint>

namespace clscope::sim {

enum class TransferKind : std::uint8_t {
  to_device,
  to_host,
  on_device,  // A copy within video memory.
  fill,
  to_peer,  // Straight to another device. Submit it to the source's machine.
};

struct Transfer {
  TransferKind kind = TransferKind::to_device;
  std::uint64_t bytes = 0;
  bool pinned = false;  // Whether the host's side is in pinned memory, which DMA can reach at once.
  // Where it writes on this device, so that the caches drop what they hold of it.
  std::uint64_t device_address = 0;
};

}  // namespace clscope::sim
