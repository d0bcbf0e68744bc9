// Folds the races of a launch by their two lines, and puts them into words.
#pragma once

#include <map>

#include "sim/exec/launch/launch_state.h"

namespace clscope::sim {

// One work-item's access.
struct Stamp {
  std::uint32_t time = 0;  // 0 for none.
  std::uint32_t item = 0;  // Its group's number times the size of a group, plus its place in that.
  std::uint32_t access = 0;
};

class RaceReport {
 public:
  explicit RaceReport(LaunchState& launch) : launch_(launch) {}

  void add(const Stamp& earlier, const Stamp& later, const Region& region);
  // Moves the races to the launch's errors.
  void finish();

 private:
  // Of the races between two lines, the one that is least hidden is shown.
  enum class Apart : std::uint8_t { lanes, half_waves, one_instruction, waves, groups };
  struct Race {
    Stamp earlier;
    Stamp later;
    Apart apart = Apart::lanes;
    std::uint64_t count = 0;
  };

  Apart distance(const Stamp& earlier, const Stamp& later) const;
  WorkItem work_item(const Stamp& stamp) const;
  std::string describe(const Race& race, const std::string& variable) const;

  LaunchState& launch_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, Race>
      races_;  // By lines and object.
};

}  // namespace clscope::sim
