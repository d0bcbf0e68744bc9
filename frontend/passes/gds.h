// Variables and counters in the global data share. LLVM cannot compile plain GDS accesses, so they
// are compiled as the LDS accesses that have the same operands, and relabelled afterwards.
#pragma once

namespace llvm {
class GlobalVariable;
class Module;
class Value;
}  // namespace llvm

namespace clscope::frontend {

llvm::GlobalVariable* move_to_gds(llvm::GlobalVariable* variable);
// Finds the variables declared __gds, and the counter32_t parameters.
void find_gds_variables(llvm::Module& module);
// Once everything is inlined: other groups share the GDS, so no access may be merged or dropped.
void protect_gds_accesses(llvm::Module& module);

// Whether the value is such a variable or parameter.
bool is_in_gds(const llvm::Value* object);
// Throws BuildError for an address that is in the GDS at some times and not at others.
bool points_into_gds(const llvm::Value* address, unsigned line);

}  // namespace clscope::frontend
