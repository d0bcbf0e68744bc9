#include "frontend/amdgpu/registers.h"

#include <llvm/CodeGen/MachineOperand.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>

namespace clscope::frontend {
namespace {

using program::RegisterFile;
using program::RegisterRange;

constexpr std::array<llvm::StringRef, 4> kSpecial = {"VCC", "EXEC", "SCC", "M0"};

// LLVM names a tuple by its members: VGPR4_VGPR5.
std::optional<RegisterRange> parse_register(llvm::StringRef name) {
  for (const auto& [number, special] : llvm::enumerate(kSpecial)) {
    if (name.starts_with(special))
      return RegisterRange{RegisterFile::special, static_cast<std::uint16_t>(number)};
  }
  RegisterRange range{name.starts_with("VGPR") ? RegisterFile::vector : RegisterFile::scalar};
  range.count = name.count("GPR");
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

bool overlap(const RegisterRange& a, const RegisterRange& b) {
  return a.file == b.file && a.first < b.first + b.count && b.first < a.first + a.count;
}

program::Place place_in(const RegisterRange& range) {
  if (range.file == RegisterFile::special)
    return {program::Home::scalar_register, kSpecial.at(range.first).lower(), {range}};
  const bool is_vector = range.file == RegisterFile::vector;
  const std::string letter = is_vector ? "v" : "s";
  std::string name = letter + std::to_string(range.first);
  if (range.count > 1) name += ".." + letter + std::to_string(range.first + range.count - 1);
  return {
      is_vector ? program::Home::vector_register : program::Home::scalar_register, name, {range}};
}

}  // namespace clscope::frontend
