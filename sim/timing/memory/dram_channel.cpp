#include "sim/timing/memory/dram_channel.h"

#include <bit>

namespace clscope::sim::timing {

DramChannel::DramChannel(const DramTimings& timings, const DramShape& shape)
    : timings_(timings),
      bank_groups_(shape.bank_groups > 1 && shape.banks > 1 ? shape.bank_groups : 0),
      banks_(shape.banks),
      queue_(shape.queue_bursts),
      refresh_step_(std::max<Tick>(
          timings.refresh_interval / (timings.refreshes_by_bank ? shape.banks : 1), 1)) {
  restart(0);
}

void DramChannel::restart(Tick now) {
  for (Bank& bank : banks_) bank.rows = {};
  next_refresh_ = timings_.refresh == 0 ? UINT64_MAX : now + refresh_step_;
  refreshes_ = 0;
}

void DramChannel::refresh_until(Tick time) {
  // Of a long idle time, only the last interval leaves a trace.
  if (const Tick busy_until = std::max(bus_.free, next_refresh_);
      time > busy_until + timings_.refresh_interval) {
    const std::uint64_t skipped =
        (time - timings_.refresh_interval - next_refresh_) / refresh_step_;
    next_refresh_ += skipped * refresh_step_;
    refreshes_ += skipped;
  }
  const auto refresh = [&](Bank& bank, Tick until) {
    bank.free = std::max(bank.free, until);
    bank.rows = {};
  };
  for (; next_refresh_ <= time; next_refresh_ += refresh_step_) {
    if (timings_.refreshes_by_bank) {
      Bank& bank = banks_[refreshes_++ % banks_.size()];
      refresh(bank, std::max(bank.free, next_refresh_) + timings_.refresh);
    } else {
      const Tick until = bus_.take(next_refresh_, timings_.refresh);
      for (Bank& bank : banks_) refresh(bank, until);
    }
  }
}

// The time of the opening itself is not added, because `memory.latency_ns` includes it.
inline const DramChannel::Row& DramChannel::open_row(Tick entered, Bank& bank,
                                                     std::uint64_t number) {
  const Tick opened =
      std::max(bank.free, activations_.take(entered, timings_.activation) - timings_.activation);
  bank.free = opened + timings_.row_cycle;
  for (std::size_t i = bank.rows.size() - 1; i > 0; --i) bank.rows[i] = bank.rows[i - 1];
  // The row before stays open until this request's turn.
  bank.rows[1].joinable_until = std::max(opened, bus_.free);
  return bank.rows[0] = {number, opened, UINT64_MAX};
}

DramChannel::Outcome DramChannel::access(Tick now, std::uint32_t bank_number, std::uint64_t row,
                                         std::uint32_t bursts, bool writes) {
  const Tick entered = last_entered_ = std::max({now, last_entered_, queue_[next_place_]});
  if (entered >= next_refresh_) refresh_until(entered);

  Bank& bank = banks_[bank_number];
  // Which row it finds is hard to predict, so all are looked at without a branch.
  unsigned joinable = 0;
  for (unsigned i = 0; i < bank.rows.size(); ++i) {
    const Row& each = bank.rows[i];
    joinable |= (unsigned{each.number == row} & unsigned{entered < each.joinable_until}) << i;
  }
  const bool is_miss = joinable == 0;
  const Row& open = is_miss ? open_row(entered, bank, row) : bank.rows[std::countr_zero(joinable)];

  const bool turns_bus = writes && reading_until_ > entered;
  const Tick on_bus = bursts * (timings_.burst + (turns_bus ? timings_.turnaround : 0));
  const Tick transfer = bursts * timings_.burst;
  Tick done = std::max(open.opened + on_bus, bus_.take(entered, on_bus));
  if (!bank_groups_.empty()) {
    Server& group = bank_groups_[bank_number & (bank_groups_.size() - 1)];
    done = std::max(done, group.take(entered, 2 * transfer) - transfer);
  }
  // Closing a row, opening the next and recovering from a write (tRP, tRCD and tWR) each take about
  // a third of a row cycle.
  if (&open == bank.rows.data())
    bank.free = std::max(bank.free, done + timings_.row_cycle * (writes ? 3 : 2) / 3);
  if (!writes) reading_until_ = done + timings_.write_batch;
  Tick* const queue = queue_.data();
  const std::size_t places = queue_.size();
  std::size_t place = next_place_;
  for (std::uint32_t i = 0; i < bursts; ++i) {
    queue[place] = done;
    if (++place == places) place = 0;
  }
  next_place_ = place;
  return {done, on_bus, is_miss};
}

}  // namespace clscope::sim::timing
