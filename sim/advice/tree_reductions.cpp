// A reduction through the LDS: after each barrier, half as many work-items add. Sub-group functions
// take the same steps between the lanes of a wave, with no LDS and no barrier, and leave one step
// to join the waves.
#include <fmt/core.h>

#include "sim/advice/suspects.h"

namespace clscope::sim::advice {
namespace {

constexpr std::size_t kLeastTreeSteps = 5;

struct Trees {
  std::set<program::BlockId> blocks;  // Those that run only in steps of a tree.
  std::size_t steps = 0;              // Of one.
  program::BlockId start = 0;         // The block that ends in the barrier before the first step.
  double share_of_barriers = 0;
};

Trees find_trees(const std::vector<GroupUse::Phase>& phases) {
  std::vector<bool> is_step(phases.size());
  Trees trees;
  for (std::size_t first = 1, end = 1; first < phases.size(); first = ++end) {
    while (end < phases.size() && phases[end].local_stores != 0 &&
           2 * phases[end].local_stores == phases[end - 1].local_stores)
      ++end;
    if (end - first < kLeastTreeSteps) continue;
    std::fill(is_step.begin() + first, is_step.begin() + end, true);
    trees.steps = end - first;
    trees.start = phases[first - 1].last;
  }
  std::set<program::BlockId> others;
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    const std::set<program::BlockId>& blocks = phases[phase].blocks;
    (is_step[phase] ? trees.blocks : others).insert(blocks.begin(), blocks.end());
  }
  for (const program::BlockId block : others) trees.blocks.erase(block);
  trees.share_of_barriers = 1.0 * std::ranges::count(is_step, true) / phases.size();
  return trees;
}

// What every wave pays in place of the tree: a few instructions for each step between its lanes,
// then a store and a load in the LDS, and an addition for each wave of the group.
timing::IssueCost cost_in_waves(const analysis::Profile& profile) {
  constexpr unsigned kInstructionsPerStep = 4;
  const arch::Device& device = profile.device;
  const unsigned instructions = kInstructionsPerStep * std::bit_width(device.wave_size) +
                                profile.launch.occupancy.waves_per_group;
  return {.latency = timing::clocks(instructions * device.alu.latency_clocks +
                                    2 * device.lds.latency_clocks),
          .vector_busy = timing::clocks(1.0 * instructions * device.wave_size / device.simd.lanes)};
}

}  // namespace

void suspect_tree_reductions(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const std::vector<program::Block>& blocks = profile.launch.kernel().code.blocks;
  const bool has_sub_groups = profile.device.opencl_version >= "2.0";
  if (!has_sub_groups ||
      std::ranges::count(blocks, program::Exit::barrier, &program::Block::exit) == 0)
    return;
  const Trees trees = find_trees(inquiry.group_use().phases);
  double cycles = 0;
  analysis::CostliestSite costliest;
  for (const program::BlockId block : trees.blocks) cycles += cycles_of_block(profile, block);
  for (const timing::TimedOp& op : profile.code.ops) {
    if (op.kind == timing::TimedOp::Kind::lds && trees.blocks.contains(op.block))
      costliest.add(op.site, profile.cycles_of(op, false));
  }
  analysis::FindingList list = inquiry.new_list();
  list.add({costliest.site()}, "tree-reduction", cycles,
           fmt::format("A group combines its values in {} steps through the LDS, with a barrier "
                       "after each.",
                       trees.steps),
           "Use sub_group_reduce_add or a relative within each wave, and the LDS only to join the "
           "waves.");
  inquiry.add(std::move(list).entries(), [trees, cost = cost_in_waves(profile)](Setup& setup) {
    setup.barrier_share = 1 - trees.share_of_barriers;
    bool is_paid = false;
    for (std::size_t index = 0; index < setup.code.ops.size(); ++index) {
      timing::TimedOp& op = setup.code.ops[index];
      if (trees.blocks.contains(op.block) && op.kind != timing::TimedOp::Kind::block_end) {
        setup.remove(index);
      } else if (op.block == trees.start && op.kind == timing::TimedOp::Kind::alu &&
                 !std::exchange(is_paid, true)) {
        op.length += cost.latency;
        op.vector_busy += cost.vector_busy;
      }
    }
  });
}

}  // namespace clscope::sim::advice
