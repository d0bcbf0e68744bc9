// The card's DRAM: independent channels, each of which serves the addresses that map to it.
#pragma once

#include <vector>

#include "sim/timing/memory/dram_address_map.h"
#include "sim/timing/memory/dram_channel.h"
#include "sim/timing/tally.h"

namespace clscope::sim::timing {

class VideoMemory {
 public:
  explicit VideoMemory(const arch::Device& device);

  // What a long copy or fill gets, which opens every row in good time.
  static double streaming_gbs(const arch::Device& device, double written_share);

  // On an idle chip, so that a launch's time does not depend on when it starts.
  void restart(Tick now);

  std::uint32_t channel_of(std::uint64_t address) const { return map_.locate(address).channel; }
  // What an access takes on top of its time in the channel.
  Tick latency() const { return latency_; }

  // Gives the time at which the channel has moved the bytes, which must all lie in one channel.
  Tick access(Tick now, std::uint64_t address, std::uint32_t bytes, bool writes,
              MemoryTally& tally);
  // The same for a dirty line that another has replaced. A slice of the last cache belongs to one
  // channel, so both lines do.
  Tick write_back(Tick now, std::uint64_t victim, std::uint64_t replacement, std::uint32_t bytes,
                  MemoryTally& tally);
  // Keeps every channel busy, as a copy or a fill does.
  void occupy(Tick from, Tick duration);

 private:
  Tick access(Tick now, const DramLocation& at, std::uint32_t bytes, bool writes,
              MemoryTally& tally);

  DramAddressMap map_;
  unsigned burst_shift_;
  Tick latency_;
  std::vector<DramChannel> channels_;
  std::vector<Tick> busy_until_;  // By channel.
  // All channels as one, which no conflict can slow. It only serves as a yardstick for findings.
  Server balanced_;
};

}  // namespace clscope::sim::timing
