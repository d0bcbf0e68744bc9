// Rewrites operations on integers of over 64 bits, such as __int128, into the few that
// wave/wide_integers.cpp translates: addition, subtraction, multiplication, shifts, bitwise
// operations, comparisons and changes of width.
#pragma once

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Divisions become loops, and conversions to and from floats get branches.
void expand_wide_integers(llvm::Function& kernel, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
