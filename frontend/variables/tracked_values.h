// Tracks the IR values of each source variable through the optimiser, with LLVM's value handles.
// Debug records alone are not enough: many passes drop one although the value lives on. ValueTrace
// falls back on these handles.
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

// The operands whose bits an instruction only copies, converts or rearranges, as a phi, a cast or a
// shuffle does. Empty for an instruction that computes.
llvm::ArrayRef<llvm::Use> copied_operands(const llvm::Instruction& instruction);

// One IR value, followed through replaceAllUsesWith.
class TrackedValue {
 public:
  explicit TrackedValue(llvm::Value* value);
  // The value that has taken its place; null if none has.
  const llvm::Value* now() const;

 private:
  llvm::WeakTrackingVH value_;
  // The Reassociate pass reuses the instruction of an associative operation for another partial
  // result, without telling any handle. So the value counts only while it still has its original
  // operands.
  llvm::WeakVH sum_;
  std::array<llvm::WeakTrackingVH, 2> terms_;
};

struct TrackedVariable {
  std::vector<TrackedValue> values;
  // The values that those were assembled or converted from. They may outlive the whole.
  std::vector<TrackedValue> parts;
  bool is_used = false;
};

using TrackedVariables = llvm::DenseMap<const llvm::DIVariable*, TrackedVariable>;

using TrackedKernels = std::map<std::string, TrackedVariables>;

// Call it once everything is inlined and SROA has put variables into SSA form, and before any other
// pass.
TrackedVariables track_variables(llvm::Function& kernel);

}  // namespace clscope::frontend
