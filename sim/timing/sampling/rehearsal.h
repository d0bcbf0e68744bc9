// Executes a launch at full speed to learn how much work it is, in such a way that it can be taken
// back and timed after all.
#pragma once

#include <vector>

#include "sim/timing/active_launch.h"
#include "sim/timing/sampling/demand.h"

namespace clscope::sim::timing {

// It is empty where the kernel's arguments leave nothing open.
struct Workload {
  // Whether two launches with these can be expected to take equally long.
  bool is_like(const Workload& other, const TimedKernel& code) const;

  std::vector<BlockCount> blocks;
  Demand demand;  // Of a few groups, if addresses depend on data.
};

class Rehearsal {
 public:
  // Of the copies that it would keep.
  static std::uint64_t bytes_for(const ActiveLaunch& launch);

  Rehearsal(const arch::Device& device, const ActiveLaunch& launch);

  // Puts memory back as it was before.
  void take_back();

  ExecutionResult result;
  Workload workload;

 private:
  std::vector<BufferBinding> written_;
  std::unique_ptr<std::byte[]> copies_;
};

}  // namespace clscope::sim::timing
