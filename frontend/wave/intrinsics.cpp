#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "frontend/wave/translator.h"
#include "program/argument_block.h"

namespace clscope::frontend {

using llvm::CmpInst;
using llvm::Instruction;
using Operands = llvm::ArrayRef<ValueId>;
namespace Intrinsic = llvm::Intrinsic;

Parts Translator::call(const llvm::CallBase& call) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (intrinsic == nullptr) return check_mark(call);
  const auto id_of = [&](Op op, std::uint32_t dimension) {
    return Parts{wave_.emit(op, Type::i32, {}, dimension)};
  };
  const auto is_in = [&](std::uint32_t aperture) {
    const ValueId top = wave_.emit(Op::high, Type::i32, {single(call.getArgOperand(0))});
    return Parts{wave_.emit(Op::eq, Type::i32, {top, wave_.i32(aperture)})};
  };
  switch (intrinsic->getIntrinsicID()) {
    case Intrinsic::assume:
    case Intrinsic::donothing:
    case Intrinsic::sideeffect:
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::prefetch:
    case Intrinsic::trap:
    case Intrinsic::amdgcn_wave_barrier:
    case Intrinsic::amdgcn_s_barrier_signal: return {};
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability: return parts(call.getArgOperand(0));
    case Intrinsic::vector_insert: {
      Parts made = parts(call.getArgOperand(0));
      const unsigned stride = part_count(call.getType()->getScalarType());
      llvm::copy(parts(call.getArgOperand(1)),
                 made.begin() + *wave_.constant_of(single(call.getArgOperand(2))) * stride);
      return made;
    }
    case Intrinsic::vector_extract: {
      const std::uint64_t first = *wave_.constant_of(single(call.getArgOperand(1))) *
                                  part_count(call.getType()->getScalarType());
      return Parts(
          llvm::ArrayRef(parts(call.getArgOperand(0))).slice(first, part_count(call.getType())));
    }
    case Intrinsic::is_constant: return {wave_.boolean(false)};
    case Intrinsic::amdgcn_workitem_id_x: return id_of(Op::local_id, 0);
    case Intrinsic::amdgcn_workitem_id_y: return id_of(Op::local_id, 1);
    case Intrinsic::amdgcn_workitem_id_z: return id_of(Op::local_id, 2);
    case Intrinsic::amdgcn_workgroup_id_x: return id_of(Op::group_id, 0);
    case Intrinsic::amdgcn_workgroup_id_y: return id_of(Op::group_id, 1);
    case Intrinsic::amdgcn_workgroup_id_z: return id_of(Op::group_id, 2);
    case Intrinsic::amdgcn_kernarg_segment_ptr: return {argument_block_address(0)};
    case Intrinsic::amdgcn_implicitarg_ptr:
      return {argument_block_address(kernel_.hidden_arguments_offset)};
    case Intrinsic::amdgcn_dispatch_ptr:
      return {argument_block_address(kernel_.hidden_arguments_offset +
                                     program::hidden::kDispatchPacket)};
    case Intrinsic::amdgcn_is_shared: return is_in(program::kLocalAperture);
    case Intrinsic::amdgcn_is_private: return is_in(program::kPrivateAperture);
    case Intrinsic::amdgcn_addrspacecast_nonnull:
      return {change_space(single(call.getArgOperand(0)),
                           call.getArgOperand(0)->getType()->getPointerAddressSpace(),
                           call.getType()->getPointerAddressSpace())};
    case Intrinsic::amdgcn_ballot:
    case Intrinsic::amdgcn_mbcnt_lo:
    case Intrinsic::amdgcn_mbcnt_hi:
    case Intrinsic::amdgcn_readlane:
    case Intrinsic::amdgcn_readfirstlane:
    case Intrinsic::amdgcn_writelane: return wave_intrinsic(*intrinsic);
    case Intrinsic::amdgcn_ds_bpermute:
    case Intrinsic::amdgcn_ds_swizzle:
    case Intrinsic::amdgcn_update_dpp: return {shuffle(*intrinsic)};
    default: break;
  }
  if (call.getCalledOperand()->getName().starts_with("llvm.amdgcn.image."))
    return image_intrinsic(*intrinsic);
  if (call.arg_empty() || call.getType()->isVoidTy()) unsupported(call);
  if (call.getCalledOperand()->getName().starts_with("llvm.vector.reduce."))
    return {reduction(*intrinsic)};
  return numeric_intrinsic(*intrinsic);
}

Parts Translator::numeric_intrinsic(const llvm::IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  llvm::Type* first = call.getArgOperand(0)->getType();
  const unsigned bits = bits_of(first);
  Integers integers(wave_, bits);
  Floats floats(wave_, bits);
  const auto each = [&](ElementRule rule) { return each_element(call, call.arg_size(), rule); };
  const auto exponents = [&](llvm::Type* type) {
    return each([&](Operands x) {
      return Integers(wave_, bits_of(type)).convert(floats.exponent(x[0]), 32, true);
    });
  };

  if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    Parts made =
        each([&](Operands x) { return integers.binary(checked->getBinaryOp(), x[0], x[1]); });
    made.append(each([&](Operands x) {
      return integers.overflows(checked->getBinaryOp(), checked->isSigned(), x[0], x[1]);
    }));
    return made;
  }
  switch (id) {
    case Intrinsic::scmp:
    case Intrinsic::ucmp:
      return each([&](Operands x) {
        const CmpInst::Predicate less =
            id == Intrinsic::scmp ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
        Integers result(wave_, bits_of(call.getType()));
        return result.binary(Instruction::Sub,
                             result.convert(integers.compare(less, x[1], x[0]), 1, false),
                             result.convert(integers.compare(less, x[0], x[1]), 1, false));
      });
    case Intrinsic::amdgcn_mul_u24:
    case Intrinsic::amdgcn_mul_i24:
      return each([&](Operands x) {
        const bool is_signed = id == Intrinsic::amdgcn_mul_i24;
        const ValueId low =
            wave_.emit(is_signed ? Op::mul24_s : Op::mul24_u, Type::i32, {x[0], x[1]});
        if (bits_of(call.getType()) <= 32) return low;
        const ValueId high = integers.intrinsic(
            is_signed ? Intrinsic::amdgcn_mulhi_i24 : Intrinsic::amdgcn_mulhi_u24, x);
        return wave_.emit(Op::pack, Type::i64, {low, high});
      });
    case Intrinsic::is_fpclass:
    case Intrinsic::amdgcn_class:
      return each([&](Operands x) {
        const auto classes = wave_.constant_of(x[1]);
        return classes ? floats.is_of_class(x[0], *classes) : kNone;
      });
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return each([&](Operands x) {
        const bool is_signed = id == Intrinsic::fptosi_sat;
        const unsigned to = bits_of(call.getType());
        Integers longs(wave_, 64);
        const std::uint64_t highest =
            llvm::maskTrailingOnes<std::uint64_t>(is_signed ? to - 1 : to);
        ValueId value = floats.to_integer(x[0], 64, is_signed);
        value = longs.intrinsic(is_signed ? Intrinsic::smin : Intrinsic::umin,
                                {value, longs.constant(highest)});
        if (is_signed) value = longs.intrinsic(Intrinsic::smax, {value, longs.constant(~highest)});
        return Integers(wave_, to).convert(value, 64, false);
      });
    case Intrinsic::amdgcn_frexp_exp: return exponents(call.getType());
    case Intrinsic::frexp: {
      Parts made = each(
          [&](Operands x) { return floats.intrinsic(Intrinsic::amdgcn_frexp_mant, x, false); });
      made.append(exponents(call.getType()->getStructElementType(1)));
      return made;
    }
    case Intrinsic::ldexp:
      return each([&](Operands x) {
        const ValueId exponent =
            Integers(wave_, 32).convert(x[1], bits_of(call.getArgOperand(1)->getType()), true);
        return floats.intrinsic(id, {x[0], exponent}, false);
      });
    default: break;
  }
  if (!first->isFPOrFPVectorTy())
    return each([&](Operands x) { return integers.intrinsic(id, x); });
  const bool approximate = llvm::isa<llvm::FPMathOperator>(call) && call.hasApproxFunc();
  return each([&](Operands x) { return floats.intrinsic(id, x, approximate); });
}

ValueId Translator::reduction(const llvm::IntrinsicInst& call) {
  const unsigned bits = bits_of(call.getType());
  if (bits > 64) unsupported(call);
  const bool is_real = call.getType()->isFloatingPointTy();
  const unsigned opcode = llvm::getArithmeticReductionInstruction(call.getIntrinsicID());
  Parts values;
  for (const llvm::Value* operand : call.args()) values.append(parts(operand));
  ValueId result = values.front();
  for (const ValueId value : llvm::drop_begin(values)) {
    if (Instruction::isBinaryOp(opcode)) {
      result = is_real ? Floats(wave_, bits).binary(opcode, result, value, false)
                       : Integers(wave_, bits).binary(opcode, result, value);
    } else {
      const Intrinsic::ID choice = llvm::getMinMaxReductionIntrinsicOp(call.getIntrinsicID());
      result = is_real ? Floats(wave_, bits).intrinsic(choice, {result, value}, false)
                       : Integers(wave_, bits).intrinsic(choice, {result, value});
    }
    if (result == kNone) unsupported(call);
  }
  return result;
}

ValueId Translator::lane_named_by(ValueId number) {
  return wave_.emit(Op::bit_and, Type::i32, {number, wave_.i32(context_.chip.wave_size - 1)});
}

// These are never merged or moved, because their results depend on which lanes are active.
Parts Translator::wave_intrinsic(const llvm::IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  const Parts first = parts(call.getArgOperand(0));
  if (id == Intrinsic::amdgcn_ballot) {
    return {Integers(wave_, bits_of(call.getType()))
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
      operands.push_back(lane_named_by(single(call.getArgOperand(1))));
    }
    if (id == Intrinsic::amdgcn_writelane) {
      op = Op::write_lane;
      operands.push_back(to_words(parts(call.getArgOperand(2)), call.getType())[word]);
    }
    words[word] = wave_.append(op, Type::i32, operands, 0, 1);
  }
  return from_words(words, call.getType());
}

// In the forms that the built-in library uses.
ValueId Translator::shuffle(const llvm::IntrinsicInst& call) {
  const auto operand = [&](unsigned index) { return single(call.getArgOperand(index)); };
  const auto with = [&](Op op, ValueId value, std::uint32_t bits) {
    return wave_.emit(op, Type::i32, {value, wave_.i32(bits)});
  };
  const auto read = [&](ValueId value, ValueId lane) {
    return wave_.append(Op::read_lane, Type::i32, {value, lane_named_by(lane)}, 0, 1);
  };
  if (call.getIntrinsicID() == Intrinsic::amdgcn_ds_bpermute)
    return read(operand(1), with(Op::lshr, operand(0), 2));
  const ValueId lane = wave_.append(Op::lanes_below, Type::i32, {wave_.i64(~0ULL)}, 0, 1);
  if (call.getIntrinsicID() == Intrinsic::amdgcn_ds_swizzle) {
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

// The optimiser drops the channels that nothing uses, and narrows coordinates and texels to 16
// bits.
Parts Translator::image_intrinsic(const llvm::IntrinsicInst& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName();
  const bool is_store = name.contains(".store.");
  const bool is_sample = name.contains(".sample.");
  unsigned next = is_store ? 1 : 0;
  const std::uint64_t channels = *wave_.constant_of(single(call.getArgOperand(next++)));
  const auto as_word = [&](ValueId value, llvm::Type* type) {
    return type->getScalarType()->isHalfTy() ? Floats(wave_, 32).from_float(value, 16) : value;
  };

  std::vector<ValueId> operands(4, wave_.i32(0));
  for (unsigned axis = 1; !call.getArgOperand(next)->getType()->isVectorTy(); ++axis, ++next) {
    const llvm::Value* coordinate = call.getArgOperand(next);
    operands.at(axis == 2 && name.contains(".1darray.") ? 3 : axis) =
        as_word(single(coordinate), coordinate->getType());
  }
  operands[0] = single(call.getArgOperand(next));
  if (is_sample) operands.push_back(single(call.getArgOperand(next + 1)));
  const std::uint32_t access =
      add_access(call, {.space = program::Space::image,
                        .kind = is_store ? program::AccessKind::store : program::AccessKind::load,
                        .count = 4,
                        .object = object_of_argument(operands[0])});

  if (is_store) {
    const Parts given = parts(call.getArgOperand(0));
    for (unsigned channel = 0, used = 0; channel < 4; ++channel) {
      // RDNA 4 fills the channels that are left out with the first; earlier chips, with zero.
      const ValueId filler = context_.chip.generation >= 12 ? given[0] : wave_.i32(0);
      const bool is_given = (channels >> channel & 1) != 0 && used < given.size();
      operands.push_back(
          as_word(is_given ? given[used++] : filler, call.getArgOperand(0)->getType()));
    }
    wave_.append(Op::image_store, Type::i32, operands, access, 0);
    return {};
  }
  const ValueId texel =
      wave_.append(is_sample ? Op::image_sample : Op::image_load, Type::i32, operands, access, 4);
  Parts made;
  for (unsigned channel = 0; channel < 4; ++channel) {
    if ((channels >> channel & 1) == 0) continue;
    made.push_back(bits_of(call.getType()) == 16 ? Floats(wave_, 16).from_float(texel + channel, 32)
                                                 : texel + channel);
  }
  made.resize(part_count(call.getType()), wave_.i32(0));
  return made;
}

}  // namespace clscope::frontend
