#include "sim/analysis/time_range.h"

#include <algorithm>
#include <cmath>

namespace clscope::sim::analysis {
namespace {

// Of the measured time to the predicted.
struct Ratios {
  double low;
  double high;
};

struct KindOfBound {
  std::array<std::string_view, 5> bounds;
  std::array<Ratios, arch::kCores.size()> by_core;
};

// For TeraScale, GCN and RDNA, as `bench/accuracy/run.py --ranges` prints them. docs/accuracy.md
// has the method.
constexpr std::array<KindOfBound, 6> kMeasured = {{
    {{"launch", "dispatcher"}, {{{0.89, 1.43}, {0.89, 1.43}, {0.89, 1.43}}}},
    {{"vector-alu", "transcendental-unit", "scalar-alu", "alu-latency"},
     {{{0.83, 1.34}, {0.84, 1.36}, {0.87, 1.41}}}},
    {{"lds", "lds-latency", "barrier"}, {{{0.84, 1.36}, {0.84, 1.36}, {0.81, 1.31}}}},
    {{"load-store", "constant-cache", "l1", "l2", "infinity-cache"},
     {{{0.80, 1.39}, {0.80, 1.39}, {0.80, 1.39}}}},
    {{"vram", "fast-path", "complete-path", "store-bus"},
     {{{0.81, 1.32}, {0.84, 1.35}, {0.83, 1.35}}}},
    {{"memory-latency"}, {{{0.89, 1.43}, {0.89, 1.43}, {0.89, 1.44}}}},
}};
// A guess, for atomics and host memory, of which nothing was measured.
constexpr Ratios kUnmeasured{0.5, 2};

constexpr double kUntestedCard = 1.2;  // Also a guess.
constexpr double kUnsureFrom = 0.1;
constexpr double kHiddenGroups = 1.25;

// Another clock or limit on groups leaves a card what it was. Other changes make a new one.
bool is_untested(const arch::Device& device) {
  return device.validation.starts_with("none") ||
         std::ranges::any_of(device.provenance, [](const auto& entry) {
           return entry.second.kind == arch::Provenance::Kind::user && entry.first != "clock_mhz" &&
                  entry.first != "dispatch.max_group_size" && entry.first != "product";
         });
}

}  // namespace

void add_time_range(const arch::Device& device, const timing::LaunchTotals& totals,
                    results::Timing& result) {
  const auto* kind = std::ranges::find_if(kMeasured, [&](const KindOfBound& each) {
    return std::ranges::count(each.bounds, result.bound_by) != 0;
  });
  const Ratios ratios =
      kind != kMeasured.end() ? kind->by_core[static_cast<std::size_t>(device.core)] : kUnmeasured;
  const double sampling = 1 + 2 * totals.sampling_error;
  const double wider = sampling * (is_untested(device) ? kUntestedCard : 1);
  result.unsure = totals.may_hide_slow_groups || sampling > 1 + kUnsureFrom;
  result.time_range_ns = {
      result.time_ns * ratios.low / wider,
      result.time_ns * ratios.high * wider * (totals.may_hide_slow_groups ? kHiddenGroups : 1)};
}

}  // namespace clscope::sim::analysis
