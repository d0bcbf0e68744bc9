#include "sim/analysis/utilisation.h"

namespace clscope::sim::analysis {
namespace {

using timing::Component;

// How many of them the chip has.
double count_of(const arch::Device& device, Component component) {
  const double cus = device.compute_units;
  switch (component) {
    case Component::vector_alu:
    case Component::transcendental: return cus * device.simd.per_cu;
    case Component::scalar_alu: return cus * device.scalar_alus_per_cu();
    case Component::lds:
    case Component::load_store: return cus;
    case Component::scalar_cache: return std::ceil(cus / device.scalar_cache.shared_by_cus);
    case Component::l1: return std::ceil(cus / device.l1.shared_by_cus);
    case Component::l2:
    case Component::atomics: return device.l2.slices;
    case Component::infinity_cache: return device.infinity_cache.slices;
    case Component::fast_path:
    case Component::complete_path:
    case Component::vram: return device.memory_channels();
    case Component::store_bus:
    case Component::host_reads:
    case Component::host_writes:
    case Component::dispatcher: break;
  }
  return 1;
}

}  // namespace

Utilisation::Utilisation(const arch::Device& device, const ByComponent& busy_ticks,
                         std::uint64_t cycles) {
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    const double peak = count_of(device, static_cast<Component>(i)) *
                        std::max<std::uint64_t>(cycles, 1) * timing::kClock;
    shares_[i] = std::min(1.0, busy_ticks[i] / peak);
  }
}

Component Utilisation::busiest() const {
  return static_cast<Component>(std::ranges::max_element(shares_) - shares_.begin());
}

results::Named<double> Utilisation::of_used_components() const {
  results::Named<double> used;
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    if (shares_[i] > 0) used.emplace_back(timing::kComponents[i].name, shares_[i]);
  }
  return used;
}

}  // namespace clscope::sim::analysis
