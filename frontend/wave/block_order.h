// The order in which the translator lays out a kernel's blocks. A wave always runs the first block
// at which lanes are waiting, so this order is what makes diverged lanes reconverge as they do on
// the card.
#pragma once

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace clscope::frontend {

// The reachable blocks in reverse post-order, with the blocks of each loop kept together.
std::vector<const llvm::BasicBlock*> wave_order(llvm::Function& function);

}  // namespace clscope::frontend
