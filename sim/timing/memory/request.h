// What a compute unit sends to memory.
//
// Requests are not moved from part to part by events. A request joins the queue of every part on
// its way at the moment when it is issued. Queues in series drain side by side, so it has been
// served when the slowest of them has served it, and its data arrives after the latencies of all
// the levels that it passed.
#pragma once

#include <cstdint>

#include "sim/timing/tally.h"

namespace clscope::sim::timing {

class HostLink;

inline constexpr std::uint32_t kSectorBytes = 16;

// The aligned bytes whose atomics travel as one request.
inline std::uint32_t atomic_segment_bytes(const arch::Device& device) {
  return std::min(device.l2.line_bytes, 64U);
}

// What the lanes of one instruction want of one aligned segment of memory, such as a cache line.
struct Request {
  std::uint64_t address = 0;  // Of the segment.
  std::uint16_t bytes = 0;    // Summed over the lanes, so it can exceed the segment's size.
  std::uint16_t sectors = 0;  // A bit for each sector of the segment that a lane touches.
  // How many times it is sent: once for each coalescing group of lanes that touches the segment.
  std::uint8_t copies = 0;
  std::uint8_t last_group = 0xff;  // For the coalescer: the first lane of the last such group.
  std::uint16_t repeats = 0;       // Of an atomic: the most lanes that have one address.
};

// The times of all the requests of one instruction. Each part on their way makes them later.
struct RequestBatch {
  std::uint32_t cu = 0;
  Tick issued = 0;
  MemoryTally& tally;
  Tick sent = 0;                  // When the compute unit had sent them.
  Tick served = 0;                // When the last queue had served them.
  Tick done = 0;                  // When the last of their data, or acknowledgements, is back.
  HostLink* host_link = nullptr;  // If set, a read that misses L2 crosses it.

  void add_request(Tick request_served, Tick request_done) {
    served = std::max(served, request_served);
    done = std::max(done, request_done);
  }
};

}  // namespace clscope::sim::timing
