#include "sim/timing/memory/video_memory.h"

#include <bit>

namespace clscope::sim::timing {
namespace {

// How much the controller writes between two turnarounds of the bus.
constexpr std::uint32_t kWriteBatchBytes = 4096;

double usable_gbs(const arch::Device& device) {
  const arch::Memory& memory = device.memory;
  return device.bandwidth_gbs() * memory.efficiency * (memory.ecc ? 1 - memory.ecc_share : 1);
}

DramTimings timings_of(const arch::Device& device) {
  const arch::Memory& memory = device.memory;
  const double channel_gbs = usable_gbs(device) / device.memory_channels();
  // Rounded up, so that no channel beats its bus.
  const auto burst = static_cast<Tick>(
      std::ceil(memory.burst_bytes / channel_gbs * device.running_mhz() / 1000 * kClock));
  return {.burst = burst,
          .row_cycle = nanoseconds(device, memory.row_cycle_ns),
          .activation = nanoseconds(device, memory.activation_ns),
          .turnaround =
              nanoseconds(device, memory.turnaround_ns * memory.burst_bytes / kWriteBatchBytes),
          .write_batch = kWriteBatchBytes / memory.burst_bytes * burst,
          .refresh_interval = nanoseconds(device, memory.refresh_interval_ns),
          .refresh = nanoseconds(device, memory.refresh_ns),
          .refreshes_by_bank = memory.refreshes_by_bank};
}

DramShape shape_of(const arch::Memory& memory) {
  return {memory.banks, memory.bank_groups, memory.queue_bytes / memory.burst_bytes};
}

}  // namespace

VideoMemory::VideoMemory(const arch::Device& device)
    : map_(device.memory, device.memory_channels()),
      burst_shift_(std::countr_zero(device.memory.burst_bytes)),
      latency_(nanoseconds(device, device.memory.latency_ns)),
      channels_(device.memory_channels(), DramChannel(timings_of(device), shape_of(device.memory))),
      busy_until_(channels_.size()) {}

double VideoMemory::streaming_gbs(const arch::Device& device, double written_share) {
  const arch::Memory& memory = device.memory;
  const double refreshing =
      memory.refreshes_by_bank ? 0 : memory.refresh_ns / memory.refresh_interval_ns;
  const DramTimings timings = timings_of(device);
  const double turning = written_share < 1 ? written_share * timings.turnaround / timings.burst : 0;
  return usable_gbs(device) * (1 - refreshing) / (1 + turning);
}

void VideoMemory::restart(Tick now) {
  for (DramChannel& channel : channels_) channel.restart(now);
}

Tick VideoMemory::access(Tick now, std::uint64_t address, std::uint32_t bytes, bool writes,
                         MemoryTally& tally) {
  return access(now, map_.locate(address), bytes, writes, tally);
}

Tick VideoMemory::write_back(Tick now, std::uint64_t victim, std::uint64_t replacement,
                             std::uint32_t bytes, MemoryTally& tally) {
  DramLocation at = map_.locate(victim);
  at.channel = channel_of(replacement);
  return access(now, at, bytes, true, tally);
}

[[gnu::always_inline]] inline Tick VideoMemory::access(Tick now, const DramLocation& at,
                                                       std::uint32_t bytes, bool writes,
                                                       MemoryTally& tally) {
  const std::uint32_t bursts = std::max(1U, bytes >> burst_shift_);
  const auto [done, on_bus, row_miss] =
      channels_[at.channel].access(now, at.bank, at.row, bursts, writes);

  const std::uint64_t moved_bytes = bursts << burst_shift_;
  if (row_miss) ++tally.counters[Counter::vram_row_misses];
  tally.counters[writes ? Counter::vram_write_bytes : Counter::vram_read_bytes] += moved_bytes;
  tally.passed[Level::vram] += moved_bytes;
  tally.busy[Component::vram] += on_bus;
  tally.channel_wait += done - now - on_bus;
  // The time that the access added to its channel's work, with any wait for a bank or a refresh.
  Tick& busy_until = busy_until_[at.channel];
  const Tick added = done - std::min(done, std::max(now, busy_until));
  busy_until = std::max(busy_until, done);
  tally.balanced_wait += balanced_.take(now, added / channels_.size()) - now;
  return done;
}

void VideoMemory::occupy(Tick from, Tick duration) {
  for (DramChannel& channel : channels_) channel.occupy(from, duration);
  balanced_.take(from, duration);
}

}  // namespace clscope::sim::timing
