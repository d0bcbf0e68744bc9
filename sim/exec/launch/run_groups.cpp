// Deals a launch's groups out to the host's threads.
#include <algorithm>
#include <list>
#include <optional>

#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/execution_state.h"
#include "sim/exec/launch/host.h"
#include "sim/exec/launch/thread_pool.h"
#include "sim/exec/memory/access_log.h"

namespace clscope::sim {
namespace {

constexpr std::uint32_t kTurnsPerLook = 32;
constexpr std::uint64_t kMostItemsPerShare = 1 << 15;

// Hands out runs of groups, shorter towards the end so that the threads finish together.
class Dealer {
 public:
  Dealer(const Execution::State& state, unsigned threads)
      : count_(state.group_count),
        parts_(4 * threads),
        largest_(std::max<std::uint64_t>(kMostItemsPerShare / state.launch.group_items, 1)) {}

  std::pair<std::uint64_t, std::uint64_t> take() {
    const std::uint64_t left = count_ - std::min(count_, next_.load(std::memory_order_relaxed));
    const std::uint64_t size = std::clamp<std::uint64_t>(left / parts_, 1, largest_);
    const std::uint64_t first = std::min(count_, next_.fetch_add(size, std::memory_order_relaxed));
    return {first, std::min(count_, first + size)};
  }

 private:
  std::uint64_t count_;
  std::uint64_t parts_;
  std::uint64_t largest_;
  std::atomic<std::uint64_t> next_ = 0;
};

class Worker {
 public:
  Worker(Execution::State& state, const RunOptions& options, Dealer& dealer, Observer* observer)
      : state_(state),
        launch_(state.launch),
        options_(options),
        dealer_(dealer),
        tallies_(state.tallies.size()),
        residents_(may_be_freed_from_outside() ? 0 : kTurnsPerLook) {
    for (std::size_t block = 0; block < options.block_costs.size(); ++block)
      tallies_.at(block).cost = options.block_costs[block];
    const DecodedKernel& decoded = *launch_.decoded;
    const unsigned wave_size = launch_.program.wave_size;
    const bool may_pair_waves = 2 * wave_size == kLanes && !decoded.crosses_lanes && !may_wait();
    layout_ = {may_pair_waves ? kLanes : wave_size, !decoded.waves_interact, options.repeatable};
    if (observer != nullptr) {
      layout_.log = &log_.emplace();
      log_->observer = observer;
    }
  }

  void run() {
    const DefaultFloatMode float_mode(launch_.kernel.flushes_subnormals);
    if (may_wait()) {
      run_side_by_side();
    } else {
      run_in_turn();
    }
    const std::scoped_lock lock(state_.mutex);
    for (std::size_t block = 0; block < tallies_.size(); ++block) {
      state_.tallies[block].waves += tallies_[block].waves;
      state_.tallies[block].lanes += tallies_[block].lanes;
    }
  }

 private:
  struct Place {
    explicit Place(Worker& worker)
        : group(worker.launch_, worker.layout_, worker.tallies_.data()) {}
    Group group;
    Residents::Entry entry{&group};
    std::uint64_t number = 0;
  };

  bool may_wait() const { return launch_.kernel.may_wait_for_other_groups; }
  bool may_be_freed_from_outside() const {
    return may_wait() ? launch_.shares_memory_with_host : launch_.kernel.depends_on_group_order;
  }

  bool start_next(Place& place) {
    for (;; ++next_) {
      if (next_ == end_) {
        std::tie(next_, end_) = dealer_.take();
        if (next_ == end_) return false;
        skipped_ = std::ranges::lower_bound(options_.skip, next_);
        id_ = state_.id_of(next_);
      } else if (++id_[0] == launch_.groups[0]) {
        id_ = state_.id_of(next_);
      }
      if (skipped_ == options_.skip.end() || *skipped_ != next_) break;
      ++skipped_;
    }
    place.number = next_++;
    place.group.start(id_);
    ++started_;
    return true;
  }

  void finished(const Place& place) const {
    if (options_.on_group) options_.on_group(place.number, place.group.cost());
  }

  bool must_end() const {
    return state_.abandoned.load(std::memory_order_relaxed) || launch_.is_stopped();
  }

  bool goes_on(Place& place) {
    const bool is_stuck = residents_.after_turn(place.entry);
    if (!is_stuck && !must_end()) return true;
    if (!state_.abandon()) return false;
    if (is_stuck) {
      residents_.report_deadlock(may_wait() ? state_.group_count - options_.skip.size() - started_
                                            : 0);
    } else {
      residents_.report_stop();
    }
    return false;
  }

  void run_in_turn() {
    Place place(*this);
    residents_.add(place.entry);
    while (start_next(place)) {
      place.entry = {&place.group};
      if (!goes_on(place)) return;
      while (!place.group.run()) {
        if (!goes_on(place)) return;
      }
      finished(place);
    }
  }

  // A group is started only while those already started are waiting, up to what the card holds.
  void run_side_by_side() {
    std::list<Place> running;
    std::list<Place> spare;
    for (bool has_more = true; has_more || !running.empty();) {
      for (std::size_t wanted = std::max<std::size_t>(running.size(), 1); wanted > 0; --wanted) {
        if (!has_more || running.size() >= std::max<std::uint64_t>(options_.resident_groups, 1))
          break;
        if (spare.empty()) spare.emplace_back(*this);
        has_more = start_next(spare.front());
        if (!has_more) break;
        residents_.add(spare.front().entry);
        running.splice(running.end(), spare, spare.begin());
      }
      for (auto place = running.begin(); place != running.end();) {
        if (!goes_on(*place)) return;
        const auto current = place++;
        if (!current->group.run()) continue;
        finished(*current);
        residents_.remove(current->entry);
        spare.splice(spare.begin(), running, current);
      }
    }
  }

  Execution::State& state_;
  LaunchState& launch_;
  const RunOptions& options_;
  Dealer& dealer_;
  std::vector<BlockTally> tallies_;
  Residents residents_;
  Group::Layout layout_;
  std::optional<AccessLog> log_;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t started_ = 0;
  Group::Id id_{};
  std::span<const std::uint64_t>::iterator skipped_;
};

}  // namespace

void run_groups(Execution::State& state, const RunOptions& options, Observer* observer) {
  const LaunchState& launch = state.launch;
  if (state.group_count <= options.skip.size()) return;
  const bool in_order = launch.kernel.may_wait_for_other_groups ||
                        (options.repeatable && launch.kernel.depends_on_group_order);
  std::uint64_t threads = in_order ? 1 : state.group_count - options.skip.size();
  if (threads > 1)
    threads = std::min<std::uint64_t>(
        threads, launch.launch.host_threads != 0 ? launch.launch.host_threads : host_cores());
  Dealer dealer(state, threads);
  run_on_threads(threads, [&] { Worker(state, options, dealer, observer).run(); });
}

}  // namespace clscope::sim
