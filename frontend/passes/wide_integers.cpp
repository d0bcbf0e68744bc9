#include "frontend/passes/wide_integers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend/passes/optimiser.h"

namespace clscope::frontend {
namespace {

bool is_wide(const llvm::Value* value) {
  return value->getType()->isIntOrIntVectorTy() && value->getType()->getScalarSizeInBits() > 64;
}

std::vector<llvm::Instruction*> wide_instructions(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> found;
  for (llvm::Instruction& each : llvm::instructions(kernel)) {
    if (is_wide(&each) || llvm::any_of(each.operand_values(), is_wide)) found.push_back(&each);
  }
  return found;
}

// Builds the replacement of one instruction, whose first operand is a wide integer.
class WideRewriter {
 public:
  explicit WideRewriter(llvm::Instruction& instruction)
      : ir_(&instruction),
        instruction_(instruction),
        a_(instruction.getOperand(0)),
        bits_(a_->getType()->getIntegerBitWidth()) {}

  // Null if the instruction can stay.
  llvm::Value* replacement() {
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction_)) return intrinsic(*call);
    if (llvm::isa<llvm::IntToPtrInst>(instruction_))
      return ir_.CreateIntToPtr(ir_.CreateTrunc(a_, ir_.getInt64Ty()), instruction_.getType());
    return instruction_.isIntDivRem() ? divided_by_power_of_two() : nullptr;
  }

 private:
  llvm::Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  llvm::Value* number(std::uint64_t value) { return ir_.getIntN(bits_, value); }
  llvm::Value* negated_if(llvm::Value* condition, llvm::Value* value) {
    return ir_.CreateSelect(condition, ir_.CreateNeg(value), value);
  }

  llvm::Value* intrinsic(llvm::IntrinsicInst& call) {
    namespace Intrinsic = llvm::Intrinsic;
    if (auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
      return ir_.CreateSelect(ir_.CreateICmp(choice->getPredicate(), a_, operand(1)), a_,
                              operand(1));
    if (auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) {
      const auto holds = [&](llvm::CmpInst::Predicate predicate) {
        return ir_.CreateZExt(ir_.CreateICmp(predicate, a_, operand(1)), call.getType());
      };
      llvm::Value* greater = holds(order->getGTPredicate());
      return ir_.CreateSub(greater, holds(order->getLTPredicate()));
    }
    if (auto* checked = llvm::dyn_cast<llvm::BinaryOpIntrinsic>(&call))
      return with_overflow(*checked);
    switch (const Intrinsic::ID id = call.getIntrinsicID()) {
      case Intrinsic::abs: return negated_if(ir_.CreateIsNeg(a_), a_);
      case Intrinsic::fshl:
      case Intrinsic::fshr: return funnel(id == Intrinsic::fshl);
      case Intrinsic::ctpop: return popcount();
      case Intrinsic::cttz: return trailing_zeros(a_);
      case Intrinsic::ctlz: return leading_zeros();
      case Intrinsic::bswap:
      case Intrinsic::bitreverse: return reversed(id);
      default: return nullptr;
    }
  }

  // Both the checked and the saturating operations: done exactly, at twice the width.
  llvm::Value* with_overflow(llvm::BinaryOpIntrinsic& call) {
    const auto doubled = [&](llvm::Value* value) {
      return ir_.CreateIntCast(value, ir_.getIntNTy(2 * bits_), call.isSigned());
    };
    llvm::Value* left = doubled(a_);
    llvm::Value* exact = ir_.CreateBinOp(call.getBinaryOp(), left, doubled(operand(1)));
    llvm::Value* wrapped = ir_.CreateTrunc(exact, a_->getType());
    llvm::Value* overflows = ir_.CreateICmpNE(exact, doubled(wrapped));
    if (llvm::isa<llvm::WithOverflowInst>(call)) {
      return ir_.CreateInsertValue(
          ir_.CreateInsertValue(llvm::PoisonValue::get(call.getType()), wrapped, 0), overflows, 1);
    }
    const llvm::APInt highest =
        call.isSigned() ? llvm::APInt::getSignedMaxValue(bits_) : llvm::APInt::getMaxValue(bits_);
    llvm::Value* limit =
        ir_.CreateSelect(ir_.CreateIsNeg(exact), ir_.getInt(highest + 1), ir_.getInt(highest));
    return ir_.CreateSelect(overflows, limit, wrapped);
  }

  llvm::Value* funnel(bool is_left) {
    llvm::Value* count = ir_.CreateURem(operand(2), number(bits_));
    llvm::Value* rest = ir_.CreateSub(number(bits_), count);
    llvm::Value* high = ir_.CreateShl(a_, is_left ? count : rest);
    llvm::Value* joined = ir_.CreateOr(high, ir_.CreateLShr(operand(1), is_left ? rest : count));
    return ir_.CreateSelect(ir_.CreateIsNull(count), operand(is_left ? 0 : 1), joined);
  }

  // The 64 bits from bit `first` up.
  llvm::Value* piece(llvm::Value* value, unsigned first) {
    return ir_.CreateTrunc(ir_.CreateLShr(value, first), ir_.getInt64Ty());
  }

  llvm::Value* popcount() {
    llvm::Value* count = ir_.getInt64(0);
    for (unsigned first = 0; first < bits_; first += 64)
      count =
          ir_.CreateAdd(count, ir_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, piece(a_, first)));
    return ir_.CreateZExt(count, a_->getType());
  }

  // The highest piece that is not zero decides.
  llvm::Value* leading_zeros() {
    llvm::Value* count = ir_.getInt64(bits_);
    for (unsigned first = 0; first < bits_; first += 64) {
      llvm::Value* word = piece(a_, first);
      llvm::Value* zeros =
          ir_.CreateAdd(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, word, ir_.getFalse()),
                        ir_.getInt64(std::uint64_t{bits_} - first - 64));
      count = ir_.CreateSelect(ir_.CreateIsNull(word), count, zeros);
    }
    return ir_.CreateZExt(count, a_->getType());
  }

  llvm::Value* trailing_zeros(llvm::Value* value) {
    llvm::Value* below = ir_.CreateSub(value, number(1));
    return ir_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop,
                                    ir_.CreateAnd(below, ir_.CreateNot(value)));
  }

  llvm::Value* reversed(llvm::Intrinsic::ID id) {
    const unsigned padded = llvm::alignTo(bits_, 64);
    llvm::Value* result = ir_.getIntN(padded, 0);
    for (unsigned first = 0; first < bits_; first += 64) {
      llvm::Value* word =
          ir_.CreateZExt(ir_.CreateUnaryIntrinsic(id, piece(a_, first)), result->getType());
      result = ir_.CreateOr(result, ir_.CreateShl(word, padded - 64 - first));
    }
    return ir_.CreateTrunc(ir_.CreateLShr(result, padded - bits_), a_->getType());
  }

  // LLVM's expansion leaves these divisions to instruction selection.
  llvm::Value* divided_by_power_of_two() {
    const unsigned opcode = instruction_.getOpcode();
    const bool is_signed = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand(1));
    if (constant == nullptr) return nullptr;
    const llvm::APInt size = is_signed ? constant->getValue().abs() : constant->getValue();
    if (!size.isPowerOf2()) return nullptr;
    llvm::Value* is_negative = is_signed ? ir_.CreateIsNeg(a_) : ir_.getFalse();
    llvm::Value* magnitude = negated_if(is_negative, a_);
    if (opcode == llvm::Instruction::URem || opcode == llvm::Instruction::SRem)
      return negated_if(is_negative, ir_.CreateAnd(magnitude, size - 1));
    llvm::Value* signs_differ =
        ir_.CreateXor(is_negative, ir_.getInt1(is_signed && constant->isNegative()));
    return negated_if(signs_differ, ir_.CreateLShr(magnitude, size.logBase2()));
  }

  llvm::IRBuilder<> ir_;
  llvm::Instruction& instruction_;
  llvm::Value* a_;
  unsigned bits_;
};

// Returns whether it replaced the instruction.
bool rewrite(llvm::Instruction& instruction) {
  llvm::IRBuilder<> ir(&instruction);
  llvm::Value* replacement = nullptr;
  if (llvm::isa<llvm::GetElementPtrInst, llvm::ExtractElementInst, llvm::InsertElementInst>(
          instruction)) {
    const bool is_address = llvm::isa<llvm::GetElementPtrInst>(instruction);
    for (llvm::Use& index : llvm::drop_begin(instruction.operands(),
                                             is_address ? 1 : instruction.getNumOperands() - 1)) {
      if (is_wide(index)) index = ir.CreateTrunc(index, ir.getInt64Ty());
    }
  } else if (llvm::isa<llvm::PtrToIntInst>(instruction)) {
    replacement = ir.CreateZExt(ir.CreatePtrToInt(instruction.getOperand(0), ir.getInt64Ty()),
                                instruction.getType());
  } else if (const llvm::Value* first = instruction.getOperand(0);
             is_wide(first) && !first->getType()->isVectorTy()) {
    replacement = WideRewriter(instruction).replacement();
  }
  if (replacement == nullptr) return false;
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
  return true;
}

// A replacement may need rewriting in its turn.
void rewrite_all(llvm::Function& kernel) {
  while (llvm::count_if(wide_instructions(kernel),
                        [](llvm::Instruction* each) { return rewrite(*each); }) != 0) {
  }
}

}  // namespace

void expand_wide_integers(llvm::Function& kernel, llvm::TargetMachine& machine) {
  const auto any = [&](auto predicate) {
    return llvm::any_of(wide_instructions(kernel), predicate);
  };
  if (any([](const llvm::Instruction* each) {
        return each->getType()->isVectorTy() && !llvm::isa<llvm::BitCastInst, llvm::LoadInst>(each);
      }))
    run_passes(kernel, machine, "scalarizer");
  rewrite_all(kernel);
  if (any([](const llvm::Instruction* each) {
        return each->isIntDivRem() ||
               llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst, llvm::SIToFPInst, llvm::UIToFPInst>(
                   each);
      })) {
    run_passes(kernel, machine, "expand-ir-insts<O0>");
    rewrite_all(kernel);
  }
}

}  // namespace clscope::frontend
