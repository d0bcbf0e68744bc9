#include "sim/timing/video_memory.h"

#include <bit>

namespace clscope::sim::timing {
namespace {

constexpr std::uint32_t kWriteBatchBytes = 4096;

Tick burst_time(const arch::Device& device) {
  const arch::Memory& memory = device.memory;
  const double usable = memory.efficiency * (memory.ecc ? 1 - memory.ecc_share : 1);
  const double channel_gbs = device.bandwidth_gbs() / device.memory_channels() * usable;
  return std::max<Tick>(1, nanoseconds(device, memory.burst_bytes / channel_gbs));
}

}  // namespace

Interleave::Interleave(const arch::Memory& memory, std::uint32_t count)
    : shift_(std::countr_zero(memory.interleave_bytes)),
      count_(count),
      hashed_(memory.hashed_channels) {}

Interleave::Place Interleave::place_of(std::uint64_t address) const {
  const std::uint64_t piece = address >> shift_;
  if (std::has_single_bit(count_)) {
    const std::uint64_t round = piece >> std::countr_zero(count_);
    return {static_cast<std::uint32_t>(piece + (hashed_ ? scramble(round) : 0)) & (count_ - 1),
            round};
  }
  const std::uint64_t round = piece / count_;
  if (hashed_ || count_ % 3 != 0) {
    return {static_cast<std::uint32_t>((piece + (hashed_ ? scramble(round) : 0)) % count_), round};
  }
  // Tahiti's scheme: a quadrant has three channels, and the middle one takes every third pair.
  const std::uint32_t quadrants = count_ / 3;
  const std::uint32_t inside = piece / 2 / quadrants % 3 == 1 ? 1 : piece % 2 * 2;
  return {static_cast<std::uint32_t>(piece / 2 % quadrants * 3 + inside), round};
}

VideoMemory::VideoMemory(const arch::Device& device)
    : memory_(device.memory),
      interleave_(device.memory, device.memory_channels()),
      burst_(burst_time(device)),
      turnaround_(
          nanoseconds(device, memory_.turnaround_ns * memory_.burst_bytes / kWriteBatchBytes)),
      row_cycle_(nanoseconds(device, memory_.row_cycle_ns)),
      activation_(nanoseconds(device, memory_.activation_ns)),
      channels_(device.memory_channels()),
      banks_(channels_.size() * memory_.banks) {}

VideoMemory::Location VideoMemory::locate(std::uint64_t address) const {
  const auto [channel, round] = interleave_.place_of(address);
  const std::uint64_t in_bank = round >> std::countr_zero(memory_.banks);
  const std::uint64_t row =
      in_bank * memory_.interleave_bytes >> std::countr_zero(memory_.row_bytes);
  const std::uint64_t bank = round + (memory_.hashed_channels ? scramble(row) : 0);
  return {channel, static_cast<std::uint32_t>(bank & (memory_.banks - 1)), row};
}

Tick VideoMemory::open_row(Tick now, Location at, MemoryTally& tally) {
  Bank& bank = banks_[at.channel * memory_.banks + at.bank];
  Channel& channel = channels_[at.channel];
  for (const Bank::Row& row : bank.rows) {
    const bool is_open = &row == bank.rows.data() || row.opened + row_cycle_ > now;
    if (row.number == at.row && is_open) return row.opened;
  }
  ++tally.counters[Counter::vram_row_misses];
  // The latency of memory includes the opening of a row, so only the wait for it counts here.
  const Tick opened = std::max({bank.cycle.take(now, row_cycle_) - row_cycle_,
                                channel.activation.take(now, activation_) - activation_});
  std::shift_right(bank.rows.begin(), bank.rows.end(), 1);
  bank.rows[0] = {at.row, std::max(opened, channel.bus.free)};
  return opened;
}

Tick VideoMemory::move(Tick now, std::uint64_t address, std::uint32_t bytes, bool writes,
                       MemoryTally& tally) {
  const Location at = locate(address);
  Channel& channel = channels_[at.channel];
  const std::uint32_t bursts = std::max(1U, bytes >> std::countr_zero(memory_.burst_bytes));
  const Tick service =
      bursts * (burst_ + (writes && channel.reading_until > now ? turnaround_ : 0));
  const Tick opened = open_row(now, at, tally);
  const Tick moved = std::max(opened + service, channel.bus.take(now, service));
  if (!writes) channel.reading_until = moved + kWriteBatchBytes / memory_.burst_bytes * burst_;

  const std::uint64_t moved_bytes = bursts * memory_.burst_bytes;
  tally.counters[writes ? Counter::vram_write_bytes : Counter::vram_read_bytes] += moved_bytes;
  tally.passed[Level::vram] += moved_bytes;
  tally.busy[Part::vram] += service;
  tally.channel_wait += moved - now - service;
  tally.balanced_wait += pooled_.take(now, service / channels_.size()) - now;
  return moved;
}

void VideoMemory::occupy(Tick from, Tick duration) {
  for (Channel& channel : channels_) channel.bus.take(from, duration);
  pooled_.take(from, duration);
}

}  // namespace clscope::sim::timing
