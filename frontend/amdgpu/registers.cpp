#include "frontend/amdgpu/registers.h"

#include <llvm/CodeGen/MachineOperand.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>

namespace clscope::frontend {
namespace {

using program::RegisterFile;
using program::RegisterPart;
using program::RegisterRange;

constexpr std::array<llvm::StringRef, 4> kSpecial = {"VCC", "EXEC", "SCC", "M0"};

// LLVM names a tuple by its members: VGPR4_VGPR5.
std::optional<RegisterRange> parse_register(llvm::StringRef name) {
  const RegisterPart part = name.contains("_LO")   ? RegisterPart::low
                            : name.contains("_HI") ? RegisterPart::high
                                                   : RegisterPart::whole;
  for (const auto& [number, special] : llvm::enumerate(kSpecial)) {
    if (name.starts_with(special))
      return RegisterRange{RegisterFile::special, static_cast<std::uint16_t>(number), 1, part};
  }
  RegisterRange range{name.starts_with("VGPR") ? RegisterFile::vector : RegisterFile::scalar};
  range.count = name.count("GPR");
  range.part = part;
  if (!name.consume_front("VGPR") && !name.consume_front("SGPR")) return std::nullopt;
  if (name.consumeInteger(10, range.first)) return std::nullopt;
  return range;
}

}  // namespace

std::optional<RegisterRange> Registers::range_of(unsigned number) {
  const auto [found, added] = known_.try_emplace(number);
  if (added) found->second = parse_register(info_.getName(number));
  return found->second;
}

std::optional<RegisterRange> Registers::range_of(const llvm::MachineOperand& operand) {
  if (!operand.isReg() || !operand.getReg().isPhysical()) return std::nullopt;
  return range_of(operand.getReg().id());
}

}  // namespace clscope::frontend
