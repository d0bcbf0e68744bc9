// Translates calls. After inlining, the only ones left are intrinsics, asm statements and the
// markers of checks/markers.h and assembly/named_registers.h.
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "frontend/assembly/named_registers.h"
#include "frontend/wave/translator.h"
#include "program/argument_block.h"

namespace clscope::frontend {

using llvm::CmpInst;
using llvm::Instruction;
using ElementOperands = llvm::ArrayRef<ValueId>;
namespace Intrinsic = llvm::Intrinsic;

Parts Translator::call(const llvm::CallBase& call) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (call.isInlineAsm()) return inline_assembly(call);
  if (llvm::is_contained({kSetRegister, kGetRegister}, call.getCalledOperand()->getName()))
    return named_register_marker(call);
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
    case Intrinsic::debugtrap:
    case Intrinsic::var_annotation:
    case Intrinsic::invariant_end:
    case Intrinsic::amdgcn_iglp_opt:
    case Intrinsic::amdgcn_sched_barrier:
    case Intrinsic::amdgcn_sched_group_barrier:
    case Intrinsic::amdgcn_s_setprio:
    case Intrinsic::amdgcn_s_sleep:
    case Intrinsic::amdgcn_s_waitcnt:
    case Intrinsic::amdgcn_wave_barrier:
    case Intrinsic::amdgcn_s_barrier_signal: return {};
    case Intrinsic::invariant_start: return {wave_.i64(0)};
    case Intrinsic::annotation:
    case Intrinsic::ptr_annotation:
    case Intrinsic::arithmetic_fence:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::strip_invariant_group:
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
      return {cast_address_space(single(call.getArgOperand(0)),
                                 call.getArgOperand(0)->getType()->getPointerAddressSpace(),
                                 call.getType()->getPointerAddressSpace())};
    case Intrinsic::amdgcn_wavefrontsize: return {wave_.i32(context_.subtarget.wave_size)};
    case Intrinsic::amdgcn_mbcnt_lo:
    case Intrinsic::amdgcn_mbcnt_hi: return lane_mask_intrinsic(*intrinsic);
    default: break;
  }
  if (call.getCalledOperand()->getName().starts_with("llvm.amdgcn.image."))
    return image_intrinsic(*intrinsic);
  if (call.arg_empty() || call.getType()->isVoidTy()) unsupported(call);
  if (call.getCalledOperand()->getName().starts_with("llvm.vector.reduce."))
    return {reduction(*intrinsic)};
  if (intrinsic->getCalledFunction()->isConvergent()) return cross_lane_intrinsic(*intrinsic);
  for (const llvm::Value* operand : call.args()) {
    if (!operand->getType()->isSized()) unsupported(call);
  }
  const Parts made = amd_instruction(*intrinsic);
  return made.empty() ? numeric_intrinsic(*intrinsic) : made;
}

Parts Translator::numeric_intrinsic(const llvm::IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  llvm::Type* first = call.getArgOperand(0)->getType();
  const unsigned bits = bits_of(first);
  IntegerBuilder integers(wave_, bits);
  FloatBuilder floats(wave_, bits);
  const auto each = [&](ElementRule rule) { return each_element(call, call.arg_size(), rule); };
  const auto exponents = [&](llvm::Type* type) {
    return each([&](ElementOperands x) {
      return IntegerBuilder(wave_, bits_of(type)).convert(floats.exponent(x[0]), 32, true);
    });
  };

  if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    Parts made = each(
        [&](ElementOperands x) { return integers.binary(checked->getBinaryOp(), x[0], x[1]); });
    made.append(each([&](ElementOperands x) {
      return integers.overflows(checked->getBinaryOp(), checked->isSigned(), x[0], x[1]);
    }));
    return made;
  }
  switch (id) {
    case Intrinsic::scmp:
    case Intrinsic::ucmp:
      return each([&](ElementOperands x) {
        const CmpInst::Predicate less =
            id == Intrinsic::scmp ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
        IntegerBuilder result(wave_, bits_of(call.getType()));
        return result.binary(Instruction::Sub,
                             result.convert(integers.compare(less, x[1], x[0]), 1, false),
                             result.convert(integers.compare(less, x[0], x[1]), 1, false));
      });
    case Intrinsic::amdgcn_mul_u24:
    case Intrinsic::amdgcn_mul_i24:
      return each([&](ElementOperands x) {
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
      return each([&](ElementOperands x) {
        if (const auto classes = wave_.constant_of(x[1])) return floats.is_of_class(x[0], *classes);
        ValueId own_class = wave_.i32(0);
        for (unsigned one = 1; one < llvm::fcAllFlags; one *= 2) {
          own_class = wave_.emit(Op::select, Type::i32,
                                 {floats.is_of_class(x[0], one), wave_.i32(one), own_class});
        }
        return wave_.emit(Op::ne, Type::i32,
                          {wave_.emit(Op::bit_and, Type::i32, {own_class, x[1]}), wave_.i32(0)});
      });
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return each([&](ElementOperands x) {
        const bool is_signed = id == Intrinsic::fptosi_sat;
        const unsigned to = bits_of(call.getType());
        IntegerBuilder longs(wave_, 64);
        const std::uint64_t highest =
            llvm::maskTrailingOnes<std::uint64_t>(is_signed ? to - 1 : to);
        ValueId value = floats.to_integer(x[0], 64, is_signed);
        value = longs.intrinsic(is_signed ? Intrinsic::smin : Intrinsic::umin,
                                {value, longs.constant(highest)});
        if (is_signed) value = longs.intrinsic(Intrinsic::smax, {value, longs.constant(~highest)});
        return IntegerBuilder(wave_, to).convert(value, 64, false);
      });
    case Intrinsic::amdgcn_frexp_exp: return exponents(call.getType());
    case Intrinsic::frexp: {
      Parts made = each([&](ElementOperands x) {
        return floats.intrinsic(Intrinsic::amdgcn_frexp_mant, x, false);
      });
      made.append(exponents(call.getType()->getStructElementType(1)));
      return made;
    }
    case Intrinsic::lrint:
    case Intrinsic::llrint:
    case Intrinsic::lround:
    case Intrinsic::llround:
      return each([&](ElementOperands x) {
        const bool to_even = id == Intrinsic::lrint || id == Intrinsic::llrint;
        const ValueId whole =
            floats.intrinsic(to_even ? Intrinsic::rint : Intrinsic::round, x, false);
        return floats.to_integer(whole, bits_of(call.getType()), true);
      });
    case Intrinsic::powi:
      return each([&](ElementOperands x) {
        const auto exponent = wave_.constant_of(x[1]);
        return exponent ? floats.power(x[0], static_cast<std::int32_t>(*exponent)) : kNone;
      });
    case Intrinsic::ldexp:
      return each([&](ElementOperands x) {
        const ValueId exponent = IntegerBuilder(wave_, 32).convert(
            x[1], bits_of(call.getArgOperand(1)->getType()), true);
        return floats.intrinsic(id, {x[0], exponent}, false);
      });
    default: break;
  }
  if (!first->isFPOrFPVectorTy())
    return each([&](ElementOperands x) { return integers.intrinsic(id, x); });
  const bool approximate = llvm::isa<llvm::FPMathOperator>(call) && call.hasApproxFunc();
  return each([&](ElementOperands x) { return floats.intrinsic(id, x, approximate); });
}

ValueId Translator::reduction(const llvm::IntrinsicInst& call) {
  const unsigned bits = bits_of(call.getType());
  if (bits > 64) unsupported(call);
  const bool is_floating = call.getType()->isFloatingPointTy();
  const unsigned opcode = llvm::getArithmeticReductionInstruction(call.getIntrinsicID());
  Parts values;
  for (const llvm::Value* operand : call.args()) values.append(parts(operand));
  ValueId result = values.front();
  for (const ValueId value : llvm::drop_begin(values)) {
    if (Instruction::isBinaryOp(opcode)) {
      result = is_floating ? FloatBuilder(wave_, bits).binary(opcode, result, value, false)
                           : IntegerBuilder(wave_, bits).binary(opcode, result, value);
    } else {
      const Intrinsic::ID choice = llvm::getMinMaxReductionIntrinsicOp(call.getIntrinsicID());
      result = is_floating ? FloatBuilder(wave_, bits).intrinsic(choice, {result, value}, false)
                           : IntegerBuilder(wave_, bits).intrinsic(choice, {result, value});
    }
    if (result == kNone) unsupported(call);
  }
  return result;
}

}  // namespace clscope::frontend
