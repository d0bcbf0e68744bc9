// Limits on the compiler's own work. A short source can expand without bound, through macros,
// inlining or unrolling, and must be refused before it has taken the host's time and memory.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "frontend/opencl_c/token_watcher.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// The stack of the thread that builds. Clang and LLVM recurse as deeply as the source nests.
constexpr unsigned kStackBytes = 512U << 20;

// Sends the driver a failed build with this log, and ends the process. It serves where an exception
// cannot, because Clang or LLVM is on the stack.
[[noreturn]] void fail_build_and_exit(const std::string& log);

// Fails the build once the source has too many tokens or nests too deeply.
TokenWatcher parser_limits(clang::CompilerInstance& compiler);

// Refuses a kernel that inlining would make too large. Call it once check_calls has ruled out
// recursion.
void check_inlined_sizes(const llvm::Module& module);

// How often the limits of memory and time are checked.
constexpr std::chrono::milliseconds kWatchPeriod{50};

// The limit that this process and its running workers have passed together, such as "600 s". The
// time of workers that have ended counts too.
std::optional<std::string> exceeded_limit(std::span<const pid_t> workers = {});

// Polls until the process has taken too much memory or time, which fails the build, or until the
// driver has died.
[[noreturn]] void watch_process();

}  // namespace clscope::frontend
