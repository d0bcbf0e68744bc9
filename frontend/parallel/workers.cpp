#include "frontend/parallel/workers.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <list>

#include "frontend/compiler_limits.h"
#include "support/files.h"

namespace clscope::frontend {
namespace {

using JobFunction = std::function<std::string(std::size_t)>;

[[noreturn]] void serve_job(const JobFunction& run, std::size_t job, pid_t helper, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != helper) give_up_job();
  // The driver reads both streams, and must hear of a failure only from the helper itself.
  const int nowhere = open("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (dup2(nowhere, stream) < 0) give_up_job();
  }
  try {
    support::write_all(output, run(job), "a worker's answer");
  } catch (const std::exception&) {
    give_up_job();
  }
  std::_Exit(0);
}

class Worker {
 public:
  enum class State : std::uint8_t { running, answered, failed };

  Worker(const JobFunction& run, std::size_t job, std::string& answer) : answer_(answer) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) return;
    const pid_t helper = getpid();
    process_ = fork();
    if (process_ == 0) serve_job(run, job, helper, ends[1]);
    close(ends[1]);
    input_ = ends[0];
    if (process_ > 0) state_ = State::running;
  }
  ~Worker() {
    if (state_ == State::running) {
      kill(process_, SIGKILL);
      reap();
    }
    if (input_ >= 0) close(input_);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  State state() const { return state_; }
  pid_t process() const { return process_; }
  int input() const { return input_; }

  // Call it when input() is ready.
  void receive() {
    std::array<char, 65536> bytes{};
    const ssize_t count = read(input_, bytes.data(), bytes.size());
    if (count > 0) {
      answer_.append(bytes.data(), count);
    } else if (count == 0) {
      state_ = reap() ? State::answered : State::failed;
    }
  }

 private:
  // Whether it ended well.
  bool reap() const {
    int status = -1;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
  }

  std::string& answer_;
  State state_ = State::failed;
  pid_t process_ = -1;
  int input_ = -1;
};

void receive_from(std::list<Worker>& workers) {
  std::vector<pollfd> inputs;
  inputs.reserve(workers.size());
  for (const Worker& worker : workers) inputs.push_back({worker.input(), POLLIN});
  if (poll(inputs.data(), inputs.size(), static_cast<int>(kWatchPeriod.count())) <= 0) return;
  for (auto input = inputs.begin(); Worker& worker : workers) {
    if ((input++)->revents != 0) worker.receive();
  }
}

bool are_within_limits(const std::list<Worker>& workers) {
  std::vector<pid_t> processes;
  processes.reserve(workers.size());
  for (const Worker& worker : workers) processes.push_back(worker.process());
  return !exceeded_limit(processes);
}

}  // namespace

std::optional<std::vector<std::string>> run_in_workers(std::size_t jobs, const JobFunction& job) {
  // A host that ignores this signal passes that on, and the workers' status and time would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<std::string> answers(jobs);
  std::list<Worker> workers;
  for (std::size_t index = 0; index < jobs; ++index)
    workers.emplace_back(job, index, answers[index]);
  for (auto next_check = std::chrono::steady_clock::now() + kWatchPeriod; !workers.empty();) {
    if (std::ranges::count(workers, Worker::State::failed, &Worker::state) > 0) return std::nullopt;
    if (const auto now = std::chrono::steady_clock::now(); now >= next_check) {
      if (!are_within_limits(workers)) return std::nullopt;
      next_check = now + kWatchPeriod;
    }
    receive_from(workers);
    workers.remove_if([](const Worker& each) { return each.state() == Worker::State::answered; });
  }
  return answers;
}

void give_up_job() { std::_Exit(1); }

}  // namespace clscope::frontend
