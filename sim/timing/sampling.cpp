#include "sim/timing/sampling.h"

#include "sim/timing/dispatcher.h"
#include "sim/timing/memory_system.h"
#include "sim/timing/run.h"

namespace clscope::sim::timing {
namespace {

// How much is timed at least: wave instructions and memory requests, rounds of groups, and one
// group in so many.
struct Effort {
  double work;
  std::uint64_t rounds;
  std::uint64_t one_in;
  std::uint64_t most_stretches;
  double most_settling_work = 2e7;
};
constexpr Effort kEven{1e6, 10, 12, 4};
constexpr Effort kUneven{3e7, 64, 6, 1024};
constexpr Effort kEvenEstimate{4e5, 3, UINT64_MAX, 4, 4e6};
constexpr Effort kUnevenEstimate{4e6, 12, UINT64_MAX, 256};
constexpr std::uint64_t kMostGroups = 1 << 20;
constexpr double kLongRoundWork = 1.5e6;  // An estimate makes do with one such round.
constexpr double kPartialLinesBytes = 1024;
constexpr std::uint64_t kLongWaveInstructions = 2500;
constexpr std::uint64_t kManyRounds = 12;
constexpr double kSaturated = 0.9;
constexpr std::uint64_t kRowsTogether = 24;
constexpr std::uint64_t kMostProbes = 1024;
constexpr double kEvenSpread = 0.1;  // The standard deviation of groups' work, over its mean.

// Groups of equal length end together, so a stretch of just one round could be dispatched at once.
std::uint64_t least_stretch(std::uint64_t round) { return round + round / 8 + 1; }

// Runs a group without timing it, and gives its wave instructions.
std::uint64_t probe(Run& launch, std::uint64_t group, std::vector<BlockCount>& blocks) {
  Execution& execution = launch.execution;
  std::uint64_t instructions = 0;
  const std::unique_ptr<GroupRun> run = execution.start_group(group);
  std::vector<bool> finished(run->wave_count());
  for (unsigned left = finished.size(); left > 0;) {
    for (unsigned wave = 0; wave < finished.size(); ++wave) {
      for (bool at_barrier = false; !finished[wave] && !at_barrier;) {
        if (execution.abandoned()) return instructions;
        const BlockVisit& visit = run->step(wave);
        instructions += launch.code->blocks[visit.block].instructions;
        ++blocks[visit.block].waves;
        blocks[visit.block].lanes += std::popcount(visit.lanes);
        at_barrier = execution.kernel().code.blocks[visit.block].exit == program::Exit::barrier;
        finished[wave] = visit.next == program::kNone;
        left -= finished[wave] ? 1 : 0;
      }
    }
  }
  return instructions;
}

}  // namespace

Sampler::Sampler(const arch::Device& device, Run& run)
    : run_(run),
      simds_(device.compute_units * device.simd.per_cu),
      total_(run.execution.group_count()),
      round_(run.occupancy.resident_groups),
      row_(std::max<std::uint64_t>(run.launch.global_size[0] / run.launch.group_size[0], 1)),
      checkpoint_(run.options.sampling && !run.kernel().may_wait_for_other_groups
                      ? round_ + round_ / 4
                      : UINT64_MAX) {
  if (total_ > 0) stretches_.push_back({0, total_});
}

Sampler::Snapshot Sampler::snapshot(Tick now, const Dispatcher& dispatcher) const {
  run_.add_resident_waves(now, 0);
  Snapshot taken{now, run_.wave_ticks, run_.steps};
  // A wave that is queueing has not yet been charged for it.
  for (const Wave* wave : dispatcher.waves_of(run_)) {
    taken.steps[wave->step - run_.code->steps.data()].elapsed += now - std::min(now, wave->time);
  }
  return taken;
}

Sampler::Fills Sampler::fills() const {
  Fills bytes(run_.kernel().objects.size() + 1);
  for (const MemoryTally& tally : run_.memory) {
    auto& of_object = bytes[std::min<std::size_t>(tally.object, bytes.size() - 1)];
    for (unsigned i = 0; i < kFarCaches; ++i) of_object[i] += tally.filled_bytes[i];
  }
  return bytes;
}

// A cache that is not yet full is still warming up while its misses, carried on at their present
// rate, would bring in more of a buffer than there is.
bool Sampler::caches_have_settled(MemorySystem& memory) {
  const Fills so_far = fills();
  const bool is_first = last_fills_.empty();
  last_fills_.resize(so_far.size());
  expected_fills_ = so_far;
  const double periods = 1.0 * (total_ - next_) / (next_ - last_checkpoint_);
  bool settled = !is_first;
  for (unsigned i = 0; i < kFarCaches && memory.far_cache(i) != nullptr; ++i) {
    double filled = 0;
    double expected = 0;
    double excess = 0;
    for (std::uint32_t object = 0; object < so_far.size(); ++object) {
      double& bytes = expected_fills_[object][i];
      bytes += (so_far[object][i] - last_fills_[object][i]) * periods;
      filled += so_far[object][i];
      expected += bytes;
      if (const auto range = run_.range_of(object))
        excess += std::max(0.0, bytes - 1.15 * range->bytes - kPartialLinesBytes);
    }
    settled &= filled >= 1.5 * memory.far_cache(i)->bytes() || excess <= 0.05 * expected;
  }
  last_fills_ = so_far;
  last_checkpoint_ = next_;
  return settled;
}

// Executes a few groups, scattered between the stretches, and gives their mean work. A probed group
// cannot be timed, and a hole in a stretch would break the step in which its neighbours reach DRAM.
double Sampler::probe_groups(std::uint64_t count) {
  probed_blocks_.resize(run_.blocks.size());
  std::uint64_t others = total_;
  for (const auto [first, end] : stretches_) others -= end - first;
  double sum = 0;
  double squares = 0;
  for (std::uint64_t i = 0; i < count && others >= count; ++i) {
    const auto first = static_cast<std::uint64_t>(1.0 * others * i / count);
    std::uint64_t group = first + scramble(i + 1) % (others / count);
    for (const Stretch& each : stretches_) group += each.first <= group ? each.end - each.first : 0;
    probed_.push_back(group);
    const double instructions = probe(run_, group, probed_blocks_);
    sum += instructions;
    squares += instructions * instructions;
  }
  is_uneven_ = squares * count > sum * sum * (1 + kEvenSpread * kEvenSpread);
  return sum / count;
}

void Sampler::plan(std::uint64_t wanted, std::uint64_t most_stretches) {
  is_sampling_ = true;
  stretches_ = {{0, total_}};
  if (wanted > (total_ - next_) / 2) return;
  // A stretch fills the chip, and spans several rows of groups, so that they share data as ever.
  const std::uint64_t rows =
      2 * row_ < total_ ? std::min(kRowsTogether * row_, wanted / (is_uneven_ ? 32 : 2)) : 0;
  const std::uint64_t length = std::max({wanted / most_stretches, least_stretch(round_), rows});
  const std::uint64_t count = wanted / length - 1;
  const std::uint64_t tail = total_ - length;
  const std::uint64_t stratum = (tail - next_) / std::max<std::uint64_t>(count, 1);
  const std::uint64_t room = stratum - length - 1;
  // Waves settle into a rhythm with the channels and banks, which repeat by powers of two. A jump
  // of such a length keeps the rhythm; any other can set up one that the launch never has.
  const std::uint64_t period =
      run_.options.estimate ? 1 : std::bit_floor(std::min(room / 4, length / 2) | 1);
  const auto in_step = [&](std::uint64_t first) {
    return first - (first - stretches_.back().end) % period;
  };
  stretches_ = {{0, next_ + 1}};
  for (std::uint64_t i = 0; i < count; ++i) {
    // The middle of each stratum suits a trend; moving it a little avoids a longer period.
    const std::uint64_t first =
        in_step(next_ + 1 + i * stratum + room * 3 / 8 + scramble(i + 1) % (room / 4 + 1));
    stretches_.push_back({first, first + length});
  }
  stretches_.push_back({in_step(tail), total_});
}

void Sampler::consider_sampling(MemorySystem& memory) {
  checkpoint_ = next_ + std::max(next_ / 3, round_ * 3 / 4 + 1);
  double work = run_.instructions;
  for (const MemoryTally& tally : run_.memory) work += tally.busy[Part::lds] == 0 ? tally.cost : 0;
  const auto groups_for = [&](const Effort& effort, double per_group) {
    const auto by_work = static_cast<std::uint64_t>(effort.work / std::max(per_group, 1.0));
    return std::max(effort.rounds * round_,
                    std::min(kMostGroups, std::max(by_work, total_ / effort.one_in)));
  };
  const bool estimates = run_.options.estimate;
  const Effort* effort = estimates ? &kEvenEstimate : &kEven;
  std::uint64_t wanted = groups_for(*effort, work / next_);
  const bool has_long_rounds = estimates && work / next_ * round_ > kLongRoundWork;
  if (has_long_rounds) wanted = least_stretch(round_);
  // Long waves hardly notice cold caches, so the first round can be the whole sample.
  const bool has_long_waves = has_long_rounds && total_ >= kManyRounds * round_ &&
                              run_.instructions >= kLongWaveInstructions * run_.waves;
  // Rows of groups share their edges, which the first row of a stretch has to fetch alone.
  if (!estimates && 2 * row_ < total_)
    wanted = std::max(wanted, std::min(2 * kRowsTogether * row_, total_ / 4));
  if (wanted > (total_ - next_) / 2) return;
  const bool is_settled = caches_have_settled(memory);
  if (next_ < wanted / 4 || (!is_settled && !has_long_waves && work < effort->most_settling_work))
    return;

  plan(wanted, effort->most_stretches);
  const double probed_work = probe_groups(std::clamp<std::uint64_t>(
      std::min(estimates ? wanted / (has_long_waves ? 8 : 4) : wanted, total_ / 32), 1,
      kMostProbes));
  if (is_uneven_) {
    effort = estimates ? &kUnevenEstimate : &kUneven;
    wanted =
        groups_for(*effort, probed_work * work / std::max<std::uint64_t>(run_.instructions, 1));
    plan(wanted, effort->most_stretches);
  } else if (has_long_waves) {
    stretches_ = {{0, next_ + 1}};
    steady_from_ = {run_.first_dispatch, 0, std::vector<StepTally>(run_.steps.size())};
  }
  checkpoint_ = UINT64_MAX;

  // What the launch would have pushed out before reaching it must not be there for the sample.
  for (unsigned i = 0; i < kFarCaches && memory.far_cache(i) != nullptr; ++i) {
    Cache& cache = *memory.far_cache(i);
    double expected = 0;
    for (const auto& bytes : expected_fills_) expected += bytes[i];
    cache.set_overrun(expected > 2.0 * cache.bytes());
    for (std::uint32_t object = 0; object < expected_fills_.size(); ++object) {
      const auto range = run_.range_of(object);
      if (!range || expected <= cache.bytes() || expected_fills_[object][i] < range->bytes / 2.0)
        continue;
      const auto reached = static_cast<std::uint64_t>(last_fills_[object][i]);
      if (reached < range->bytes) cache.drop({range->first + reached, range->bytes - reached});
    }
  }
}

std::uint64_t Sampler::next_group(Tick now, bool is_alone, MemorySystem& memory,
                                  const Dispatcher& dispatcher) {
  if (next_ >= checkpoint_ && is_alone) {
    consider_sampling(memory);
    if (is_sampling_ && steady_from_.steps.empty()) steady_from_ = snapshot(now, dispatcher);
  }
  const std::uint64_t group = next_;
  do {
    if (++next_ < stretches_[stretch_].end) continue;
    if (++stretch_ < stretches_.size()) next_ = stretches_[stretch_].first;
  } while (std::ranges::binary_search(probed_, next_));
  if (!has_more() && is_sampling_) steady_to_ = snapshot(now, dispatcher);
  return group;
}

// The buffers that the launch streamed through are left in the caches, as far as they fit.
void Sampler::fill_caches(MemorySystem& memory) const {
  for (unsigned i = 0; i < kFarCaches && memory.far_cache(i) != nullptr; ++i) {
    Cache& cache = *memory.far_cache(i);
    std::vector<AddressRange> streamed;
    double bytes = 0;
    for (std::uint32_t object = 0; object < expected_fills_.size(); ++object) {
      const auto range = run_.range_of(object);
      if (!range || expected_fills_[object][i] < range->bytes / 2.0) continue;
      streamed.push_back(*range);
      bytes += range->bytes;
    }
    for (const AddressRange range : streamed) {
      const auto kept =
          static_cast<std::uint64_t>(range.bytes * std::min(1.0, cache.bytes() / bytes));
      for (std::uint64_t at = range.bytes - kept; at < range.bytes; at += cache.line_bytes()) {
        cache.touch(range.first + at);
      }
    }
  }
}

// The probes stand for uneven groups better than the timed stretches do.
void Sampler::estimate_other_groups(std::vector<BlockCount>& blocks) const {
  const std::vector<BlockCount>& seen = is_uneven_ ? probed_blocks_ : run_.blocks;
  const double scale = 1.0 * (total_ - run_.groups) / (is_uneven_ ? probed_.size() : run_.groups);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].waves += std::llround(seen[i].waves * scale);
    blocks[i].lanes += std::llround(seen[i].lanes * scale);
  }
}

Tick Sampler::untimed_ticks(const Extent& extent, double& wave_ticks) const {
  double of_known = 0;
  double alu_work = 0;  // Of the other groups, and of the steady part of the sample.
  double steady_alu_work = 0;
  double known_lengths = 0;
  double unknown_lengths = 0;  // Of steps that the sample never ran.
  for (std::size_t i = 0; i < run_.steps.size(); ++i) {
    const Step& step = run_.code->steps[i];
    const double runs = step.block == program::kNone
                            ? extent.waves - run_.waves
                            : 1.0 * extent.blocks[step.block].waves - run_.blocks[step.block].waves;
    StepTally seen{steady_to_.steps[i].runs - steady_from_.steps[i].runs,
                   steady_to_.steps[i].elapsed - steady_from_.steps[i].elapsed};
    if (step.kind == Step::Kind::compute) {
      alu_work += runs * step.vector;
      steady_alu_work += 1.0 * seen.runs * step.vector;
    }
    if (seen.runs == 0) seen = run_.steps[i];
    (seen.runs == 0 ? unknown_lengths : known_lengths) += runs * step.length;
    if (seen.runs != 0) of_known += runs * seen.elapsed / seen.runs;
  }
  const double added =
      std::max(0.0, of_known * (1 + unknown_lengths / std::max(known_lengths, 1.0)));
  wave_ticks += added;
  const double steady = steady_to_.time - steady_from_.time;
  if (steady == 0) return std::llround(added / (round_ * run_.occupancy.waves_per_group));
  // Where the ALUs never rest, their pace says more than the waits of waves, which come in lumps.
  if (steady_alu_work >= kSaturated * steady * simds_)
    return std::llround(steady * alu_work / steady_alu_work);
  const double resident = (steady_to_.wave_ticks - steady_from_.wave_ticks) / steady;
  return resident > 0 ? std::llround(added / resident) : 0;
}

Extent Sampler::finish(MemorySystem& memory, ExecutionResult& result) {
  Extent extent{run_.blocks, run_.waves, run_.wave_ticks};
  if (!is_sampling() || run_.execution.abandoned()) {
    result = run_.execution.finish();
    return extent;
  }
  if (run_.options.estimate) {
    estimate_other_groups(extent.blocks);
    result = run_.execution.finish();
  } else {
    std::vector<std::uint64_t> executed = probed_;
    for (const auto [first, end] : stretches_) {
      for (std::uint64_t group = first; group < end; ++group) executed.push_back(group);
    }
    std::ranges::sort(executed);
    executed.erase(std::ranges::unique(executed).begin(), executed.end());
    run_.execution.run({.repeatable = true, .skip = executed, .resident_groups = round_});
    result = run_.execution.finish();
    extent.blocks = result.blocks;
  }
  extent.waves = std::llround(1.0 * run_.waves / run_.groups * total_);
  extent.untimed = untimed_ticks(extent, extent.wave_ticks);
  fill_caches(memory);
  return extent;
}

}  // namespace clscope::sim::timing
