#include "support/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>

namespace clscope::support {
namespace {

constexpr std::chrono::seconds kRepeatWithin{5};

// The children of this process, and the signals that it passes on to them. The signals stay blocked
// and are taken in wait_for_any_process(), so there is no handler.
struct Supervisor {
  Supervisor() {
    sigemptyset(&watched);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&watched, signal);
    }
    sigaddset(&watched, SIGCHLD);
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &original);
  }

  sigset_t watched{};
  sigset_t original{};
  std::map<pid_t, std::filesystem::path> children;  // With their interrupt files.
  int interruption = 0;
  std::chrono::steady_clock::time_point interrupted_at;
};

Supervisor& supervisor() {
  static Supervisor instance;
  return instance;
}

// Runs in the child. If the program cannot be run, errno goes to the parent through the pipe.
[[noreturn]] void run_in_child(const ProcessSpec& spec, int failure_pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &supervisor().original, nullptr);
  for (const auto& [name, value] : spec.environment) {
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  }
  if (!spec.log.empty()) {
    const int log = open(spec.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
  }
  for (int stream = 0; const int replacement : spec.streams) {
    if (replacement >= 0) dup2(replacement, stream);
    ++stream;
  }
  if (spec.has_own_session) setsid();
  std::vector<char*> words;
  words.reserve(spec.words.size() + 1);
  for (const std::string& word : spec.words) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  if (spec.folder.empty() || chdir(spec.folder.c_str()) == 0) execvp(words[0], words.data());
  const int error = errno;
  std::ignore = write(failure_pipe, &error, sizeof error);
  _exit(EXIT_FAILURE);
}

ProcessExit decoded(pid_t child, int status) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {child, signal != 0 ? 128 + signal : WEXITSTATUS(status), signal};
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path() / "clscope-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error(fmt::format("cannot make {}: {}. Set TMPDIR to a folder with room",
                                         name, std::strerror(errno)));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

pid_t start_process(const ProcessSpec& spec) {
  Supervisor& all = supervisor();
  std::array<int, 2> failure{};
  if (pipe2(failure.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category());
  const pid_t child = fork();
  if (child == 0) run_in_child(spec, failure[1]);
  int error = child < 0 ? errno : 0;
  close(failure[1]);
  if (child > 0 && read(failure[0], &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  close(failure[0]);
  if (error != 0)
    throw std::runtime_error(fmt::format("cannot run {}: {}", spec.words[0], std::strerror(error)));
  all.children[child] = spec.interrupt_file;
  return child;
}

ProcessExit wait_for_any_process() {
  Supervisor& all = supervisor();
  for (;;) {
    int status = 0;
    const pid_t child = waitpid(-1, &status, WNOHANG);
    if (child < 0) throw std::system_error(errno, std::generic_category());
    if (all.children.erase(child) > 0) return decoded(child, status);
    siginfo_t info{};
    const int signal = child > 0 ? 0 : sigwaitinfo(&all.watched, &info);
    if (signal <= 0 || signal == SIGCHLD) continue;
    const auto now = std::chrono::steady_clock::now();
    const bool is_repeat = all.interruption != 0 && now < all.interrupted_at + kRepeatWithin;
    all.interruption = signal;
    all.interrupted_at = now;
    for (const auto& [each, interrupt_file] : all.children) {
      // A program that catches the signal, as Python does, may be waiting for a long launch.
      if (!interrupt_file.empty()) std::ofstream(interrupt_file) << signal;
      // A terminal has told the children itself. A second interrupt ends those that ignore it.
      if (info.si_code != SI_KERNEL || is_repeat) kill(each, is_repeat ? SIGKILL : signal);
    }
  }
}

std::optional<ProcessExit> exit_of(pid_t process) {
  int status = 0;
  if (waitpid(process, &status, WNOHANG) != process) return std::nullopt;
  supervisor().children.erase(process);
  return decoded(process, status);
}

void kill_session(pid_t process) {
  kill(-process, SIGKILL);
  if (supervisor().children.erase(process) > 0) waitpid(process, nullptr, 0);
}

int interruption() {
  sigset_t pending{};
  sigpending(&pending);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (sigismember(&pending, signal) == 1) return signal;
  }
  return supervisor().interruption;
}

}  // namespace clscope::support
