#include "sim/exec/lower/selection.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "program/wave_builder.h"

namespace clscope::sim {
namespace {

using program::BlockId;
using program::Instruction;
using program::kNone;
using program::Op;
using program::ValueId;
using program::Width;

class Selector {
 public:
  Selector(const SpecialisedKernel& kernel, const Loops& loops, const Handlers& handlers,
           bool shares_patterns)
      : code_(kernel.code),
        varies_(kernel.divergence.varies),
        loops_(loops),
        handlers_(handlers),
        shares_patterns_(shares_patterns),
        home_block_(code_.values.size()) {
    for (ValueId value = 0; value < code_.values.size(); ++value) {
      made_.slot_kinds.push_back(
          code_.values[value].is_constant ? SlotKind::fixed : slot_kind_of(value, varies_[value]));
    }
    made_.uniform_pattern = add_value(SlotKind::fixed);
    made_.blocks.resize(code_.blocks.size());
  }

  Selection run() {
    for (block_ = 0; block_ < code_.blocks.size(); ++block_) {
      for (const program::Phi& phi : code_.blocks[block_].phis) home_block_[phi.result] = block_;
      for (const Instruction& instruction : code_.blocks[block_].instructions) add(instruction);
    }
    return std::move(made_);
  }

 private:
  SlotKind slot_kind_of(ValueId value, bool is_array) const {
    const Width width = code_.values[value].width;
    if (!is_array || width == Width::b1) return SlotKind::scalar;
    return width == Width::b32 ? SlotKind::lanes_32 : SlotKind::lanes_64;
  }

  ValueId add_value(SlotKind kind) {
    made_.slot_kinds.push_back(kind);
    return made_.slot_kinds.size() - 1;
  }

  ValueId as_array(ValueId value) {
    if (varies_[value]) return value;
    const bool is_wide = code_.values[value].width == Width::b64;
    const ValueId array = add_value(slot_kind_of(value, true));
    made_.blocks[block_].push_back(
        {handlers_.internal(is_wide ? InternalOp::broadcast_64 : InternalOp::broadcast_32),
         nullptr,
         {value},
         array});
    return array;
  }

  // An index that a loop does not change is examined once, where it is computed.
  ValueId pattern_of(ValueId index) {
    if (!varies_[index]) return made_.uniform_pattern;
    if (!shares_patterns_) patterns_.clear();
    const BlockId home = shares_patterns_ ? home_block_[index] : block_;
    if (const auto known = patterns_.find({index, home}); known != patterns_.end())
      return known->second;
    const bool is_invariant = loops_.outermost_without(block_, home) != kNone &&
                              loops_.outermost_without(home, block_) == kNone;
    const BlockId block = is_invariant ? home : block_;
    const auto [known, added] = patterns_.try_emplace({index, block}, kNone);
    if (added) {
      known->second = add_value(SlotKind::pattern);
      const InternalOp internal =
          code_.values[index].width == Width::b64 ? InternalOp::pattern_64 : InternalOp::pattern_32;
      made_.blocks[block].push_back(
          {handlers_.internal(internal), nullptr, {index}, known->second});
    }
    return known->second;
  }

  void make_arrays(Task& task, std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index)
      task.operands[index] = as_array(task.operands[index]);
  }

  Handler across_lanes(const Instruction& instruction, Task& task, unsigned varying) {
    const std::size_t count = task.operands.size();
    if (instruction.op == Op::extract) {
      const bool choices_vary = std::any_of(task.operands.begin() + 1, task.operands.end(),
                                            [&](ValueId choice) { return varies_[choice]; });
      if (choices_vary) make_arrays(task, 1, count);
      varying = (varying & 1) | (choices_vary ? 2 : 0);
    }
    if (instruction.op == Op::read_first_lane || instruction.op == Op::read_lane)
      make_arrays(task, 0, 1);
    if (instruction.op == Op::write_lane || instruction.op == Op::count_indices)
      make_arrays(task, 0, count);
    if (instruction.op == Op::report || instruction.op == Op::notify) make_arrays(task, 1, count);
    if (count == 0) varying = varies_[instruction.result] ? 1 : 0;
    return handlers_.across_lanes(instruction.op, instruction.type, varying);
  }

  Handler memory(const Instruction& instruction, Task& task) {
    const program::Access& access = code_.accesses[instruction.immediate];
    const bool is_image = access.space == program::Space::image;
    if (!is_image) task.operands[2] = pattern_of(task.operands[2]);
    make_arrays(task, is_image ? 0 : kAddressOperands, task.operands.size());
    return handlers_.memory(access, instruction.op == Op::load && !varies_[instruction.result]);
  }

  void add(const Instruction& instruction) {
    const Op op = instruction.op;
    Task task{nullptr, &instruction, instruction.operands, instruction.result,
              instruction.result_count};
    for (unsigned index = 0; index < instruction.result_count; ++index)
      home_block_[instruction.result + index] = block_;
    unsigned varying = 0;
    for (unsigned index = 0; index < std::min<std::size_t>(task.operands.size(), 3); ++index) {
      varying |= varies_[task.operands[index]] ? 1U << index : 0;
    }
    if (op == Op::argument || op == Op::object_address) {
      made_.slot_kinds[task.result] = SlotKind::fixed;
      return;
    }
    bool is_fixed = false;
    if (is_access(op)) {
      task.run = memory(instruction, task);
    } else if (crosses_lanes(op) || op == Op::extract || has_effect(op) || task.operands.empty()) {
      task.run = across_lanes(instruction, task, varying);
    } else {
      task.run =
          handlers_.arithmetic(op, instruction.type, code_.values[task.operands[0]].width, varying);
      is_fixed = std::ranges::all_of(task.operands, [&](ValueId operand) {
        return made_.slot_kinds[operand] == SlotKind::fixed;
      });
    }
    if (task.run == nullptr)
      throw std::logic_error("the executor has no form of " + std::string(name_of(op)) +
                             " for its operands");
    if (is_fixed) made_.slot_kinds[task.result] = SlotKind::fixed;
    (is_fixed ? made_.prologue : made_.blocks[block_]).push_back(std::move(task));
  }

  const program::WaveCode& code_;
  const std::vector<bool>& varies_;
  const Loops& loops_;
  const Handlers& handlers_;
  bool shares_patterns_;
  Selection made_;
  std::vector<BlockId> home_block_;
  std::map<std::pair<ValueId, BlockId>, ValueId> patterns_;
  BlockId block_ = 0;
};

}  // namespace

Selection select_handlers(const SpecialisedKernel& kernel, const Loops& loops,
                          const Handlers& handlers, bool shares_patterns) {
  return Selector(kernel, loops, handlers, shares_patterns).run();
}

}  // namespace clscope::sim
