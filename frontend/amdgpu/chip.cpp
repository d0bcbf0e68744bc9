#include "frontend/amdgpu/chip.h"

#include <llvm/TargetParser/TargetParser.h>

namespace clscope::frontend {

Chip chip_of(const program::Target& target) {
  Chip chip;
  chip.cpu = target.is_vliw ? "gfx600" : target.llvm_cpu;
  const llvm::AMDGPU::GPUKind kind = llvm::AMDGPU::parseArchAMDGCN(chip.cpu);
  if (kind == llvm::AMDGPU::GK_NONE) {
    throw program::BuildError("LLVM knows no AMD chip called '" + chip.cpu + "'");
  }
  chip.generation = llvm::AMDGPU::getIsaVersion(chip.cpu).Major;
  const unsigned attributes = llvm::AMDGPU::getArchAttrAMDGCN(kind);
  if ((attributes & llvm::AMDGPU::FEATURE_XNACK) != 0) chip.features.emplace_back("-xnack");
  if ((attributes & llvm::AMDGPU::FEATURE_WAVE32) != 0) {
    chip.wave_size = target.wave_size > 32 ? 64 : 32;
    chip.features.emplace_back(chip.wave_size == 64 ? "+wavefrontsize64" : "+wavefrontsize32");
    if (target.cu_mode) chip.features.emplace_back("+cumode");
  }
  // As Clang's driver decides: before GCN 5, multiply-add is quick only when it flushes.
  chip.flushes_denormals = chip.generation < 9;
  return chip;
}

}  // namespace clscope::frontend
