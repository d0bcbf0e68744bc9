// Works out what a memory instruction asks of the hardware, from its lanes and addresses alone: the
// clocks of the LDS's banks, or the time of the load/store unit and the requests that it sends.
//
// Moving all lanes by whole segments moves their requests and changes nothing else, and most
// accesses differ from an earlier one in just that way. So plans are remembered.
#pragma once

#include <vector>

#include "sim/timing/active_launch.h"
#include "sim/timing/cu/coalescer.h"
#include "sim/timing/cu/lds_banks.h"
#include "sim/timing/trace/trace.h"

namespace clscope::sim::timing {

class AccessPlanner {
 public:
  AccessPlanner(const arch::Device& device, const ActiveLaunch& launch);

  // For an access with lanes. Each adds what follows a TracedAccess to the trace, after that.
  TracedAccess plan_lds(const TimedOp& op, const AccessRecord& access, Trace& trace);
  void plan_scalar(const AccessRecord& access, Trace& trace) const;
  // Scratch is that of the wave in `slot`. Without one, its requests are to be moved when they are
  // sent, which needs !needs_slot().
  TracedAccess plan_memory(const TimedOp& op, const AccessRecord& access,
                           std::optional<std::uint32_t> slot, Trace& trace);
  // Whether the requests of the access depend on where on the chip its wave is, by more than
  // whole segments.
  bool needs_slot(const TimedOp& op, const AccessRecord& access) const;

 private:
  // All that a plan depends on.
  struct Shape {
    const TimedOp* op = nullptr;
    std::uint64_t lanes = 0;
    std::uint64_t spacing = 0;  // The stride, or the number of the list of addresses.
    std::uint64_t offset = 0;   // Of the base, from a place by which the plan may be moved.
    std::uint64_t traits = 0;

    bool operator==(const Shape&) const = default;
    std::size_t hash() const;
  };
  struct KnownLdsCost {
    Shape shape;
    LdsCost cost;
  };
  struct MemoryPlan {
    Shape shape;
    TracedAccess access;
    TracedRequests header;
    std::vector<Request> requests;  // From the place that the shape's offset counts from.
  };

  static std::optional<Shape> shape_of(const TimedOp& op, const AccessRecord& access,
                                       std::uint64_t offset);
  void make_plan(const TimedOp& op, const AccessRecord& access, std::uint32_t slot,
                 MemoryPlan& plan);
  Tick pipeline_time(const TimedOp& op, const AccessRecord& access) const;
  Tick cache_time(const TimedOp& op, const AccessRecord& access, std::uint32_t requests) const;
  std::uint32_t segment_bytes(const TimedOp& op, bool is_over_link) const;
  void add_requests(const TimedOp& op, const AccessRecord& access, MemoryPlan& plan);
  void add_scratch_requests(const TimedOp& op, const AccessRecord& access, std::uint32_t slot,
                            MemoryPlan& plan);

  const arch::Device& device_;
  const ActiveLaunch& launch_;
  LdsBanks lds_banks_;
  Coalescer coalescer_;
  // Both are by the hash of the shape, and are allocated at their first use.
  std::vector<KnownLdsCost> lds_costs_;
  std::vector<MemoryPlan> plans_;
  MemoryPlan unique_plan_;  // For an access whose shape will not be met again.
};

}  // namespace clscope::sim::timing
