// A huge `switch`, a long chain of `else if` and a deep nest of `if` all have many branches open at
// once. LLVM's structuriser and uniformity analysis are quadratic in those, and each level of
// nesting keeps an execution mask alive through all the levels inside it.
//
// So such code is cut into sections of a few blocks, which run one after another. A branch out of a
// section stores the number of its target in `next`, and each section is guarded:
//
//   section 0;  if (next < 32) section 1;  if (next < 48) section 2;  ...
//
// Guards for runs of sections, in a shallow tree, let a wave skip most of them.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

void flatten_wide_branches(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
