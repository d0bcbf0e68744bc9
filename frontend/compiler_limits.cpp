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

struct ResidentPages {
  long all = 0;
  long of_files = 0;  // Mostly the helper's code, which its workers share.
};

ResidentPages resident_pages(const std::string& process) {
  ResidentPages pages;
  std::ifstream("/proc/" + process + "/statm") >> pages.all >> pages.all >> pages.of_files;
  return pages;
}

long milliseconds_of(int whose) {
  rusage used{};
  getrusage(whose, &used);
  return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000 +
         (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1000;
}

long milliseconds_of_running(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1'000'000;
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

std::optional<std::string> exceeded_limit(std::span<const pid_t> workers) {
  const long page_kib = sysconf(_SC_PAGESIZE) >> 10;
  const long most_kib = std::min(kMostMemoryGib << 20, sysconf(_SC_PHYS_PAGES) * page_kib / 2);
  // The peak that getrusage() gives would include the memory of the process that started us.
  long pages = resident_pages("self").all;
  long milliseconds = milliseconds_of(RUSAGE_SELF) + milliseconds_of(RUSAGE_CHILDREN);
  for (const pid_t worker : workers) {
    const ResidentPages resident = resident_pages(std::to_string(worker));
    pages += resident.all - resident.of_files;
    milliseconds += milliseconds_of_running(worker);
  }
  if (pages * page_kib > most_kib) return fmt::format("{} MiB of memory", most_kib >> 10);
  if (milliseconds >= kMostSeconds * 1000) return fmt::format("{} s", kMostSeconds);
  return std::nullopt;
}

void watch_process() {
  for (const pid_t driver = getppid(); getppid() == driver;) {
    std::this_thread::sleep_for(kWatchPeriod);
    if (const std::optional<std::string> limit = exceeded_limit())
      fail_build_and_exit("error: the compiler was stopped at its limit of " + *limit + "\n");
  }
  std::_Exit(1);
}

}  // namespace clscope::frontend
