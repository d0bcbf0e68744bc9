// Turns the markers of statement_marks.h and variable_marks.h into program/debug_info.h's tables.
#pragma once

#include "frontend/wave/translate.h"

namespace clscope::frontend {

void describe_for_debugger(const Translation& translation, program::Kernel& kernel);

// Each definition of each macro, in the order in which Clang met them.
std::vector<program::Macro> list_macros(const llvm::Module& module);

}  // namespace clscope::frontend
