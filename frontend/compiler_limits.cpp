#include "frontend/compiler_limits.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>
#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "frontend/huge/else_if_chains.h"
#include "frontend/ir_support.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

constexpr std::uint64_t kMostTokens = 16'000'000;
constexpr unsigned kMostNesting = 4096;
// Clang opens three scopes for a nested statement: its condition, its body and the body's braces.
constexpr unsigned kScopesPerStatement = 3;
// The parser gets only part of the stack: later stages recurse over the same tree with larger
// frames.
constexpr std::ptrdiff_t kMostParserStack = kStackBytes / 4;
constexpr std::uint64_t kMostInstructions = 20'000'000;
constexpr long kMostMemoryGib = 8;
constexpr long kMostSeconds = 600;
constexpr std::chrono::milliseconds kWatchPeriod{50};

class ParserWatch {
 public:
  explicit ParserWatch(clang::CompilerInstance& compiler)
      : compiler_(compiler), chains_(compiler) {}

  void operator()(const clang::Token& token) {
    if (++tokens_ > kMostTokens)
      refuse(token, fmt::format("the source expands to over {} tokens", kMostTokens));
    if (stack_ - static_cast<const char*>(__builtin_frame_address(0)) > kMostParserStack)
      refuse(token, "this expression nests too deeply");
    const clang::Scope* scope = compiler_.hasSema() ? compiler_.getSema().getCurScope() : nullptr;
    if (scope != nullptr && scope->getDepth() > kScopesPerStatement * (kMostNesting + 1))
      refuse(token, fmt::format("statements nest over {} deep", kMostNesting));
    chains_.watch(token);
  }

 private:
  [[noreturn]] void refuse(const clang::Token& token, const std::string& what) const {
    const clang::SourceManager& sources = compiler_.getSourceManager();
    fail_build_and_exit(sources.getExpansionLoc(token.getLocation()).printToString(sources) +
                        ": error: " + what + "\n");
  }

  clang::CompilerInstance& compiler_;
  ElseIfChains chains_;
  const char* stack_ = static_cast<const char*>(__builtin_frame_address(0));
  std::uint64_t tokens_ = 0;
};

using InlinedSizes = llvm::DenseMap<const llvm::Function*, std::uint64_t>;

std::uint64_t inlined_size(const llvm::Function& function, InlinedSizes& known) {
  if (const auto found = known.find(&function); found != known.end()) return found->second;
  std::uint64_t size = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    size += 1 + (callee != nullptr ? inlined_size(*callee, known) : 0);
    if (size > kMostInstructions) break;
  }
  return known[&function] = size;
}

}  // namespace

void fail_build_and_exit(const std::string& log) {
  llvm::outs() << encode(program::BuildResult{.log = log});
  llvm::outs().flush();
  std::_Exit(0);
}

TokenWatcher parser_limits(clang::CompilerInstance& compiler) { return ParserWatch(compiler); }

void check_inlined_sizes(const llvm::Module& module) {
  InlinedSizes known;
  for (const llvm::Function& function : module) {
    if (!is_kernel(function) || inlined_size(function, known) <= kMostInstructions) continue;
    throw program::BuildError(
        fmt::format("kernel '{}' has over {} instructions once its calls are inlined",
                    function.getName().str(), kMostInstructions),
        stack_of(function));
  }
}

void watch_process() {
  const long most_kib =
      std::min(kMostMemoryGib << 20, sysconf(_SC_PHYS_PAGES) * (sysconf(_SC_PAGESIZE) >> 10) / 2);
  for (const pid_t driver = getppid(); getppid() == driver;) {
    std::this_thread::sleep_for(kWatchPeriod);
    // The peak that getrusage() gives would include the memory of the process that started us.
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    if (pages * (sysconf(_SC_PAGESIZE) >> 10) > most_kib) {
      fail_build_and_exit(fmt::format(
          "error: the compiler was stopped at its limit of {} MiB of memory\n", most_kib >> 10));
    }
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    if (used.ru_utime.tv_sec + used.ru_stime.tv_sec >= kMostSeconds)
      fail_build_and_exit(
          fmt::format("error: the compiler was stopped at its limit of {} s\n", kMostSeconds));
  }
  std::_Exit(1);
}

}  // namespace clscope::frontend
