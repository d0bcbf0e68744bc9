// How busy each kind of hardware was during a launch, as a share of its peak.
#pragma once

#include <array>

#include "sim/timing/tally.h"

namespace clscope::sim::analysis {

class Utilisation {
 public:
  using ByComponent = std::array<double, timing::kComponents.size()>;

  // `busy_ticks` are summed over all the chip's components of each kind.
  Utilisation(const arch::Device& device, const ByComponent& busy_ticks, std::uint64_t cycles);

  double of(timing::Component component) const {
    return shares_[static_cast<std::size_t>(component)];
  }
  timing::Component busiest() const;
  results::Named<double> of_used_components() const;

 private:
  ByComponent shares_{};
};

}  // namespace clscope::sim::analysis
