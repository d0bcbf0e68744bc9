#include "sim/timing/explain.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "sim/timing/findings.h"

namespace clscope::sim::timing {
namespace {

using program::AccessKind;
using program::Unit;

// Rounds a series of amounts so that their sum is rounded too.
class Rounder {
 public:
  explicit Rounder(std::uint64_t total) : total_(total) {}
  std::uint64_t take(double amount) {
    sum_ += amount;
    const std::uint64_t before = given_;
    given_ = std::clamp<std::uint64_t>(std::llround(sum_), before, total_);
    return given_ - before;
  }
  std::uint64_t left() const { return total_ - given_; }

 private:
  std::uint64_t total_;
  std::uint64_t given_ = 0;
  double sum_ = 0;
};

void add_lines(const Profile& profile, LaunchTiming& timing) {
  struct Line {
    CauseShares causes{};
    std::uint64_t instructions = 0;
    double lanes = 0;
    double weight = 0;
  };
  std::map<std::uint32_t, Line> lines = {{0, {profile.of_no_instruction}}};
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = profile.run.code->instructions[i];
    const BlockCount& visits = profile.visits_of(each);
    if (visits.waves == 0) continue;
    const auto charge = [&](std::uint32_t number, double part) {
      Line& line = lines[number];
      for (std::size_t cause = 0; cause < kCauses.size(); ++cause)
        line.causes[cause] += part * profile.instructions[i][cause];
      line.lanes += part * visits.lanes;
      line.weight += part * visits.waves * profile.device.wave_size;
    };
    const program::MachineInstruction& machine = *each.machine;
    lines[machine.line].instructions += visits.waves;
    if (machine.slots.empty()) charge(machine.line, 1);
    for (const program::VliwSlot& slot : machine.slots)
      charge(slot.line, 1.0 / machine.slots.size());
  }
  // A bundle's waits for LDS belong to the slots that access it, not to all of them.
  for (const Step& step : profile.run.code->steps) {
    if (step.kind != Step::Kind::lds) continue;
    const std::vector<program::VliwSlot>& slots =
        profile.run.code->instructions[step.instruction].machine->slots;
    for (const bool contended : {false, true}) {
      const double part =
          profile.cycles_of(step, contended) / std::max<std::size_t>(slots.size(), 1);
      const auto cause = static_cast<std::size_t>(cause_of(step, contended));
      for (std::size_t i = 0; part > 0 && i < slots.size(); ++i) {
        lines[slots[i].line].causes[cause] -= part;
        lines[step.line].causes[cause] += part;
      }
    }
  }
  Rounder rounder(timing.cycles);
  for (const auto& [number, line] : lines) {
    LineCycles entry{.line = number,
                     .wave_instructions = line.instructions,
                     .active_lanes = line.weight > 0 ? line.lanes / line.weight : 0};
    for (std::size_t cause = 0; cause < kCauses.size(); ++cause) {
      entry.causes.values[cause] = rounder.take(line.causes[cause]);
      entry.cycles += entry.causes.values[cause];
      timing.causes.values[cause] += entry.causes.values[cause];
    }
    timing.lines.push_back(entry);
  }
  timing.lines[0].cycles += rounder.left();
  timing.lines[0].causes[Cause::launch] += rounder.left();
  timing.causes[Cause::launch] += rounder.left();
}

void count_instruction(const program::MachineInstruction& machine, const BlockCount& visits,
                       Counters& counters) {
  const auto add = [&](Counter counter, std::uint64_t times = 1) {
    counters[counter] += times * visits.waves;
  };
  switch (machine.unit) {
    case Unit::vector_alu:
      add(Counter::vector_alu_instructions);
      counters[Counter::active_lanes] += visits.lanes;
      if (machine.alu == program::AluClass::transcendental) add(Counter::transcendental_operations);
      break;
    case Unit::scalar_alu: add(Counter::scalar_alu_instructions); break;
    case Unit::scalar_memory: add(Counter::scalar_memory_instructions); break;
    case Unit::texture: add(Counter::texture_instructions); [[fallthrough]];
    case Unit::vector_memory: add(Counter::vector_memory_instructions); break;
    case Unit::lds: add(Counter::lds_instructions); break;
    case Unit::branch: add(Counter::branch_instructions); break;
    case Unit::barrier: add(Counter::barriers); break;
    default: break;
  }
  if (machine.opens_clause != program::Clause::none) add(Counter::clauses);
  if (machine.memory.path == program::MemoryPath::complete) add(Counter::complete_path_accesses);
  for (const program::VliwSlot& slot : machine.slots) {
    add(Counter::vliw_operations);
    if (slot.slot >= 4) add(Counter::transcendental_operations);
    if (slot.memory.source != program::AddressSource::none) add(Counter::lds_instructions);
  }
}

void add_instructions(const Profile& profile, LaunchTiming& timing) {
  const Run& run = profile.run;
  Rounder rounder(timing.cycles);
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = run.code->instructions[i];
    const BlockCount& visits = profile.visits_of(each);
    timing.wave_instructions += visits.waves;
    count_instruction(*each.machine, visits, timing.counters);
    if (!run.options.details || visits.waves == 0) continue;
    const CauseShares& causes = profile.instructions[i];
    timing.instructions.push_back(
        {each.machine->position, visits.waves,
         rounder.take(std::accumulate(causes.begin(), causes.end(), 0.0)),
         static_cast<Cause>(std::ranges::max_element(causes) - causes.begin())});
  }
  std::ranges::sort(timing.instructions, {}, &InstructionCycles::position);
  for (std::size_t block = 0; block < run.code->blocks.size(); ++block) {
    timing.flops += 1.0 * run.code->blocks[block].flops * profile.extent.blocks[block].lanes;
  }
}

template <class Id, std::size_t N>
void add_scaled(Counts<Id, N>& total, const Counts<Id, N>& more, double scale) {
  for (std::size_t i = 0; i < N; ++i) {
    if (more.values[i] != 0) total.values[i] += std::llround(more.values[i] * scale);
  }
}

void add_traffic(const Profile& profile, LaunchTiming& timing) {
  std::map<std::uint32_t, ObjectTraffic> objects;
  LevelBytes passed;
  Counters& counters = timing.counters;
  for (const Step& step : profile.run.code->steps) {
    if (step.memory == nullptr) continue;
    const MemoryTally& tally = profile.run.memory[step.memory_index];
    const double scale = profile.scale_of(step);
    const auto whole = [&](std::uint64_t count) -> std::uint64_t {
      return std::llround(count * scale);
    };
    add_scaled(counters, tally.counters, scale);
    add_scaled(passed, tally.passed, scale);
    if (tally.lanes == 0) continue;
    const AccessKind kind = step.memory->kind;
    const bool in_lds = tally.busy[Part::lds] != 0;
    if (in_lds) {
      counters[Counter::lds_clocks] += whole(tally.cost);
      counters[Counter::lds_conflict_clocks] += whole(tally.cost - tally.ideal_cost);
      passed[Level::lds] += whole(tally.bytes);
    } else if (step.kind != Step::Kind::lds) {
      counters[Counter::requested_bytes] += whole(tally.bytes);
      counters[Counter::memory_requests] += whole(tally.cost);
      if (kind == AccessKind::atomic) counters[Counter::atomic_operations] += whole(tally.lanes);
      if (tally.is_scratch) counters[Counter::scratch_bytes] += whole(tally.bytes);
    }
    if (step.memory->source != program::AddressSource::spill && step.operand == program::kNone)
      continue;
    ObjectTraffic& object = objects[tally.object];
    (kind == AccessKind::load    ? object.reads
     : kind == AccessKind::store ? object.writes
                                 : object.atomics) += whole(tally.lanes);
    if (kind != AccessKind::store) object.read_bytes += whole(tally.bytes);
    if (kind != AccessKind::load) object.written_bytes += whole(tally.bytes);
    add_scaled(object.served, tally.served, scale);
    if (in_lds && kind != AccessKind::store) object.served[Level::lds] += whole(tally.bytes);
  }
  for (auto& [id, object] : objects) {
    object.object = id;
    object.name = id == program::kNone ? "(spills and unknown pointers)" : profile.run.name_of(id);
    timing.objects.push_back(std::move(object));
  }
  const auto add_level = [&](bool present, Level level,
                             std::optional<Counter> hits = std::nullopt) {
    if (!present) return;
    const auto misses = static_cast<Counter>(static_cast<int>(hits.value_or(Counter{})) + 1);
    timing.levels.push_back(
        {level, passed[level], hits ? counters[*hits] : 0, hits ? counters[misses] : 0});
  };
  const arch::Device& device = profile.device;
  add_level(device.lds.holds_local, Level::lds);
  add_level(true, Level::scalar_cache, Counter::scalar_cache_hits);
  add_level(device.l0.size_kib > 0, Level::l0, Counter::l0_hits);
  add_level(device.l1.size_kib > 0, Level::l1, Counter::l1_hits);
  add_level(true, Level::l2, Counter::l2_hits);
  add_level(device.infinity_cache.size_kib > 0, Level::infinity_cache,
            Counter::infinity_cache_hits);
  add_level(true, Level::vram);
  add_level(passed[Level::host_memory] > 0, Level::host_memory);
}

void add_bound(const Profile& profile, LaunchTiming& timing) {
  constexpr double kSaturated = 0.6;
  const double fixed = 1.0 * (profile.run.first_dispatch - profile.run.start) / kClock /
                       std::max<std::uint64_t>(timing.cycles, 1);
  const auto bound = [&](std::string_view name, std::string reason) {
    timing.bound_by = name;
    timing.bound_reason = std::move(reason);
  };
  if (fixed >= 0.5)
    return bound("launch",
                 fmt::format("The fixed cost of a launch is {:.0f}% of the time.", 100 * fixed));
  const std::size_t busiest =
      std::ranges::max_element(profile.part_shares) - profile.part_shares.begin();
  const double share = profile.part_shares[busiest];
  if (share / (1 - fixed) >= kSaturated) {
    return bound(kParts[busiest].name, fmt::format("{:.0f}% of the time, {} are busy.", 100 * share,
                                                   kParts[busiest].meaning));
  }
  const auto sum = [&](std::initializer_list<Cause> causes) {
    double cycles = 0;
    for (const Cause cause : causes) cycles += timing.causes[cause];
    return cycles / timing.cycles;
  };
  const bool has_conflicts =
      std::ranges::count(timing.findings, "channel-conflicts", &Finding::kind) != 0;
  const bool is_remote =
      timing.counters[Counter::host_read_bytes] > timing.counters[Counter::vram_read_bytes];
  struct Wait {
    double share;
    std::string_view name;
    std::string_view what;
  };
  const std::array waits = {
      Wait{sum({Cause::memory_latency, Cause::scalar_memory}) +
               (has_conflicts ? 0 : sum({Cause::memory_queue})),
           "memory-latency", is_remote ? "waiting for host memory" : "waiting for memory"},
      Wait{has_conflicts ? sum({Cause::memory_queue}) : 0, "vram",
           "queueing for a few of the memory channels"},
      Wait{sum({Cause::alu, Cause::scalar, Cause::dependency, Cause::branch, Cause::clause_switch}),
           "alu-latency", "computing, too few at once to fill the ALUs"},
      Wait{sum({Cause::lds, Cause::bank_conflict}), "lds-latency", "waiting for LDS"},
      Wait{sum({Cause::atomic}), "atomics", "waiting for atomics"},
      Wait{sum({Cause::barrier}), "barrier", "waiting at barriers"}};
  const Wait& longest = *std::ranges::max_element(waits, {}, &Wait::share);
  bound(longest.name, fmt::format("No unit is saturated: waves spend {:.0f}% of the time {}.",
                                  100 * longest.share, longest.what));
}

}  // namespace

LaunchTiming explain(const Profile& profile) {
  const Run& run = profile.run;
  const arch::Device& device = profile.device;
  const std::uint64_t groups = run.execution.group_count();
  LaunchTiming timing{.cycles = profile.cycles,
                      .time_ns = 1e3 * profile.cycles / device.clock_mhz,
                      .occupancy = run.occupancy};
  if (run.sampler.is_sampling()) timing.simulated_fraction = 1.0 * run.groups / groups;
  const Tick running = profile.cycles * kClock - (run.first_dispatch - run.start);
  timing.mean_waves_per_cu =
      profile.extent.wave_ticks / std::max<Tick>(running, 1) / device.compute_units;
  timing.counters[Counter::groups] = run.sampler.is_sampling() ? groups : run.groups;
  timing.counters[Counter::waves] = profile.extent.waves;
  add_lines(profile, timing);
  add_instructions(profile, timing);
  add_traffic(profile, timing);
  for (std::size_t part = 0; part < kParts.size(); ++part) {
    if (profile.part_shares[part] > 0)
      timing.units.push_back({std::string(kParts[part].name), profile.part_shares[part]});
  }
  timing.findings = find_problems(profile, timing);
  add_bound(profile, timing);
  std::ranges::copy_if(run.samples, std::back_inserter(timing.accesses),
                       [](const AccessSample& sample) { return sample.cost > 0; });
  timing.waves = run.spans;
  timing.compute_units = run.unit_uses;
  return timing;
}

}  // namespace clscope::sim::timing
