// LLVM 22's structuriser hoists a free instruction, such as an extractelement, out of an else block
// when a phi takes it, and then drops the phi. Where more paths meet than those of one if and its
// else, some lanes are left with no value: `if (p || q) f(); else a = g();` loses the old `a` in
// the lanes where only q holds. An instruction that is out of the block already is left alone.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

void hoist_else_values(llvm::Module& module, const llvm::TargetMachine& machine);

}  // namespace clscope::frontend
