#include "frontend/host/fragment.h"

#include <llvm/ADT/MapVector.h>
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

unsigned knob(const char* name, int otherwise) {
  const char* v = std::getenv(name);
  return v ? atoi(v) : otherwise;
}

// A short fragment takes several registers of lanes at a time, which spreads the cost of its loop
// and gives the processor independent work. A long one would only spill them.
unsigned chunk_lanes(const HostPlan& plan, const HostFragment& fragment) {
  unsigned work = fragment.moves.size();
  unsigned most = std::max(8U, llvm::bit_ceil(plan.lanes));
  for (const Instruction& instruction : fragment.instructions) {
    const ValueId result = instruction.result;
    if (is_access(instruction.op)) {
      const unsigned span = affine_span(plan, instruction);
      if (span > 1) most = std::min(most, span);
      work += span > 1 ? 1 : knob("K_G", 8);
    } else if (plan.values[result].varies) {
      work += plan.values[result].value.width == program::Width::b64 ? 2 : 1;
    }
  }
  const unsigned native = plan.isa == program::HostIsa::avx512 ? 16 : 8;
  const unsigned registers = work <= knob("K_4", 8) ? 4 : (work <= knob("K_2", 64) ? 2 : 1);
  return std::min({native * registers, most, 32U});
}

class FragmentBuilder {
 public:
  FragmentBuilder(llvm::Function& function, const HostPlan& plan, const HostFragment& fragment)
      : function_(function),
        plan_(plan),
        fragment_(fragment),
        values_(plan, function, chunk_lanes(plan, fragment)),
        wave_(values_.wave),
        chunk_(values_.chunk),
        next_step_(wave_.code.new_block()) {}

  void run() {
    llvm::BasicBlock* loop = chunk_.code.GetInsertBlock();
    wave_.give_up = wave_.code.new_block();
    chunk_.give_up = wave_.code.new_block();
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
    Value* rest = code.CreateAnd(starts, code.CreateSub(starts, code.getInt64(1)));
    starts->addIncoming(rest, code.GetInsertBlock());
    llvm::BasicBlock* after = code.new_block();
    code.CreateCondBr(code.CreateIsNotNull(rest), loop, after);

    code.SetInsertPoint(after);
    for (const auto& [slot, value] : scalar_slots())
      code.write(value, code.at(values_.registers, slot));
    code.CreateBr(next_step_);
    add_ways_out();
    starts->addIncoming(chunk_starts(), wave_.code.GetInsertBlock());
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

  llvm::PHINode* begin_chunk() {
    LaneBuilder& code = chunk_.code;
    llvm::PHINode* starts = code.CreatePHI(code.getInt64Ty(), 2);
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
        return code.read(value->getType(), values_.place_of(move.phi, chunk_));
      };
      if (move.is_masked) {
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

  // Calls Fallback::run, and goes on to the next step.
  void fall_back(Value* lane, Value* masks) {
    LaneBuilder& code = chunk_.code;
    llvm::Type* pointer = code.getPtrTy();
    if (plan_.isa != program::HostIsa::portable)
      code.CreateIntrinsic(llvm::Intrinsic::x86_avx_vzeroupper, {});
    Value* fallback = code.read(pointer, code.at(function_.getArg(0), plan_.layout.step_fallback));
    auto* type = llvm::FunctionType::get(
        code.getVoidTy(), {pointer, pointer, code.getInt64Ty(), code.getInt32Ty(), pointer}, false);
    code.CreateCall(type, code.read(pointer, fallback),
                    {fallback, values_.wave_state, wave_.active,
                     code.CreateTrunc(lane, code.getInt32Ty()), masks});
    code.CreateBr(next_step_);
  }

  void add_ways_out() {
    LaneBuilder& code = chunk_.code;
    code.SetInsertPoint(wave_.give_up);
    fall_back(code.getInt64(0), llvm::Constant::getNullValue(code.getPtrTy()));

    code.SetInsertPoint(chunk_.give_up);
    Value* masks = code.variable(llvm::ArrayType::get(code.getInt64Ty(), fragment_.masks.size()));
    const auto slots = scalar_slots();
    for (const auto [index, slot] : llvm::enumerate(fragment_.masks))
      code.write(slots.lookup(slot), code.at(masks, 8 * index));
    fall_back(chunk_.first, masks);

    code.SetInsertPoint(next_step_);
    Value* next = code.at(function_.getArg(0), plan_.layout.step_bytes);
    code.CreateCall(function_.getFunctionType(), code.read(code.getPtrTy(), next),
                    {next, values_.registers, values_.wave_state, wave_.active})
        ->setTailCallKind(llvm::CallInst::TCK_MustTail);
    code.CreateRetVoid();
  }

  llvm::Function& function_;
  const HostPlan& plan_;
  const HostFragment& fragment_;
  Values values_;
  Scope& wave_;
  Scope& chunk_;
  llvm::BasicBlock* next_step_;
  llvm::DenseMap<ValueId, Value*> collected_;  // The variable that gathers each mask.
};

}  // namespace

llvm::Function& add_fragment(llvm::Module& module, const HostPlan& plan,
                             const HostFragment& fragment) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type* pointer = types.getPtrTy();
  auto* handler = llvm::FunctionType::get(types.getVoidTy(),
                                          {pointer, pointer, pointer, types.getInt64Ty()}, false);
  llvm::Function& function =
      *llvm::Function::Create(handler, llvm::Function::ExternalLinkage, "", module);
  FragmentBuilder(function, plan, fragment).run();
  return function;
}

}  // namespace clscope::frontend::host
