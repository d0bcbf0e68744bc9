#include "cli/serve/limited_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <utility>

namespace clscope::cli::serve {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kMeasurePeriod{50};
constexpr std::size_t kMostTextBytes = std::size_t{256} << 10;

// Files that are mapped, such as the compiler's code, do not count.
std::uint64_t memory_of_session(pid_t session) {
  std::uint64_t pages = 0;
  std::error_code gone;
  for (fs::directory_iterator each("/proc", gone), end; each != end; each.increment(gone)) {
    const auto process = static_cast<pid_t>(std::strtol(each->path().filename().c_str(), {}, 10));
    if (process == 0 || getsid(process) != session) continue;
    std::uint64_t resident = 0;
    std::uint64_t of_files = 0;
    std::ifstream(each->path() / "statm") >> resident >> resident >> of_files;
    pages += resident - of_files;
  }
  return pages * sysconf(_SC_PAGESIZE);
}

std::uint64_t size_of_files(const fs::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code gone;
  for (fs::recursive_directory_iterator each(folder, gone), end; each != end;
       each.increment(gone)) {
    if (const std::uintmax_t size = each->file_size(gone); !gone) bytes += size;
  }
  return bytes;
}

std::string start_of(const fs::path& path) {
  std::ifstream file(path);
  std::string text(kMostTextBytes, '\0');
  text.resize(file.read(text.data(), kMostTextBytes).gcount());
  if (file.peek() != EOF) text += fmt::format("\n[cut at {} KiB]\n", kMostTextBytes >> 10);
  return text;
}

// Closed once the child has its own copy.
struct Stream {
  explicit Stream(const fs::path& path)
      : descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
  }
  ~Stream() { close(descriptor); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  int descriptor;
};

}  // namespace

LimitedProcess::~LimitedProcess() {
  if (process_ != 0) support::kill_session(process_);
}

void LimitedProcess::start(support::ProcessSpec spec) {
  const Stream input("/dev/null");
  const Stream output(folder() / "output");
  const Stream log(folder() / "log");
  spec.streams = {input.descriptor, output.descriptor, log.descriptor};
  spec.environment["TMPDIR"] = folder();
  spec.has_own_session = true;
  process_ = support::start_process(spec);
  started_ = measured_ = Clock::now();
}

std::string LimitedProcess::passed_limit() {
  const Clock::time_point now = Clock::now();
  if (limits_.seconds > 0 && now - started_ > std::chrono::duration<double>(limits_.seconds)) {
    return fmt::format(
        "The run was stopped after {:g} s. Make the launch smaller, or start the playground with a "
        "larger --time-limit.",
        limits_.seconds);
  }
  if (now - measured_ < kMeasurePeriod) return "";
  measured_ = now;
  if (memory_of_session(process_) + size_of_files(folder()) <= limits_.memory_mib << 20) return "";
  return fmt::format(
      "The run was stopped when it had taken {} MiB of memory. Make the buffers smaller, or start "
      "the playground with a larger --memory-limit.",
      limits_.memory_mib);
}

std::optional<Ending> LimitedProcess::poll() {
  Ending ending;
  if (const std::optional<support::ProcessExit> exit = support::exit_of(process_)) {
    ending.status = exit->status;
    if (exit->signal != 0) {
      ending.stopped = fmt::format("The run was ended by signal {} ({}).", exit->signal,
                                   strsignal(exit->signal));
    }
  } else {
    ending.stopped = passed_limit();
    if (ending.stopped.empty()) return std::nullopt;
  }
  support::kill_session(std::exchange(process_, 0));
  ending.output = start_of(folder() / "output");
  ending.log = start_of(folder() / "log");
  return ending;
}

}  // namespace clscope::cli::serve
