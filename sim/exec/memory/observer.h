// Watches a launch that runs at full speed, as the checks do.
#pragma once

#include "sim/exec/interpreter/step.h"
#include "sim/exec/launch/execution.h"

namespace clscope::sim {

// A `notify` instruction that has fired.
struct Notified {
  // Its zero-extended bits.
  std::uint64_t value(unsigned index, unsigned lane) const;

  const program::Notification& what;
  const Wave& wave;
  Mask lanes;
  const Slot* slots;
};

class Observer {
 public:
  virtual ~Observer() = default;
  // Not for private memory, or accesses that are dropped. An image's is told just afterwards.
  virtual void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                             const AccessRecord& access) = 0;
  virtual void on_notice(const Notified& /*notified*/) {}
  virtual void after_barrier(const Wave& /*wave*/) {}
  virtual void after_group(std::span<const Wave> /*waves*/) {}
};

}  // namespace clscope::sim
