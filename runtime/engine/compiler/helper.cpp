#include "runtime/engine/compiler/helper.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHelper = "clscope-compile";
constexpr std::size_t kMostLogBytes = 4000;

[[noreturn]] void fail(const std::string& what, int error = errno) {
  throw std::system_error(error, std::generic_category(), what);
}

// The helper's streams are files in memory: with pipes, its death would raise SIGPIPE in the host.
class MemoryFile {
 public:
  MemoryFile() {
    const int first = memfd_create("clscope", MFD_CLOEXEC);
    if (first < 0) fail("cannot make a file in memory");
    // The host may have closed its standard streams, whose numbers the helper needs.
    descriptor_ = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    if (descriptor_ < 0) fail("cannot make a file in memory");
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  void fill(std::string_view bytes) const {
    support::write_all(descriptor_, bytes, "the compiler's input");
    lseek(descriptor_, 0, SEEK_SET);
  }
  std::string contents() const {
    lseek(descriptor_, 0, SEEK_SET);
    return support::read_all(descriptor_, SIZE_MAX, "the compiler's output");
  }

 private:
  int descriptor_;
};

// The host's environment without LD_PRELOAD, which may name another LLVM or a sanitizer.
std::vector<char*> helper_environment() {
  std::vector<char*> variables;
  for (char** each = environ; each != nullptr && *each != nullptr; ++each) {
    if (!std::string_view(*each).starts_with("LD_PRELOAD=")) variables.push_back(*each);
  }
  variables.push_back(nullptr);
  return variables;
}

// Gives the status of waitpid(), or 0 if the host's own wait() reaped the helper first.
int run_helper(const std::array<MemoryFile, 3>& streams, std::string option) {
  std::string path = support_folder() / kHelper;
  const std::vector<char*> environment = helper_environment();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(number).descriptor(), number);
  }
  const std::array<char*, 3> arguments = {path.data(), option.empty() ? nullptr : option.data()};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, path.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot start " + path, error);
  const rlimit no_dump{0, 0};
  prlimit(child, RLIMIT_CORE, &no_dump, nullptr);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string describe_death(int status) {
  if (!WIFSIGNALED(status)) return "the compiler ended without an answer";
  return fmt::format("the compiler died of signal {} ({})", WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
}

}  // namespace

const fs::path& support_folder() {
  static const fs::path& folder = *new fs::path([] {
    std::error_code missing;
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&support_folder), &self);
    const bool is_library = std::string_view(self.dli_fname).ends_with(".so");
    fs::path own = fs::canonical(is_library ? self.dli_fname : "/proc/self/exe", missing);
    own = own.parent_path();
    return own.filename() == "clscope" ? own : own.parent_path() / "lib/clscope";
  }());
  return folder;
}

HelperAnswer ask_helper(std::string_view input, const std::string& option) {
  const std::array<MemoryFile, 3> streams;
  streams[0].fill(input);
  const int status = run_helper(streams, option);
  return {streams[1].contents(),
          describe_death(status) + "\n" + streams[2].contents().substr(0, kMostLogBytes)};
}

std::string helper_version(std::vector<std::string> files) {
  files.emplace_back(kHelper);
  std::string version;
  for (const std::string& name : files) {
    struct stat file{};
    stat((support_folder() / name).c_str(), &file);
    version += fmt::format("|{} {}.{}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  }
  return version;
}

}  // namespace clscope::runtime
