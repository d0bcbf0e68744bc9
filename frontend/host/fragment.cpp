#include "frontend/host/fragment.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "frontend/host/accesses.h"

namespace clscope::frontend::host {
namespace {

using llvm::Value;
using program::HostFragment;
using program::HostMove;
using program::HostPlan;
using program::Instruction;
using program::kNone;
using program::ValueId;

// In operations on a register of lanes, or in instructions.
constexpr unsigned kTinyFragment = 10;
constexpr unsigned kShortFragment = 24;
// Only a kernel of no more than this gets two functions for a fragment, which take time to compile.
constexpr unsigned kFewFragments = 24;

// A chunk takes several registers for each value. That spreads the cost of the loop, and gives the
// processor independent work while it waits for a result. More would be spilled.
unsigned chunk_lanes(const HostPlan& plan, const HostFragment& fragment) {
  unsigned work = fragment.moves.size();
  unsigned most = std::clamp(llvm::bit_ceil(plan.lanes), 8U, 32U);
  for (const Instruction& instruction : fragment.instructions) {
    if (is_access(instruction.op)) {
      // Memory that is not one run of bytes takes an instruction for each lane, at any width.
      const unsigned span = affine_span(plan, instruction);
      most = std::min(most, span > 1 ? span : 16);
      ++work;
    } else if (const program::HostValue& result = plan.values[instruction.result]; result.varies) {
      work += result.value.width == program::Width::b64 ? 2 : 1;
    }
  }
  constexpr std::array kRegisterLanes = {4U, 8U, 16U};
  return std::min(
      kRegisterLanes.at(static_cast<std::size_t>(plan.isa)) * (work <= kTinyFragment ? 4 : 2),
      most);
}

class FragmentBuilder {
 public:
  // With `is_full`, the function serves only a wave that has all its lanes active. It hands any
  // other to `general`, or if that is null to the interpreter.
  FragmentBuilder(llvm::Function& function, const HostPlan& plan, const HostFragment& fragment,
                  bool is_full, llvm::Function* general)
      : function_(function),
        plan_(plan),
        fragment_(fragment),
        is_full_(is_full),
        general_(general),
        values_(plan, function, chunk_lanes(plan, fragment), is_full),
        wave_(values_.wave),
        chunk_(values_.chunk) {}

  void run() {
    llvm::BasicBlock* loop = chunk_.code.GetInsertBlock();
    wave_.give_up = wave_.code.new_block();
    chunk_.give_up = wave_.code.new_block();
    if (is_full_) require_all_lanes();
    llvm::PHINode* starts = begin_chunk();
    Accesses accesses(values_, fragment_);
    for (const Instruction& instruction : fragment_.instructions) {
      if (is_access(instruction.op)) {
        accesses.add(instruction);
      } else {
        values_.add(instruction);
      }
    }
    write_arrays();
    collect_masks();
    note_writes();

    LaneBuilder& code = chunk_.code;
    Value* rest = is_full_ ? code.CreateAdd(starts, code.getInt64(chunk_.lanes))
                           : code.CreateAnd(starts, code.CreateSub(starts, code.getInt64(1)));
    starts->addIncoming(rest, code.GetInsertBlock());
    llvm::BasicBlock* after = code.new_block();
    Value* goes_on = is_full_ ? code.CreateICmpULT(rest, code.getInt64(plan_.lanes))
                              : code.CreateIsNotNull(rest);
    code.CreateCondBr(plan_.lanes > chunk_.lanes ? goes_on : code.getFalse(), loop, after);

    code.SetInsertPoint(after);
    for (const auto& [slot, value] : scalar_slots())
      code.write(value, code.at(values_.registers, slot));
    Value* next = code.at(function_.getArg(0), plan_.layout.step_bytes);
    jump_to(code, code.read(code.getPtrTy(), next), next);
    add_ways_out();
    starts->addIncoming(is_full_ ? wave_.first : chunk_starts(), wave_.code.GetInsertBlock());
    wave_.code.CreateBr(loop);
  }

 private:
  bool is_array(ValueId id) const { return values_.varies(id) && values_.bits_of(id) > 1; }

  // A bit for the first lane of each chunk that has an active one.
  Value* chunk_starts() {
    LaneBuilder& code = wave_.code;
    if (plan_.lanes <= chunk_.lanes) return code.getInt64(1);
    const std::uint64_t last_lanes = UINT64_MAX / ((std::uint64_t{1} << chunk_.lanes) - 1)
                                     << (chunk_.lanes - 1);
    // Any active lane of a chunk carries into the chunk's last bit.
    Value* carried =
        code.CreateAdd(code.CreateAnd(wave_.active, ~last_lanes), code.getInt64(~last_lanes));
    return code.CreateLShr(code.CreateAnd(code.CreateOr(carried, wave_.active), last_lanes),
                           chunk_.lanes - 1);
  }

  void jump_to(LaneBuilder& code, Value* handler, Value* step) {
    code.CreateCall(function_.getFunctionType(), handler,
                    {step, values_.registers, values_.wave_state, function_.getArg(3)})
        ->setTailCallKind(llvm::CallInst::TCK_MustTail);
    code.CreateRetVoid();
  }

  void require_all_lanes() {
    llvm::BasicBlock* otherwise = wave_.give_up;
    if (general_ != nullptr) {
      otherwise = wave_.code.new_block();
      LaneBuilder code(otherwise, plan_.isa);
      jump_to(code, general_, function_.getArg(0));
    }
    wave_.code.require(wave_.code.CreateICmpEQ(function_.getArg(3), wave_.active), otherwise);
  }

  // Gives the loop's counter: the chunk's first lane in a full wave, and otherwise the bits of
  // chunk_starts() that are left.
  llvm::PHINode* begin_chunk() {
    LaneBuilder& code = chunk_.code;
    llvm::PHINode* starts = code.CreatePHI(code.getInt64Ty(), 2);
    if (is_full_) {
      chunk_.first = starts;
      chunk_.active =
          code.getInt64(llvm::maskTrailingOnes<std::uint64_t>(std::min(plan_.lanes, chunk_.lanes)));
      return starts;
    }
    chunk_.first = code.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, starts, code.getTrue());
    chunk_.active = code.CreateAnd(code.CreateLShr(wave_.active, chunk_.first),
                                   (std::uint64_t{1} << chunk_.lanes) - 1);
    return starts;
  }

  // The chunk's lanes that take the move's edge.
  Value* lanes_on_edge(const HostMove& move) {
    LaneBuilder& code = chunk_.code;
    if (fragment_.condition == kNone) return values_.active_lanes();
    Value* condition = values_.lanes(fragment_.condition);
    if (!move.if_true) condition = code.CreateNot(condition);
    return code.CreateAnd(condition, values_.active_lanes());
  }

  // After a loop that all lanes leave together, its phis may still be read.
  Value* unless_loop_ends(const HostMove& move, Value* value, llvm::function_ref<Value*()> old) {
    const ValueId condition = fragment_.condition;
    if (!move.goes_back || condition == kNone || values_.varies(condition)) return value;
    Value* is_true = values_.scalar(condition, wave_);
    return move.if_true ? chunk_.code.CreateSelect(is_true, value, old())
                        : chunk_.code.CreateSelect(is_true, old(), value);
  }

  // Nothing is written until the chunk has passed every check, and read all that it needs.
  void write_arrays() {
    LaneBuilder& code = chunk_.code;
    std::vector<std::pair<ValueId, Value*>> arrays;
    for (const ValueId result : fragment_.results) {
      if (is_array(result)) arrays.emplace_back(result, values_.lanes(result));
    }
    for (const HostMove& move : fragment_.moves) {
      if (!is_array(move.phi)) continue;
      Value* value = values_.lanes(move.value);
      const auto old = [&] {
        return code.read_to_blend(value->getType(), values_.place_of(move.phi, chunk_));
      };
      if (move.is_masked && !(is_full_ && fragment_.condition == kNone)) {
        Value* on_edge = code.truth(lanes_on_edge(move));
        arrays.emplace_back(move.phi, code.CreateSelect(on_edge, value, old()));
      } else {
        arrays.emplace_back(move.phi, unless_loop_ends(move, value, old));
      }
    }
    for (const auto& [id, value] : arrays) code.write(value, values_.place_of(id, chunk_));
  }

  // Gathers the bits of each mask that the loop computes, and that is needed after it.
  void collect_masks() {
    std::vector<ValueId> needed = fragment_.results;
    for (const HostMove& move : fragment_.moves) needed.push_back(move.value);
    if (fragment_.condition != kNone) needed.push_back(fragment_.condition);
    LaneBuilder& code = chunk_.code;
    for (const ValueId id : needed) {
      if (values_.bits_of(id) > 1 || collected_.contains(id) || values_.wave_mask(id) != nullptr)
        continue;
      Value* mask = collected_[id] = code.variable(code.getInt64Ty());
      wave_.code.write(code.getInt64(0), mask);
      Value* bits = code.CreateShl(code.to_bits(values_.lanes(id)), chunk_.first);
      code.write(code.CreateOr(code.read(code.getInt64Ty(), mask), bits), mask);
    }
  }

  // The deadlock detector takes a write to global memory as progress.
  void note_writes() {
    const auto writes_global = [&](const Instruction& instruction) {
      return instruction.op == program::Op::store &&
             plan_.accesses[instruction.immediate].access.space == program::Space::global;
    };
    if (llvm::any_of(fragment_.instructions, writes_global))
      wave_.code.write(wave_.code.getInt8(1),
                       wave_.code.at(values_.wave_state, plan_.layout.wave_wrote_global));
  }

  // A mask, or a value that all lanes share, after the loop.
  Value* final_value(ValueId id) {
    if (values_.bits_of(id) > 1) return values_.scalar(id, wave_);
    Value* mask = collected_.lookup(id);
    return mask != nullptr ? chunk_.code.read(chunk_.code.getInt64Ty(), mask)
                           : values_.wave_mask(id);
  }

  // What goes into each slot that is not an array, once the loop has ended.
  llvm::MapVector<std::uint32_t, Value*> scalar_slots() {
    LaneBuilder& code = chunk_.code;
    llvm::MapVector<std::uint32_t, Value*> slots;
    for (const ValueId result : fragment_.results) {
      if (!is_array(result)) slots[plan_.values[result].slot] = final_value(result);
    }
    Value* condition = code.getInt64(UINT64_MAX);
    if (fragment_.condition != kNone)
      slots[plan_.condition_slot] = condition = final_value(fragment_.condition);
    for (const HostMove& move : fragment_.moves) {
      if (is_array(move.phi)) continue;
      Value* value = final_value(move.value);
      const auto old = [&] {
        return code.read(value->getType(), values_.place_of(move.phi, chunk_));
      };
      if (move.is_masked) {
        Value* lanes =
            code.CreateAnd(move.if_true ? condition : code.CreateNot(condition), wave_.active);
        Value* kept = old();
        value = code.CreateXor(kept, code.CreateAnd(code.CreateXor(kept, value), lanes));
      } else {
        value = unless_loop_ends(move, value, old);
      }
      slots[plan_.values[move.phi].slot] = value;
    }
    return slots;
  }

  // Jumps to Fallback::run.
  void fall_back(Value* lane, llvm::ArrayRef<Value*> masks) {
    LaneBuilder& code = chunk_.code;
    code.write(lane, code.at(values_.registers, plan_.handover_slot));
    for (const auto [index, mask] : llvm::enumerate(masks))
      code.write(mask, code.at(values_.registers, plan_.handover_slot + 8 * (index + 1)));
    if (plan_.isa != program::HostIsa::portable)
      code.CreateIntrinsic(llvm::Intrinsic::x86_avx_vzeroupper, {});
    Value* step = function_.getArg(0);
    Value* fallback = code.read(code.getPtrTy(), code.at(step, plan_.layout.step_fallback));
    jump_to(code, code.read(code.getPtrTy(), fallback), step);
  }

  void add_ways_out() {
    LaneBuilder& code = chunk_.code;
    code.SetInsertPoint(wave_.give_up);
    fall_back(wave_.first, {});

    code.SetInsertPoint(chunk_.give_up);
    const auto slots = scalar_slots();
    fall_back(chunk_.first, llvm::map_to_vector(fragment_.masks, [&](std::uint32_t slot) {
                return slots.lookup(slot);
              }));
  }

  llvm::Function& function_;
  const HostPlan& plan_;
  const HostFragment& fragment_;
  bool is_full_;
  llvm::Function* general_;
  Values values_;
  Scope& wave_;
  Scope& chunk_;
  llvm::DenseMap<ValueId, Value*> collected_;  // The variable that gathers each mask.
};

}  // namespace

llvm::Function& add_fragment(llvm::Module& module, const HostPlan& plan,
                             const HostFragment& fragment) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type* pointer = types.getPtrTy();
  auto* handler = llvm::FunctionType::get(types.getVoidTy(),
                                          {pointer, pointer, pointer, types.getInt64Ty()}, false);
  const auto add = [&](bool is_full, llvm::Function* general) {
    llvm::Function* function =
        llvm::Function::Create(handler, llvm::Function::InternalLinkage, "", module);
    FragmentBuilder(*function, plan, fragment, is_full, general).run();
    return function;
  };
  // Masks are a large part of a short fragment's work, and lanes that may part often stay together.
  const unsigned lanes = chunk_lanes(plan, fragment);
  const bool has_whole_chunks = plan.lanes < lanes || plan.lanes % lanes == 0;
  if (has_whole_chunks && !fragment.may_lack_lanes) return *add(true, nullptr);
  llvm::Function* general = add(false, nullptr);
  const bool is_short = plan.fragments.size() <= kFewFragments &&
                        fragment.instructions.size() <= kShortFragment &&
                        llvm::any_of(fragment.instructions,
                                     [&](const Instruction& each) { return is_access(each.op); });
  return has_whole_chunks && is_short ? *add(true, general) : *general;
}

}  // namespace clscope::frontend::host
