// LLVM's back end moves some private arrays to the LDS, with a copy for each work-item. It packs
// the copies end to end, but leaves each access the alignment that it had in private memory.
#pragma once

namespace llvm {
class Function;
}

namespace clscope::frontend {

// Lowers the alignment of those accesses to what holds in every copy.
void realign_promoted_arrays(llvm::Function& kernel);

// Gives each array its address in the LDS now. The back end would do so as it meets them, which is
// too late for the wave code to have the same.
void place_promoted_arrays(llvm::Function& kernel);

}  // namespace clscope::frontend
