#include "frontend/amdgpu/subtarget.h"

#include <llvm/TargetParser/TargetParser.h>

namespace clscope::frontend {

Subtarget subtarget_of(const program::Target& target) {
  Subtarget subtarget;
  subtarget.cpu = target.is_vliw ? "gfx600" : target.llvm_cpu;
  const llvm::AMDGPU::GPUKind kind = llvm::AMDGPU::parseArchAMDGCN(subtarget.cpu);
  if (kind == llvm::AMDGPU::GK_NONE) {
    throw program::BuildError("LLVM knows no AMD chip called '" + subtarget.cpu + "'");
  }
  subtarget.generation = llvm::AMDGPU::getIsaVersion(subtarget.cpu).Major;
  const unsigned attributes = llvm::AMDGPU::getArchAttrAMDGCN(kind);
  if ((attributes & llvm::AMDGPU::FEATURE_XNACK) != 0) subtarget.features.emplace_back("-xnack");
  if ((attributes & llvm::AMDGPU::FEATURE_WAVE32) != 0) {
    subtarget.wave_size = target.wave_size > 32 ? 64 : 32;
    subtarget.features.emplace_back(subtarget.wave_size == 64 ? "+wavefrontsize64"
                                                              : "+wavefrontsize32");
    if (target.cu_mode) subtarget.features.emplace_back("+cumode");
  }
  // As Clang's driver decides: before GCN 5, multiply-add is quick only when it flushes.
  subtarget.flushes_denormals = subtarget.generation < 9;
  return subtarget;
}

}  // namespace clscope::frontend
