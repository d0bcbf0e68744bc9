// Writes recipes as wave code, in a block of its own after the kernel's. Nothing runs that code:
// its values are only compared with the kernel's own, by their samples.
#pragma once

#include "frontend/variables/recipes.h"
#include "frontend/wave/arithmetic.h"
#include "frontend/wave/translate.h"

namespace clscope::frontend {

// A scalar, or the lanes of a vector. A lane that could not be found is kNone.
struct Lanes {
  Parts values;
  unsigned bits = 0;  // Of each.
};

class RecipeValues {
 public:
  // `code` starts as Translation::unpruned. The function must be the tagged one.
  RecipeValues(const llvm::Function& function, const program::Kernel& kernel,
               const Translation& translation, program::WaveCode& code);

  Lanes lanes_of(const llvm::Value& value);
  Lanes lanes_of(const Assignment& assignment);
  // `bits` bits of one lane, from `first` on.
  ValueId field_of(ValueId value, unsigned value_bits, unsigned first, unsigned bits);
  ValueId argument(std::uint32_t first_bit, unsigned bits);
  // The first blocks of the loops that were made from one of the source.
  std::vector<program::BlockId> loops_from(const llvm::MDNode* loop) const;

 private:
  struct WaveLoop {
    const llvm::MDNode* identity = nullptr;
    program::BlockId header = 0;
    ValueId trip = kNone;
  };

  unsigned bits_in(llvm::Type* type) const;
  Lanes none_of(llvm::Type* type) const;
  Lanes lanes_of(const Recipe& recipe, unsigned depth);
  Lanes rearranged(const Recipe& recipe, const std::vector<Lanes>& in);
  Lanes reinterpreted(const Lanes& from, llvm::Type* type);
  ValueId computed(const Recipe& recipe, const std::vector<Lanes>& in, unsigned lane);
  ValueId counter(const Recipe& recipe, unsigned depth);
  ValueId trip_of(WaveLoop& loop);
  Lanes evaluated(const llvm::DIExpression& expression, const std::vector<Lanes>& operands);

  const llvm::DataLayout& layout_;
  const program::Kernel& kernel_;
  const Translation& translation_;
  program::WaveBuilder wave_;
  std::vector<WaveLoop> loops_;
  llvm::DenseMap<const Recipe*, Lanes> known_;
};

}  // namespace clscope::frontend
