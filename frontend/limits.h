// How large a program may be. A short source can expand without bound, through macros, inlining or
// unrolling, and must be refused before it has taken the machine's time and memory.
#pragma once

#include <cstddef>
#include <string>

namespace clang {
class CompilerInstance;
}
namespace llvm {
class Module;
}

namespace clscope::frontend {

// Clang and LLVM recurse as deeply as the source nests.
constexpr unsigned kStackBytes = 512U << 20;

// Answers that the build failed, and ends the process. Clang and LLVM cannot be unwound.
[[noreturn]] void give_up(const std::string& log);

// Gives up on a source that has too many tokens or nests too deeply. Call it before parsing.
void watch_parser(clang::CompilerInstance& compiler);

// Refuses a kernel that inlining would make too large. The module has no recursion.
void check_inlined_sizes(const llvm::Module& module);

// Gives up when the process takes too much memory or time, or the driver has died.
[[noreturn]] void watch_process();

}  // namespace clscope::frontend
