#include "frontend/amdgpu/tags.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"

namespace clscope::frontend {
namespace {

constexpr llvm::StringRef kPrefix = "tag";

Tag parse(llvm::StringRef name) {
  Tag tag = kNoTag;
  return name.consume_front(kPrefix) && !name.getAsInteger(10, tag) ? tag : kNoTag;
}

}  // namespace

void add_tags(llvm::Module& module) {
  // From here on, an instruction that stands for two must not pass for one of them.
  set_llvm_option("pick-merged-source-locations", "false");
  llvm::LLVMContext& context = module.getContext();
  llvm::MDBuilder metadata(context);
  llvm::MDNode* domain = metadata.createAliasScopeDomain("clscope");
  Tag last = kNoTag;
  for (llvm::Function* kernel : kernels_of(module)) {
    const llvm::DILocation* nowhere = llvm::DILocation::get(context, 0, 0, kernel->getSubprogram());
    for (llvm::BasicBlock& block : *kernel) {
      block.setName(kPrefix + llvm::Twine(++last));
      for (llvm::Instruction& instruction : block) {
        const llvm::DILocation* location = instruction.getDebugLoc().get();
        instruction.setDebugLoc(
            (location != nullptr ? location : nowhere)->cloneWithDiscriminator(++last));
        if (address_of(instruction) == nullptr) continue;
        llvm::MDNode* scope =
            metadata.createAliasScope((kPrefix + llvm::Twine(last)).str(), domain);
        instruction.setMetadata(
            llvm::LLVMContext::MD_alias_scope,
            llvm::MDNode::concatenate(instruction.getMetadata(llvm::LLVMContext::MD_alias_scope),
                                      llvm::MDNode::get(context, scope)));
      }
    }
  }
}

Tag tag_of(const llvm::DILocation* location) {
  return location != nullptr ? location->getDiscriminator() : kNoTag;
}

Tag tag_of(const llvm::Instruction& instruction) { return tag_of(instruction.getDebugLoc().get()); }

Tag tag_of_scopes(const llvm::MDNode* alias_scopes) {
  if (alias_scopes == nullptr) return kNoTag;
  for (const llvm::MDOperand& scope : alias_scopes->operands()) {
    const auto* name =
        llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MDNode>(scope)->getOperand(0));
    if (const Tag tag = name != nullptr ? parse(name->getString()) : kNoTag) return tag;
  }
  return kNoTag;
}

Tag tag_of(const llvm::BasicBlock& block) { return parse(block.getName()); }

}  // namespace clscope::frontend
