// Finds two accesses to one place, by different work-items, of which one writes and which nothing
// orders. It watches a launch that runs on one thread, and undoes its writes when it is destroyed.
//
// These pairs are not races: two writes of the same value; two atomics; a volatile read and an
// atomic; any read and a compare-and-swap or an exchange.
//
// In a kernel that synchronises by atomics, every atomic write is taken as a release and every
// atomic read as an acquire. So an access that its wave follows with a release is ordered before
// whatever another wave does after a later acquire.
#pragma once

#include <unordered_map>

#include "sim/checks/race_report.h"
#include "sim/exec/memory/observer.h"

namespace clscope::sim {

class RaceDetector final : public Observer {
 public:
  // Thrown through the executor when the history has taken all the memory that it may.
  struct HistoryIsFull : std::exception {};

  explicit RaceDetector(LaunchState& launch);
  RaceDetector(const RaceDetector&) = delete;
  RaceDetector& operator=(const RaceDetector&) = delete;
  ~RaceDetector() override;

  void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                     const AccessRecord& access) override;
  void after_barrier(const Wave& wave) override;
  void report() { report_.finish(); }

 private:
  // The history of one granule: 1, 2 or 4 bytes of memory. Two reads are kept, so that a writer can
  // always be compared with a reader other than itself.
  struct Cell {
    AccessStamp write;
    std::array<AccessStamp, 2> reads;
    std::uint32_t first_value = 0;  // Before the launch wrote it.
  };
  static constexpr std::uint64_t kPageCells = 256;
  using Page = std::array<Cell, kPageCells>;

  // The times of a wave's latest release and acquire.
  struct Synchronisation {
    std::uint32_t released = 0;
    std::uint32_t acquired = 0;
  };
  struct GroupState {
    std::uint32_t first_item = ~0U;
    std::uint32_t local_barrier = 0;  // The time of the latest that fenced local memory.
    std::uint32_t global_barrier = 0;
    std::uint32_t acquired = 0;
    std::vector<Synchronisation> waves;
    std::vector<Cell> local;
  };
  struct LaneAccess;

  GroupState& group_of(const Wave& wave);
  Cell& global_cell(std::uint64_t granule);
  bool is_ever_written(const Region& region) const;
  bool is_signal(const program::Access& access) const;
  bool is_ordered(const AccessStamp& earlier, const LaneAccess& current) const;
  bool is_harmless(const AccessStamp& earlier, const LaneAccess& current) const;
  void touch(Cell& cell, const LaneAccess& current);

  LaunchState& launch_;
  const std::vector<program::Access>& accesses_;
  RaceReport report_;
  unsigned local_shift_ = 2;  // Log2 of a granule, which is no larger than any access.
  unsigned global_shift_ = 2;
  bool synchronises_ = false;     // The kernel may order its accesses by atomics.
  bool writes_anywhere_ = false;  // Through a pointer whose object is not known.
  std::vector<Region> written_;
  std::vector<std::uint8_t> fences_;  // By block.

  std::uint32_t time_ = 0;
  std::unordered_map<const std::byte*, GroupState> groups_;  // By their local memory.
  std::unordered_map<std::uint32_t, std::uint32_t> released_by_group_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_page_number_ = ~0ULL;
  Page* last_page_ = nullptr;
};

}  // namespace clscope::sim
