// Lists the values of each variable of a kernel, for each of its parts and in each inlined call.
#pragma once

#include "frontend/homes/variable_values.h"
#include "frontend/variables/recipes.h"
#include "frontend/variables/source_variables.h"
#include "frontend/wave/translate.h"

namespace clscope::frontend {

struct KernelValues {
  // Translation::unpruned, and after it the code of the recipes.
  program::WaveCode code;
  std::vector<homes::VariableValues> variables;  // One for each SourceVariable.
  // For each of those, the instructions that index it at run time while it is in registers.
  std::vector<std::vector<Tag>> indexing;
};

// Call it on the tagged function, as soon as that has been translated.
KernelValues list_values(const llvm::Function& function,
                         const std::vector<SourceVariable>& variables, const Recipes& recipes,
                         const MemoryMarks& marks, const Translation& translation,
                         program::Kernel& kernel);

}  // namespace clscope::frontend
