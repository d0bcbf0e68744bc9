#include "frontend/variables/recipe_values.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::Instruction;

constexpr unsigned kDeepestValue = 32;

bool is_single(const Lanes& lanes) { return lanes.values.size() == 1 && lanes.values[0] != kNone; }

// The IR's opcode for an operator of a debug expression; 0 if it has none.
unsigned opcode_of_operator(std::uint64_t code) {
  switch (code) {
    case dwarf::DW_OP_plus: return Instruction::Add;
    case dwarf::DW_OP_minus: return Instruction::Sub;
    case dwarf::DW_OP_mul: return Instruction::Mul;
    case dwarf::DW_OP_div: return Instruction::SDiv;
    case dwarf::DW_OP_mod: return Instruction::SRem;
    case dwarf::DW_OP_and: return Instruction::And;
    case dwarf::DW_OP_or: return Instruction::Or;
    case dwarf::DW_OP_xor: return Instruction::Xor;
    case dwarf::DW_OP_shl: return Instruction::Shl;
    case dwarf::DW_OP_shr: return Instruction::LShr;
    case dwarf::DW_OP_shra: return Instruction::AShr;
    default: return 0;
  }
}

}  // namespace

RecipeValues::RecipeValues(const llvm::Function& function, const program::Kernel& kernel,
                           const Translation& translation, program::WaveCode& code)
    : layout_(function.getDataLayout()), kernel_(kernel), translation_(translation), wave_(code) {
  for (const llvm::BasicBlock& block : function) {
    const llvm::MDNode* identity = block.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
    const auto own = translation.blocks.find(tag_of(block));
    if (identity == nullptr || own == translation.blocks.end()) continue;
    for (const llvm::BasicBlock* next : llvm::successors(&block)) {
      const auto header = translation.blocks.find(tag_of(*next));
      if (header != translation.blocks.end() && header->second.front() <= own->second.front())
        loops_.push_back({identity, header->second.front()});
    }
  }
  code.blocks.emplace_back();
  wave_.set_block(code.blocks.size() - 1);
}

std::vector<program::BlockId> RecipeValues::loops_from(const llvm::MDNode* loop) const {
  std::vector<program::BlockId> headers;
  for (const WaveLoop& each : loops_) {
    if (start_of_loop(each.identity) == start_of_loop(loop)) headers.push_back(each.header);
  }
  return headers;
}

// Of a scalar or of each lane; 0 for a type that has no such values here.
unsigned RecipeValues::bits_in(llvm::Type* type) const {
  type = type->getScalarType();
  if (!type->isIntOrPtrTy() && !type->isFloatingPointTy()) return 0;
  const std::uint64_t bits = layout_.getTypeSizeInBits(type);
  return bits <= 64 ? bits : 0;
}

Lanes RecipeValues::none_of(llvm::Type* type) const {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return {Parts(vector != nullptr ? vector->getNumElements() : 1, kNone), bits_in(type)};
}

ValueId RecipeValues::field_of(ValueId value, unsigned value_bits, unsigned first, unsigned bits) {
  IntegerBuilder whole(wave_, value_bits);
  if (first != 0) value = whole.binary(Instruction::LShr, value, whole.constant(first));
  return IntegerBuilder(wave_, bits).convert(value, value_bits, false);
}

ValueId RecipeValues::argument(std::uint32_t first_bit, unsigned bits) {
  const unsigned read = bits + first_bit % 32 > 32 ? 64 : 32;
  return field_of(
      wave_.emit(Op::argument, read == 64 ? Type::i64 : Type::i32, {}, first_bit / 32 * 4), read,
      first_bit % 32, bits);
}

Lanes RecipeValues::lanes_of(const llvm::Value& value) {
  Lanes lanes = none_of(value.getType());
  if (lanes.bits == 0) return lanes;
  if (const auto* instruction = llvm::dyn_cast<Instruction>(&value)) {
    const auto found = translation_.values.find(tag_of(*instruction));
    const program::Width width = program::width_of(IntegerBuilder(wave_, lanes.bits).type());
    if (found != translation_.values.end() && found->second.size() == lanes.values.size() &&
        wave_.width(found->second.front()) == width)
      lanes.values.assign(found->second);
    return lanes;
  }
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(&value);
  const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
  for (unsigned lane = 0; lane < lanes.values.size(); ++lane) {
    if (parameter != nullptr && !parameter->hasByRefAttr()) {
      lanes.values[lane] = argument(
          8 * kernel_.parameters[parameter->getArgNo()].offset + lane * lanes.bits, lanes.bits);
    }
    const llvm::Constant* element = constant != nullptr && value.getType()->isVectorTy()
                                        ? constant->getAggregateElement(lane)
                                        : constant;
    IntegerBuilder integers(wave_, lanes.bits);
    if (const auto* whole = llvm::dyn_cast_or_null<llvm::ConstantInt>(element))
      lanes.values[lane] = integers.constant(whole->getZExtValue());
    if (const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(element))
      lanes.values[lane] = integers.constant(real->getValue().bitcastToAPInt().getZExtValue());
    if (llvm::isa_and_present<llvm::ConstantPointerNull>(element))
      lanes.values[lane] = integers.constant(0);
  }
  return lanes;
}

Lanes RecipeValues::lanes_of(const Recipe& recipe, unsigned depth) {
  Lanes lanes = none_of(recipe.type);
  if (const auto found = known_.find(&recipe); found != known_.end()) return found->second;
  if (lanes.bits == 0 || depth > kDeepestValue) return lanes;
  if (const llvm::Value* survivor = recipe.survivor()) {
    const Lanes found = lanes_of(*survivor);
    if (found.bits == lanes.bits && found.values.size() == lanes.values.size()) lanes = found;
  }
  known_[&recipe] = lanes;
  if (recipe.opcode == 0 || !llvm::is_contained(lanes.values, kNone)) return lanes;
  if (recipe.opcode == Instruction::PHI) {
    if (lanes.values.size() == 1) lanes.values[0] = counter(recipe, depth);
    return known_[&recipe] = lanes;
  }
  std::vector<Lanes> in;
  for (const Recipe* operand : recipe.operands) in.push_back(lanes_of(*operand, depth + 1));
  if (llvm::any_of(in, [](const Lanes& each) { return each.bits == 0; })) return lanes;
  if (const Lanes moved = rearranged(recipe, in); moved.bits != 0) return known_[&recipe] = moved;
  for (unsigned lane = 0; lane < lanes.values.size(); ++lane)
    lanes.values[lane] = computed(recipe, in, lane);
  return known_[&recipe] = lanes;
}

// For the instructions that only move bits. It has no `bits` for the others.
Lanes RecipeValues::rearranged(const Recipe& recipe, const std::vector<Lanes>& in) {
  Lanes lanes = none_of(recipe.type);
  const auto lane_named_by = [&](const Lanes& index) {
    return std::min<std::uint64_t>(wave_.constant_of(index.values[0]).value_or(kNone),
                                   in[0].values.size());
  };
  switch (recipe.opcode) {
    case Instruction::Freeze: return in[0];
    case Instruction::BitCast: return reinterpreted(in[0], recipe.type);
    case Instruction::ExtractElement:
      if (const std::size_t lane = lane_named_by(in[1]); lane < in[0].values.size())
        lanes.values[0] = in[0].values[lane];
      return lanes;
    case Instruction::InsertElement:
      if (const std::size_t lane = lane_named_by(in[2]); lane < in[0].values.size()) {
        lanes = in[0];
        lanes.values[lane] = in[1].values[0];
      }
      return lanes;
    case Instruction::ShuffleVector:
      for (const auto& [value, from] : llvm::zip(lanes.values, recipe.numbers)) {
        const std::size_t count = in[0].values.size();
        if (from >= 0) value = in[from / count].values[from % count];
      }
      return lanes;
    default: return {};
  }
}

Lanes RecipeValues::reinterpreted(const Lanes& from, llvm::Type* type) {
  Lanes lanes = none_of(type);
  if (lanes.bits == from.bits) return from;
  if (std::min(lanes.bits, from.bits) < 8) return lanes;
  IntegerBuilder integers(wave_, lanes.bits);
  for (unsigned lane = 0; lane < lanes.values.size(); ++lane) {
    ValueId& joined = lanes.values[lane] = integers.constant(0);
    for (unsigned bit = 0; bit < lanes.bits && joined != kNone; bit += from.bits) {
      const unsigned at = lane * lanes.bits + bit;
      const ValueId source = from.values[at / from.bits];
      joined = source == kNone
                   ? kNone
                   : integers.binary(
                         Instruction::Or,
                         integers.binary(Instruction::Shl,
                                         field_of(source, from.bits, at % from.bits, lanes.bits),
                                         integers.constant(bit)),
                         joined);
    }
  }
  return lanes;
}

ValueId RecipeValues::computed(const Recipe& recipe, const std::vector<Lanes>& in, unsigned lane) {
  Parts x;
  for (const Lanes& operand : in) x.push_back(operand.values[lane % operand.values.size()]);
  if (x.empty() || llvm::is_contained(x, kNone)) return kNone;
  const unsigned bits = bits_in(recipe.type);
  const unsigned opcode = recipe.opcode;
  const bool is_real = recipe.type->isFPOrFPVectorTy();
  IntegerBuilder integers(wave_, bits);
  FloatBuilder reals(wave_, bits);
  const auto predicate = static_cast<llvm::CmpInst::Predicate>(recipe.variant);
  if (Instruction::isBinaryOp(opcode) && opcode != Instruction::FRem)
    return is_real ? reals.binary(opcode, x[0], x[1], false) : integers.binary(opcode, x[0], x[1]);
  switch (opcode) {
    case Instruction::FNeg: return reals.negate(x[0]);
    case Instruction::ICmp: return IntegerBuilder(wave_, in[0].bits).compare(predicate, x[0], x[1]);
    case Instruction::FCmp: return FloatBuilder(wave_, in[0].bits).compare(predicate, x[0], x[1]);
    case Instruction::Select: return wave_.emit(Op::select, integers.type(), {x[0], x[1], x[2]});
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
      return integers.convert(x[0], in[0].bits, opcode == Instruction::SExt);
    case Instruction::AddrSpaceCast: return bits == in[0].bits ? x[0] : kNone;
    case Instruction::FPExt:
    case Instruction::FPTrunc: return reals.from_float(x[0], in[0].bits);
    case Instruction::SIToFP:
    case Instruction::UIToFP:
      return reals.from_integer(x[0], in[0].bits, opcode == Instruction::SIToFP);
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return FloatBuilder(wave_, in[0].bits).to_integer(x[0], bits, opcode == Instruction::FPToSI);
    case Instruction::Call:
      if (llvm::any_of(recipe.operands,
                       [&](const Recipe* each) { return each->type != recipe.type; }))
        return kNone;
      return is_real ? reals.intrinsic(recipe.variant, x, false)
                     : integers.intrinsic(recipe.variant, x);
    case Instruction::GetElementPtr: break;
    default: return kNone;
  }
  ValueId address = integers.binary(Instruction::Add, x[0], integers.constant(recipe.numbers[0]));
  for (std::size_t index = 1; index < x.size(); ++index) {
    address = integers.binary(
        Instruction::Add, address,
        integers.binary(Instruction::Mul, integers.convert(x[index], in[index].bits, true),
                        integers.constant(recipe.numbers[index])));
  }
  return address;
}

// A phi that counts a loop's trips from 0.
ValueId RecipeValues::trip_of(WaveLoop& loop) {
  if (loop.trip != kNone) return loop.trip;
  std::vector<program::Block>& blocks = wave_.code().blocks;
  const program::BlockId own = wave_.block();
  program::Phi phi{loop.trip = wave_.new_value(program::Width::b64)};
  for (program::BlockId from = 0; from < own; ++from) {
    if (blocks[from].next != loop.header && blocks[from].otherwise != loop.header) continue;
    wave_.set_block(from);
    phi.incoming.push_back({from, from < loop.header
                                      ? wave_.i64(0)
                                      : wave_.emit(Op::add, Type::i64, {loop.trip, wave_.i64(1)})});
  }
  blocks[loop.header].phis.push_back(std::move(phi));
  wave_.set_block(own);
  return loop.trip;
}

// A counter that the optimiser has replaced is its first value plus so many steps, if its loop is
// still the same loop. Unrolling and peeling give a loop a new identity.
ValueId RecipeValues::counter(const Recipe& recipe, unsigned depth) {
  const auto loop = std::ranges::find(loops_, recipe.loop, &WaveLoop::identity);
  const Recipe& next = *recipe.operands[1];
  const Lanes first = lanes_of(*recipe.operands[0], depth + 1);
  if (loop == loops_.end() || !is_single(first) || next.opcode == 0) return kNone;
  IntegerBuilder integers(wave_, first.bits);
  std::vector<Lanes> in = {{{integers.constant(0)}, first.bits}};
  for (const Recipe* operand : llvm::drop_begin(next.operands))
    in.push_back(lanes_of(*operand, depth + 1));
  const ValueId step = computed(next, in, 0);
  if (step == kNone) return kNone;
  const ValueId trip = integers.convert(trip_of(*loop), 64, false);
  return integers.binary(Instruction::Add, first.values[0],
                         integers.binary(Instruction::Mul, trip, step));
}

// A constant in an expression has no width of its own, and takes that of the other operand.
Lanes RecipeValues::evaluated(const llvm::DIExpression& expression,
                              const std::vector<Lanes>& operands) {
  struct Entry {
    ValueId value;
    unsigned bits;
    bool is_literal = false;
  };
  std::vector<Entry> stack;
  const auto push_operand = [&](const Lanes& lanes) {
    stack.push_back({lanes.values[0], lanes.bits});
  };
  const auto combine = [&](unsigned opcode) {
    const Entry b = stack.back();
    stack.pop_back();
    Entry& a = stack.back();
    const unsigned bits = a.is_literal ? b.bits : b.is_literal ? a.bits : std::max(a.bits, b.bits);
    IntegerBuilder integers(wave_, bits);
    a = {integers.binary(opcode, integers.convert(a.value, a.bits, true),
                         integers.convert(b.value, b.bits, true)),
         bits, a.is_literal && b.is_literal};
  };
  if (!llvm::all_of(operands, is_single)) return {};
  if (expression.isSingleLocationExpression() && !operands.empty()) push_operand(operands[0]);
  for (const llvm::DIExpression::ExprOperand& each : expression.expr_ops()) {
    const std::uint64_t code = each.getOp();
    if (code == dwarf::DW_OP_constu || code == dwarf::DW_OP_consts ||
        code == dwarf::DW_OP_plus_uconst)
      stack.push_back({wave_.i64(each.getArg(0)), 64, true});
    const unsigned opcode =
        opcode_of_operator(code == dwarf::DW_OP_plus_uconst ? +dwarf::DW_OP_plus : code);
    if (opcode != 0 && stack.size() >= 2) {
      combine(opcode);
    } else if (code == dwarf::DW_OP_LLVM_arg) {
      push_operand(operands.at(each.getArg(0)));
    } else if (code == dwarf::DW_OP_LLVM_convert && !stack.empty() && each.getArg(0) <= 64) {
      const unsigned bits = each.getArg(0);
      stack.back() = {IntegerBuilder(wave_, bits)
                          .convert(stack.back().value, stack.back().bits,
                                   each.getArg(1) == dwarf::DW_ATE_signed),
                      bits};
    } else if (!llvm::is_contained<std::uint64_t>(
                   {dwarf::DW_OP_constu, dwarf::DW_OP_consts, dwarf::DW_OP_stack_value,
                    dwarf::DW_OP_LLVM_fragment},
                   code)) {
      return {};
    }
  }
  return stack.empty() ? Lanes{} : Lanes{{stack.back().value}, stack.back().bits};
}

Lanes RecipeValues::lanes_of(const Assignment& assignment) {
  std::vector<Lanes> operands;
  for (const Recipe* operand : assignment.operands) operands.push_back(lanes_of(*operand, 0));
  const bool is_direct = operands.size() == 1 && is_direct_value(*assignment.expression);
  return is_direct ? operands[0] : evaluated(*assignment.expression, operands);
}

}  // namespace clscope::frontend
