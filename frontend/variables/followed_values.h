// Follows each variable's values through the optimiser with handles of our own. LLVM's debug
// records are dropped at many points where the value itself lives on.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/ValueHandle.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace llvm {
class DIVariable;
class Function;
class Instruction;
class Use;
}  // namespace llvm

namespace clscope::frontend {

// The operands that an instruction passes on without computing anything.
llvm::ArrayRef<llvm::Use> passed_on(const llvm::Instruction& instruction);

class FollowedValue {
 public:
  explicit FollowedValue(llvm::Value* value);
  // What stands for the value now; null once nothing does.
  const llvm::Value* now() const;

 private:
  llvm::WeakTrackingVH value_;
  // Regrouping a sum reuses its instructions for other partial sums.
  llvm::WeakVH sum_;
  std::array<llvm::WeakTrackingVH, 2> terms_;
};

struct FollowedVariable {
  std::vector<FollowedValue> values;
  std::vector<FollowedValue> parts;  // What those values were put together or converted from.
  bool is_used = false;
};

using FollowedVariables = llvm::DenseMap<const llvm::DIVariable*, FollowedVariable>;

using FollowedKernels = std::map<std::string, FollowedVariables>;

// Call it once everything is inlined and variables are out of memory, and before any other pass.
FollowedVariables follow_variables(llvm::Function& kernel);

}  // namespace clscope::frontend
