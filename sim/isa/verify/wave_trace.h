// Runs a launch's first group in the executor, and keeps what the machine code is compared with:
// each value that a range names, in each lane and on each trip of its loop, and the bytes that were
// written to local, GDS and private memory.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/exec/launch/execution.h"
#include "sim/exec/launch/launch_state.h"
#include "sim/isa/verify/tolerance.h"

namespace clscope::sim {

// How often each lane of a wave has entered a loop's first block.
using Trips = std::array<std::uint32_t, kLanes>;

class WaveTrace {
 public:
  // A float in global memory that the card need not compute exactly.
  struct StoredFloat {
    Tolerance tolerance = Tolerance::exact;
    program::Width width = program::Width::b32;
  };

  // Instruments the kernel: each block ends by storing its values in extra private memory.
  WaveTrace(program::Kernel& kernel, const std::vector<Tolerance>& tolerances);

  // The launch is of the instrumented kernel. Returns whether the group finished within a number of
  // operations that is ample for `budget` machine instructions.
  bool run(LaunchState& launch, std::uint64_t budget);

  // The first block of the innermost loop that computes a value, or kNone.
  program::BlockId loop_of(program::ValueId value) const { return watched_[value].loop; }
  // Nothing if the lane did not compute the value on that trip. Outside loops the trip is 0.
  std::optional<std::uint64_t> value(program::ValueId value, unsigned wave, unsigned lane,
                                     std::uint32_t trip) const;
  // What the group last wrote to a byte of local, GDS or private memory, if anything. A zero is
  // left out: the executor writes it for padding and other undefined bytes, and the card need not.
  std::optional<std::uint8_t> written(program::Space space, std::uint32_t work_item,
                                      std::uint64_t offset) const;
  StoredFloat stored_at(std::uint64_t address) const;

 private:
  struct Watched {
    program::BlockId block = program::kNone;  // kNone if no block records it.
    program::BlockId loop = program::kNone;
    std::uint32_t word = 0;  // Its first, among those of its block.
    bool is_wide = false;
  };
  // One block's words on one trip, each for all the lanes.
  struct Row {
    Mask lanes = 0;
    std::vector<std::uint32_t> words;
  };
  struct WaveRecord {
    std::vector<std::vector<Row>> rows;  // By block, and then by trip.
    std::unordered_map<program::BlockId, Trips> trips;
  };
  struct Bytes {
    std::vector<bool> is_written;
    std::vector<std::uint8_t> values;
  };

  void instrument(program::Kernel& kernel);
  void record_values(WaveRecord& record, const Wave& wave, program::BlockId block, Mask lanes);
  void record_write(const LaunchState& launch, const Wave& wave, const AccessRecord& access);
  void keep_memory(std::span<const Wave> waves);

  Loops loops_;
  std::uint32_t private_bytes_;             // The kernel's own. The recorded words follow.
  std::vector<Watched> watched_;            // By value.
  std::vector<std::uint32_t> word_counts_;  // By block.
  // By the kernel's own accesses: what each element of a store holds, and whether the back end
  // found the store needless.
  std::vector<std::vector<StoredFloat>> elements_;
  std::vector<bool> is_removed_;

  std::vector<WaveRecord> waves_;
  std::uint64_t recorded_bytes_ = 0;
  Bytes local_;
  Bytes gds_;
  Bytes private_;
  std::unordered_map<std::uint64_t, StoredFloat> floats_;  // By address.
};

}  // namespace clscope::sim
