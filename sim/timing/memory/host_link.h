// The way to host memory as kernels use it: PCIe, or an APU's snooped bus. Each direction carries
// one packet at a time.
#pragma once

#include "sim/timing/memory/request.h"

namespace clscope::sim::timing {

class HostLink {
 public:
  static constexpr std::uint32_t kPacketBytes = 64;

  // `on_chip_latency` is that of the way from a compute unit to the link. The host's DRAM is taken
  // to have the latency of the card's.
  HostLink(const arch::Device& device, Tick on_chip_latency, Tick dram_latency);

  // A kernel's read or write of one packet.
  void access(RequestBatch& batch, const Request& request, bool writes);
  // Reads a line for L2, and gives the time at which it has arrived.
  Tick fill(RequestBatch& batch, std::uint32_t bytes, Tick not_before);
  // Keeps one direction busy with a DMA transfer.
  void occupy(bool to_host, Tick from, Tick duration);

 private:
  struct Direction {
    Server wires;
    Tick per_packet = 0;
    Tick latency = 0;
  };

  // Gives the time at which the packet has been served.
  Tick send_packet(RequestBatch& batch, bool writes);

  Direction from_host_;
  Direction to_host_;
};

}  // namespace clscope::sim::timing
