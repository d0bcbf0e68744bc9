#include "sim/advice/dependences.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "sim/timing/sampling/loop_bounds.h"

namespace clscope::sim::advice {
namespace {

// The depth of a value that needs a load of an earlier trip.
constexpr unsigned kCarried = 1 << 20;

class Depths {
 public:
  unsigned of(program::ValueId value) const {
    const auto found = depths_.find(value);
    return found != depths_.end() ? found->second : 0;
  }
  unsigned of_operands(const program::Instruction& instruction) const {
    unsigned depth = 0;
    for (const program::ValueId operand : instruction.operands)
      depth = std::max(depth, of(operand));
    return depth;
  }
  void set(program::ValueId first, unsigned count, unsigned depth) {
    for (unsigned i = 0; depth != 0 && first != program::kNone && i < count; ++i)
      depths_[first + i] = depth;
  }

 private:
  std::unordered_map<program::ValueId, unsigned> depths_;
};

bool reads_memory(const program::WaveCode& code, const program::Instruction& instruction) {
  if (!is_access(instruction.op)) return false;
  const program::Access& access = code.accesses[instruction.immediate];
  return access.kind != program::AccessKind::store && access.space != program::Space::local;
}

}  // namespace

std::vector<BlockRange> loops_and_kernel(const program::WaveCode& code) {
  std::vector<BlockRange> ranges;
  for (program::BlockId last = 0; last < code.blocks.size(); ++last) {
    const program::BlockId first = timing::loop_closed_by(code, last);
    if (first != program::kNone) ranges.push_back({first, last, true});
  }
  ranges.push_back({0, static_cast<program::BlockId>(code.blocks.size() - 1), false});
  return ranges;
}

// The second pass sees what the first left in the values that go round the loop.
LoadDependences load_dependences(const program::WaveCode& code, const BlockRange& range,
                                 std::span<const BlockCount> visits) {
  LoadDependences found;
  Depths depths;
  for (int pass = 0; pass < (range.is_loop ? 2 : 1); ++pass) {
    // The branches that decide whether the current block runs: where each ends, and its depth.
    std::vector<std::pair<program::BlockId, unsigned>> guards;
    for (program::BlockId id = range.first; id <= range.last; ++id) {
      if (visits[id].waves == 0) continue;
      const program::Block& block = code.blocks[id];
      std::erase_if(guards, [&](const auto& guard) { return guard.first <= id; });
      for (const program::Phi& phi : block.phis) {
        unsigned depth = 0;
        for (const program::Incoming& incoming : phi.incoming)
          depth = std::max(depth, depths.of(incoming.value));
        depths.set(phi.result, 1, id == range.first && depth != 0 ? kCarried : depth);
      }
      for (const program::Instruction& each : block.instructions) {
        unsigned depth = depths.of_operands(each);
        if (reads_memory(code, each)) {
          for (const auto& [end, of_guard] : guards) depth = std::max(depth, of_guard);
          found.chases_pointers |= ++depth > kCarried;
          if (pass == 0) found.depth = std::max(found.depth, depth);
        }
        depths.set(each.result, each.result_count, depth);
      }
      if (block.exit != program::Exit::branch || depths.of(block.condition) == 0) continue;
      const program::BlockId end = std::max(block.next, block.otherwise);
      found.ends_by_data |= end > range.last;
      guards.emplace_back(end, depths.of(block.condition));
    }
  }
  return found;
}

unsigned longest_chain(const program::Block& block) {
  Depths depths;
  unsigned longest = 0;
  for (const program::Instruction& each : block.instructions) {
    const unsigned depth = depths.of_operands(each) + 1;
    depths.set(each.result, each.result_count, depth);
    longest = std::max(longest, depth);
  }
  return longest;
}

// A value that the block does not use is for a later one.
double share_left_without(const program::Block& block,
                          std::unordered_set<const program::Instruction*> gone) {
  std::unordered_map<program::ValueId, bool> is_needed;
  for (const program::Instruction& each : std::views::reverse(block.instructions)) {
    const auto known = is_needed.find(each.result);
    if (!is_access(each.op) && known != is_needed.end() && !known->second) gone.insert(&each);
    for (const program::ValueId operand : each.operands)
      is_needed[operand] |= !gone.contains(&each);
  }
  return 1 - 1.0 * gone.size() / std::max<std::size_t>(block.instructions.size(), 1);
}

}  // namespace clscope::sim::advice
