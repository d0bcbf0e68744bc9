// Copies: DMA engines and the link for those that leave the chip, and the memory channels for
// those that stay on it. Times are nanoseconds.
#pragma once

#include <map>
#include <memory>

#include "sim/timing/machine.h"
#include "sim/timing/memory_system.h"

namespace clscope::sim::timing {

// One direction of a link. The chips of a dual board share it, and neither's clock waits for the
// other's, so it keeps the times that are taken and fills the gaps between them.
class Wire {
 public:
  // Gives the time at which `duration` of its free time has passed, from `start` on.
  std::uint64_t reserve(std::uint64_t start, std::uint64_t duration);

 private:
  std::map<std::uint64_t, std::uint64_t> end_by_start_;
};

class Transfers {
 public:
  Transfers(const arch::Device& device, MemorySystem& memory, const Transfers* link_partner);

  // Fills in the job's times and its engine.
  void start(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t queue,
             FinishedJob& job);

 private:
  std::uint64_t duration_on_chip(const Transfer& transfer) const;

  const arch::Device& device_;
  MemorySystem& memory_;
  std::shared_ptr<std::array<Wire, 2>> wires_;  // From the host, and to it.
  std::vector<std::uint64_t> engines_free_;
  std::uint64_t blitter_free_ = 0;
};

}  // namespace clscope::sim::timing
