// Tells the dispatcher which groups of a launch to start. This is all that the hardware knows of
// sampling: it runs whichever groups it is given.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

class GroupSource {
 public:
  virtual ~GroupSource() = default;

  virtual bool has_more() const = 0;
  // While this holds, the dispatcher starts no group of another launch.
  virtual bool needs_whole_chip() const = 0;
  // The number of the group that starts now. `is_alone` says that no other launch is on the chip
  // or waiting to join it. Numbers beyond the launch's last group repeat its groups.
  virtual std::uint64_t next_group(Tick now, bool is_alone) = 0;
  virtual bool repeats_groups() const { return false; }
  // The group that will start next after one that has just started or is sure to, if that is
  // settled. It may then be executed early.
  virtual std::optional<std::uint64_t> sure_to_follow(std::uint64_t /*group*/) const {
    return std::nullopt;
  }
  // `lifetime` counts from the start of the wave's group.
  virtual void note_ended_wave(std::uint64_t group, Tick lifetime) = 0;
};

}  // namespace clscope::sim::timing
