#include "sim/exec/lower/slots.h"

#include <algorithm>
#include <array>
#include <queue>

namespace clscope::sim {
namespace {

using program::BlockId;
using program::kNone;
using program::ValueId;

constexpr std::array<std::uint32_t, 5> kBytes = {8, 8, 4 * kLanes, 8 * kLanes,
                                                 sizeof(IndexPattern)};

// Steps write all 64 lanes, so a value's life is reckoned over the order in which blocks stand, and
// not over the paths that single lanes take. A task reads at an even time and writes at the next.
class Lifetimes {
 public:
  struct Life {
    std::uint32_t start = kNone;
    std::uint32_t end = 0;
    BlockId block = 0;
    bool is_phi = false;
    ValueId shares_with = kNone;
  };

  Lifetimes(const program::WaveCode& code, const Selection& selection, const Loops& loops)
      : lives(selection.slot_kinds.size()), code_(code), selection_(selection), loops_(loops) {
    note_definitions();
    note_uses();
    for (BlockId block = 0; block < code.blocks.size(); ++block) {
      for (const program::Phi& phi : code.blocks[block].phis) cover_phi(block, phi);
    }
  }

  std::vector<Life> lives;

 private:
  std::uint32_t exit_time(BlockId block) const { return starts_[block + 1] - 4; }

  void note_definitions() {
    std::uint32_t time = 0;
    for (BlockId block = 0; block < code_.blocks.size(); ++block) {
      starts_.push_back(time);
      for (const program::Phi& phi : code_.blocks[block].phis)
        lives[phi.result] = {time, time, block, true};
      for (const Task& task : selection_.blocks[block]) {
        time += 2;
        for (unsigned index = 0; index < task.result_count; ++index)
          lives[task.result + index] = {time + 1, time + 1, block};
      }
      time += 6;
    }
    starts_.push_back(time);
  }

  void use(ValueId value, BlockId block, std::uint32_t time) {
    Life& life = lives[value];
    const BlockId loop = loops_.outermost_without(block, life.block);
    life.end = std::max(life.end, loop != kNone ? exit_time(loops_.last_block(loop)) + 2 : time);
  }

  void note_uses() {
    for (BlockId block = 0; block < code_.blocks.size(); ++block) {
      std::uint32_t time = starts_[block];
      for (const Task& task : selection_.blocks[block]) {
        time += 2;
        // A load or an image read may write one result before it has read its last operand.
        const bool writes_early = task.instruction != nullptr && is_access(task.instruction->op);
        for (const ValueId operand : task.operands)
          use(operand, block, writes_early ? time + 1 : time);
      }
      const program::Block& source = code_.blocks[block];
      if (source.exit == program::Exit::branch) use(source.condition, block, exit_time(block) + 2);
      for (const program::Phi& phi : source.phis) {
        for (const program::Incoming& incoming : phi.incoming)
          use(incoming.value, incoming.from, exit_time(incoming.from) + 2);
      }
    }
  }

  void cover_phi(BlockId block, const program::Phi& phi) {
    Life& life = lives[phi.result];
    for (const program::Incoming& incoming : phi.incoming) {
      if (incoming.from < block) {
        // Lanes that have left a loop keep their value while the others go round.
        const BlockId left = loops_.outermost_without(incoming.from, block);
        life.start = std::min(life.start, left != kNone ? starts_[left] : exit_time(incoming.from));
        continue;
      }
      // The next trip's value takes the phi's own slot when nothing reads the phi after it.
      Life& next = lives[incoming.value];
      const bool is_alike =
          selection_.slot_kinds[incoming.value] == selection_.slot_kinds[phi.result];
      if (is_alike && !next.is_phi && next.shares_with == kNone &&
          loops_.innermost(next.block) == block && life.end < next.start) {
        next.shares_with = phi.result;
        life.end = std::max(life.end, next.end);
      }
      life.end = std::max(life.end, exit_time(incoming.from) + 2);
    }
  }

  const program::WaveCode& code_;
  const Selection& selection_;
  const Loops& loops_;
  std::vector<std::uint32_t> starts_;
};

// Hands out slots. Scalars are cut from 64-byte lines, so that arrays stay aligned.
class RegisterFile {
 public:
  Slot take(SlotKind kind) {
    std::vector<Slot>& free = free_.at(static_cast<std::size_t>(kind));
    const std::uint32_t bytes = kBytes.at(static_cast<std::size_t>(kind));
    if (free.empty()) {
      const std::uint32_t grown = std::max(bytes, 64U);
      for (std::uint32_t offset = grown; offset > 0; offset -= bytes)
        free.push_back(size + offset - bytes);
      size += grown;
    }
    const Slot slot = free.back();
    free.pop_back();
    return slot;
  }
  void give_back(SlotKind kind, Slot slot) {
    free_.at(static_cast<std::size_t>(kind)).push_back(slot);
  }

  std::uint32_t size = 0;

 private:
  std::array<std::vector<Slot>, kBytes.size()> free_;
};

}  // namespace

Slots assign_slots(const program::WaveCode& code, const Selection& selection, const Loops& loops) {
  const std::vector<Lifetimes::Life> lives = Lifetimes(code, selection, loops).lives;
  Slots slots{std::vector<Slot>(lives.size())};
  RegisterFile file;
  std::vector<ValueId> by_start;
  slots.all_lanes = file.take(SlotKind::fixed);
  for (ValueId value = 0; value < lives.size(); ++value) {
    if (selection.slot_kinds[value] == SlotKind::fixed) {
      slots.of_value[value] =
          file.take(value == selection.uniform_pattern ? SlotKind::pattern : SlotKind::fixed);
    } else if (lives[value].start != kNone && lives[value].shares_with == kNone) {
      by_start.push_back(value);
    }
  }
  slots.fixed_bytes = file.size;
  slots.saved_condition = file.take(SlotKind::scalar);

  std::ranges::sort(by_start, {},
                    [&](ValueId value) { return std::pair(lives[value].start, value); });
  using Ending = std::pair<std::uint32_t, ValueId>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> alive;
  for (const ValueId value : by_start) {
    for (; !alive.empty() && alive.top().first < lives[value].start; alive.pop()) {
      file.give_back(selection.slot_kinds[alive.top().second], slots.of_value[alive.top().second]);
    }
    slots.of_value[value] = file.take(selection.slot_kinds[value]);
    alive.emplace(lives[value].end, value);
  }
  for (ValueId value = 0; value < lives.size(); ++value) {
    if (lives[value].shares_with != kNone)
      slots.of_value[value] = slots.of_value[lives[value].shares_with];
  }
  slots.spare = file.size;
  slots.total_bytes = file.size + 8 * kLanes;
  return slots;
}

}  // namespace clscope::sim
