// Runs jobs side by side, each in a forked copy of this process. Threads would not do: an LLVM
// context serves one thread, and the pipeline changes LLVM's process-wide options as it goes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clscope::frontend {

// Gives each job's answer. It gives nothing if a worker cannot start, throws, dies or gives up, or
// if together they pass the compiler's limits. Either way no worker is left.
std::optional<std::vector<std::string>> run_in_workers(
    std::size_t jobs, const std::function<std::string(std::size_t)>& job);

// Ends the worker that calls it, even with LLVM on the stack.
[[noreturn]] void give_up_job();

}  // namespace clscope::frontend
