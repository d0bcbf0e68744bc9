// A launch on memory of its own, which can be run twice from the same bytes at the same addresses.
// Buffers that overlap, such as a sub-buffer and its parent, still do.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/isa/verify/wave_trace.h"

namespace clscope::sim {

class LaunchCopy {
 public:
  // `kernel` takes the place of the launch's own. Memory that only stored pointers reach cannot
  // move, so it is not copied, and cannot be written.
  LaunchCopy(const Launch& launch, program::Kernel kernel);

  LaunchState& state() { return *state_; }
  // Sets the first run's results aside, and restores the memory.
  void start_second_run();
  // The first word in which the two runs' results differ by more than the first's floats allow.
  std::optional<std::string> first_difference(const WaveTrace& first_run) const;

 private:
  struct Area {
    std::span<std::byte> bytes;
    std::vector<std::byte> other;  // What it held at first, and later what the first run left.
  };

  void copy_buffers();
  void copy_program(const LoadedProgram& original, program::Kernel kernel);
  std::string name_of(std::uint64_t address) const;

  Launch launch_;
  std::vector<AlignedBytes> buffers_;
  std::optional<LaunchState> state_;
  std::vector<Area> areas_;
};

}  // namespace clscope::sim
