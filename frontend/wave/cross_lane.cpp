// Translates AMD's intrinsics that look across the lanes of a wave. They come from the sub-group
// functions, from __builtin_amdgcn_* and from LLVM's atomic optimiser.
//
// The results depend on which lanes are active, so these use append(), which unlike emit() never
// reuses an earlier result.
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "arch/isa/lane_permutes.h"
#include "frontend/wave/translator.h"

namespace clscope::frontend {

namespace Intrinsic = llvm::Intrinsic;

// Ballots, and what makes use of them. Gives nothing for another intrinsic.
Parts Translator::lane_mask_intrinsic(const llvm::IntrinsicInst& call) {
  const auto operand = [&](unsigned index) { return single(call.getArgOperand(index)); };
  const auto operand_bits = [&] { return bits_of(call.getArgOperand(0)->getType()); };
  const auto ballot = [&](ValueId condition) {
    return Parts{IntegerBuilder(wave_, bits_of(call.getType()))
                     .convert(wave_.append(Op::ballot, Type::i64, {condition}, 0, 1), 64, false)};
  };
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::amdgcn_ballot: return ballot(operand(0));
    case Intrinsic::amdgcn_icmp:
    case Intrinsic::amdgcn_fcmp: {
      const auto predicate = static_cast<llvm::CmpInst::Predicate>(*wave_.constant_of(operand(2)));
      return ballot(
          id == Intrinsic::amdgcn_icmp
              ? IntegerBuilder(wave_, operand_bits()).compare(predicate, operand(0), operand(1))
              : FloatBuilder(wave_, operand_bits()).compare(predicate, operand(0), operand(1)));
    }
    case Intrinsic::amdgcn_inverse_ballot: {
      arch::isa::LanePermutes lanes(wave_, context_.subtarget.chip());
      const ValueId mask = IntegerBuilder(wave_, 64).convert(operand(0), operand_bits(), false);
      return {lanes.is_in(mask, lanes.lane())};
    }
    case Intrinsic::amdgcn_mbcnt_lo:
    case Intrinsic::amdgcn_mbcnt_hi: {
      const ValueId none = wave_.i32(0);
      const bool is_low = id == Intrinsic::amdgcn_mbcnt_lo;
      const ValueId lanes =
          wave_.emit(Op::pack, Type::i64, {is_low ? operand(0) : none, is_low ? none : operand(0)});
      return {wave_.emit(Op::add, Type::i32,
                         {wave_.append(Op::lanes_below, Type::i32, {lanes}, 0, 1), operand(1)})};
    }
    default: return {};
  }
}

// One 32-bit word of a value that moves between lanes. Gives kNone for another intrinsic.
ValueId Translator::moved_word(const llvm::IntrinsicInst& call, unsigned word) {
  arch::isa::LanePermutes lanes(wave_, context_.subtarget.chip());
  const auto operand = [&](unsigned index) { return single(call.getArgOperand(index)); };
  const auto fixed = [&](unsigned index) {
    return static_cast<std::uint32_t>(*wave_.constant_of(operand(index)));
  };
  const auto moved = [&](unsigned index) {
    return to_words(parts(call.getArgOperand(index)), call.getType())[word];
  };
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::amdgcn_readfirstlane:
      return wave_.append(Op::read_first_lane, Type::i32, {moved(0)}, 0, 1);
    case Intrinsic::amdgcn_readlane:
      return wave_.append(Op::read_lane, Type::i32, {moved(0), lanes.wrapped(operand(1))}, 0, 1);
    case Intrinsic::amdgcn_writelane:
      return wave_.append(Op::write_lane, Type::i32,
                          {moved(0), lanes.wrapped(operand(1)), moved(2)}, 0, 1);
    case Intrinsic::amdgcn_ds_bpermute:
    case Intrinsic::amdgcn_ds_bpermute_fi_b32:
      require_generation(call, 8, "GCN 3");
      return lanes.gather(moved(1), operand(0), id == Intrinsic::amdgcn_ds_bpermute_fi_b32);
    case Intrinsic::amdgcn_ds_permute:
      require_generation(call, 8, "GCN 3");
      return lanes.scatter(moved(1), operand(0));
    case Intrinsic::amdgcn_ds_swizzle: return lanes.swizzle(moved(0), fixed(1));
    case Intrinsic::amdgcn_update_dpp:
      return lanes.dpp(moved(1), moved(0), {fixed(2), fixed(3), fixed(4), fixed(5) != 0});
    case Intrinsic::amdgcn_mov_dpp8: return lanes.dpp8(moved(0), fixed(1));
    case Intrinsic::amdgcn_permlane16:
    case Intrinsic::amdgcn_permlanex16:
      return lanes.from_row(moved(1), moved(0), lanes.selector_among(operand(2), operand(3)),
                            id == Intrinsic::amdgcn_permlanex16, fixed(4) != 0, fixed(5) != 0);
    case Intrinsic::amdgcn_permlane16_var:
    case Intrinsic::amdgcn_permlanex16_var:
      return lanes.from_row(moved(1), moved(0), operand(2), id == Intrinsic::amdgcn_permlanex16_var,
                            fixed(3) != 0, fixed(4) != 0);
    case Intrinsic::amdgcn_permlane64: return lanes.swap_halves(moved(0));
    default: return kNone;
  }
}

Parts Translator::cross_lane_intrinsic(const llvm::IntrinsicInst& call) {
  if (Parts mask = lane_mask_intrinsic(call); !mask.empty()) return mask;
  Parts words;
  while (32 * words.size() < layout_.getTypeSizeInBits(call.getType())) {
    words.push_back(moved_word(call, words.size()));
    if (words.back() == kNone) unsupported(call);
  }
  return from_words(words, call.getType());
}

// For the instructions that Clang offers on chips that lack them. LLVM's back end would abort.
void Translator::require_generation(const llvm::IntrinsicInst& call, unsigned first,
                                    const char* name) const {
  if (context_.subtarget.generation >= first) return;
  throw program::BuildError(
      "this card lacks " + call.getCalledOperand()->getName().str() + ", which came with " + name,
      wave_.stack());
}

}  // namespace clscope::frontend
