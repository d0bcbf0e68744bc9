// A wave's count of its memory accesses in flight, such as vmcnt. The accesses behind one counter
// complete in order, and a wait instruction holds the wave until at most so many are left.
#pragma once

#include <array>
#include <memory>

#include "sim/timing/memory/request.h"

namespace clscope::sim::timing {

// An access that has been issued. Its time is known from then on.
struct PendingAccess {
  Tick done = 0;
  std::uint32_t op = 0;  // In TimedKernel::ops: the one that a wait for it is charged to.
  float contended = 0;   // The share of its time that it lost to bank conflicts or in queues.
};

inline PendingAccess pending_access(const RequestBatch& batch, std::uint32_t op) {
  const Tick queued = std::min(batch.served, batch.done) - batch.issued;
  return {batch.done, op,
          to_float(queued) / to_float(std::max<Tick>(batch.done - batch.issued, 1))};
}

template <unsigned kCapacity>
class alignas(64) WaitCounter {
 public:
  // The access that must complete so that at most `count` are left.
  PendingAccess all_but(unsigned count) const {
    return count < std::min(added_, kCapacity) ? at((added_ - 1 - count) % kCapacity)
                                               : PendingAccess{};
  }
  // The access that must complete before the counter can take another.
  PendingAccess until_room() const { return all_but(kCapacity - 1); }

  // With `merges_with_last`, this access and the one before it count as one.
  void add(Tick now, PendingAccess access, bool merges_with_last = false) {
    const PendingAccess last = all_but(0);
    if (last.done <= now) added_ = 0;
    if (merges_with_last && added_ > 0) --added_;
    const unsigned place = added_++ % kCapacity;
    if (place >= kNear && !far_) [[unlikely]]
      allocate();
    (place < kNear ? near_[place] : far_[place - kNear]) = last.done > access.done ? last : access;
  }
  void clear() { added_ = 0; }

 private:
  static constexpr unsigned kNear = 3;

  const PendingAccess& at(unsigned place) const {
    return place < kNear ? near_[place] : far_[place - kNear];
  }
  [[gnu::noinline]] void allocate() { far_ = std::make_unique<PendingAccess[]>(kCapacity - kNear); }

  unsigned added_ = 0;
  // A ring. Most waves have few accesses in flight, so only its start is kept in the wave.
  std::unique_ptr<PendingAccess[]> far_;
  std::array<PendingAccess, kNear> near_;
};

}  // namespace clscope::sim::timing
