// Merges the addresses of a wave's lanes into requests: one for each aligned segment of memory that
// any lane touches, in the order of the lanes that touch them first.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "sim/exec/launch/execution.h"
#include "sim/timing/memory/request.h"

namespace clscope::sim::timing {

class Coalescer {
 public:
  // Lanes are sent in coalescing groups of `group_lanes` neighbours, and Request::copies counts the
  // groups that want a segment. Both sizes are powers of two. The result lasts until the next call.
  std::span<const Request> merge(const AccessRecord& access, std::uint32_t segment_bytes,
                                 unsigned group_lanes);

 private:
  // Adds bytes of one segment to the first `count` of `requests_`.
  void add(std::uint64_t segment, std::uint32_t offset, std::uint32_t bytes, unsigned group,
           unsigned& count);

  // The quick way for lanes of one coalescing group, which gives the number of requests. It gives
  // up if a lane's bytes lie in several sectors.
  std::optional<unsigned> gather(const AccessRecord& access, std::uint32_t segment_bytes);

  std::vector<Request> requests_;
  // By the hash of a segment's address, the index of the last request that had this hash. It is
  // never cleared, so an entry counts only if the request that it names has that hash.
  std::array<std::uint16_t, 4096> by_hash_{};
  // The same for gather(), but plus 1, and all 0 between its calls.
  std::array<std::uint8_t, 4096> places_{};
};

// Whether the lanes of each quad access consecutive elements, or all the same one.
bool has_regular_quads(const AccessRecord& access);

// The most lanes that have one and the same address within a request's segment.
unsigned most_on_one_address(const AccessRecord& access, const Request& request,
                             std::uint32_t segment_bytes);

}  // namespace clscope::sim::timing
