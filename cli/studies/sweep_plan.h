// The points of a sweep: every combination of its keys' values, with the last key changing fastest.
#pragma once

#include "cli/target.h"

namespace clscope::cli {

inline constexpr std::size_t kMostPoints = 100000;

class SweepPlan {
 public:
  SweepPlan(const Arguments& arguments, const Target& target);

  std::size_t size() const { return size_; }
  Changes point(std::size_t index) const;
  // The document of this sweep, with no points yet. Its `study` tells sweeps apart.
  results::Sweep document() const;
  // What the sweep keeps of the run at one point.
  results::SweepPoint record(std::size_t index, const results::Run& run) const;

 private:
  struct Axis {
    std::string key;
    std::vector<std::string> values;
  };

  std::vector<Axis> axes_;
  std::size_t size_ = 1;
  std::string study_;
};

// "1,2,8:32:8,64:256:x2" gives 1 2 8 16 24 32 64 128 256.
std::vector<std::string> expand_values(const std::string& list);

}  // namespace clscope::cli
