#include "results/timeline/timeline_study.h"

#include <fmt/format.h>

#include <boost/icl/interval_set.hpp>
#include <cmath>
#include <utility>

#include "results/timeline/replay.h"
#include "support/ranking.h"
#include "support/wording.h"

namespace clscope::results {
namespace {

using support::counted;
using support::duration;

// A program that waits or copies less often than this has no habit to change.
constexpr std::uint64_t kFewestOccurrences = 3;
constexpr double kLeastSpeedup = 1.02;
// A cure for transfers also ends the waits for them. It is harder than ending those alone, so it
// must gain this much more.
constexpr double kLeastFurtherSpeedup = 1.1;
constexpr std::size_t kMostRemembered = 4096;
constexpr std::size_t kMostNamed = 3;

// The time during which at least one of some commands ran.
class BusyTime {
 public:
  void add(const Command& command) {
    const std::uint64_t start = std::max(command.start_ns, settled_until_ns_);
    if (start >= command.end_ns) return;
    spans_.add(Spans::interval_type::right_open(start, command.end_ns));
    if (spans_.iterative_size() <= kMostRemembered) return;
    settled_ns_ += boost::icl::length(*spans_.begin());
    settled_until_ns_ = spans_.begin()->upper();
    spans_.erase(spans_.begin());
  }
  std::uint64_t total_ns() const { return settled_ns_ + boost::icl::length(spans_); }

 private:
  using Spans = boost::icl::interval_set<std::uint64_t>;
  Spans spans_;
  std::uint64_t settled_ns_ = 0;  // The sum of the spans that have been forgotten.
  std::uint64_t settled_until_ns_ = 0;
};

// Counts some commands and a time of theirs, in all and for each of their descriptions.
class Tally {
 public:
  void add(const std::string& description, std::uint64_t ns) {
    all_.add(ns);
    if (parts_.size() < kMostRemembered || parts_.contains(description))
      parts_[description].add(ns);
  }
  std::uint64_t count() const { return all_.count; }
  std::uint64_t time_ns() const { return all_.ns; }

  // "`read` (40 times), `scale` (19 times)"
  std::string costliest() const {
    using Part = std::pair<std::string, Sum>;
    Strings named;
    for (const auto& [description, sum] :
         support::largest_first(std::vector<Part>(parts_.begin(), parts_.end()),
                                [](const Part& part) { return part.second.ns; })) {
      if (named.size() == kMostNamed) return fmt::format("{} and others", fmt::join(named, ", "));
      named.push_back(fmt::format("{} ({})", description,
                                  sum.count == 1 ? "once" : counted(sum.count, "time")));
    }
    return fmt::format("{}", fmt::join(named, ", "));
  }

 private:
  struct Sum {
    void add(std::uint64_t more_ns) {
      ++count;
      ns += more_ns;
    }
    std::uint64_t count = 0;
    std::uint64_t ns = 0;
  };
  Sum all_;
  std::map<std::string, Sum> parts_;
};

// The lengths of a timeline and of its replays.
struct Lengths {
  std::uint64_t run = 0;
  std::uint64_t busy = 0;
  std::uint64_t in_kernels = 0;
  std::uint64_t unchanged = 0;
  std::uint64_t without_waits = 0;
  std::uint64_t without_repeats = 0;
  std::uint64_t pipelined = 0;
};

// The first transfer of some direction and size.
struct FirstTransfer {
  std::uint64_t launches_before = 0;
  std::uint64_t idle_after_ns = 0;  // Only of a read.
};

// Each process has a clock of its own.
struct Process {
  Lengths added_to(const Lengths& earlier) const {
    return {earlier.run + end_ns,
            earlier.busy + busy.total_ns(),
            earlier.in_kernels + in_kernels.total_ns(),
            earlier.unchanged + unchanged.end_ns(),
            earlier.without_waits + without_waits.end_ns(),
            earlier.without_repeats + without_repeats.end_ns() -
                std::min(moved_waits_ns, without_repeats.end_ns()),
            earlier.pipelined + pipelined.end_ns()};
  }

  // Whether a transfer of this direction and size came before some earlier launch. Several with no
  // launch between them are taken for different buffers.
  bool repeats(const Command& transfer) {
    const auto key = std::tuple(transfer.device_index, role_of(transfer), *transfer.bytes);
    if (const auto known = first_transfers.find(key); known != first_transfers.end()) {
      FirstTransfer& first = known->second;
      if (first.launches_before == launches) return false;
      moved_waits_ns += std::exchange(first.idle_after_ns, 0);
      return true;
    }
    if (first_transfers.size() == kMostRemembered) return false;
    FirstTransfer& first = first_transfers[key] = {.launches_before = launches};
    if (role_of(transfer) == CommandRole::to_host) last_first_read = &first;
    return false;
  }

  std::uint64_t number = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t launches = 0;
  std::uint64_t last_work_end_ns = 0;
  std::string last_work;  // The name of the launch or transfer that ended then.
  // By device, direction and size.
  std::map<std::tuple<std::uint64_t, CommandRole, std::uint64_t>, FirstTransfer> first_transfers;
  FirstTransfer* last_first_read = nullptr;  // Null unless it was the latest launch or transfer.
  // Of repeated reads, the replay keeps the first and a program the last, after which no command is
  // held up. This is the idle time after those first reads.
  std::uint64_t moved_waits_ns = 0;
  BusyTime busy;
  BusyTime in_kernels;
  Replay unchanged{Replay::Host::waits};
  Replay without_waits{Replay::Host::enqueues_ahead};
  Replay without_repeats{Replay::Host::waits};
  PipelinedReplay pipelined;
};

}  // namespace

struct TimelineStudy::State {
  void add(const Command& command, const DriverCosts& costs) {
    if (command.process.value_or(0) != process.number) {
      of_earlier_processes = lengths();
      process = {.number = command.process.value_or(0)};
    }
    process.end_ns = std::max(process.end_ns, command.end_ns);
    const bool is_repeat = command.engine && note_work(command);
    process.unchanged.add(command, costs);
    process.without_waits.add(command, costs);
    process.pipelined.add(command, costs);
    is_repeat ? process.without_repeats.leave_out(command)
              : process.without_repeats.add(command, costs);
  }

  // Returns whether it is a repeated transfer.
  bool note_work(const Command& command) {
    const std::uint64_t idle_from = process.last_work_end_ns;
    FirstTransfer* const read = std::exchange(process.last_first_read, nullptr);
    if (idle_from > 0 && command.start_ns > idle_from) {
      waits.add("`" + process.last_work + "`", command.start_ns - idle_from);
      if (read != nullptr) read->idle_after_ns = command.start_ns - idle_from;
    }
    if (command.end_ns >= idle_from) {
      process.last_work_end_ns = command.end_ns;
      process.last_work = command.name;
    }
    process.busy.add(command);
    const CommandRole role = role_of(command);
    if (role == CommandRole::launch) {
      process.in_kernels.add(command);
      ++process.launches;
    }
    if (role == CommandRole::launch || role == CommandRole::other || !command.bytes) return false;
    const std::string description =
        fmt::format("`{}` of {}", command.name, support::byte_size(*command.bytes));
    const bool is_repeat = process.repeats(command);
    transfers.add(description, command.end_ns - command.start_ns);
    if (is_repeat) repeats.add(description, command.end_ns - command.start_ns);
    if (process.launches > 0) ++transfers_after_a_launch;
    return is_repeat;
  }

  Lengths lengths() const { return process.added_to(of_earlier_processes); }

  // A replay is compared with one that changes nothing, so that what replays miss cancels out.
  double speedup_of(std::uint64_t Lengths::* replay) const {
    const Lengths all = lengths();
    const double saved = static_cast<double>(all.unchanged) - static_cast<double>(all.*replay);
    return std::round(1e3 * all.run / std::max(all.run - saved, 1.0)) / 1e3;
  }

  Finding finding(const char* kind, double speedup, std::string message, std::string cure) const {
    const double saved_ns = lengths().run * (1 - 1 / speedup);
    return {.kind = kind,
            .cycles = static_cast<std::uint64_t>(saved_ns * clock_mhz / 1e3),
            .message = std::move(message),
            .cure = std::move(cure),
            .speedup = speedup};
  }

  std::optional<Finding> launch_gaps() const {
    const double speedup = speedup_of(&Lengths::without_waits);
    if (waits.count() < kFewestOccurrences || speedup < kLeastSpeedup) return std::nullopt;
    return finding(
        "launch-gaps", speedup,
        fmt::format("The card stands idle {}, for {} in all, because the host waits before it "
                    "enqueues more: after {}.",
                    counted(waits.count(), "time"), duration(waits.time_ns()), waits.costliest()),
        "Enqueue ahead: make reads and writes non-blocking, and call clFinish or "
        "clWaitForEvents only where the host needs a result.");
  }

  // The timeline does not say what a transfer carries, so each cure states its condition.
  std::optional<Finding> slow_transfers() const {
    const double kept = speedup_of(&Lengths::without_repeats);
    const double overlapped = speedup_of(&Lengths::pipelined);
    const bool overlap_helps =
        transfers_after_a_launch >= kFewestOccurrences &&
        overlapped >= kLeastFurtherSpeedup * speedup_of(&Lengths::without_waits);
    const std::string overlap =
        "the pieces of work are independent, give writes, kernels and reads a queue each, and "
        "join them by events";
    const double never_waiting_ns = lengths().without_waits;
    const bool repeats_matter =
        never_waiting_ns >= kLeastFurtherSpeedup * (never_waiting_ns - repeats.time_ns());
    if (repeats.count() >= kFewestOccurrences && repeats_matter && kept >= kLeastSpeedup) {
      return finding(
          "transfers", kept,
          fmt::format("{}, of {} in all, repeat an earlier one's direction and size: {}.",
                      counted(repeats.count(), "transfer"), duration(repeats.time_ns()),
                      repeats.costliest()),
          "If the host does not need to see or change the data, keep it on the card: write it "
          "once, and read it once." +
              (overlap_helps
                   ? fmt::format(" If it does, but {} ({}).", overlap, support::ratio(overlapped))
                   : ""));
    }
    if (!overlap_helps) return std::nullopt;
    return finding("transfers", overlapped,
                   fmt::format("Kernels take turns with {}, of {} in all: {}.",
                               counted(transfers.count(), "transfer"),
                               duration(transfers.time_ns()), transfers.costliest()),
                   "If " + overlap + ".");
  }

  std::map<std::uint64_t, DriverCosts> costs_by_device;
  double clock_mhz = 0;  // Of the first device, for a finding's cycles.
  Process process;
  Lengths of_earlier_processes;
  Tally waits;  // The idle time after each command.
  Tally transfers;
  Tally repeats;
  std::uint64_t transfers_after_a_launch = 0;
};

TimelineStudy::TimelineStudy() : state_(std::make_unique<State>()) {}
TimelineStudy::~TimelineStudy() = default;

void TimelineStudy::add(const Command& command, const Device& device) {
  if (state_->costs_by_device.empty())
    state_->clock_mhz = device.sustained_mhz.value_or(device.boost_mhz);
  const auto [costs, is_new] = state_->costs_by_device.try_emplace(command.device_index);
  if (is_new) costs->second = DriverCosts::of(device);
  state_->add(command, costs->second);
}

TimeSplit TimelineStudy::time_split() const {
  const Lengths all = state_->lengths();
  return {.kernel_ns = all.in_kernels,
          .transfer_ns = all.busy - std::min(all.busy, all.in_kernels),
          .idle_ns = all.run - all.busy};
}

std::vector<Finding> TimelineStudy::findings() const {
  std::vector<Finding> found;
  for (const auto& each : {state_->launch_gaps(), state_->slow_transfers()}) {
    if (each) found.push_back(*each);
  }
  return support::largest_first(std::move(found),
                                [](const Finding& each) { return each.speedup.value_or(1); });
}

}  // namespace clscope::results
