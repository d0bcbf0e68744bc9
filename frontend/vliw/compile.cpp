#include "frontend/vliw/compile.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "frontend/vliw/constraints.h"
#include "frontend/vliw/listing.h"
#include "frontend/vliw/lower.h"

namespace clscope::frontend {
namespace {

using namespace vliw;

// One way of scheduling and allocating the kernel.
struct Attempt {
  Attempt(const Code& lowered, const program::VliwRules& rules, std::uint32_t window,
          std::uint32_t limit, std::map<TempId, Spill> to_spill = {})
      : code(lowered), spills(std::move(to_spill)) {
    if (!spills.empty()) insert_spills(code, spills);
    constrain_channels(code);
    names = coalesce_phis(code);
    issues = schedule(code, rules, window);
    allocation = allocate(code, issues, rules, limit);
  }

  // Weighs the length of the code against the waves that are there to hide its latencies.
  double cost(const program::VliwRules& rules) const {
    constexpr double kEnoughWaves = 16;
    double bundles = 0;
    double stalls = 0;  // In bundles.
    for (std::size_t block = 0; block < issues.size(); ++block) {
      const double trips = std::pow(8.0, std::min(code.blocks[block].loop_depth, 6U));
      for (const Issue& issue : issues[block]) {
        bundles += issue.is_bundle() ? trips : 0;
        stalls += trips * (issue.opens == program::Clause::fetch  ? 100
                           : issue.opens == program::Clause::none ? 0
                                                                  : 10);
      }
    }
    const double waves = std::min<double>(
        kEnoughWaves, std::floor(1.0 * rules.registers_per_lane / allocation.registers));
    return bundles + stalls / waves;
  }

  Code code;
  std::map<TempId, Spill> spills;
  std::vector<TempId> names;
  Schedule issues;
  Allocation allocation;
};

std::unique_ptr<Attempt> with_spills(const Code& code, const program::VliwRules& rules,
                                     std::uint32_t limit, std::uint32_t scratch_bytes,
                                     std::unique_ptr<Attempt> attempt) {
  std::uint32_t cells = limit * kChannels;
  for (const IndexedArray& array : code.arrays)
    cells -= array.count * std::popcount(array.channels);
  // Channels fill unevenly, so each round aims further below what the registers could hold.
  for (const double share : {0.9, 0.8, 0.65, 0.45, 0.2, 0.0, 0.0}) {
    std::map<TempId, Spill> spills = std::move(attempt->spills);
    for (const TempId id :
         choose_spills(attempt->code, attempt->allocation, code.temps.size(), cells * share)) {
      spills.try_emplace(id, Spill{static_cast<std::uint32_t>(scratch_bytes + 4 * spills.size())});
    }
    attempt =
        std::make_unique<Attempt>(code, rules, share > 0.5 ? 16 : 4, limit, std::move(spills));
    if (attempt->allocation.fits) return attempt;
  }
  throw program::BuildError(
      fmt::format("the kernel does not fit in the {} registers that a work-item has at this group "
                  "size, even with spills",
                  limit));
}

std::unique_ptr<Attempt> best_attempt(const Code& code, const program::VliwRules& rules,
                                      std::uint32_t limit, std::uint32_t scratch_bytes) {
  constexpr std::size_t kLargeKernel = 20000;  // Temps. Such a kernel takes the first that fits.
  constexpr std::uint32_t kFewRegisters = 10;
  std::unique_ptr<Attempt> best;
  for (const std::uint32_t window : {512, 160, 56, 16}) {
    auto attempt = std::make_unique<Attempt>(code, rules, window, limit);
    if (!best || !best->allocation.fits ||
        (attempt->allocation.fits && attempt->cost(rules) < best->cost(rules))) {
      best = std::move(attempt);
    }
    if (best->allocation.fits &&
        (best->allocation.registers <= kFewRegisters || code.temps.size() > kLargeKernel))
      break;
  }
  if (best->allocation.fits) return best;
  return with_spills(code, rules, limit, scratch_bytes, std::move(best));
}

void add_places(Operand operand, const Attempt& attempt, std::uint32_t limit,
                std::vector<program::Place>& places) {
  if (const auto spill = attempt.spills.find(operand.value);
      operand.is_temp() && spill != attempt.spills.end()) {
    places.push_back(
        {.home = program::Home::scratch,
         .detail = fmt::format("scratch+{}", spill->second.offset),
         .spill_lines = spill->second.lines,
         .reason = fmt::format(
             "spilled to scratch, which is video memory, because more values are live than fit in "
             "{} registers; "
             "a smaller reqd_work_group_size, or fewer live values, would keep it in a register",
             limit)});
    operand.value = spill->second.pieces.front();
  }
  if (operand.is_temp()) operand.value = attempt.names[operand.value];
  program::Place place = place_of(operand, attempt.code, attempt.allocation);
  if (place.home != program::Home::unknown) places.push_back(std::move(place));
}

}  // namespace

program::PlacedCode compile_vliw(const program::Kernel& kernel, const program::Target& target) {
  const program::VliwRules& rules = target.vliw;
  const std::uint32_t waves_per_group =
      (std::max(kernel.max_group_size, 1U) - 1) / target.wave_size + 1;
  const std::uint32_t limit =
      std::min(target.max_vector_registers, rules.registers_per_lane / waves_per_group);
  if (limit < 4)
    throw program::BuildError("a group of this size leaves a work-item too few registers");

  MemoryPlan plan = plan_memory(kernel, target, limit);
  const Lowered lowered = lower(kernel, rules, plan);
  const std::unique_ptr<Attempt> attempt =
      best_attempt(lowered.code, rules, limit, plan.scratch_bytes);

  program::PlacedCode placed;
  placed.machine =
      write_machine_code(kernel.code, attempt->code, attempt->issues, attempt->allocation);
  const std::uint32_t spilled_registers = (attempt->spills.size() + kChannels - 1) / kChannels;
  placed.resources = {.vector_registers = attempt->allocation.registers,
                      .lds_bytes = target.local_in_video_memory ? 0 : kernel.local_bytes,
                      .scratch_bytes = plan.scratch_bytes + 16 * spilled_registers,
                      .spilled_vector_registers = spilled_registers};
  placed.objects = std::move(plan.objects);
  placed.values.resize(kernel.code.values.size());
  for (program::ValueId id = 0; id < placed.values.size(); ++id) {
    const program::Value& value = kernel.code.values[id];
    if (value.is_constant)
      placed.values[id] = {{program::Home::immediate, fmt::format("{:#x}", value.bits)}};
    const std::optional<Halves>& halves = lowered.values[id];
    if (!halves) continue;
    add_places(halves->low, *attempt, limit, placed.values[id]);
    if (value.width == program::Width::b64 && !halves->high.is(0))
      add_places(halves->high, *attempt, limit, placed.values[id]);
  }
  return placed;
}

}  // namespace clscope::frontend
