// A program's machine code as text, for -save-temps.
#pragma once

#include <string>

#include "program/program.h"

namespace clscope::frontend {

// For each kernel: its name, what it needs of a compute unit, and an instruction to a line.
std::string listing_of(const program::Program& program);

}  // namespace clscope::frontend
