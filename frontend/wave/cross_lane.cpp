// Translates AMD's intrinsics that move data between the lanes of a wave. They come from the
// sub-group functions and from LLVM's atomic optimiser.
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "frontend/wave/translator.h"

namespace clscope::frontend {

namespace Intrinsic = llvm::Intrinsic;

// The hardware takes a lane number modulo the wave size.
ValueId Translator::wrap_lane_number(ValueId number) {
  return wave_.emit(Op::bit_and, Type::i32, {number, wave_.i32(context_.subtarget.wave_size - 1)});
}

// The results depend on which lanes are active, so these use append(), which unlike emit() never
// reuses an earlier result.
Parts Translator::cross_lane_intrinsic(const llvm::IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  const Parts first = parts(call.getArgOperand(0));
  if (id == Intrinsic::amdgcn_ballot) {
    return {IntegerBuilder(wave_, bits_of(call.getType()))
                .convert(wave_.append(Op::ballot, Type::i64, {first[0]}, 0, 1), 64, false)};
  }
  if (id == Intrinsic::amdgcn_mbcnt_lo || id == Intrinsic::amdgcn_mbcnt_hi) {
    const ValueId none = wave_.i32(0);
    const bool is_low = id == Intrinsic::amdgcn_mbcnt_lo;
    const ValueId lanes =
        wave_.emit(Op::pack, Type::i64, {is_low ? first[0] : none, is_low ? none : first[0]});
    return {wave_.emit(
        Op::add, Type::i32,
        {wave_.append(Op::lanes_below, Type::i32, {lanes}, 0, 1), single(call.getArgOperand(1))})};
  }
  Parts words = to_words(first, call.getType());
  for (std::size_t word = 0; word < words.size(); ++word) {
    std::vector<ValueId> operands{words[word]};
    Op op = Op::read_first_lane;
    if (id != Intrinsic::amdgcn_readfirstlane) {
      op = Op::read_lane;
      operands.push_back(wrap_lane_number(single(call.getArgOperand(1))));
    }
    if (id == Intrinsic::amdgcn_writelane) {
      op = Op::write_lane;
      operands.push_back(to_words(parts(call.getArgOperand(2)), call.getType())[word]);
    }
    words[word] = wave_.append(op, Type::i32, operands, 0, 1);
  }
  return from_words(words, call.getType());
}

// Handles only the forms that builtins/collectives.clcpp uses: ds_bpermute, ds_swizzle in its
// bit-mask mode, and DPP's row_shr.
ValueId Translator::shuffle(const llvm::IntrinsicInst& call) {
  const auto operand = [&](unsigned index) { return single(call.getArgOperand(index)); };
  const auto with = [&](Op op, ValueId value, std::uint32_t bits) {
    return wave_.emit(op, Type::i32, {value, wave_.i32(bits)});
  };
  const auto read = [&](ValueId value, ValueId lane) {
    return wave_.append(Op::read_lane, Type::i32, {value, wrap_lane_number(lane)}, 0, 1);
  };
  if (call.getIntrinsicID() == Intrinsic::amdgcn_ds_bpermute)
    return read(operand(1), with(Op::lshr, operand(0), 2));
  const ValueId lane = wave_.append(Op::lanes_below, Type::i32, {wave_.i64(~0ULL)}, 0, 1);
  if (call.getIntrinsicID() == Intrinsic::amdgcn_ds_swizzle) {
    // Three fields of 5 bits, which are and-ed, or-ed and xor-ed with the lane's number within its
    // 32.
    const std::uint32_t masks = *wave_.constant_of(operand(1));
    if (masks >> 15 != 0) unsupported(call);
    return read(operand(0),
                with(Op::bit_xor,
                     with(Op::bit_or, with(Op::bit_and, lane, masks % 32 + 32), masks / 32 % 32),
                     masks >> 10));
  }
  constexpr std::uint32_t kRowShiftRight = 0x110;
  const std::uint32_t step = *wave_.constant_of(operand(2)) - kRowShiftRight;
  if (step > 15) unsupported(call);
  return wave_.emit(Op::select, Type::i32,
                    {with(Op::ult, with(Op::bit_and, lane, 15), step), operand(0),
                     read(operand(1), with(Op::sub, lane, step))});
}

}  // namespace clscope::frontend
