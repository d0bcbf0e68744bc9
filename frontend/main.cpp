// clscope-compile, the compiler helper. It reads one build request from standard input, runs
// build.cpp's pipeline, and writes the result to standard output. With CLSCOPE_SAVE_IR=FILE it also
// saves the optimised IR. With CLSCOPE_VERIFY_ACCESSES=1, a build fails if timing would miss an
// access of one of its kernels, or count it twice. With --host-code it reads a plan instead, and
// writes code for the host's processor (program/host_plan.h).
//
// It is a process of its own because LLVM may abort on legal input and has process-wide options,
// and the driver lives inside other people's programs.
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "frontend/build.h"
#include "frontend/compiler_limits.h"
#include "frontend/host/compile.h"
#include "program/access_coverage.h"
#include "support/host.h"

namespace {

// Encoding an answer would allocate, so the driver gets the reason from standard error.
[[noreturn]] void out_of_memory() {
  const std::string_view message = "the host has run out of memory\n";
  std::fwrite(message.data(), 1, message.size(), stderr);
  std::_Exit(1);
}

// Page faults would take a tenth of a small build. So all threads use one heap, which grows in
// large steps, and whose first step asks for huge pages.
void prepare_heap() {
  constexpr int kStepBytes = 64 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, kStepBytes);
  mallopt(M_MMAP_THRESHOLD, kStepBytes / 2);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile const more_than_is_free = std::malloc(1 << 20);
  madvise(start, static_cast<char*>(sbrk(0)) - start, MADV_HUGEPAGE);
  std::free(more_than_is_free);
}

// The driver has checked the variable, which is its option --threads.
unsigned allowed_processes() {
  unsigned threads = 0;
  const char* text = std::getenv("CLSCOPE_THREADS");
  const bool is_given = text != nullptr && !llvm::StringRef(text).getAsInteger(10, threads);
  return is_given ? threads : clscope::support::host_cores();
}

void verify_accesses(clscope::program::BuildResult& result) {
  namespace program = clscope::program;
  if (result.status != program::BuildStatus::built) return;
  for (const program::Kernel& kernel : result.program.kernels) {
    if (kernel.machine.blocks.empty()) continue;  // It was built only to be checked.
    for (const std::string& fault : program::coverage_faults(kernel.code, kernel.machine)) {
      result.log += "error: timing would be wrong in " + kernel.name + ": " + fault + "\n";
      result.status = program::BuildStatus::failed;
    }
  }
}

std::string answer_to(std::string_view input, const clscope::frontend::BuildSettings& settings,
                      bool is_for_host) {
  namespace program = clscope::program;
  if (is_for_host) {
    return encode(clscope::frontend::host::compile(program::decode_host_plan(input),
                                                   settings.support_folder, settings.ir_file));
  }
  program::BuildResult result = clscope::frontend::build(program::decode_request(input), settings);
  if (std::getenv("CLSCOPE_VERIFY_ACCESSES") != nullptr) verify_accesses(result);
  return encode(result);
}

int serve(const clscope::frontend::BuildSettings& settings, bool is_for_host) {
  try {
    const auto input = llvm::MemoryBuffer::getSTDIN();
    if (!input) throw std::runtime_error("cannot read the request: " + input.getError().message());
    llvm::outs() << answer_to((*input)->getBuffer(), settings, is_for_host);
    llvm::outs().flush();
    return llvm::outs().has_error() ? 1 : 0;
  } catch (const std::exception& error) {
    llvm::errs() << "clscope-compile: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace

int main(int count, char** arguments) {
  const bool is_for_host =
      count > 1 && std::string_view(arguments[1]) == clscope::program::kHostCodeOption;
  clscope::frontend::BuildSettings settings;
  settings.processes = allowed_processes();
  settings.support_folder =
      llvm::sys::path::parent_path(llvm::sys::fs::getMainExecutable(arguments[0], nullptr));
  if (const char* file = std::getenv(is_for_host ? "CLSCOPE_SAVE_HOST_CODE" : "CLSCOPE_SAVE_IR"))
    settings.ir_file = file;
  // Clang cannot work in a folder that has been removed.
  if (llvm::SmallString<0> folder; llvm::sys::fs::current_path(folder))
    std::ignore = llvm::sys::fs::set_current_path("/");
  prepare_heap();
  std::set_new_handler(out_of_memory);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { out_of_memory(); });
  // The build needs a large stack. This thread stays behind to enforce the limits.
  const llvm::thread worker(std::optional(clscope::frontend::kStackBytes),
                            [&] { std::_Exit(serve(settings, is_for_host)); });
  clscope::frontend::watch_process();
}
