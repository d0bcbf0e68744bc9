// Merges the addresses of a wave's lanes into requests, each for one aligned piece of memory.
#pragma once

#include <array>
#include <vector>

#include "sim/exec/launch/execution.h"

namespace clscope::sim::timing {

struct Request {
  std::uint64_t address = 0;  // Of the piece.
  std::uint32_t bytes = 0;    // Summed over its lanes.
  std::uint16_t sectors = 0;  // A bit for each 16 bytes that a lane touches.
  std::uint8_t parts = 0;     // How many runs of lanes ask for it, each on its own.
  std::uint8_t last_run = 0xff;
};

inline constexpr std::uint32_t kSectorBytes = 16;

class Coalescer {
 public:
  // A compute unit sends its lanes in runs of `together`. The result lasts until the next call.
  std::span<const Request> merge(const AccessRecord& access, std::uint32_t piece_bytes,
                                 unsigned together);

 private:
  void add(std::uint64_t address, std::uint32_t bytes, unsigned run);

  std::vector<Request> requests_;
  std::uint32_t piece_bytes_ = 0;
  std::array<std::uint16_t, 1024> by_hash_{};  // The last request with each hash, of any call.
};

// Whether each four lanes read consecutive elements, or one.
bool is_regular(const AccessRecord& access);

// The most lanes that have one address within a request's piece.
unsigned most_on_one_address(const AccessRecord& access, const Request& request,
                             std::uint32_t piece_bytes);

}  // namespace clscope::sim::timing
