#include "runtime/engine/compiler/compiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>

#include "runtime/engine/compiler/disk_cache.h"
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
int run_helper(const std::array<MemoryFile, 3>& streams) {
  std::string path = support_folder() / kHelper;
  const std::vector<char*> environment = helper_environment();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(number).descriptor(), number);
  }
  const std::array<char*, 2> arguments = {path.data(), nullptr};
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

// All that a result depends on, apart from included files.
std::string cache_key(const program::BuildRequest& request, const std::string& encoded) {
  std::string key = encoded;
  for (const char* name : {kHelper, "builtins/0.bc", "include/prelude.h"}) {
    struct stat file{};
    stat((support_folder() / name).c_str(), &file);
    key += fmt::format("|{} {}.{}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  }
  for (const program::SourceUnit& unit : request.units) {
    std::error_code no_folder;
    const bool reads_disk = !unit.is_sealed && unit.text.find("include") != std::string::npos;
    if (reads_disk) key += fs::current_path(no_folder);
  }
  return key;
}

bool includes_are_unchanged(const program::BuildResult& result) {
  for (const auto& unit : result.included_files) {
    for (const program::SourceFile& file : unit) {
      if (support::read_file(file.name, file.text.size()) != file.text) return false;
    }
  }
  return std::ranges::none_of(result.missing_paths, [](const std::string& path) {
    std::error_code unreadable;
    return fs::exists(path, unreadable);
  });
}

std::optional<program::BuildResult> from_cache(const DiskCache& cache, const std::string& key) {
  try {
    if (const std::optional<std::string> entry = cache.find(key)) {
      program::BuildResult result = program::decode_result(*entry);
      if (includes_are_unchanged(result)) return result;
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is a cache miss.
  }
  return std::nullopt;
}

// A binary carries its included files, which gives it another cache key. Storing the result under
// that key too saves compiling when the host loads the binary.
void store_for_binary(const DiskCache& cache, const program::BuildRequest& request,
                      const program::BuildResult& result) {
  if (request.goal != program::BuildGoal::executable) return;
  program::BuildRequest whole = request;
  program::BuildResult rest = result;
  keep_included_files(whole, rest);
  if (const std::string encoded = program::encode(whole); encoded != program::encode(request))
    cache.store(cache_key(whole, encoded), program::encode(rest));
}

// AMD's driver names them PREFIX_BUILD_CHIP, and counts a process's builds from 0.
void save_temporaries(const program::Target& target, program::BuildResult& result) {
  static std::atomic<unsigned> builds = 0;
  if (result.temporaries.empty()) return;
  const std::string stem =
      fmt::format("{}_{}_{}", result.temporaries_prefix, builds++, target.llvm_cpu);
  try {
    for (const program::SourceFile& file : result.temporaries)
      support::write_file(stem + file.name, file.text);
  } catch (const support::FileError& error) {
    result.log += fmt::format("warning: -save-temps: {}\n", error.what());
  }
}

program::BuildResult failure(std::string log) { return {.log = std::move(log)}; }

program::BuildResult find_or_compile(const program::BuildRequest& request,
                                     const std::string& cache_folder) {
  const std::string encoded = program::encode(request);
  if (encoded.size() > program::kMostSourceBytes) {
    return failure(fmt::format("error: the source is over the limit of {} MiB\n",
                               program::kMostSourceBytes >> 20));
  }
  const DiskCache cache(std::getenv("CLSCOPE_SAVE_IR") == nullptr ? cache_folder : "");
  const std::string key = cache_key(request, encoded);
  if (auto cached = from_cache(cache, key)) return std::move(*cached);
  try {
    const std::array<MemoryFile, 3> streams;
    streams[0].fill(encoded);
    const int status = run_helper(streams);
    const std::string answer = streams[1].contents();
    try {
      program::BuildResult result = program::decode_result(answer);
      if (result.status != program::BuildStatus::built) return result;
      cache.store(key, answer);
      store_for_binary(cache, request, result);
      return result;
    } catch (const program::DecodeError&) {
      return failure(fmt::format("error: {}\n{}", describe_death(status),
                                 streams[2].contents().substr(0, kMostLogBytes)));
    }
  } catch (const std::runtime_error& error) {
    return failure(fmt::format("error: {}\n", error.what()));
  }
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

void keep_included_files(program::BuildRequest& request, program::BuildResult& result) {
  // Sealing changes the cache key, so it is left out where the disk made no difference.
  const bool searched =
      !result.missing_paths.empty() ||
      std::ranges::any_of(result.included_files, [](const auto& files) { return !files.empty(); });
  for (std::size_t unit = 0; searched && unit < result.included_files.size(); ++unit) {
    std::ranges::move(result.included_files[unit],
                      std::back_inserter(request.units.at(unit).included_files));
    result.included_files[unit].clear();
    request.units[unit].is_sealed = true;
  }
  result.missing_paths.clear();
}

program::BuildResult compile(const program::BuildRequest& request,
                             const std::string& cache_folder) {
  program::BuildResult result = find_or_compile(request, cache_folder);
  save_temporaries(request.target, result);
  return result;
}

}  // namespace clscope::runtime
