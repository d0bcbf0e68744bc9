#include "sim/advice/group_probe.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "sim/exec/launch/execution.h"

namespace clscope::sim::advice {
namespace {

constexpr std::uint64_t kMostProbeWork = 1 << 19;  // Blocks, and dwords that lanes access.

class GroupWatcher {
 public:
  explicit GroupWatcher(const program::WaveCode& code) : code_(code) {}

  void pass_barrier() { use_.phases.emplace_back(); }
  void watch(const BlockVisit& visit) {
    ++work_;
    use_.phases.back().blocks.insert(visit.block);
    use_.phases.back().last = visit.block;
    for (const AccessRecord& access : visit.accesses) {
      if (access.space != program::Space::private_) watch(access);
    }
  }
  bool has_seen_enough() const { return work_ >= kMostProbeWork; }
  GroupUse finish(bool has_finished) {
    use_.local_bytes = 4 * local_words_.size();
    use_.has_finished = has_finished;
    return use_;
  }

 private:
  void watch(const AccessRecord& access) {
    std::vector<std::uint64_t> addresses;
    for (std::uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
      for (unsigned at = 0; at < access.bytes; at += 4)
        addresses.push_back(access.address(std::countr_zero(lanes)) + at);
    }
    work_ += addresses.size();
    if (access.space == program::Space::local) {
      if (code_.accesses[access.access].kind == program::AccessKind::store)
        use_.phases.back().local_stores += std::popcount(access.lanes);
      for (const std::uint64_t address : addresses) local_words_.insert(address / 4);
      return;
    }
    GroupUse::Object& object = use_.objects[access.object];
    object.all += addresses.size();
    std::ranges::sort(addresses);
    addresses.erase(std::ranges::unique(addresses).begin(), addresses.end());
    object.distinct_in_waves += addresses.size();
    for (const std::uint64_t address : addresses)
      object.distinct += addresses_.insert(address).second ? 1 : 0;
  }

  const program::WaveCode& code_;
  GroupUse use_;
  std::unordered_set<std::uint64_t> addresses_;
  std::unordered_set<std::uint64_t> local_words_;
  std::uint64_t work_ = 0;
};

}  // namespace

// The waves take turns, a block at a time, so that they are equally far when the watch ends.
GroupUse probe_group(const Launch& launch) {
  enum class State : std::uint8_t { running, at_barrier, finished };
  Execution execution(launch);
  const std::unique_ptr<GroupRun> group = execution.start_group(execution.group_count() / 2);
  std::vector<State> waves(group->wave_count());
  GroupWatcher watcher(execution.kernel().code);
  while (std::ranges::count(waves, State::finished) < std::ssize(waves)) {
    if (std::ranges::count(waves, State::running) == 0) {
      std::ranges::replace(waves, State::at_barrier, State::running);
      watcher.pass_barrier();
    }
    for (unsigned wave = 0; wave < waves.size(); ++wave) {
      if (waves[wave] != State::running) continue;
      if (watcher.has_seen_enough() || execution.abandoned()) return watcher.finish(false);
      const BlockVisit& visit = group->step(wave);
      watcher.watch(visit);
      if (visit.next == program::kNone) {
        waves[wave] = State::finished;
      } else if (execution.kernel().code.blocks[visit.block].exit == program::Exit::barrier) {
        waves[wave] = State::at_barrier;
      }
    }
  }
  return watcher.finish(true);
}

}  // namespace clscope::sim::advice
