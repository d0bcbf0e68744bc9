// Finds two accesses to one place, by different work-items, of which one writes and which nothing
// orders. It watches a launch that runs on one thread.
//
// These pairs are not races: two writes of the same value; two atomics; a volatile read and an
// atomic; any read and a compare-and-swap or an exchange; a read that went into local memory before
// a barrier (staged_loads.h) and a write by its group after that.
//
// Within a group, an access that its wave follows with a fence and an atomic write is ordered
// before whatever any wave does after a later atomic read. In a kernel that synchronises by a lock
// or through global memory, that holds between groups too, and needs no fence.
#pragma once

#include <unordered_map>

#include "sim/checks/async_copies.h"
#include "sim/checks/race_report.h"

namespace clscope::sim {

class RaceDetector final : public Observer {
 public:
  // Thrown through the executor when the history has taken all the memory that it may.
  struct HistoryIsFull : std::exception {};

  RaceDetector(LaunchState& launch, const CopyChecker& copies);

  void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                     const AccessRecord& access) override;
  void on_notice(const Notified& notified) override;
  void after_barrier(const Wave& wave) override;
  void report() { report_.finish(); }

 private:
  // The history of one granule: 1, 2 or 4 bytes of memory. Two reads are kept, so that a writer can
  // always be compared with a reader other than itself.
  struct Cell {
    AccessStamp write;
    std::array<AccessStamp, 2> reads;
  };
  static constexpr std::uint64_t kPageCells = 256;
  using Page = std::array<Cell, kPageCells>;

  // A time for global memory, and one for local.
  using Times = std::array<std::uint32_t, 2>;
  // When one of the card's waves last did each thing.
  struct Synchronisation {
    Times accessed{};
    Times fenced{};
    Times published{};            // Its last fence before an atomic write.
    Times sub_group_barrier{};    // One that fenced the memory.
    std::uint32_t lanes_met = 0;  // Any such barrier, which is enough for volatile memory.
    std::uint32_t released = 0;
    std::uint32_t acquired = 0;
    std::uint32_t stored_locally = 0;
    std::uint32_t staged = 0;  // Its last such store before a barrier that fenced local memory.
  };
  struct GroupState {
    std::uint32_t first_item = ~0U;
    Times barrier{};  // The latest that fenced the memory.
    std::uint32_t acquired = 0;
    std::vector<Synchronisation> waves;
    // For each wave, what each wave had published at its last atomic read. Empty until there is
    // one.
    std::vector<Times> seen;
    std::vector<Cell> local;
  };
  struct LaneAccess;

  GroupState& group_of(const Wave& wave);
  // A wave of the executor may be two of the card's.
  std::span<Synchronisation> waves_of(GroupState& group, const Wave& wave, Mask lanes) const;
  void signal(GroupState& group, std::span<Synchronisation> waves, program::AccessKind kind);
  Cell& global_cell(std::uint64_t granule);
  bool is_ever_written(const Region& region) const;
  bool is_signal(const program::Access& access) const;
  bool is_ordered(const AccessStamp& earlier, const LaneAccess& current) const;
  bool was_staged(const AccessStamp& earlier, const LaneAccess& current);
  bool is_harmless(const AccessStamp& earlier, const LaneAccess& current) const;
  void touch(Cell& cell, const LaneAccess& current);

  LaunchState& launch_;
  const CopyChecker& copies_;
  const std::vector<program::Access>& accesses_;
  RaceReport report_;
  unsigned local_shift_ = 2;  // Log2 of a granule, which is no larger than any access.
  unsigned global_shift_ = 2;
  bool synchronises_ = false;     // The kernel may order its accesses by atomics.
  bool writes_anywhere_ = false;  // Through a pointer whose object is not known.
  std::vector<Region> written_;
  std::vector<bool> is_staged_;  // By access. Empty until it is needed.

  std::uint32_t time_ = 0;
  std::unordered_map<const std::byte*, GroupState> groups_;  // By their local memory.
  std::unordered_map<std::uint32_t, std::uint32_t> released_by_group_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_page_number_ = ~0ULL;
  Page* last_page_ = nullptr;
};

}  // namespace clscope::sim
