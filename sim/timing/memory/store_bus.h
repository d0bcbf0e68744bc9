// The wires that carry the stores of all compute units to the memory channels. They take
// `load_store.store_bus_lanes` lanes in a clock, whatever each lane's width, in sets of 16 lanes of
// which any is active.
#pragma once

#include "sim/timing/memory/request.h"

namespace clscope::sim::timing {

class StoreBus {
 public:
  explicit StoreBus(const arch::Device& device)
      : per_set_(device.load_store.store_bus_lanes == 0
                     ? 0
                     : clocks(1.0 * kSetLanes / device.load_store.store_bus_lanes)) {}

  static unsigned sets_of(std::uint64_t lanes) {
    unsigned sets = 0;
    for (; lanes != 0; lanes >>= kSetLanes) sets += lanes % (1U << kSetLanes) != 0 ? 1 : 0;
    return sets;
  }

  void carry(RequestBatch& batch, unsigned sets) {
    if (per_set_ == 0) return;
    const Tick service = sets * per_set_;
    batch.tally.busy[Component::store_bus] += service;
    batch.sent = std::max(batch.sent, bus_.take(batch.issued, service));
  }

 private:
  static constexpr unsigned kSetLanes = 16;

  Tick per_set_;
  Server bus_;
};

}  // namespace clscope::sim::timing
