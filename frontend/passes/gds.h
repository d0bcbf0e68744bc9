// Variables and counters in the global data share (GDS). LLVM cannot compile plain GDS accesses, so
// they stay in the LDS address space, whose instructions have the same operands, and carry an
// attribute. amdgpu/stand_ins.cpp relabels their machine instructions afterwards.
#pragma once

namespace llvm {
class GlobalVariable;
class Instruction;
class Module;
class Value;
}  // namespace llvm

namespace clscope::frontend {

// Marks a __local variable as living in the GDS, and returns it.
llvm::GlobalVariable* move_to_gds(llvm::GlobalVariable* variable);
// Marks the variables declared __gds, and the counter32_t parameters.
void find_gds_variables(llvm::Module& module);
// Makes GDS loads and stores volatile. LLVM takes them for LDS accesses, which no other work-group
// sees, and would merge or drop them. Call it once everything is inlined.
void protect_gds_accesses(llvm::Module& module);

// Whether the value is a variable or a parameter that has been marked.
bool is_in_gds(const llvm::Value* object);
// Throws BuildError for an address that is in the GDS at some times and not at others.
bool points_into_gds(const llvm::Value* address, const llvm::Instruction& access);

}  // namespace clscope::frontend
