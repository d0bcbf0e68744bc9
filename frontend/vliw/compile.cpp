#include "frontend/vliw/compile.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "frontend/vliw/channels.h"
#include "frontend/vliw/held.h"
#include "frontend/vliw/listing.h"
#include "frontend/vliw/lower.h"
#include "frontend/vliw/phi_coalescing.h"
#include "frontend/vliw/spills.h"
#include "program/access_coverage.h"

namespace clscope::frontend {
namespace {

using namespace vliw;

// The kernel scheduled and allocated with one scheduling window and one set of spills.
struct ScheduleAttempt {
  ScheduleAttempt(const VliwCode& lowered, const program::VliwRules& rules, std::uint32_t window,
                  std::uint32_t limit, std::map<VregId, Spill> to_spill = {})
      : code(lowered), spills(std::move(to_spill)) {
    if (!spills.empty()) insert_spills(code, spills);
    constrain_channels(code);
    coalesced = coalesce_phis(code);
    issues = schedule(code, rules, window);
    allocation = allocate(code, issues, rules, limit);
  }

  // Estimates the run time in bundles, to choose between attempts. Starting a clause stalls the
  // wave, but other waves hide that, and the fewer GPRs a kernel takes the more waves fit.
  double cost(const program::VliwRules& rules) const {
    constexpr double kEnoughWaves = 16;
    double bundles = 0;
    double stalls = 0;  // In bundles.
    for (std::size_t block = 0; block < issues.size(); ++block) {
      const double trips = std::pow(8.0, std::min(code.blocks[block].loop_depth, 6U));
      for (const ScheduledInstruction& issue : issues[block]) {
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

  VliwCode code;
  std::map<VregId, Spill> spills;
  // For each virtual register, the one that holds its value after coalescing.
  std::vector<VregId> coalesced;
  BundleSchedule issues;
  Allocation allocation;
};

// Starting from an attempt that did not fit, spills more in each round until one does.
std::unique_ptr<ScheduleAttempt> with_spills(const VliwCode& code, const program::VliwRules& rules,
                                             std::uint32_t limit, std::uint32_t scratch_bytes,
                                             std::unique_ptr<ScheduleAttempt> attempt) {
  std::uint32_t free_channels = limit * kChannels;
  for (const IndexedArray& array : code.arrays)
    free_channels -= array.count * std::popcount(array.channels);
  // Channels fill unevenly, so each round aims further below what the registers could hold.
  for (const double share : {0.9, 0.8, 0.65, 0.45, 0.2, 0.0, 0.0}) {
    std::map<VregId, Spill> spills = std::move(attempt->spills);
    for (const VregId id : choose_spills(attempt->code, attempt->allocation, code.vregs.size(),
                                         free_channels * share)) {
      spills.try_emplace(id, Spill{static_cast<std::uint32_t>(scratch_bytes + 4 * spills.size())});
    }
    attempt = std::make_unique<ScheduleAttempt>(code, rules, share > 0.5 ? 16 : 4, limit,
                                                std::move(spills));
    if (attempt->allocation.fits) return attempt;
  }
  throw program::BuildError(
      fmt::format("the kernel does not fit in the {} registers that a work-item has at this group "
                  "size, even with spills",
                  limit));
}

// Tries ever narrower scheduling windows and keeps the cheapest that fits. Spills only if none
// does.
std::unique_ptr<ScheduleAttempt> best_attempt(const VliwCode& code, const program::VliwRules& rules,
                                              std::uint32_t limit, std::uint32_t scratch_bytes) {
  // In virtual registers. To save compile time, a larger kernel takes the first attempt that fits.
  constexpr std::size_t kLargeKernel = 20000;
  // With this few GPRs there are enough waves, so a narrower window would gain nothing.
  constexpr std::uint32_t kFewRegisters = 10;
  std::unique_ptr<ScheduleAttempt> best;
  for (const std::uint32_t window : {512, 160, 56, 16}) {
    auto attempt = std::make_unique<ScheduleAttempt>(code, rules, window, limit);
    if (!best || !best->allocation.fits ||
        (attempt->allocation.fits && attempt->cost(rules) < best->cost(rules))) {
      best = std::move(attempt);
    }
    if (best->allocation.fits &&
        (best->allocation.registers <= kFewRegisters || code.vregs.size() > kLargeKernel))
      break;
  }
  if (best->allocation.fits) return best;
  return with_spills(code, rules, limit, scratch_bytes, std::move(best));
}

// Lists the accesses for which lowering made no memory operation, or dropped an unused one. An
// operation that a later stage lost is not among them.
void list_omissions(const program::WaveCode& wave, const MemoryPlan& plan, const VliwCode& lowered,
                    program::MachineCode& machine) {
  using program::Omission;
  program::MachineCode selected{.blocks = {{}}};
  for (const VliwBlock& block : lowered.blocks) {
    for (const Operation& operation : block.operations) {
      if (!operation.memory.parts.empty())
        selected.blocks[0].instructions.push_back({.memory = operation.memory});
    }
  }
  for (const program::AccessPart& part : program::uncovered_parts(wave, selected)) {
    const AccessRoute::Kind route = plan.routes[part.access].kind;
    machine.omitted.push_back({part, route == AccessRoute::Kind::registers ? Omission::in_registers
                                     : route == AccessRoute::Kind::constant_cache
                                         ? Omission::constant_operand
                                         : Omission::removed});
  }
}

}  // namespace

program::PlacedCode compile_vliw(const program::Kernel& kernel, const program::Target& target) {
  const program::VliwRules& rules = target.vliw;
  const std::uint32_t waves_per_group =
      (std::max(kernel.max_group_size, 1U) - 1) / target.wave_size + 1;
  // All the waves of a work-group must fit in one compute unit's registers at once.
  const std::uint32_t limit =
      std::min(target.max_vector_registers, rules.registers_per_lane / waves_per_group);
  if (limit < 4)
    throw program::BuildError("a group of this size leaves a work-item too few registers");

  MemoryPlan plan = plan_memory(kernel, target, limit);
  const LoweredKernel lowered = lower(kernel, rules, plan);
  const std::unique_ptr<ScheduleAttempt> attempt =
      best_attempt(lowered.code, rules, limit, plan.scratch_bytes);

  program::PlacedCode placed;
  placed.machine =
      write_machine_code(kernel.code, attempt->code, attempt->issues, attempt->allocation);
  list_omissions(kernel.code, plan, lowered.code, placed.machine);
  placed.machine.constant_buffers = plan.constant_buffers;
  placed.held = find_held(kernel.code, lowered,
                          {attempt->code, attempt->spills, attempt->coalesced, attempt->issues,
                           attempt->allocation, placed.machine});
  const std::uint32_t spilled_registers = (attempt->spills.size() + kChannels - 1) / kChannels;
  placed.resources = {.vector_registers = attempt->allocation.registers,
                      .lds_bytes = target.local_in_video_memory ? 0 : kernel.local_bytes,
                      .scratch_bytes = plan.scratch_bytes + 16 * spilled_registers,
                      .spilled_vector_registers = spilled_registers};
  placed.objects = std::move(plan.objects);
  return placed;
}

}  // namespace clscope::frontend
