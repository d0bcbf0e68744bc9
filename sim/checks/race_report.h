// Folds the races of a launch by their two lines, and puts them into words.
#pragma once

#include <map>

#include "sim/exec/launch/launch_state.h"

namespace clscope::sim {

// Who made an access to memory, when, and with which instruction.
struct AccessStamp {
  std::uint32_t time = 0;  // Counted in accesses of waves, from 1. 0 means that there was none.
  std::uint32_t item = 0;  // Its group's number times the size of a group, plus its place in that.
  std::uint32_t access = 0;  // In WaveCode::accesses.
};

class RaceReport {
 public:
  explicit RaceReport(LaunchState& launch)
      : launch_(launch), is_of_copy_(launch.kernel.code.accesses.size()) {}

  // The access is one of those that carry out an asynchronous copy.
  void note_copy(std::uint32_t access) { is_of_copy_[access] = true; }
  bool is_of_copy(const AccessStamp& stamp) const { return is_of_copy_[stamp.access]; }
  void add(const AccessStamp& earlier, const AccessStamp& later, const Region& region);
  // Moves the races to the launch's errors.
  void finish();

 private:
  // How far apart the two work-items are. Lock-step hides the nearer races on a real card, so of
  // the races between two lines the farthest is shown.
  enum class Distance : std::uint8_t { lanes, half_waves, one_instruction, waves, groups };
  struct Race {
    AccessStamp earlier;
    AccessStamp later;
    Distance separation = Distance::lanes;
    std::uint64_t count = 0;
  };

  Distance distance(const AccessStamp& earlier, const AccessStamp& later) const;
  WorkItem work_item(const AccessStamp& stamp) const;
  std::string describe(const Race& race, const std::string& variable) const;
  void report_beside_copy(const Race& race, const std::string& variable);

  LaunchState& launch_;
  std::vector<bool> is_of_copy_;  // By access.
  // By the two lines and the object.
  std::map<std::tuple<program::SiteId, program::SiteId, std::uint32_t>, Race> races_;
};

}  // namespace clscope::sim
