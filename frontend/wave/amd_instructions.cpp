#include "frontend/wave/amd_instructions.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <bit>

namespace clscope::frontend {
namespace {

class AmdInstructions {
 public:
  explicit AmdInstructions(program::WaveBuilder& wave) : wave_(wave) {}

  Parts build(llvm::Intrinsic::ID id, llvm::ArrayRef<ValueId> in) {
    using namespace llvm::Intrinsic;
    switch (id) {
      case amdgcn_alignbyte: return {op(Op::funnel_right, {in[0], in[1], with(Op::shl, in[2], 3)})};
      case amdgcn_perm: return {permute_bytes(in[0], in[1], in[2])};
      case amdgcn_lerp: return {op(Op::lerp, {in[0], in[1], in[2]})};
      case amdgcn_sad_u8: return {op(Op::sad, {in[0], in[1], in[2]})};
      case amdgcn_sad_hi_u8: return {op(Op::sad_high, {in[0], in[1], in[2]})};
      case amdgcn_sad_u16: return {sad_of_halves(in[0], in[1], in[2])};
      case amdgcn_msad_u8: return {masked_sad(in[0], in[1], in[2])};
      case amdgcn_qsad_pk_u16_u8: return {packed_quad_sad(in, false)};
      case amdgcn_mqsad_pk_u16_u8: return {packed_quad_sad(in, true)};
      case amdgcn_mqsad_u32_u8: return quad_sad(in[0], in[1], in.drop_front(2), true);
      case amdgcn_sdot2:
      case amdgcn_udot2: return {dot2(in, id == amdgcn_sdot2)};
      case amdgcn_sdot4: return {dot(8, {in[0], true}, {in[1], true}, in[2], in[3], true)};
      case amdgcn_udot4: return {dot(8, {in[0], false}, {in[1], false}, in[2], in[3], false)};
      case amdgcn_sdot8: return {dot(4, {in[0], true}, {in[1], true}, in[2], in[3], true)};
      case amdgcn_udot8: return {dot(4, {in[0], false}, {in[1], false}, in[2], in[3], false)};
      case amdgcn_sudot4:
      case amdgcn_sudot8:
        return {dot(id == amdgcn_sudot4 ? 8 : 4, {in[1], is_set(in[0])}, {in[3], is_set(in[2])},
                    in[4], in[5], true)};
      case amdgcn_fdot2: return {dot_of_halves(in)};
      case amdgcn_cvt_pk_u8_f32: return {insert_byte(in[0], in[1], in[2])};
      case amdgcn_cvt_pkrtz: return {half_toward_zero(in[0]), half_toward_zero(in[1])};
      case amdgcn_cvt_pk_i16: return {saturated_short(in[0]), saturated_short(in[1])};
      case amdgcn_cvt_pk_u16: return {with(Op::umin, in[0], 0xffff), with(Op::umin, in[1], 0xffff)};
      case amdgcn_cvt_pknorm_i16:
        return {scaled_integer(in[0], 32767, -32767), scaled_integer(in[1], 32767, -32767)};
      case amdgcn_cvt_pknorm_u16:
        return {scaled_integer(in[0], 65535, 0), scaled_integer(in[1], 65535, 0)};
      case amdgcn_cvt_off_f32_i4:
        return {real(Op::fmul,
                     {real(Op::signed_to_float, {field({in[0], true}, 0, 4)}), number(1.0F / 16)})};
      default: return {};
    }
  }

 private:
  struct Packed {
    ValueId word;
    bool is_signed;
  };

  ValueId op(Op op, std::initializer_list<ValueId> operands) {
    return wave_.emit(op, Type::i32, operands);
  }
  ValueId with(Op code, ValueId value, std::uint32_t bits) {
    return op(code, {value, wave_.i32(bits)});
  }
  ValueId real(Op op, std::initializer_list<ValueId> operands) {
    return wave_.emit(op, Type::f32, operands);
  }
  ValueId number(float value) { return wave_.i32(std::bit_cast<std::uint32_t>(value)); }
  bool is_set(ValueId flag) const { return wave_.constant_of(flag) != 0U; }

  ValueId field(Packed from, unsigned index, unsigned bits) {
    const ValueId shifted = with(Op::lshr, from.word, index * bits);
    return from.is_signed ? wave_.emit(Op::sign_extend_low, Type::i32, {shifted}, bits)
                          : with(Op::bit_and, shifted, (1U << bits) - 1);
  }

  // Each byte of `selectors` picks one of the eight bytes (0 to 7), the sign of one of the four
  // halves (8 to 11), zero (12) or all ones.
  ValueId permute_bytes(ValueId high, ValueId low, ValueId selectors) {
    ValueId result = wave_.i32(0);
    for (unsigned index = 0; index < 4; ++index) {
      const ValueId selector = field({selectors, false}, index, 8);
      const auto from_word = [&](std::uint32_t high_bit) {
        return op(Op::select, {with(Op::eq, with(Op::bit_and, selector, high_bit), 0), low, high});
      };
      const ValueId word = from_word(4);
      const ValueId byte = op(Op::lshr, {word, with(Op::shl, with(Op::bit_and, selector, 3), 3)});
      const ValueId signed_word = from_word(2);
      const ValueId to_top = with(Op::shl, with(Op::bit_xor, with(Op::bit_and, selector, 1), 1), 4);
      const ValueId sign = with(Op::ashr, op(Op::shl, {signed_word, to_top}), 31);
      const ValueId fixed =
          op(Op::select, {with(Op::eq, selector, 12), wave_.i32(0), wave_.i32(~0U)});
      const ValueId other = op(Op::select, {with(Op::ult, selector, 12), sign, fixed});
      const ValueId chosen = op(Op::select, {with(Op::ult, selector, 8), byte, other});
      result = op(Op::bit_or, {result, with(Op::shl, with(Op::bit_and, chosen, 0xff), 8 * index)});
    }
    return result;
  }

  ValueId sad_of_halves(ValueId a, ValueId b, ValueId sum) {
    for (const unsigned index : {0, 1}) {
      const ValueId x = field({a, false}, index, 16);
      const ValueId y = field({b, false}, index, 16);
      sum = op(Op::add, {sum, op(Op::sub, {op(Op::umax, {x, y}), op(Op::umin, {x, y})})});
    }
    return sum;
  }

  // Leaves out the bytes that are zero in `reference`, by clearing them in `a` too.
  ValueId masked_sad(ValueId a, ValueId reference, ValueId sum) {
    const ValueId carried = with(Op::add, with(Op::bit_and, reference, 0x7f7f7f7f), 0x7f7f7f7f);
    const ValueId tops = with(Op::bit_and, op(Op::bit_or, {carried, reference}), 0x80808080);
    const ValueId mask = op(Op::sub, {with(Op::shl, tops, 1), with(Op::lshr, tops, 7)});
    return op(Op::sad, {op(Op::bit_and, {a, mask}), reference, sum});
  }

  // Compares `reference` with the four bytes that start at each of bytes 0 to 3 of `bytes`.
  Parts quad_sad(ValueId bytes, ValueId reference, llvm::ArrayRef<ValueId> sums, bool is_masked) {
    Parts made;
    for (const auto [index, sum] : llvm::enumerate(sums)) {
      const ValueId window =
          op(Op::funnel_right, {op(Op::high, {bytes}), op(Op::low, {bytes}), wave_.i32(8 * index)});
      made.push_back(is_masked ? masked_sad(window, reference, sum)
                               : op(Op::sad, {window, reference, sum}));
    }
    return made;
  }

  ValueId packed_quad_sad(llvm::ArrayRef<ValueId> in, bool is_masked) {
    const ValueId low = op(Op::low, {in[2]});
    const ValueId high = op(Op::high, {in[2]});
    const Parts sums = quad_sad(
        in[0], in[1], {low, with(Op::lshr, low, 16), high, with(Op::lshr, high, 16)}, is_masked);
    const auto pair = [&](unsigned first) {
      return op(Op::bit_or,
                {with(Op::bit_and, sums[first], 0xffff), with(Op::shl, sums[first + 1], 16)});
    };
    return wave_.emit(Op::pack, Type::i64, {pair(0), pair(2)});
  }

  ValueId dot2(llvm::ArrayRef<ValueId> in, bool is_signed) {
    const auto packed = [&](unsigned first) {
      return Packed{op(Op::bit_or, {in[first], with(Op::shl, in[first + 1], 16)}), is_signed};
    };
    return dot(16, {packed(0)}, {packed(2)}, in[4], in[5], is_signed);
  }

  // With `clamp`, the sum is made in 64 bits and then saturated.
  ValueId dot(unsigned bits, Packed a, Packed b, ValueId addend, ValueId clamp, bool is_signed) {
    IntegerBuilder sums(wave_, is_set(clamp) ? 64 : 32);
    ValueId sum = sums.convert(addend, 32, is_signed);
    for (unsigned index = 0; index < 32 / bits; ++index) {
      const ValueId product = op(Op::mul, {field(a, index, bits), field(b, index, bits)});
      sum = sums.binary(llvm::Instruction::Add, sum, sums.convert(product, 32, is_signed));
    }
    if (!is_set(clamp)) return sum;
    sum = wave_.emit(Op::smin, Type::i64, {sum, wave_.i64(is_signed ? INT32_MAX : UINT32_MAX)});
    return op(Op::low, {wave_.emit(Op::smax, Type::i64, {sum, wave_.i64(INT32_MIN)})});
  }

  ValueId dot_of_halves(llvm::ArrayRef<ValueId> in) {
    const auto widened = [&](unsigned index) { return real(Op::half_to_float, {in[index]}); };
    const ValueId first = real(Op::fma, {widened(0), widened(2), in[4]});
    const ValueId sum = real(Op::fma, {widened(1), widened(3), first});
    return is_set(in[5]) ? real(Op::fmin, {real(Op::fmax, {sum, number(0)}), number(1)}) : sum;
  }

  ValueId insert_byte(ValueId value, ValueId index, ValueId word) {
    const ValueId byte = with(Op::umin, op(Op::float_to_unsigned, {real(Op::rint, {value})}), 255);
    const ValueId shift = with(Op::shl, with(Op::bit_and, index, 3), 3);
    const ValueId others = with(Op::bit_xor, op(Op::shl, {wave_.i32(0xff), shift}), ~0U);
    return op(Op::bit_or, {op(Op::bit_and, {word, others}), op(Op::shl, {byte, shift})});
  }

  // The nearest half, moved one step toward zero if it is the larger.
  ValueId half_toward_zero(ValueId value) {
    const ValueId nearest = op(Op::float_to_half, {value});
    const ValueId is_larger = real(
        Op::flt, {real(Op::fabs, {value}), real(Op::fabs, {real(Op::half_to_float, {nearest})})});
    return op(Op::select, {is_larger, with(Op::sub, nearest, 1), nearest});
  }

  ValueId saturated_short(ValueId value) {
    return with(Op::bit_and, with(Op::smax, with(Op::smin, value, INT16_MAX), INT16_MIN), 0xffff);
  }

  ValueId scaled_integer(ValueId value, std::int32_t highest, std::int32_t lowest) {
    const ValueId scaled = real(Op::fmul, {value, number(static_cast<float>(highest))});
    const ValueId whole = op(Op::float_to_signed, {real(Op::rint, {scaled})});
    return with(Op::bit_and, with(Op::smax, with(Op::smin, whole, highest), lowest), 0xffff);
  }

  program::WaveBuilder& wave_;
};

}  // namespace

Parts amd_instruction(program::WaveBuilder& wave, llvm::Intrinsic::ID id,
                      llvm::ArrayRef<ValueId> in) {
  return AmdInstructions(wave).build(id, in);
}

}  // namespace clscope::frontend
