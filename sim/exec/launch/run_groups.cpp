// Runs a launch's work-groups at full speed, shared out among the host's threads.
#include <algorithm>
#include <list>
#include <optional>
#include <utility>

#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/execution_state.h"
#include "sim/exec/launch/full_speed_code.h"
#include "sim/exec/launch/thread_pool.h"
#include "sim/exec/memory/access_log.h"
#include "support/host.h"

namespace clscope::sim {
namespace {

constexpr std::uint32_t kTurnsPerLook = 32;
constexpr std::uint64_t kMostItemsPerShare = 1 << 15;

// Hands out ranges of group numbers, shorter towards the end so that the threads finish together.
class GroupQueue {
 public:
  GroupQueue(const Execution::State& state, unsigned threads, unsigned least)
      : count_(state.group_count),
        least_(least),
        threads_(threads),
        largest_(std::max<std::uint64_t>(kMostItemsPerShare / state.launch.group_items, least)) {}

  unsigned threads() const { return threads_; }
  std::uint64_t left() const {
    return count_ - std::min(count_, next_.load(std::memory_order_relaxed));
  }

  std::pair<std::uint64_t, std::uint64_t> take() {
    const std::uint64_t size =
        std::clamp<std::uint64_t>(left() / 4 / threads_ / least_ * least_, least_, largest_);
    const std::uint64_t first = std::min(count_, next_.fetch_add(size, std::memory_order_relaxed));
    return {first, std::min(count_, first + size)};
  }

 private:
  std::uint64_t count_;
  std::uint64_t least_;
  unsigned threads_;
  std::uint64_t largest_;
  std::atomic<std::uint64_t> next_ = 0;
};

// What one host thread does: it takes groups from the queue and runs them.
class Worker {
 public:
  Worker(Execution::State& state, const RunOptions& options, const FullSpeedCode& code,
         GroupQueue& queue, Observer* observer)
      : state_(state),
        launch_(state.launch),
        options_(options),
        code_(code),
        warmer_(code, queue.threads()),
        queue_(queue),
        tallies_(state.tallies.size()),
        deadlocks_(may_be_freed_from_outside() ? 0 : kTurnsPerLook) {
    layout_ = {code.lanes, !code.interpreted->waves_interact, options.repeatable};
    if (observer != nullptr) {
      layout_.log = &log_.emplace();
      log_->observer = observer;
    }
  }

  void run() {
    const DefaultFloatMode float_mode(launch_.kernel.flushes_subnormals);
    if (may_wait()) {
      layout_.code = code_.best();
      run_side_by_side();
    } else {
      while (run_in_turn()) {
      }
    }
    warmer_.count_time(started_, 0);
    const std::scoped_lock lock(state_.mutex);
    for (std::size_t block = 0; block < tallies_.size(); ++block) {
      state_.tallies[block].waves += tallies_[block].waves;
      state_.tallies[block].lanes += tallies_[block].lanes;
    }
    state_.costly_groups.insert(state_.costly_groups.end(), costly_.begin(), costly_.end());
  }

 private:
  struct ResidentGroup {
    explicit ResidentGroup(Worker& worker)
        : group(worker.launch_, worker.layout_, worker.tallies_.data()) {}
    Group group;
    DeadlockDetector::Entry entry{&group};
  };

  bool may_wait() const { return launch_.kernel.may_wait_for_other_groups; }
  // Whether the host, or a group on another thread, may end a wait that looks like a deadlock here.
  bool may_be_freed_from_outside() const {
    return may_wait() ? launch_.shares_memory_with_host : launch_.kernel.depends_on_group_order;
  }

  bool start_next(ResidentGroup& resident) {
    for (;; ++next_) {
      if (next_ == end_) {
        std::tie(next_, end_) = queue_.take();
        if (next_ == end_) return false;
        skipped_ = std::ranges::lower_bound(options_.skip, next_);
        id_ = state_.id_of(next_);
      } else if (++id_[0] == launch_.groups[0]) {
        id_ = state_.id_of(next_);
      }
      if (skipped_ == options_.skip.end() || *skipped_ != next_) break;
      ++skipped_;
    }
    std::uint64_t count = 1;
    if (code_.groups_per_wave > 1) {
      const std::uint64_t end = skipped_ != options_.skip.end() ? std::min(end_, *skipped_) : end_;
      count =
          std::min<std::uint64_t>({code_.groups_per_wave, end - next_, launch_.groups[0] - id_[0]});
    }
    resident.group.start(id_, count);
    id_[0] += count - 1;
    next_ += count;
    started_ += count;
    return true;
  }

  std::uint64_t groups_left() const { return queue_.left() + end_ - next_; }

  bool must_end() const {
    return state_.abandoned.load(std::memory_order_relaxed) || launch_.is_stopped();
  }

  // False once the launch is deadlocked or stopped. The first thread to notice reports why.
  bool goes_on(ResidentGroup& resident) {
    if (warmer_.is_due()) warmer_.count_time(started_, groups_left());
    const bool is_stuck = deadlocks_.after_turn(resident.entry);
    if (!is_stuck && !must_end()) return true;
    if (!state_.abandon()) return false;
    if (is_stuck) {
      deadlocks_.report_deadlock(may_wait() ? state_.group_count - options_.skip.size() - started_
                                            : 0);
    } else {
      deadlocks_.report_stop();
    }
    return false;
  }

  // Returns true if it stopped early, because there is now host code for the groups that are left.
  bool run_in_turn() {
    layout_.code = code_.best();
    ResidentGroup resident(*this);
    deadlocks_.add(resident.entry);
    while (layout_.code == code_.best()) {
      if (!start_next(resident)) return false;
      resident.entry = {&resident.group};
      do {
        if (!goes_on(resident)) return false;
      } while (!resident.group.run());
      if (!options_.block_costs.empty()) note_cost(next_ - 1);
    }
    deadlocks_.remove(resident.entry);
    return true;
  }

  // Of the group that has just ended.
  void note_cost(std::uint64_t group) {
    std::uint64_t so_far = 0;
    for (std::size_t block = 0; block < tallies_.size(); ++block)
      so_far += tallies_[block].waves * options_.block_costs[block];
    const std::uint64_t cost = so_far - std::exchange(cost_so_far_, so_far);
    if (cost > options_.costly) costly_.push_back({group, cost});
  }

  // For groups that may wait for each other, which must all take turns on this one thread.
  // A group is started only while those already started are waiting, up to what the card holds.
  void run_side_by_side() {
    std::list<ResidentGroup> running;
    std::list<ResidentGroup> spare;
    for (bool has_more = true; has_more || !running.empty();) {
      for (std::size_t wanted = std::max<std::size_t>(running.size(), 1); wanted > 0; --wanted) {
        if (!has_more || running.size() >= std::max<std::uint64_t>(options_.resident_groups, 1))
          break;
        if (spare.empty()) spare.emplace_back(*this);
        has_more = start_next(spare.front());
        if (!has_more) break;
        deadlocks_.add(spare.front().entry);
        running.splice(running.end(), spare, spare.begin());
      }
      for (auto resident = running.begin(); resident != running.end();) {
        if (!goes_on(*resident)) return;
        const auto current = resident++;
        if (!current->group.run()) continue;
        deadlocks_.remove(current->entry);
        spare.splice(spare.begin(), running, current);
      }
    }
  }

  Execution::State& state_;
  LaunchState& launch_;
  const RunOptions& options_;
  const FullSpeedCode& code_;
  Warmer warmer_;
  GroupQueue& queue_;
  std::vector<BlockTally> tallies_;
  std::uint64_t cost_so_far_ = 0;
  std::vector<GroupCost> costly_;
  DeadlockDetector deadlocks_;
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
    threads = std::min<std::uint64_t>(threads, launch.launch.host_threads != 0
                                                   ? launch.launch.host_threads
                                                   : support::host_cores());
  const FullSpeedCode code(launch, options, observer != nullptr);
  GroupQueue queue(state, threads, code.groups_per_wave);
  run_on_threads(threads, [&] { Worker(state, options, code, queue, observer).run(); });
}

}  // namespace clscope::sim
