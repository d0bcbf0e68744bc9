// One channel of DRAM. Its bus moves one burst at a time, each of its banks opens one row in a row
// cycle, and the channel as a whole opens one row in an activation interval.
//
// The controller is taken to gather waiting requests by row, so a row serves all that arrive before
// its cycle is over, and to gather writes into batches, so each write among reads pays its share of
// one turnaround of the bus.
#pragma once

#include <array>
#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

struct DramTimings {
  Tick burst = 0;        // On the bus.
  Tick row_cycle = 0;    // Between two openings of rows in one bank: tRC.
  Tick activation = 0;   // Between two openings of rows in one channel: tRRD.
  Tick turnaround = 0;   // What a burst that is written among reads takes on top.
  Tick write_batch = 0;  // A write that comes this soon after a read is among reads.
};

class DramChannel {
 public:
  struct Outcome {
    Tick done;      // When the last burst has been moved.
    Tick on_bus;    // How long the bursts kept the bus.
    bool row_miss;  // Whether the row had to be opened.
  };

  DramChannel(const DramTimings& timings, std::uint32_t banks) : timings_(timings), banks_(banks) {}

  Outcome access(Tick now, std::uint32_t bank, std::uint64_t row, std::uint32_t bursts,
                 bool writes) {
    const bool turns_bus = writes && reading_until_ > now;
    const Tick on_bus = bursts * (timings_.burst + (turns_bus ? timings_.turnaround : 0));
    const Row* open = find_open_row(now, banks_[bank], row);
    const Tick opened = open != nullptr ? open->opened : open_row(now, banks_[bank], row);
    const Tick done = std::max(opened + on_bus, bus_.take(now, on_bus));
    if (!writes) reading_until_ = done + timings_.write_batch;
    return {done, on_bus, open == nullptr};
  }

  // Keeps the bus busy with traffic that is not simulated request by request.
  void occupy(Tick from, Tick duration) { bus_.take(from, duration); }

 private:
  struct Row {
    std::uint64_t number = UINT64_MAX;
    Tick opened = 0;
  };
  struct Bank {
    Server cycle;
    std::array<Row, 4> rows;  // Those that it opened last, the newest first.
  };

  const Row* find_open_row(Tick now, const Bank& bank, std::uint64_t number) const {
    for (const Row& row : bank.rows) {
      const bool is_open = &row == bank.rows.data() || row.opened + timings_.row_cycle > now;
      if (row.number == number && is_open) return &row;
    }
    return nullptr;
  }

  // Gives the time at which the opening can begin. The opening itself is not added, because
  // `memory.latency_ns` includes it.
  Tick open_row(Tick now, Bank& bank, std::uint64_t number) {
    const Tick opened = std::max(bank.cycle.take(now, timings_.row_cycle) - timings_.row_cycle,
                                 activations_.take(now, timings_.activation) - timings_.activation);
    std::shift_right(bank.rows.begin(), bank.rows.end(), 1);
    bank.rows[0] = {number, std::max(opened, bus_.free)};
    return opened;
  }

  DramTimings timings_;
  Server bus_;
  Server activations_;
  Tick reading_until_ = 0;
  std::vector<Bank> banks_;
};

}  // namespace clscope::sim::timing
