// Translates the llvm.amdgcn.image intrinsics, which builtins/images.cl calls.
#include "frontend/wave/translator.h"

namespace clscope::frontend {

// Wave code always moves four 32-bit channels. The optimiser may have removed unused channels from
// the intrinsic's mask, and narrowed coordinates and texels to halves, so both are undone here.
Parts Translator::image_intrinsic(const llvm::IntrinsicInst& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName();
  const bool is_store = name.contains(".store.");
  const bool is_sample = name.contains(".sample.");
  unsigned next = is_store ? 1 : 0;
  const std::uint64_t channels = *wave_.constant_of(single(call.getArgOperand(next++)));
  const auto as_word = [&](ValueId value, llvm::Type* type) {
    return type->getScalarType()->isHalfTy() ? FloatBuilder(wave_, 32).from_float(value, 16)
                                             : value;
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
      const ValueId filler = context_.subtarget.generation >= 12 ? given[0] : wave_.i32(0);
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
    made.push_back(bits_of(call.getType()) == 16
                       ? FloatBuilder(wave_, 16).from_float(texel + channel, 32)
                       : texel + channel);
  }
  made.resize(part_count(call.getType()), wave_.i32(0));
  return made;
}

}  // namespace clscope::frontend
