#include "sim/timing/sampling/loop_bounds.h"

#include <algorithm>

namespace clscope::sim::timing {
namespace {

using program::BlockId;
using program::Op;

// Which values can differ between equally placed work-items of two groups. A load does if its
// address does. A phi that joins the arms of a branch does once any earlier branch does.
std::vector<bool> find_varying(const program::WaveCode& code) {
  std::vector<bool> varying(code.values.size());
  const auto varies = [&](program::ValueId value) {
    return value != program::kNone && varying[value];
  };
  for (bool changed = true; changed;) {
    changed = false;
    bool has_varying_branch = false;
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      const program::Block& block = code.blocks[id];
      for (const program::Phi& phi : block.phis) {
        const auto any = [&](const auto& holds) {
          return std::ranges::any_of(phi.incoming, holds);
        };
        const bool heads_loop = any([&](auto& in) { return in.from >= id; });
        const bool chooses = any([&](auto& in) { return in.value != phi.incoming.front().value; });
        if (varying[phi.result] || !(any([&](auto& in) { return varies(in.value); }) ||
                                     (!heads_loop && chooses && has_varying_branch)))
          continue;
        varying[phi.result] = true;
        changed |= heads_loop;
      }
      for (const program::Instruction& each : block.instructions) {
        // Local and private memory hold what the group itself put there.
        const bool reads_own_data = each.op == Op::load &&
                                    code.accesses[each.immediate].space != program::Space::global &&
                                    code.accesses[each.immediate].space != program::Space::constant;
        if (each.op != Op::group_id && each.op != Op::atomic && !reads_own_data &&
            std::ranges::none_of(each.operands, varies))
          continue;
        for (unsigned i = 0; i < each.result_count; ++i) varying[each.result + i] = true;
      }
      has_varying_branch |= block.exit == program::Exit::branch && varies(block.condition);
    }
  }
  return varying;
}

}  // namespace

BlockId loop_closed_by(const program::WaveCode& code, BlockId id) {
  const BlockId target = std::min(code.blocks[id].next, code.blocks[id].otherwise);
  return target <= id ? target : program::kNone;
}

bool has_loop_that_varies_by_group(const program::WaveCode& code) {
  std::vector<bool> varying;
  for (BlockId last = 0; last < code.blocks.size(); ++last) {
    const BlockId first = loop_closed_by(code, last);
    if (first == program::kNone) continue;
    if (varying.empty()) varying = find_varying(code);
    for (BlockId id = first; id <= last; ++id) {
      const program::Block& block = code.blocks[id];
      if (block.exit == program::Exit::branch && varying[block.condition] &&
          std::max(block.next, block.otherwise) > last)
        return true;
    }
  }
  return false;
}

bool has_unseen_loop(const program::WaveCode& code, std::span<const BlockCount> timed,
                     std::span<const BlockCount> probed) {
  for (BlockId last = 0; last < code.blocks.size(); ++last) {
    const BlockId first = loop_closed_by(code, last);
    if (first != program::kNone && timed[first].waves + probed[first].waves == 0) return true;
  }
  return false;
}

}  // namespace clscope::sim::timing
