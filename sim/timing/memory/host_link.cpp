#include "sim/timing/memory/host_link.h"

namespace clscope::sim::timing {

HostLink::HostLink(const arch::Device& device, Tick on_chip_latency, Tick dram_latency) {
  const auto per_packet = [&](double efficiency) {
    return nanoseconds(device, kPacketBytes / (device.link_gbs() * efficiency));
  };
  const Tick latency = on_chip_latency + nanoseconds(device, device.link.latency_ns);
  from_host_ = {{}, per_packet(device.link.kernel_read_efficiency), latency + dram_latency};
  to_host_ = {{}, per_packet(device.link.kernel_write_efficiency), latency};
}

Tick HostLink::send_packet(RequestBatch& batch, bool writes) {
  Direction& direction = writes ? to_host_ : from_host_;
  MemoryTally& tally = batch.tally;
  tally.busy[writes ? Component::host_writes : Component::host_reads] += direction.per_packet;
  tally.counters[writes ? Counter::host_write_bytes : Counter::host_read_bytes] += kPacketBytes;
  tally.passed[Level::host_memory] += kPacketBytes;
  return std::max(batch.sent, direction.wires.take(batch.issued, direction.per_packet));
}

void HostLink::access(RequestBatch& batch, const Request& request, bool writes) {
  const Tick served = send_packet(batch, writes);
  if (!writes) batch.tally.served[Level::host_memory] += request.bytes;
  batch.add_request(served, served + (writes ? to_host_ : from_host_).latency);
}

Tick HostLink::fill(RequestBatch& batch, std::uint32_t bytes, Tick not_before) {
  Tick served = not_before;
  for (std::uint32_t sent = 0; sent < bytes; sent += kPacketBytes)
    served = std::max(served, send_packet(batch, false));
  batch.served = std::max(batch.served, served);
  return served + from_host_.latency;
}

void HostLink::occupy(bool to_host, Tick from, Tick duration) {
  (to_host ? to_host_ : from_host_).wires.take(from, duration);
}

}  // namespace clscope::sim::timing
