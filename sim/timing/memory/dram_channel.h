// One channel of DRAM, and its controller.
//
// The controller sees only the requests in its queue. For those it opens rows ahead of their turn,
// so the bus stays busy as long as some bank is ready, and it serves a row's requests together. A
// request that waits for its bank holds its place, and once all places are held the bus idles. So
// a few streams come close to the peak, and many streams or scattered accesses do not.
//
// Writes are gathered into batches, so each write among reads pays its share of one turnaround of
// the bus. Refresh closes rows, and stops either one bank or the whole channel.
#pragma once

#include <array>
#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

struct DramTimings {
  Tick burst = 0;             // On the bus.
  Tick row_cycle = 0;         // Between two openings of rows in one bank: tRC.
  Tick activation = 0;        // Between two openings of rows in one channel: tRRD.
  Tick turnaround = 0;        // What a burst that is written among reads takes on top.
  Tick write_batch = 0;       // A write that comes this soon after a read is among reads.
  Tick refresh_interval = 0;  // Between two refreshes of one bank: tREFI.
  Tick refresh = 0;           // What one takes: tRFC.
  bool refreshes_by_bank = false;
};

struct DramShape {
  std::uint32_t banks = 1;
  std::uint32_t bank_groups = 1;
  std::uint32_t queue_bursts = 1;
};

class DramChannel {
 public:
  struct Outcome {
    Tick done;      // When the last burst has been moved.
    Tick on_bus;    // How long the bursts kept the bus.
    bool row_miss;  // Whether the row had to be opened.
  };

  DramChannel(const DramTimings& timings, const DramShape& shape);

  // Forgets which rows are open, and counts the time to the next refresh from `now`.
  void restart(Tick now);
  Outcome access(Tick now, std::uint32_t bank, std::uint64_t row, std::uint32_t bursts,
                 bool writes);
  // Keeps the bus busy with traffic that is not simulated request by request.
  void occupy(Tick from, Tick duration) { bus_.take(from, duration); }

 private:
  struct Row {
    std::uint64_t number = UINT64_MAX;
    Tick opened = 0;
    Tick joinable_until = 0;  // A request that enters the queue later finds it closed.
  };
  struct Bank {
    Tick free = 0;            // When it can open another row.
    std::array<Row, 4> rows;  // Those that it opened last, the newest first.
  };

  void refresh_until(Tick time);
  const Row& open_row(Tick entered, Bank& bank, std::uint64_t number);

  DramTimings timings_;
  Server bus_;
  Server activations_;
  std::vector<Server> bank_groups_;  // None if the banks are not grouped.
  std::vector<Bank> banks_;
  std::vector<Tick> queue_;  // When each place is free. They are used in rotation.
  std::size_t next_place_ = 0;
  Tick last_entered_ = 0;
  Tick reading_until_ = 0;
  Tick refresh_step_;  // Between two refresh commands.
  Tick next_refresh_ = 0;
  std::uint64_t refreshes_ = 0;
};

}  // namespace clscope::sim::timing
