// A sample's measure of its own error. While the chip is full, the mean lifetime of a window's
// waves is proportional to the time that its groups add to the launch. Between two windows the
// groups are taken to be like them, which can be wrong by half of the difference between the two.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/timing/sampling/sample_windows.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

class Spread {
 public:
  // Waves that live less than `least_lifetime` leave the chip waiting for the dispatcher, and take
  // as much of the launch's time as if they had lived that long.
  explicit Spread(double least_lifetime = 0) : least_lifetime_(least_lifetime) {}

  // Windows are added in rising order. `waves` of this one's will be reported.
  void add_window(SampleWindow window, std::uint64_t waves) { windows_.push_back({window, waves}); }
  void add_wave(std::uint64_t group, Tick lifetime) {
    const auto after = std::ranges::upper_bound(
        windows_, group, {}, [](const Measured& each) { return each.groups.first; });
    if (after == windows_.begin() || group >= after[-1].groups.end) return;
    ++after[-1].ended;
    after[-1].lifetimes += lifetime;
  }

  // The root mean square of the differences between neighbouring windows, as a share of their mean.
  double between_neighbours() const {
    return std::sqrt(sum_of_squares([](std::uint64_t) { return 1.0; }) /
                     std::max<double>(finished() - 1.0, 1));
  }
  // The likely error of the time of so many groups, as a share of it.
  double error(std::uint64_t total) const {
    return std::sqrt(sum_of_squares([&](std::uint64_t gap) { return 0.5 * gap / total; }));
  }

 private:
  struct Measured {
    SampleWindow groups;
    std::uint64_t waves = 0;
    std::uint64_t ended = 0;
    double lifetimes = 0;
  };

  double mean_of(const Measured& window) const {
    return std::max(window.lifetimes / window.ended, least_lifetime_);
  }

  // How many windows, from the first on, have had nearly all their waves end.
  std::size_t finished() const {
    return std::ranges::find_if(
               windows_, [](const Measured& each) { return each.ended <= each.waves * 0.9; }) -
           windows_.begin();
  }

  template <class Weight>
  double sum_of_squares(const Weight& weight_of_gap) const {
    const std::span measured(windows_.data(), finished());
    double mean = 0;
    for (const Measured& each : measured) mean += mean_of(each) / measured.size();
    double sum = 0;
    for (std::size_t i = 1; i < measured.size() && mean > 0; ++i) {
      sum += std::pow(weight_of_gap(measured[i].groups.first - measured[i - 1].groups.end) *
                          (mean_of(measured[i]) - mean_of(measured[i - 1])) / mean,
                      2);
    }
    return sum;
  }

  double least_lifetime_;
  std::vector<Measured> windows_;
};

}  // namespace clscope::sim::timing
