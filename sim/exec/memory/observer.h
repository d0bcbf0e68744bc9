// Watches a launch that runs at full speed, as the race detector does. It is told of each access to
// memory just before it happens, and of each barrier that opens.
#pragma once

#include "sim/exec/interpreter/step.h"
#include "sim/exec/launch/execution.h"

namespace clscope::sim {

class Observer {
 public:
  virtual ~Observer() = default;
  // Not for images, private memory or accesses that are dropped.
  virtual void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                             const AccessRecord& access) = 0;
  virtual void after_barrier(const Wave& wave) = 0;
};

}  // namespace clscope::sim
