#include "sim/exec/lower/decoded_kernel.h"

#include <algorithm>
#include <cstring>

#include "program/wave_builder.h"

namespace clscope::sim {
namespace {

using program::BlockId;
using program::Exit;
using program::kNone;
using program::Op;
using program::Space;
using program::ValueId;
using program::Width;

class Decoder {
 public:
  Decoder(const Lowering& lowering, std::span<const Fragment> fragments, DecodedKernel& made)
      : kernel_(lowering.kernel),
        handlers_(host_handlers()),
        special_(lowering.special),
        code_(special_.code),
        selection_(lowering.selection),
        slots_(lowering.slots),
        fragments_(fragments),
        made_(made) {}

  void run() {
    made_.register_bytes = slots_.total_bytes;
    write_constants();
    for (const Task& task : selection_.prologue) made_.prologue.push_back(step_of(task));
    made_.prologue.push_back({handlers_.internal(InternalOp::stop)});

    std::vector<std::uint32_t> first_steps;
    for (BlockId block = 0; block < code_.blocks.size(); ++block) {
      first_steps.push_back(made_.steps.size());
      for (const program::Instruction& instruction : code_.blocks[block].instructions)
        note(instruction);
      add_block(block);
      made_.block_of_step.resize(made_.steps.size(), block);
    }
    first_steps.push_back(made_.steps.size());
    for (BlockId block = 0; block < code_.blocks.size(); ++block) {
      const program::Block& source = code_.blocks[block];
      Step& exit = made_.steps[first_steps[block + 1] - 1];
      if (source.exit != Exit::finish) exit.b = first_steps[source.next];
      if (source.exit == Exit::branch) exit.c = first_steps[source.otherwise];
    }
  }

 private:
  struct Move {
    Slot to;
    Slot from;
    Width width;
    bool to_array;
    bool from_array;
  };

  Slot slot(ValueId value) const { return slots_.of_value[value]; }
  bool is_array(ValueId value) const {
    return selection_.slot_kinds[value] != SlotKind::fixed &&
           selection_.slot_kinds[value] != SlotKind::scalar;
  }

  void write_constants() {
    made_.constants.resize(slots_.fixed_bytes);
    const auto set = [&](Slot at, std::uint64_t bits) {
      std::memcpy(&made_.constants[at], &bits, sizeof bits);
    };
    set(slots_.all_lanes, kAllLanes);
    for (ValueId id = 0; id < code_.values.size(); ++id) {
      const program::Value& value = code_.values[id];
      if (value.is_constant) set(slot(id), value.width == Width::b1 ? 0 - value.bits : value.bits);
    }
  }

  void note(const program::Instruction& instruction) {
    if (instruction.op == Op::argument || instruction.op == Op::object_address) {
      made_.inputs.push_back({slot(instruction.result), instruction.op, instruction.immediate});
    }
    made_.crosses_lanes |= crosses_lanes(instruction.op);
    if (!is_access(instruction.op)) return;
    const program::Access& access = code_.accesses[instruction.immediate];
    made_.waves_interact |= access.is_volatile || access.kind == program::AccessKind::atomic;
  }

  const Slot* list_of(const std::vector<ValueId>& values, std::size_t first) {
    std::vector<Slot>& list = made_.slot_lists.emplace_back();
    for (std::size_t index = first; index < values.size(); ++index)
      list.push_back(slot(values[index]));
    return list.data();
  }

  const MemoryStep* memory_step(const Task& task) {
    const std::uint32_t id = task.instruction->immediate;
    const program::Access& access = code_.accesses[id];
    MemoryStep& step = made_.memory_steps.emplace_back(
        MemoryStep{access, id, region_of(access, kernel_),
                   static_cast<std::uint32_t>(access.element_bytes * access.count)});
    std::vector<ValueId> results(task.result_count);
    for (unsigned index = 0; index < task.result_count; ++index)
      results[index] = task.result + index;
    step.results = list_of(results, 0);
    step.is_sampled = task.instruction->op == Op::image_sample;
    step.operands = list_of(task.operands, access.space == Space::image ? 0 : kAddressOperands);
    if (access.space == Space::image) return &step;

    const AddressForm& form = special_.addresses[id];
    step.base = slot(task.operands[0]);
    step.inner = slot(task.operands[1]);
    step.pattern = slot(task.operands[2]);
    step.bias = form.is_signed ? kSignBias : 0;
    step.index_is_wide = form.index != kNone && code_.values[form.index].width == Width::b64;
    step.scale = form.scale;
    step.constant = form.constant;
    if (access.space == Space::local || access.space == Space::private_ ||
        access.space == Space::gds)
      step.spare_address_bits = 32;
    return &step;
  }

  Step step_of(const Task& task) {
    Step step{task.run, task.result_count > 0 ? slot(task.result) : 0};
    const std::array fields = {&step.a, &step.b, &step.c};
    for (std::size_t index = 0; index < std::min(fields.size(), task.operands.size()); ++index)
      *fields.at(index) = slot(task.operands[index]);
    if (task.instruction == nullptr) return step;
    if (is_access(task.instruction->op)) {
      step.memory = memory_step(task);
    } else if (task.instruction->op == Op::extract) {
      step.b = task.operands.size() - 1;
      step.choices = list_of(task.operands, 1);
    } else if (task.instruction->op == Op::notify) {
      step.b = task.instruction->immediate;
      step.choices = list_of(task.operands, 1);
    } else {
      step.immediate = task.instruction->immediate;
      if (task.instruction->op == Op::report)
        step.immediate |= static_cast<std::uint64_t>(task.instruction->site) << 32;
    }
    return step;
  }

  Step move_step(const Move& move, bool is_masked, const Step& edge) const {
    const bool is_wide = move.width != Width::b32;
    InternalOp internal = is_wide ? InternalOp::copy_scalar_64 : InternalOp::copy_scalar_32;
    if (is_masked && move.width == Width::b1) {
      internal = InternalOp::merge_mask;
    } else if (is_masked && move.from_array) {
      internal = is_wide ? InternalOp::merge_64 : InternalOp::merge_32;
    } else if (is_masked) {
      internal = is_wide ? InternalOp::merge_scalar_64 : InternalOp::merge_scalar_32;
    } else if (move.from_array) {
      internal = is_wide ? InternalOp::copy_64 : InternalOp::copy_32;
    } else if (move.to_array) {
      internal = is_wide ? InternalOp::broadcast_64 : InternalOp::broadcast_32;
    }
    return {handlers_.internal(internal), move.to, move.from, edge.b, 0, {edge.immediate}};
  }

  std::vector<Move> moves_on(BlockId from, BlockId to) const {
    std::vector<Move> moves;
    for (const program::Phi& phi : code_.blocks[to].phis) {
      const ValueId value = std::ranges::find(phi.incoming, from, &program::Incoming::from)->value;
      if (slot(value) == slot(phi.result)) continue;
      moves.push_back({slot(phi.result), slot(value), code_.values[value].width,
                       is_array(phi.result), is_array(value)});
    }
    return moves;
  }

  // The phis of one edge take their values at once, so a move waits while another still has to read
  // its target. A cycle of such moves is broken through the spare slot. `edge` says which lanes
  // move.
  void add_moves(std::vector<Move> moves, bool is_masked, const Step& edge) {
    while (!moves.empty()) {
      auto free = std::ranges::find_if(moves, [&](const Move& move) {
        return std::ranges::find(moves, move.to, &Move::from) == moves.end();
      });
      if (free == moves.end()) {
        free = moves.begin();
        made_.steps.push_back(move_step(
            {slots_.spare, free->to, free->width, free->to_array, free->to_array}, false, edge));
        for (Move& move : moves) move.from = move.from == free->to ? slots_.spare : move.from;
      }
      made_.steps.push_back(move_step(*free, is_masked, edge));
      moves.erase(free);
    }
  }

  // Gives the slot that holds the branch's condition afterwards. A fragment's lanes may run in two
  // parts, so there the moves of a divergent branch do not depend on which lanes take an edge.
  Slot add_phi_moves(BlockId id, bool is_in_fragment) {
    const program::Block& block = code_.blocks[id];
    const bool is_branch = block.exit == Exit::branch;
    const bool is_guarded =
        is_branch && !(is_in_fragment && special_.divergence.varies[block.condition]);
    Slot condition = is_branch ? slot(block.condition) : slots_.all_lanes;
    const auto save_condition = [&] {
      made_.steps.push_back(
          {handlers_.internal(InternalOp::copy_scalar_64), slots_.saved_condition, condition});
      condition = slots_.saved_condition;
    };
    if (is_branch && is_in_fragment) save_condition();
    // The edge back to a loop's start comes last, since it overwrites what the way out reads.
    std::vector<BlockId> targets = successors(block);
    std::ranges::sort(targets, std::greater());
    for (const BlockId target : targets) {
      const std::vector<Move> moves = moves_on(id, target);
      if (moves.empty()) continue;
      if (std::ranges::find(moves, condition, &Move::to) != moves.end()) save_condition();
      const Step edge{handlers_.internal(InternalOp::skip_if_none), 0, 0, condition, 0,
                      {target == block.next ? 0 : kAllLanes}};
      const std::size_t guard = made_.steps.size();
      if (is_guarded) made_.steps.push_back(edge);
      add_moves(moves, special_.divergence.is_join[target], edge);
      if (is_guarded) made_.steps[guard].c = made_.steps.size() - guard - 1;
    }
    return condition;
  }

  // Puts one step of host code in place of the steps from `first` on.
  void fold_fragment(std::uint32_t first) {
    Fallback& fallback = made_.fallbacks.emplace_back();
    fallback.step = first;
    fallback.steps.assign(made_.steps.begin() + first, made_.steps.end());
    fallback.steps.push_back({handlers_.internal(InternalOp::stop)});
    made_.steps.resize(first);
    made_.steps.emplace_back().fallback = &fallback;
  }

  void add_block(BlockId id) {
    const std::vector<Task>& tasks = selection_.blocks[id];
    std::size_t next = 0;
    const auto add_tasks = [&](std::size_t end) {
      for (; next < end; ++next) made_.steps.push_back(step_of(tasks[next]));
    };
    Slot condition = kNone;
    for (; !fragments_.empty() && fragments_[0].block == id; fragments_ = fragments_.subspan(1)) {
      add_tasks(fragments_[0].first_task);
      const std::uint32_t first = made_.steps.size();
      add_tasks(fragments_[0].end_task);
      if (fragments_[0].ends_block) condition = add_phi_moves(id, true);
      fold_fragment(first);
    }
    add_tasks(tasks.size());
    if (condition == kNone) condition = add_phi_moves(id, false);

    const program::Block& block = code_.blocks[id];
    constexpr std::array kExits = {InternalOp::jump, InternalOp::branch, InternalOp::barrier,
                                   InternalOp::finish};
    made_.steps.push_back(
        {handlers_.internal(kExits.at(static_cast<std::size_t>(block.exit))), id, condition});
    made_.has_barrier |= block.exit == Exit::barrier;
    made_.waves_interact |= made_.has_barrier;
  }

  const program::Kernel& kernel_;
  const Handlers& handlers_;
  const SpecialisedKernel& special_;
  const program::WaveCode& code_;
  const Selection& selection_;
  const Slots& slots_;
  std::span<const Fragment> fragments_;  // Those still to come.
  DecodedKernel& made_;
};

}  // namespace

Lowering::Lowering(const program::Kernel& source, const LaunchShape& for_shape,
                   bool shares_patterns)
    : kernel(source),
      shape(for_shape),
      loops(kernel.code),
      special(specialise(kernel, loops, shape)),
      selection(select_handlers(special, loops, host_handlers(), shares_patterns)),
      slots(assign_slots(special.code, selection, loops)) {}

std::uint32_t region_of(const program::Access& access, const program::Kernel& kernel) {
  if (access.object != kNone) return access.object;
  if (access.space == Space::local) return all_local_region(kernel);
  const bool is_offset = access.space == Space::private_ || access.space == Space::gds;
  return is_offset ? all_private_region(kernel) : kNone;
}

std::unique_ptr<DecodedKernel> decode(const Lowering& lowering,
                                      std::span<const Fragment> fragments) {
  auto made = std::make_unique<DecodedKernel>();
  made->shape = lowering.shape;
  Decoder(lowering, fragments, *made).run();
  return made;
}

}  // namespace clscope::sim
