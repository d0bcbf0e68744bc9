// A wave on a compute unit, and the units that it shares with others there.
#pragma once

#include "sim/timing/event_queue.h"
#include "sim/timing/lds.h"
#include "sim/timing/run.h"
#include "sim/timing/vector_unit.h"

namespace clscope::sim::timing {

// A memory operation that is under way.
struct Pending {
  Tick done = 0;
  std::uint32_t step = 0;
  float contended = 0;  // The share of its time that it lost to conflicts or in queues.
};

// The operations behind one wait counter. They complete in order.
template <unsigned kMost>
class WaitCounter {
 public:
  // What must complete so that at most `count` are left.
  Pending all_but(unsigned count) const {
    return count < std::min(added_, kMost) ? pending_[(added_ - 1 - count) % kMost] : Pending{};
  }
  Pending for_room() const { return all_but(kMost - 1); }
  void add(Tick now, Pending pending, bool joins_previous = false) {
    const Pending last = all_but(0);
    if (last.done <= now) added_ = 0;
    if (joins_previous && added_ > 0) --added_;
    pending_[added_++ % kMost] = last.done > pending.done ? last : pending;
  }
  void clear() { added_ = 0; }

 private:
  unsigned added_ = 0;
  std::array<Pending, kMost> pending_;
};

struct Simd {
  VectorUnit vector;
  Server side;
  Server* scalar = nullptr;  // GCN's SIMDs share one.
  Server own_scalar;
  std::uint32_t number = 0;  // In its unit.
  std::uint32_t cu = 0;
  std::uint32_t waves = 0;
};

struct LdsRead {
  struct Shape {
    const std::uint64_t* addresses = nullptr;
    std::int64_t stride = 0;
    std::uint64_t lanes = 0;
    std::uint32_t bytes = 0;
    bool operator==(const Shape&) const = default;
  };
  Shape shape;
  LdsCost cost;
};

struct Group;

struct Wave : Event {
  Tick time = 0;
  const Step* step = nullptr;  // Null once it has finished.
  const BlockVisit* visit = nullptr;
  Run* run = nullptr;
  Simd* simd = nullptr;
  Group* group = nullptr;
  std::uint32_t index = 0;                 // In its group.
  std::uint32_t slot = 0;                  // On the chip. It picks the wave's scratch.
  std::uint32_t watched = program::kNone;  // WaveSpan::wave.
  std::uint32_t last_span = program::kNone;
  bool is_computing = false;  // Its step has begun, but other waves may still put it off.
  bool has_branched = false;  // In this block.
  std::uint64_t age = 0;      // Lower is older.
  Tick computed = 0;          // When that step should end.
  Turn turn;
  Pending scalar;                    // The last to complete: scalar loads come back in any order.
  std::array<LdsRead, 2> lds_reads;  // The last shapes of this block.
  WaitCounter<16> lds;
  WaitCounter<64> loads;
  WaitCounter<64> stores;
};

struct Group {
  std::unique_ptr<GroupRun> run;
  std::uint64_t number = 0;

  std::uint32_t unit = 0;
  std::uint32_t slot = 0;  // On the chip.
  std::uint32_t waves = 0;
  std::uint32_t unfinished = 0;  // Waves that have not run their last block.
  std::uint32_t resident = 0;
  std::vector<Wave*> at_barrier;
};

}  // namespace clscope::sim::timing
