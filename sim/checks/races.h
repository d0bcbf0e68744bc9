// Finds two accesses to one place, by different work-items, of which one writes and which nothing
// orders. It watches a launch that runs on one thread, and undoes its writes when it is destroyed.
//
// Not races: writes of one value; atomics among themselves; a volatile read beside an atomic; any
// read beside a compare-and-swap or an exchange. In a kernel that synchronises by atomics, an
// access that is followed by one counts as ordered before whatever follows a later one.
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
  // The history of one granule of memory. Two reads are enough for one to be another work-item's.
  struct Cell {
    Stamp write;
    std::array<Stamp, 2> reads;
    std::uint32_t first_value = 0;  // Before the launch wrote it.
  };
  static constexpr std::uint64_t kPageCells = 256;
  using Page = std::array<Cell, kPageCells>;

  struct Signals {
    std::uint32_t sent = 0;
    std::uint32_t received = 0;
  };
  struct GroupState {
    std::uint32_t first_item = ~0U;
    std::uint32_t local_barrier = 0;
    std::uint32_t global_barrier = 0;
    std::uint32_t received = 0;
    std::vector<Signals> waves;
    std::vector<Cell> local;
  };
  struct Visit;

  GroupState& group_of(const Wave& wave);
  Cell& global_cell(std::uint64_t granule);
  bool is_ever_written(const Region& region) const;
  bool is_signal(const program::Access& access) const;
  bool is_ordered(const Stamp& earlier, const Visit& visit) const;
  bool is_harmless(const Stamp& earlier, const Visit& visit) const;
  void touch(Cell& cell, const Visit& visit);

  LaunchState& launch_;
  const std::vector<program::Access>& accesses_;
  RaceReport report_;
  unsigned local_shift_ = 2;  // A granule is no larger than any access.
  unsigned global_shift_ = 2;
  bool synchronises_ = false;
  bool writes_anywhere_ = false;
  std::vector<Region> written_;
  std::vector<std::uint8_t> fences_;  // By block.

  std::uint32_t time_ = 0;
  std::unordered_map<const std::byte*, GroupState> groups_;  // By their local memory.
  std::unordered_map<std::uint32_t, std::uint32_t> sent_by_group_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_page_number_ = ~0ULL;
  Page* last_page_ = nullptr;
};

}  // namespace clscope::sim
