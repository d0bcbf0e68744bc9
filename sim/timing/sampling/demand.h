// What a group asks of the card, as far as that can be told without timing it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/timing/cu/coalescer.h"
#include "sim/timing/cu/lds_banks.h"
#include "sim/timing/memory/interleave.h"

namespace clscope::sim::timing {

struct Demand {
  double instructions = 0;     // Counted for each wave.
  double requests = 0;         // To memory, after coalescing.
  double fresh_requests = 0;   // Those of them for lines that no recent request had.
  double fullest_channel = 0;  // Those of these that go to the channel that gets the most.
  // The square roots of the distances that its accesses span, in bytes. Rows of DRAM and caches
  // both do worse as these grow.
  double scatter = 0;
  double serial_clocks = 0;  // That bank conflicts, and atomics on one address, add.
};

// Whether the demands, in the order of their groups, have a standard deviation of more than
// `tolerated` of their mean.
bool are_uneven(std::span<const Demand> demands, double tolerated);

class DemandMeter {
 public:
  explicit DemandMeter(const arch::Device& device);

  void add(const program::WaveCode& code, const BlockVisit& visit, std::uint32_t instructions);
  // Gives the sum of what was added since the last call.
  Demand take();

 private:
  void measure(const AccessRecord& access, program::AccessKind kind);

  LdsBanks banks_;
  Interleave channels_;
  Coalescer coalescer_;
  std::vector<std::uint64_t> recent_lines_;  // By a hash of each.
  std::vector<std::uint32_t> by_channel_;
  Demand demand_;
  std::uint64_t accesses_ = 0;
};

}  // namespace clscope::sim::timing
