// Lets a trial of advice change what a memory instruction asks of the hardware, as an edit of the
// kernel would. Ordinary launches have none.
#pragma once

#include <cstdint>

namespace clscope::sim::timing {

class LaneAddresses;
struct Wave;

class Relief {
 public:
  // Where a vector memory instruction goes. An LDS instruction stays one.
  enum class Route : std::uint8_t { memory, lds, lds_and_memory, scalar_cache, nowhere };

  virtual ~Relief() = default;
  // It may change the lanes and their addresses.
  virtual Route redirect(const Wave& wave, LaneAddresses& addresses) = 0;
};

}  // namespace clscope::sim::timing
