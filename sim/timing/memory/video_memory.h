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

  std::uint32_t channel_of(std::uint64_t address) const { return map_.locate(address).channel; }
  // What an access takes on top of its time in the channel.
  Tick latency() const { return latency_; }

  // Gives the time at which the channel has moved the bytes, which must all lie in one channel.
  Tick access(Tick now, std::uint64_t address, std::uint32_t bytes, bool writes,
              MemoryTally& tally);
  // Keeps every channel busy, as a copy or a fill does.
  void occupy(Tick from, Tick duration);

 private:
  DramAddressMap map_;
  unsigned burst_shift_;
  Tick latency_;
  std::vector<DramChannel> channels_;
  // All channels as one, which no conflict can slow. It only serves as a yardstick for findings.
  Server balanced_;
};

}  // namespace clscope::sim::timing
