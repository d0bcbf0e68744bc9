// Results keep no more digits than mean something, which also keeps their files small.
#pragma once

#include <cmath>

namespace clscope::sim::analysis {

inline double rounded(double value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale;
}

}  // namespace clscope::sim::analysis
