// The engines that carry out transfers. One that leaves the chip takes a DMA engine and one
// direction of the link. One that stays in video memory is a blit, which takes all the memory
// channels. Each engine does one transfer at a time. Times here are nanoseconds.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>

#include "sim/timing/memory/memory_system.h"
#include "sim/timing/memory/transfer.h"

namespace clscope::sim::timing {

// When one direction of a link is taken. The chips of a dual board share the link, and neither
// chip's clock waits for the other's, so a transfer can come that starts before those already
// booked. It then fills the gaps between them.
class LinkCalendar {
 public:
  // Books `duration` of the free time from `start` on, and gives the time at which that ends.
  std::uint64_t book(std::uint64_t start, std::uint64_t duration);

 private:
  std::map<std::uint64_t, std::uint64_t> end_by_start_;
};

struct TransferTimes {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::optional<std::uint32_t> dma_engine;  // None for a blit.
};

class CopyEngines {
 public:
  // `link_partner` belongs to the other chip of a dual board, or is null.
  CopyEngines(const arch::Device& device, MemorySystem& memory, const CopyEngines* link_partner);

  // `queue` is the number of the OpenCL queue, which picks the DMA engine.
  TransferTimes carry_out(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t queue);

 private:
  TransferTimes blit(const Transfer& transfer, std::uint64_t ready_ns);
  TransferTimes dma(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t engine);

  const arch::Device& device_;
  MemorySystem& memory_;
  std::shared_ptr<std::array<LinkCalendar, 2>> link_;  // From the host, and to it.
  std::vector<std::uint64_t> dma_free_ns_;             // By engine.
  std::uint64_t blitter_free_ns_ = 0;
};

}  // namespace clscope::sim::timing
