// A predicted time with its range, as in "344 us (290 to 410)".
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "support/wording.h"

namespace clscope::report {

// The two ends, in the unit that the time is shown in, and rounded outwards to two digits.
inline std::string range_text(double time_ns, std::span<const double> range_ns) {
  double unit_ns = 1;
  while (unit_ns < 1e9 && time_ns >= 999.5 * unit_ns) unit_ns *= 1000;
  const auto two_digits = [&](double ns, double (*round)(double)) {
    const double step = std::pow(10, std::floor(std::log10(std::max(ns, 1.0))) - 1);
    return fmt::format("{:.6g}", round(ns / step) * step / unit_ns);
  };
  return two_digits(range_ns[0], std::floor) + " to " + two_digits(range_ns[1], std::ceil);
}

// Stored results may have no range.
inline std::string duration_with_range(double time_ns, std::span<const double> range_ns) {
  const std::string time = support::duration(time_ns);
  return range_ns.size() == 2 ? time + " (" + range_text(time_ns, range_ns) + ")" : time;
}

}  // namespace clscope::report
