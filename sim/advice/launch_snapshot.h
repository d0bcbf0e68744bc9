// A launch with its own copy of its memory, as that was before it ran. It can be run any number of
// times, long after the program has freed its buffers.
#pragma once

#include <deque>
#include <map>

#include "sim/exec/launch/launch.h"
#include "support/mapped_copy.h"

namespace clscope::sim::advice {

class LaunchSnapshot {
 public:
  // Throws std::runtime_error if there is no room for it.
  explicit LaunchSnapshot(const Launch& launch);

  // About what a snapshot of the launch takes.
  static std::uint64_t bytes_for(const Launch& launch);

  const program::Kernel& kernel() const {
    return launch_.program->program().kernels[launch_.kernel];
  }
  // Memory that only stored pointers reach is not copied, so a kernel that follows one faults.
  bool is_whole() const { return is_whole_; }
  // Undoes the last run, and gives the launch for the next. `rebuilt`, if not null, has another
  // build of the kernel as its only one.
  Launch fresh_launch(const program::Program* rebuilt = nullptr);
  // Of what the buffers and images hold now.
  std::size_t hash() const;

 private:
  Launch launch_;
  bool is_whole_;
  std::deque<support::MappedCopy> buffers_;
  std::map<std::string, std::string> variables_;  // Those at program scope, by symbol.
  std::uint64_t data_address_ = 0;
};

}  // namespace clscope::sim::advice
