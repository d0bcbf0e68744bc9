// The units that carry out global atomics, one in each slice of L2. A unit does the different
// addresses of a request at once, and the lanes that share an address one after another.
#pragma once

#include <vector>

#include "sim/timing/memory/interleave.h"
#include "sim/timing/memory/request.h"

namespace clscope::sim::timing {

class AtomicUnits {
 public:
  explicit AtomicUnits(const arch::Device& device)
      : interleave_(device.memory, device.l2.slices),
        per_lane_(clocks(device.load_store.atomic_clocks)),
        units_(device.l2.slices) {}

  // Gives the time at which the request has been served.
  Tick serve(RequestBatch& batch, const Request& request, unsigned most_on_one_address) {
    const Tick service = per_lane_ * most_on_one_address;
    batch.tally.busy[Component::atomics] += service;
    return units_[interleave_.target_of(request.address).index].take(batch.issued, service);
  }

 private:
  Interleave interleave_;
  Tick per_lane_;
  std::vector<Server> units_;
};

}  // namespace clscope::sim::timing
