// Rounds a series of amounts to whole numbers by rounding their running sum, so that the errors do
// not add up and the parts never exceed the whole.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace clscope::sim::analysis {

class Rounder {
 public:
  explicit Rounder(std::uint64_t whole) : whole_(whole) {}

  std::uint64_t take(double amount) {
    sum_ += amount;
    const std::uint64_t before = given_;
    given_ = std::clamp<std::uint64_t>(std::llround(sum_), before, whole_);
    return given_ - before;
  }
  std::uint64_t left() const { return whole_ - given_; }

 private:
  std::uint64_t whole_;
  std::uint64_t given_ = 0;
  double sum_ = 0;
};

}  // namespace clscope::sim::analysis
