#include "frontend/host/values.h"

namespace clscope::frontend::host {

using llvm::Value;
using program::Instruction;
using program::Op;
using program::ValueId;

Value* Scope::first_active() {
  return code.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, active, code.getTrue());
}

Value* Scope::last_active() {
  return code.CreateXor(code.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, active, code.getTrue()),
                        63);
}

Values::Values(const program::HostPlan& for_plan, llvm::Function& function, unsigned chunk_lanes,
               bool is_full)
    : plan(for_plan),
      registers(function.getArg(1)),
      wave_state(function.getArg(2)),
      wave(llvm::BasicBlock::Create(function.getContext(), "", &function), plan.isa, kWaveLanes),
      chunk(wave.code.new_block(), plan.isa, chunk_lanes) {
  wave.first = wave.code.getInt64(0);
  wave.active = function.getArg(3);
  if (is_full) wave.active = wave.code.getInt64(llvm::maskTrailingOnes<std::uint64_t>(plan.lanes));
}

unsigned Values::bits_of(ValueId id) const {
  const program::Width width = plan.values[id].value.width;
  if (width == program::Width::b1) return 1;
  return width == program::Width::b32 ? 32 : 64;
}

Value* Values::wave_field(std::uint32_t offset, llvm::Type* type) {
  return wave.code.read(type, wave.code.at(wave_state, offset));
}

Value* Values::place_of(ValueId id, Scope& scope) {
  LaneBuilder& code = scope.code;
  Value* start = registers;
  if (varies(id) && bits_of(id) > 1)
    start = code.CreateGEP(code.getIntNTy(bits_of(id)), registers, scope.first);
  return code.at(start, plan.values[id].slot);
}

Value* Values::local_ids(const Instruction& instruction, Scope& scope, unsigned lanes) {
  LaneBuilder& code = scope.code;
  Value* table = wave_field(plan.layout.wave_local_ids, code.getPtrTy());
  return code.read(code.integers(32, lanes),
                   code.at(code.CreateGEP(code.getInt32Ty(), table, scope.first),
                           instruction.immediate * kWaveLanes * 4));
}

Value* Values::compute(const Instruction& instruction, Scope& scope, unsigned lanes) {
  LaneBuilder& code = scope.code;
  if (instruction.op == Op::local_id) return local_ids(instruction, scope, lanes);
  if (instruction.op == Op::group_id)
    return wave_field(plan.layout.wave_group_id + 4 * instruction.immediate, code.getInt32Ty());
  const auto for_each_lane = [&](Value* value) {
    return lanes == 1 ? value : code.CreateVectorSplat(lanes, value);
  };
  llvm::SmallVector<Value*, 3> in;
  for (const ValueId operand : instruction.operands) {
    // LLVM would fold a float constant as if subnormals were never flushed, and NaNs had no sign.
    if (is_float(instruction.op) && plan.values[operand].value.is_constant) {
      in.push_back(for_each_lane(from_slot(operand, scope)));
    } else {
      in.push_back(lanes == 1 ? scalar(operand, scope) : this->lanes(operand));
    }
  }
  return code.compute(instruction, in, [&](llvm::Type* type) {
    return for_each_lane(
        wave.code.opaque(code.getInt(llvm::APInt::getSignMask(type->getScalarSizeInBits()))));
  });
}

// Only active lanes are sure to have been computed, so the first lane's value comes from one.
Value* Values::from_slot(ValueId id, Scope& scope) {
  LaneBuilder& code = scope.code;
  Value* place = place_of(id, scope);
  if (bits_of(id) == 1) {
    Value* mask = code.read(code.getInt64Ty(), place);
    if (varies(id)) mask = code.CreateLShr(mask, code.CreateAdd(scope.first, scope.first_active()));
    return code.CreateTrunc(mask, code.getInt1Ty());
  }
  llvm::Type* type = code.getIntNTy(bits_of(id));
  if (!varies(id)) return code.read(type, place);
  Value* skipped = scope.first_active();
  Value* value = code.read(type, code.CreateGEP(type, place, skipped));
  const auto take_off = [&](Value* steps, std::int64_t stride) {
    value =
        code.CreateSub(value, code.CreateTrunc(code.CreateMul(steps, code.getInt64(stride)), type));
  };
  const program::LaneForm& form = plan.values[id].form;
  take_off(skipped, form.stride);
  if (form.group_stride != 0) {
    Value* items = code.getInt64(plan.packed_items);
    Value* own = code.CreateUDiv(code.CreateAdd(scope.first, skipped), items);
    take_off(code.CreateSub(own, code.CreateUDiv(scope.first, items)), form.group_stride);
  }
  return value;
}

Value* Values::scalar(ValueId id, Scope& scope) {
  if (!varies(id) && &scope != &wave) return scalar(id, wave);
  if (Value* known = scope.scalars.lookup(id)) return known;
  const program::Value& value = plan.values[id].value;
  const Instruction* definition = definitions_.lookup(id);
  Value* made = nullptr;
  if (value.is_constant) {
    made = scope.code.getIntN(bits_of(id), value.bits);
  } else {
    made = definition != nullptr ? compute(*definition, scope, 1) : from_slot(id, scope);
  }
  return scope.scalars[id] = made;
}

Value* Values::lanes(ValueId id) {
  if (Value* known = vectors_.lookup(id)) return known;
  LaneBuilder& code = chunk.code;
  Value* made = nullptr;
  if (!varies(id)) {
    // What the register file has is broadcast from there, which needs no register until then.
    const bool is_in_slot = !plan.values[id].value.is_constant && !wave.scalars.contains(id);
    LaneBuilder& place = is_in_slot ? code : wave.code;
    made =
        place.CreateVectorSplat(chunk.lanes, is_in_slot ? from_slot(id, chunk) : scalar(id, wave));
    if (bits_of(id) == 1) made = place.from_truth(made);
  } else if (bits_of(id) == 1) {
    made = code.from_bits(code.CreateLShr(wave_mask(id), chunk.first), chunk.lanes);
  } else {
    made = code.read(code.integers(bits_of(id), chunk.lanes), place_of(id, chunk));
  }
  return vectors_[id] = made;
}

Value* Values::active_lanes() {
  if (active_lanes_ == nullptr) active_lanes_ = chunk.code.from_bits(chunk.active, chunk.lanes);
  return active_lanes_;
}

Value* Values::wave_mask(ValueId id) {
  LaneBuilder& code = wave.code;
  if (!varies(id)) return code.CreateSExt(scalar(id, wave), code.getInt64Ty());
  if (definitions_.contains(id)) return masks_.lookup(id);
  return code.read(code.getInt64Ty(), place_of(id, wave));
}

// Logic on masks that are there before the loop takes one instruction for all the lanes.
Value* Values::combine_masks(const Instruction& instruction) {
  const Op op = instruction.op;
  if (instruction.type != program::Type::b1 || is_comparison(op) || op == Op::extract)
    return nullptr;
  llvm::SmallVector<Value*, 3> in;
  for (const ValueId operand : instruction.operands) in.push_back(wave_mask(operand));
  if (llvm::is_contained(in, nullptr)) return nullptr;
  LaneBuilder& code = wave.code;
  if (op != Op::select) return code.compute(instruction, in, nullptr);
  return code.CreateXor(in[2], code.CreateAnd(in[0], code.CreateXor(in[1], in[2])));
}

void Values::add(const Instruction& instruction) {
  const ValueId id = instruction.result;
  definitions_[id] = &instruction;
  if (!varies(id)) {
    scalar(id, wave);
  } else if (Value* mask = combine_masks(instruction)) {
    masks_[id] = mask;
  } else {
    // What only addresses need is dropped later, since they use the scalar form.
    Value* made = compute(instruction, chunk, chunk.lanes);
    vectors_[id] = made;
  }
}

void Values::set_loaded(ValueId id, Value* value) {
  if (!varies(id)) {
    wave.scalars[id] = value;
    return;
  }
  vectors_[id] = value;
  chunk.scalars[id] = chunk.code.CreateExtractElement(value, std::uint64_t{0});
}

}  // namespace clscope::frontend::host
