#include "sim/exec/lower/divergence.h"

#include <algorithm>
#include <map>

namespace clscope::sim {

using program::Block;
using program::BlockId;
using program::Exit;
using program::kNone;
using program::Op;

std::vector<BlockId> successors(const Block& block) {
  if (block.exit == Exit::finish) return {};
  if (block.exit == Exit::branch) return {block.next, block.otherwise};
  return {block.next};
}

Loops::Loops(const program::WaveCode& code)
    : innermost_(code.blocks.size(), kNone),
      parent_(code.blocks.size(), kNone),
      last_(code.blocks.size(), kNone) {
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    for (const BlockId next : successors(code.blocks[block])) {
      if (next <= block) last_[next] = block;
    }
  }
  BlockId open = kNone;
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    while (open != kNone && last_[open] < block) open = parent_[open];
    if (last_[block] != kNone) {
      parent_[block] = open;
      open = block;
    }
    innermost_[block] = open;
  }
}

BlockId Loops::outermost_without(BlockId inside, BlockId outside) const {
  BlockId found = kNone;
  for (BlockId loop = innermost_[inside]; loop != kNone && !contains(loop, outside);
       loop = parent_[loop])
    found = loop;
  return found;
}

bool Divergence::results_vary(const program::Instruction& instruction,
                              const program::WaveCode& code) const {
  switch (instruction.op) {
    case Op::local_id:
      return instruction.immediate >= local_id_varies.size() ||
             local_id_varies.at(instruction.immediate);
    case Op::ballot:
    case Op::read_first_lane: return false;
    case Op::read_lane: return varies[instruction.operands[1]];
    case Op::lanes_below:
    case Op::write_lane:
    case Op::atomic:
    case Op::image_load:
    case Op::image_sample: return true;
    case Op::load: {
      const program::Space space = code.accesses[instruction.immediate].space;
      if (space == program::Space::private_ || space == program::Space::generic) return true;
      break;
    }
    default: break;
  }
  return std::ranges::any_of(instruction.operands,
                             [&](program::ValueId operand) { return varies[operand]; });
}

namespace {

// Finds where the lanes that a divergent branch parts can meet again. Each side gets a label, which
// is passed on to its successors. A block that two labels reach is a join, and gets a new label.
// The search ends when only one label is left.
class JoinFinder {
 public:
  JoinFinder(const program::WaveCode& code, const Loops& loops, std::vector<bool>& is_join,
             BlockId branch)
      : code_(code), loops_(loops), is_join_(is_join), branch_(branch) {}

  void run() {
    leave(branch_, kNone);
    while (labels_.size() > 1) {
      const auto [block, label] = *labels_.begin();
      labels_.erase(labels_.begin());
      leave(block, label);
    }
  }

 private:
  void leave(BlockId block, BlockId label) {
    for (const BlockId next : successors(code_.blocks[block])) {
      if (next > block) {
        arrive(next, label != kNone ? label : code_.blocks.size() + next);
      } else if (loops_.contains(next, branch_)) {
        leave_at_different_times(next);
      }
    }
  }

  void arrive(BlockId block, BlockId label) {
    const auto [known, added] = labels_.try_emplace(block, label);
    if (!added && known->second != label) join(block);
  }

  void join(BlockId block) {
    is_join_[block] = true;
    labels_[block] = block;
  }

  // Some lanes go round again while others wait outside.
  void leave_at_different_times(BlockId loop) {
    for (BlockId block = loop; block <= loops_.last_block(loop); ++block) {
      for (const BlockId next : successors(code_.blocks[block])) {
        if (!loops_.contains(loop, next)) join(next);
      }
    }
  }

  const program::WaveCode& code_;
  const Loops& loops_;
  std::vector<bool>& is_join_;
  BlockId branch_;
  std::map<BlockId, BlockId> labels_;
};

}  // namespace

Divergence find_divergence(const program::WaveCode& code, const Loops& loops,
                           const std::array<bool, 3>& local_id_varies) {
  Divergence found{std::vector<bool>(code.values.size()), std::vector<bool>(code.blocks.size()),
                   local_id_varies};
  std::vector<bool> followed(code.blocks.size());
  for (bool changed = true; changed;) {
    changed = false;
    const auto mark = [&](program::ValueId value) {
      changed = changed || !found.varies[value];
      found.varies[value] = true;
    };
    for (BlockId id = 0; id < code.blocks.size(); ++id) {
      const Block& block = code.blocks[id];
      for (const program::Phi& phi : block.phis) {
        const auto varies = [&](const program::Incoming& incoming) {
          return found.varies[incoming.value];
        };
        if (found.is_join[id] || std::ranges::any_of(phi.incoming, varies)) mark(phi.result);
      }
      for (const program::Instruction& instruction : block.instructions) {
        if (!found.results_vary(instruction, code)) continue;
        for (unsigned index = 0; index < instruction.result_count; ++index)
          mark(instruction.result + index);
      }
      if (block.exit != Exit::branch || !found.varies[block.condition] || followed[id]) continue;
      followed[id] = true;
      changed = true;
      JoinFinder(code, loops, found.is_join, id).run();
    }
  }
  return found;
}

}  // namespace clscope::sim
