#include "results/launch_classes.h"

#include <cmath>
#include <numeric>

#include "support/ranking.h"

namespace clscope::results {
namespace {

constexpr double kWidestRatio = 1.5;  // Between a new launch and the mean of its class.
constexpr double kLeastImprovement = 0.05;

double mean_of(const LaunchClass& launches) { return launches.time_ns / launches.launches; }

}  // namespace

std::size_t LaunchClasses::add(double time_ns) {
  const auto distance = [&](const LaunchClass& each) {
    return std::abs(std::log((time_ns + 1) / (mean_of(each) + 1)));
  };
  auto nearest = std::ranges::min_element(classes_, {}, distance);
  if (nearest == classes_.end() || distance(*nearest) > std::log(kWidestRatio)) {
    nearest = classes_.insert(classes_.end(), {.shortest_ns = time_ns});
    example_ns_.push_back(0);
  }
  ++nearest->launches;
  nearest->time_ns += time_ns;
  nearest->shortest_ns = std::min(nearest->shortest_ns, time_ns);
  nearest->longest_ns = std::max(nearest->longest_ns, time_ns);
  return nearest - classes_.begin();
}

bool LaunchClasses::offer_example(std::size_t number, double time_ns) {
  LaunchClass& launches = classes_[number];
  const double mean = mean_of(launches);
  if (launches.has_example &&
      std::abs(example_ns_[number] - mean) - std::abs(time_ns - mean) <= kLeastImprovement * mean)
    return false;
  launches.has_example = true;
  example_ns_[number] = time_ns;
  return true;
}

std::vector<std::size_t> LaunchClasses::ranked() const {
  std::vector<std::size_t> numbers(classes_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return support::largest_first(std::move(numbers),
                                [&](std::size_t number) { return classes_[number].time_ns; });
}

}  // namespace clscope::results
