// DRAM: channels that move one burst at a time, and banks that open one row at a time.
#pragma once

#include <vector>

#include "sim/timing/tally.h"

namespace clscope::sim::timing {

// Which of `count` channels or cache slices an address belongs to.
class Interleave {
 public:
  Interleave(const arch::Memory& memory, std::uint32_t count);

  struct Place {
    std::uint32_t index;
    std::uint64_t round;  // How many pieces come before it there.
  };
  Place place_of(std::uint64_t address) const;

 private:
  unsigned shift_;
  std::uint32_t count_;
  bool hashed_;
};

class VideoMemory {
 public:
  explicit VideoMemory(const arch::Device& device);

  struct Location {
    std::uint32_t channel;
    std::uint32_t bank;
    std::uint64_t row;
  };
  Location locate(std::uint64_t address) const;

  // `bytes` lie within one channel. Gives the time at which they have been moved.
  Tick move(Tick now, std::uint64_t address, std::uint32_t bytes, bool writes, MemoryTally& tally);
  // A copy or a fill keeps every channel busy.
  void occupy(Tick from, Tick duration);

 private:
  struct Channel {
    Server bus;
    Server activation;
    Tick reading_until = 0;  // Writes before then have to turn the bus around.
  };
  // The controller gathers waiting requests by row, so a row serves all that come before its turn
  // is over.
  struct Bank {
    struct Row {
      std::uint64_t number = UINT64_MAX;
      Tick opened = 0;
    };
    Server cycle;
    std::array<Row, 4> rows;  // The newest first.
  };

  Tick open_row(Tick now, Location at, MemoryTally& tally);

  arch::Memory memory_;
  Interleave interleave_;
  Tick burst_;
  Tick turnaround_;  // For each burst.
  Tick row_cycle_;
  Tick activation_;
  Server pooled_;  // All channels as one.
  std::vector<Channel> channels_;
  std::vector<Bank> banks_;
};

}  // namespace clscope::sim::timing
