#include "sim/analysis/traffic.h"

#include <map>

namespace clscope::sim::analysis {
namespace {

using program::AccessKind;

// One op's tally, extended to the whole launch.
struct ScaledTally {
  const MemoryTally& tally;
  double scale;

  std::uint64_t whole(std::uint64_t count) const { return std::llround(count * scale); }
  bool is_in_lds() const { return tally.busy[Component::lds] != 0; }

  template <class Id, std::size_t N>
  void add_whole(const Counts<Id, N>& counts, Counts<Id, N>& total) const {
    for (std::size_t i = 0; i < N; ++i) {
      if (counts.values[i] != 0) total.values[i] += whole(counts.values[i]);
    }
  }
};

void count_lanes(const TimedOp& op, const ScaledTally& scaled, Counters& counters,
                 LevelBytes& passed) {
  const MemoryTally& tally = scaled.tally;
  if (scaled.is_in_lds()) {
    counters[Counter::lds_clocks] += scaled.whole(tally.cost);
    counters[Counter::lds_conflict_clocks] += scaled.whole(tally.cost - tally.ideal_cost);
    passed[Level::lds] += scaled.whole(tally.bytes);
  } else if (op.kind != TimedOp::Kind::lds) {  // Which would be an access of the GDS.
    counters[Counter::requested_bytes] += scaled.whole(tally.bytes);
    counters[Counter::memory_requests] += scaled.whole(tally.cost);
    if (op.memory->kind == AccessKind::atomic)
      counters[Counter::atomic_operations] += scaled.whole(tally.lanes);
    if (tally.is_scratch) counters[Counter::scratch_bytes] += scaled.whole(tally.bytes);
  }
}

struct ObjectTraffic {
  results::Traffic record;
  LevelBytes served;
};

void add_to_object(AccessKind kind, const ScaledTally& scaled, const timing::ObjectTally& part,
                   ObjectTraffic& traffic) {
  results::Traffic& object = traffic.record;
  const std::uint64_t bytes = scaled.whole(part.bytes);
  (kind == AccessKind::load    ? object.reads
   : kind == AccessKind::store ? object.writes
                               : object.atomics) += scaled.whole(part.lanes);
  if (kind != AccessKind::store) object.read_bytes += bytes;
  if (kind != AccessKind::load) object.written_bytes += bytes;
  const ScaledTally share{scaled.tally, scaled.scale * part.bytes / scaled.tally.bytes};
  share.add_whole(scaled.tally.served, traffic.served);
  if (scaled.is_in_lds() && kind != AccessKind::store) traffic.served[Level::lds] += bytes;
}

// The levels that the card has, and host memory if the launch used it.
results::Named<results::LevelUse> levels_of(const arch::Device& device, const LevelBytes& passed,
                                            const Counters& counters) {
  results::Named<results::LevelUse> levels;
  const auto add_memory = [&](bool is_present, Level level) {
    if (is_present) levels.emplace_back(name_of(level), results::LevelUse{passed[level]});
  };
  const auto add_cache = [&](const arch::Cache& cache, Level level, Counter hits, Counter misses) {
    if (cache.size_kib > 0)
      levels.emplace_back(name_of(level),
                          results::LevelUse{passed[level], counters[hits], counters[misses]});
  };
  using enum Counter;
  add_memory(device.lds.holds_local, Level::lds);
  add_cache(device.scalar_cache, Level::scalar_cache, scalar_cache_hits, scalar_cache_misses);
  add_cache(device.l0, Level::l0, l0_hits, l0_misses);
  add_cache(device.l1, Level::l1, l1_hits, l1_misses);
  add_cache(device.l2, Level::l2, l2_hits, l2_misses);
  add_cache(device.infinity_cache, Level::infinity_cache, infinity_cache_hits,
            infinity_cache_misses);
  add_memory(true, Level::vram);
  add_memory(passed[Level::host_memory] > 0, Level::host_memory);
  return levels;
}

// An access goes through the levels that saw any of its bytes, from the nearest to the farthest.
void add_paths(const ScaledTally& scaled, std::vector<results::PathUse>& paths) {
  const auto add = [&](std::string_view from, std::string_view to, std::uint64_t bytes) {
    auto path = std::ranges::find_if(
        paths, [&](const results::PathUse& each) { return each.from == from && each.to == to; });
    if (path == paths.end()) path = paths.insert(path, {std::string(from), std::string(to)});
    path->bytes += bytes;
  };
  const MemoryTally& tally = scaled.tally;
  constexpr std::string_view kRegisters = "registers";
  std::string_view from = kRegisters;
  if (scaled.is_in_lds()) add(from, name_of(Level::lds), scaled.whole(tally.bytes));
  for (std::size_t index = 0; index < tally.passed.values.size(); ++index) {
    const auto level = static_cast<Level>(index);
    const std::uint64_t bytes = scaled.whole(tally.passed[level]);
    if (bytes == 0) continue;
    // TeraScale's ways round the caches. Its atomics take the CompletePath on their way to L2.
    const bool is_complete = tally.busy[Component::complete_path] > 0;
    if (from == kRegisters && (level == Level::vram || is_complete)) {
      from = describe(is_complete ? Component::complete_path : Component::fast_path).name;
      add(kRegisters, from, bytes);
    }
    add(from, name_of(level), bytes);
    if (level < Level::vram) from = name_of(level);
  }
}

}  // namespace

void add_traffic(const Profile& profile, LaunchTiming& result, Counters& counters) {
  std::map<std::uint32_t, ObjectTraffic> objects;
  LevelBytes passed;
  if (result.details) result.details->paths.emplace();
  for (const TimedOp& op : profile.code.ops) {
    if (op.memory == nullptr) continue;
    const MemoryTally& tally = profile.memory_tally_of(op);
    const ScaledTally scaled{tally, profile.scale_of(op)};
    scaled.add_whole(tally.counters, counters);
    scaled.add_whole(tally.passed, passed);
    if (result.details) add_paths(scaled, *result.details->paths);
    if (tally.lanes == 0) continue;
    count_lanes(op, scaled, counters, passed);
    for (const timing::ObjectTally& part : profile.launch.tally.objects[op.memory_index])
      add_to_object(op.memory->kind, scaled, part, objects[part.object]);
  }
  for (auto& [id, traffic] : objects) {
    results::Traffic& record = result.traffic.emplace_back(std::move(traffic.record));
    record.name =
        id == program::kNone ? "(spills and unknown pointers)" : profile.launch.name_of(id);
    record.served = traffic.served.named();
    if (id != program::kNone) record.object = id;
  }
  result.levels = levels_of(profile.device, passed, counters);
}

}  // namespace clscope::sim::analysis
