#include "sim/exec/lower/decoded_kernel.h"

#include <algorithm>
#include <cstring>

#include "program/wave_builder.h"
#include "sim/exec/lower/slots.h"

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
  Decoder(const program::Kernel& kernel, const LaunchShape& shape, DecodedKernel& made)
      : kernel_(kernel),
        handlers_(host_handlers()),
        loops_(kernel.code),
        special_(specialise(kernel, loops_, shape)),
        code_(special_.code),
        selection_(select_handlers(special_, loops_, handlers_)),
        slots_(assign_slots(code_, selection_, loops_)),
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
      for (const Task& task : selection_.blocks[block]) made_.steps.push_back(step_of(task));
      end_block(block);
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
        MemoryStep{access, id, access.object,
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
        access.space == Space::gds) {
      step.spare_address_bits = 32;
      if (step.region == kNone)
        step.region =
            access.space == Space::local ? all_local_region(kernel_) : all_private_region(kernel_);
    }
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

  void end_block(BlockId id) {
    const program::Block& block = code_.blocks[id];
    const bool is_branch = block.exit == Exit::branch;
    Slot condition = is_branch ? slot(block.condition) : slots_.all_lanes;
    // The edge back to a loop's start comes last, since it overwrites what the way out reads.
    std::vector<BlockId> targets = successors(block);
    std::ranges::sort(targets, std::greater());
    for (const BlockId target : targets) {
      const std::vector<Move> moves = moves_on(id, target);
      if (moves.empty()) continue;
      if (std::ranges::find(moves, condition, &Move::to) != moves.end()) {
        made_.steps.push_back(
            {handlers_.internal(InternalOp::copy_scalar_64), slots_.saved_condition, condition});
        condition = slots_.saved_condition;
      }
      const Step edge{handlers_.internal(InternalOp::skip_if_none), 0, 0, condition, 0,
                      {target == block.next ? 0 : kAllLanes}};
      const std::size_t guard = made_.steps.size();
      if (is_branch) made_.steps.push_back(edge);
      add_moves(moves, special_.divergence.is_join[target], edge);
      if (is_branch) made_.steps[guard].c = made_.steps.size() - guard - 1;
    }
    constexpr std::array kExits = {InternalOp::jump, InternalOp::branch, InternalOp::barrier,
                                   InternalOp::finish};
    made_.steps.push_back(
        {handlers_.internal(kExits.at(static_cast<std::size_t>(block.exit))), id, condition});
    made_.waves_interact |= block.exit == Exit::barrier;
  }

  const program::Kernel& kernel_;
  const Handlers& handlers_;
  Loops loops_;
  SpecialisedKernel special_;
  const program::WaveCode& code_;
  Selection selection_;
  Slots slots_;
  DecodedKernel& made_;
};

}  // namespace

std::shared_ptr<const DecodedKernel> decode(const program::Kernel& kernel,
                                            const LaunchShape& shape) {
  auto made = std::make_shared<DecodedKernel>();
  Decoder(kernel, shape, *made).run();
  return made;
}

}  // namespace clscope::sim
