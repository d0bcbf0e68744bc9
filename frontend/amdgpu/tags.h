// Numbers the IR's instructions and blocks in ways that machine instructions inherit, so that
// machine code can be tied to the wave code and to variables.
#pragma once

#include <cstdint>

namespace llvm {
class BasicBlock;
class DILocation;
class Instruction;
class MDNode;
class Module;
}  // namespace llvm

namespace clscope::frontend {

using Tag = std::uint32_t;
inline constexpr Tag kNoTag = 0;

// An instruction's tag is the discriminator of its source location. An access also has it as an
// alias scope, which survives the merging of two accesses.
void add_tags(llvm::Module& module);

Tag tag_of(const llvm::DILocation* location);
Tag tag_of(const llvm::Instruction& instruction);
Tag tag_of_scopes(const llvm::MDNode* alias_scopes);
Tag tag_of(const llvm::BasicBlock& block);

}  // namespace clscope::frontend
