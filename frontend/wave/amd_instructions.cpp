// Translates the intrinsics that stand for one of AMD's instructions within a lane: byte permutes,
// sums of differences, dot products and packing. A kernel reaches them through __builtin_amdgcn_*
// and cl_amd_media_ops. Their meanings are in the table of arch/isa.
#include <fmt/core.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "arch/isa/emit_meaning.h"
#include "frontend/wave/translator.h"

namespace clscope::frontend {
namespace {

// The words of the intrinsic's operands are v0 and up, and its result is in v8 and up. Empty for
// another intrinsic.
std::string instruction_for(llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  const auto of_two = [](const char* name) { return fmt::format("{} v8, v0, v1", name); };
  const auto of_three = [](const char* name) { return fmt::format("{} v8, v0, v1, v2", name); };
  switch (id) {
    case amdgcn_alignbyte: return of_three("v_alignbyte_b32");
    case amdgcn_perm: return of_three("v_perm_b32");
    case amdgcn_lerp: return of_three("v_lerp_u8");
    case amdgcn_sad_u8: return of_three("v_sad_u8");
    case amdgcn_sad_hi_u8: return of_three("v_sad_hi_u8");
    case amdgcn_sad_u16: return of_three("v_sad_u16");
    case amdgcn_msad_u8: return of_three("v_msad_u8");
    case amdgcn_qsad_pk_u16_u8: return "v_qsad_pk_u16_u8 v[8:9], v[0:1], v2, v[3:4]";
    case amdgcn_mqsad_pk_u16_u8: return "v_mqsad_pk_u16_u8 v[8:9], v[0:1], v2, v[3:4]";
    case amdgcn_mqsad_u32_u8: return "v_mqsad_u32_u8 v[8:11], v[0:1], v2, v[3:6]";
    case amdgcn_sdot2: return of_three("v_dot2_i32_i16");
    case amdgcn_udot2: return of_three("v_dot2_u32_u16");
    case amdgcn_sdot4: return of_three("v_dot4_i32_i8");
    case amdgcn_udot4: return of_three("v_dot4_u32_u8");
    case amdgcn_sdot8: return of_three("v_dot8_i32_i4");
    case amdgcn_udot8: return of_three("v_dot8_u32_u4");
    case amdgcn_sudot4: return of_three("v_dot4_i32_iu8");
    case amdgcn_sudot8: return of_three("v_dot8_i32_iu4");
    case amdgcn_fdot2: return of_three("v_dot2_f32_f16");
    case amdgcn_cvt_pk_u8_f32: return of_three("v_cvt_pk_u8_f32");
    case amdgcn_cvt_pkrtz: return of_two("v_cvt_pkrtz_f16_f32");
    case amdgcn_cvt_pk_i16: return of_two("v_cvt_pk_i16_i32");
    case amdgcn_cvt_pk_u16: return of_two("v_cvt_pk_u16_u32");
    case amdgcn_cvt_pknorm_i16: return of_two("v_cvt_pknorm_i16_f32");
    case amdgcn_cvt_pknorm_u16: return of_two("v_cvt_pknorm_u16_f32");
    case amdgcn_cvt_off_f32_i4: return "v_cvt_off_f32_i4 v8, v0";
    default: return "";
  }
}

}  // namespace

Parts Translator::amd_instruction(const llvm::IntrinsicInst& call) {
  std::string text = instruction_for(call.getIntrinsicID());
  if (text.empty()) return {};
  Parts words;
  // A dot product's flags: in the mixed ones whether each source is signed, and then `clamp`.
  llvm::SmallVector<int, 3> flags;
  for (const llvm::Value* operand : call.args()) {
    if (operand->getType()->isIntegerTy(1)) {
      flags.push_back(wave_.constant_of(single(operand)) != 0U ? 1 : 0);
    } else {
      words.append(to_words(parts(operand), operand->getType()));
    }
  }
  if (flags.size() == 3) text += fmt::format(" neg_lo:[{},{},0]", flags[0], flags[1]);
  if (!flags.empty() && flags.back() != 0) text += " clamp";

  const std::optional<arch::isa::Meaning> meaning =
      meaning_of(arch::isa::parse_assembly(text), context_.subtarget.chip());
  if (!meaning) unsupported(call);
  std::vector<ValueId> sources;
  for (const arch::isa::RegisterValue& read : meaning->reads)
    sources.push_back(words[read.location.index]);
  const std::vector<ValueId> results = emit_meaning(*meaning, sources, wave_);
  return from_words(Parts(results.begin(), results.end()), call.getType());
}

}  // namespace clscope::frontend
