#include "sim/timing/memory/video_memory.h"

#include <bit>

namespace clscope::sim::timing {
namespace {

// How much the controller writes between two turnarounds of the bus.
constexpr std::uint32_t kWriteBatchBytes = 4096;

DramTimings timings_of(const arch::Device& device) {
  const arch::Memory& memory = device.memory;
  const double usable = memory.efficiency * (memory.ecc ? 1 - memory.ecc_share : 1);
  const double channel_gbs = device.bandwidth_gbs() / device.memory_channels() * usable;
  const Tick burst = std::max<Tick>(1, nanoseconds(device, memory.burst_bytes / channel_gbs));
  return {.burst = burst,
          .row_cycle = nanoseconds(device, memory.row_cycle_ns),
          .activation = nanoseconds(device, memory.activation_ns),
          .turnaround =
              nanoseconds(device, memory.turnaround_ns * memory.burst_bytes / kWriteBatchBytes),
          .write_batch = kWriteBatchBytes / memory.burst_bytes * burst};
}

}  // namespace

VideoMemory::VideoMemory(const arch::Device& device)
    : map_(device.memory, device.memory_channels()),
      burst_shift_(std::countr_zero(device.memory.burst_bytes)),
      latency_(nanoseconds(device, device.memory.latency_ns)),
      channels_(device.memory_channels(), DramChannel(timings_of(device), device.memory.banks)) {}

Tick VideoMemory::access(Tick now, std::uint64_t address, std::uint32_t bytes, bool writes,
                         MemoryTally& tally) {
  const DramLocation at = map_.locate(address);
  const std::uint32_t bursts = std::max(1U, bytes >> burst_shift_);
  const auto [done, on_bus, row_miss] =
      channels_[at.channel].access(now, at.bank, at.row, bursts, writes);

  const std::uint64_t moved_bytes = bursts << burst_shift_;
  if (row_miss) ++tally.counters[Counter::vram_row_misses];
  tally.counters[writes ? Counter::vram_write_bytes : Counter::vram_read_bytes] += moved_bytes;
  tally.passed[Level::vram] += moved_bytes;
  tally.busy[Component::vram] += on_bus;
  tally.channel_wait += done - now - on_bus;
  tally.balanced_wait += balanced_.take(now, on_bus / channels_.size()) - now;
  return done;
}

void VideoMemory::occupy(Tick from, Tick duration) {
  for (DramChannel& channel : channels_) channel.occupy(from, duration);
  balanced_.take(from, duration);
}

}  // namespace clscope::sim::timing
