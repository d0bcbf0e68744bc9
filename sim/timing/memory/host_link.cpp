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

void HostLink::access(RequestBatch& batch, const Request& request, bool writes) {
  Direction& direction = writes ? to_host_ : from_host_;
  const Tick served =
      std::max(batch.sent, direction.wires.take(batch.issued, direction.per_packet));
  MemoryTally& tally = batch.tally;
  tally.busy[writes ? Component::host_writes : Component::host_reads] += direction.per_packet;
  tally.counters[writes ? Counter::host_write_bytes : Counter::host_read_bytes] += kPacketBytes;
  tally.passed[Level::host_memory] += kPacketBytes;
  if (!writes) tally.served[Level::host_memory] += request.bytes;
  batch.add_request(served, served + direction.latency);
}

void HostLink::occupy(bool to_host, Tick from, Tick duration) {
  (to_host ? to_host_ : from_host_).wires.take(from, duration);
}

}  // namespace clscope::sim::timing
