#include "frontend/host/operations.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace clscope::frontend::host {

using llvm::Value;
using program::Op;
namespace intrinsic = llvm::Intrinsic;

unsigned LaneBuilder::lanes_of(const Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

llvm::Type* LaneBuilder::each(llvm::Type* type, unsigned lanes) {
  return lanes == 1 ? type : llvm::FixedVectorType::get(type, lanes);
}

llvm::Constant* LaneBuilder::ramp(unsigned bits, unsigned lanes, std::int64_t step) {
  llvm::SmallVector<llvm::Constant*, 32> steps;
  for (unsigned lane = 0; lane < lanes; ++lane)
    steps.push_back(getInt(llvm::APInt(64, step * lane).trunc(bits)));
  return llvm::ConstantVector::get(steps);
}

Value* LaneBuilder::opaque(Value* integer) {
  auto* type = llvm::FunctionType::get(integer->getType(), {integer->getType()}, false);
  llvm::CallInst* copy = CreateCall(llvm::InlineAsm::get(type, "", "=r,0", false), {integer});
  copy->setDoesNotAccessMemory();
  copy->setDoesNotThrow();
  copy->addFnAttr(llvm::Attribute::WillReturn);
  return copy;
}

llvm::AllocaInst* LaneBuilder::variable(llvm::Type* type) {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  llvm::AllocaInst* made = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  made->setAlignment(std::min(made->getAlign(), llvm::Align(64)));
  return made;
}

llvm::BasicBlock* LaneBuilder::new_block() {
  return llvm::BasicBlock::Create(Context, "", GetInsertBlock()->getParent());
}

void LaneBuilder::require(Value* condition, llvm::BasicBlock* otherwise) {
  llvm::BasicBlock* next = new_block();
  CreateCondBr(condition, next, otherwise, llvm::MDBuilder(Context).createLikelyBranchWeights());
  SetInsertPoint(next);
}

Value* LaneBuilder::truth(Value* b1) {
  return b1->getType()->isIntOrIntVectorTy(1) ? b1 : CreateIsNeg(b1);
}

Value* LaneBuilder::from_truth(Value* truth) {
  const unsigned lanes = lanes_of(truth);
  if (lanes == 1 || isa_ == program::HostIsa::avx512) return truth;
  return CreateSExt(truth, integers(32, lanes));
}

Value* LaneBuilder::to_bits(Value* b1) {
  // A register at a time. LLVM would first pack them into one, which takes far longer.
  if (isa_ == program::HostIsa::avx2 && b1->getType()->isIntOrIntVectorTy(32)) {
    Value* bits = getInt64(0);
    for (unsigned first = 0; first < lanes_of(b1); first += 8) {
      Value* eight = CreateShuffleVector(b1, llvm::createSequentialMask(first, 8, 0));
      Value* signs = CreateIntrinsic(intrinsic::x86_avx_movmsk_ps_256,
                                     {CreateBitCast(eight, floats_like(eight->getType()))});
      bits = CreateOr(CreateShl(CreateZExt(signs, getInt64Ty()), first), bits);
    }
    return bits;
  }
  return CreateZExt(CreateBitCast(truth(b1), getIntNTy(lanes_of(b1))), getInt64Ty());
}

Value* LaneBuilder::from_bits(Value* bits, unsigned lanes) {
  if (isa_ == program::HostIsa::avx512)
    return CreateBitCast(CreateTrunc(bits, getIntNTy(lanes)), integers(1, lanes));
  Value* own = CreateShl(llvm::ConstantInt::get(integers(32, lanes), 1), ramp(32, lanes, 1));
  Value* all = CreateVectorSplat(lanes, CreateTrunc(bits, getInt32Ty()));
  return from_truth(CreateICmpEQ(CreateAnd(all, own), own));
}

llvm::Type* LaneBuilder::floats_like(const llvm::Type* integers) {
  return integers->getWithNewType(integers->getScalarSizeInBits() == 64 ? getDoubleTy()
                                                                        : getFloatTy());
}

// Calls a function of sim/exec/host/maths.cpp.
Value* LaneBuilder::by_shared_rule(const program::Instruction& instruction,
                                   llvm::ArrayRef<Value*> in) {
  const Op op = instruction.op;
  const unsigned lanes = lanes_of(in[0]);
  const unsigned from_bits = in[0]->getType()->getScalarSizeInBits();
  const bool gives_i32 = op == Op::frexp_exponent || op == Op::float_to_half;
  const bool gives_float =
      is_float(op) && !gives_i32 && op != Op::float_to_signed && op != Op::float_to_unsigned;
  const unsigned to_bits =
      !gives_i32 && width_of(instruction.type) == program::Width::b64 ? 64 : 32;
  const std::string name = std::string(name_of(op)) + (gives_float ? "_f" : "_i") +
                           std::to_string(to_bits) +
                           (is_float(op) && op != Op::half_to_float ? "_f" : "_i") +
                           std::to_string(from_bits) + "_" + std::to_string(lanes);
  const auto in_memory = [&](Value* value) {
    Value* place = variable(value->getType());
    write(value, place);
    return place;
  };
  llvm::Type* type = integers(to_bits, lanes);
  Value* result = variable(type);
  CreateCall(GetInsertBlock()->getModule()->getOrInsertFunction(name, getVoidTy(), getPtrTy(),
                                                                getPtrTy(), getPtrTy()),
             {result, in_memory(in.front()), in_memory(in.back())});
  return read(type, result);
}

Value* LaneBuilder::on_integers(Op op, llvm::ArrayRef<Value*> in) {
  Value* a = in.front();
  Value* b = in.back();
  llvm::Type* type = a->getType();
  const auto count = [&] { return CreateAnd(b, type->getScalarSizeInBits() - 1); };
  const auto low_24 = [&](Value* value) {
    return op == Op::mul24_u ? CreateAnd(value, 0xffffff) : CreateAShr(CreateShl(value, 8), 8);
  };
  const auto wide = [&](Value* value) { return CreateZExt(value, type->getWithNewBitWidth(64)); };
  switch (op) {
    case Op::add: return CreateAdd(a, b);
    case Op::sub: return CreateSub(a, b);
    case Op::mul: return CreateMul(a, b);
    case Op::mul24_u:
    case Op::mul24_s: {
      Value* left = low_24(a);
      return CreateMul(left, low_24(b));
    }
    case Op::bit_and: return CreateAnd(a, b);
    case Op::bit_or: return CreateOr(a, b);
    case Op::bit_xor: return CreateXor(a, b);
    case Op::shl: return CreateShl(a, count());
    case Op::lshr: return CreateLShr(a, count());
    case Op::ashr: return CreateAShr(a, count());
    case Op::sign_extend_low: return CreateAShr(CreateShl(a, b), b);
    case Op::funnel_right: return CreateIntrinsic(intrinsic::fshr, {type}, in);
    case Op::smin: return CreateBinaryIntrinsic(intrinsic::smin, a, b);
    case Op::smax: return CreateBinaryIntrinsic(intrinsic::smax, a, b);
    case Op::umin: return CreateBinaryIntrinsic(intrinsic::umin, a, b);
    case Op::umax: return CreateBinaryIntrinsic(intrinsic::umax, a, b);
    case Op::popcount: return CreateUnaryIntrinsic(intrinsic::ctpop, a);
    case Op::clz: return CreateBinaryIntrinsic(intrinsic::ctlz, a, getFalse());
    case Op::ctz: return CreateBinaryIntrinsic(intrinsic::cttz, a, getFalse());
    case Op::bit_reverse: return CreateUnaryIntrinsic(intrinsic::bitreverse, a);
    case Op::eq: return from_truth(CreateICmpEQ(a, b));
    case Op::ne: return from_truth(CreateICmpNE(a, b));
    case Op::ult: return from_truth(CreateICmpULT(a, b));
    case Op::ule: return from_truth(CreateICmpULE(a, b));
    case Op::slt: return from_truth(CreateICmpSLT(a, b));
    case Op::sle: return from_truth(CreateICmpSLE(a, b));
    case Op::zext: return wide(a);
    case Op::sext: return CreateSExt(a, type->getWithNewBitWidth(64));
    case Op::low: return CreateTrunc(a, type->getWithNewBitWidth(32));
    case Op::high: return CreateTrunc(CreateLShr(a, 32), type->getWithNewBitWidth(32));
    case Op::pack: {
      Value* low = wide(a);
      return CreateOr(low, CreateShl(wide(b), 32));
    }
    case Op::select: return CreateSelect(truth(a), in[1], in[2]);
    case Op::extract: {
      Value* chosen = in[1];
      for (unsigned index = 1; index + 1 < in.size(); ++index)
        chosen = CreateSelect(CreateICmpEQ(a, llvm::ConstantInt::get(type, index)), in[index + 1],
                              chosen);
      return chosen;
    }
    default: return nullptr;
  }
}

Value* LaneBuilder::on_floats(Op op, llvm::ArrayRef<Value*> in) {
  Value* a = in.front();
  Value* b = in.back();
  Value* one = llvm::ConstantFP::get(a->getType(), 1);
  switch (op) {
    case Op::feq: return from_truth(CreateFCmpOEQ(a, b));
    case Op::fne: return from_truth(CreateFCmpUNE(a, b));
    case Op::flt: return from_truth(CreateFCmpOLT(a, b));
    case Op::fle: return from_truth(CreateFCmpOLE(a, b));
    case Op::fnlt: return from_truth(CreateFCmpUGE(a, b));
    case Op::fnle: return from_truth(CreateFCmpUGT(a, b));
    case Op::fadd: return CreateFAdd(a, b);
    case Op::fsub: return CreateFSub(a, b);
    case Op::fmul: return CreateFMul(a, b);
    case Op::fdiv: return CreateFDiv(a, b);
    case Op::fma:
    case Op::fmad: return CreateIntrinsic(intrinsic::fma, {a->getType()}, in);
    case Op::sqrt: return CreateUnaryIntrinsic(intrinsic::sqrt, a);
    case Op::rcp: return CreateFDiv(one, a);
    case Op::rsqrt: return CreateFDiv(one, CreateUnaryIntrinsic(intrinsic::sqrt, a));
    case Op::floor: return CreateUnaryIntrinsic(intrinsic::floor, a);
    case Op::ceil: return CreateUnaryIntrinsic(intrinsic::ceil, a);
    case Op::ftrunc: return CreateUnaryIntrinsic(intrinsic::trunc, a);
    case Op::rint: return CreateUnaryIntrinsic(intrinsic::roundeven, a);
    case Op::float_resize: {
      const bool is_double = a->getType()->getScalarType()->isDoubleTy();
      return CreateFPCast(a,
                          a->getType()->getWithNewType(is_double ? getFloatTy() : getDoubleTy()));
    }
    default: return nullptr;
  }
}

Value* LaneBuilder::compute(const program::Instruction& instruction, llvm::ArrayRef<Value*> in,
                            llvm::function_ref<Value*(llvm::Type*)> sign_bit) {
  const Op op = instruction.op;
  llvm::Type* type = in[0]->getType();
  Value* result = nullptr;
  if (!is_float(op)) {
    result = on_integers(op, in);
  } else if (op == Op::fneg) {
    // LLVM would merge a negation into the next operation, and a NaN would keep its sign.
    result = CreateXor(in[0], sign_bit(type));
  } else if (op == Op::fabs) {
    result = CreateAnd(in[0], CreateNot(sign_bit(type)));
  } else if (op == Op::signed_to_float || op == Op::unsigned_to_float) {
    llvm::Type* to =
        type->getWithNewType(instruction.type == program::Type::f64 ? getDoubleTy() : getFloatTy());
    result = op == Op::signed_to_float ? CreateSIToFP(in[0], to) : CreateUIToFP(in[0], to);
  } else {
    llvm::SmallVector<Value*, 3> floats;
    for (Value* operand : in)
      floats.push_back(CreateBitCast(operand, floats_like(operand->getType())));
    result = on_floats(op, floats);
  }
  if (result == nullptr) return by_shared_rule(instruction, in);
  return CreateBitCast(result,
                       integers(result->getType()->getScalarSizeInBits(), lanes_of(result)));
}

}  // namespace clscope::frontend::host
