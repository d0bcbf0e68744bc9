// Translates LLVM's numbers for physical registers into the card's registers, such as v4 to v7.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "program/machine_code.h"

namespace llvm {
class MachineOperand;
class TargetRegisterInfo;
}  // namespace llvm

namespace clscope::frontend {

class Registers {
 public:
  explicit Registers(const llvm::TargetRegisterInfo& info) : info_(info) {}

  // Nothing for a register that no timing or placement depends on.
  std::optional<program::RegisterRange> range_of(unsigned number);
  std::optional<program::RegisterRange> range_of(const llvm::MachineOperand& operand);

 private:
  const llvm::TargetRegisterInfo& info_;
  llvm::DenseMap<unsigned, std::optional<program::RegisterRange>> known_;
};

}  // namespace clscope::frontend
