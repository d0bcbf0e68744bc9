// Merges the addresses of a wave's lanes into requests, each for one aligned piece of memory.
#pragma once

#include <array>
#include <vector>

#include "sim/exec/execution.h"

namespace clscope::sim::timing {

struct Request {
  std::uint64_t address = 0;  // Of the piece.
  std::uint32_t bytes = 0;    // Summed over its lanes.
  std::uint16_t sectors = 0;  // A bit for each 16 bytes that a lane touches.
};

inline constexpr std::uint32_t kSectorBytes = 16;

class Coalescer {
 public:
  // Lanes merge within each run of `together` lanes. Beyond it, only a lane that carries on where
  // the last one stopped joins its request. The result lasts until the next call.
  std::span<const Request> merge(const AccessRecord& access, std::uint32_t piece_bytes,
                                 unsigned together);

 private:
  void add(std::uint64_t address, std::uint32_t bytes, bool carries_on);

  std::vector<Request> requests_;
  std::uint32_t piece_bytes_ = 0;
  std::size_t first_of_run_ = 0;
  std::array<std::uint64_t, 16> seen_{};  // A filter over the pieces of this run.
};

// Whether each four lanes read consecutive elements, or one.
bool is_regular(const AccessRecord& access);

// The most lanes that have one address within a request's piece.
unsigned most_on_one_address(const AccessRecord& access, const Request& request,
                             std::uint32_t piece_bytes);

}  // namespace clscope::sim::timing
