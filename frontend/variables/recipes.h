// Remembers how each variable's values are computed, at several stages of the optimiser.
//
// LLVM's debug records are not enough: many passes drop one although the value lives on, or compute
// the same value with other instructions. A recipe names an IR value, and also says how to compute
// it from its operands, so it still works when only they survive.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/ValueHandle.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

namespace llvm {
class DIExpression;
class DILocation;
class DIVariable;
class Function;
class MDNode;
class Type;
}  // namespace llvm

namespace clscope::frontend {

struct Recipe {
  // The value that stands for it now; null if none does. Passes reuse an instruction for another
  // value without telling any handle, so one counts only while it has the operands that it had.
  const llvm::Value* survivor() const;

  llvm::WeakTrackingVH value;
  llvm::WeakVH original;
  llvm::Type* type = nullptr;
  unsigned opcode = 0;   // 0 if it cannot be computed from its operands, as a load cannot.
  unsigned variant = 0;  // A comparison's predicate, or a call's intrinsic.
  // A counter of a loop has the opcode PHI. Its operands are its first value and its next.
  llvm::SmallVector<const Recipe*, 2> operands;
  // The lanes of a shuffle. For an address, its constant offset and then each index's scale.
  llvm::SmallVector<std::int64_t, 0> numbers;
  const llvm::MDNode* loop = nullptr;  // Of a counter: the loop's identity.
};

// What a debug record said: from `operands`, the expression gives a variable or a part of it.
struct Assignment {
  const llvm::DIVariable* variable = nullptr;
  const llvm::DILocation* call = nullptr;  // Through which its function was inlined.
  const llvm::DIExpression* expression = nullptr;
  llvm::SmallVector<const Recipe*, 1> operands;
  bool is_unoptimised = false;
  bool is_used = false;
};

class Recipes {
 public:
  // Call it first when everything is inlined and in SSA form, and again after passes.
  void note(llvm::Function& kernel);
  const std::vector<Assignment>& assignments() const { return assignments_; }

 private:
  const Recipe* recipe_of(llvm::Value* value, unsigned depth);
  void note_operands(llvm::Instruction& instruction, Recipe& recipe, unsigned depth);

  std::deque<Recipe> recipes_;
  std::vector<Assignment> assignments_;
  llvm::DenseMap<const llvm::Value*, const Recipe*> in_this_stage_;
  bool is_unoptimised_ = true;
};

using KernelRecipes = std::map<std::string, Recipes>;  // By kernel.

// Where a loop starts in the source. Its copies and remainders have the same.
const llvm::DILocation* start_of_loop(const llvm::MDNode* loop);

}  // namespace clscope::frontend
