// LLVM's back end moves some private arrays to the LDS, with a copy for each work-item. It packs
// the copies end to end, but leaves each access the alignment that it had in private memory.
#pragma once

namespace llvm {
class Function;
}

namespace clscope::frontend {

// Lowers the alignment of those accesses to what holds in every copy.
void realign_promoted_arrays(llvm::Function& kernel);

}  // namespace clscope::frontend
