#include "runtime/host_clock/program_clock.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "runtime/host_clock/control.h"
#include "runtime/host_clock/libc.h"
#include "runtime/host_clock/timers.h"

namespace clscope::host_clock {
namespace {

constexpr std::int64_t kRenewalPeriod = SharedClock::kLease / 8;

struct Process {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  std::atomic<unsigned> stoppers = 0;  // Its threads that have stopped the clock.
  SharedClock::Lease lease;
  bool has_renewer = false;
  std::atomic<bool> has_left_driver_for_good = false;
  StoppableClock cpu_time;
};

struct Thread {
  std::atomic<bool> has_stopped = false;
  StoppableClock cpu_time;
};

constinit Process process;
constinit thread_local Thread thread;
constinit int own_file = -1;  // The clock's file, if this process made it.

// Gives null unless the file has the size of a clock.
void* map_file(int file) {
  struct stat status{};
  if (fstat(file, &status) != 0 || status.st_size != sizeof(SharedClock)) return nullptr;
  void* memory = mmap(nullptr, sizeof(SharedClock), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

SharedClock* join_clock(const char* path) {
  struct stat status{};
  if (path == nullptr || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  auto* clock = static_cast<SharedClock*>(map_file(file));
  close(file);
  return clock != nullptr && clock->is_valid() ? clock : nullptr;
}

// Without the clscope command, the first process makes the clock. The file stays open, under a
// number that the program is unlikely to want, so that its children can find it in /proc.
SharedClock* make_clock() {
  constexpr int kLowestNumber = 200;
  const int file = memfd_create("clscope-clock", 0);
  if (file < 0) return nullptr;
  void* memory = ftruncate(file, sizeof(SharedClock)) == 0 ? map_file(file) : nullptr;
  if (memory != nullptr) own_file = fcntl(file, F_DUPFD, kLowestNumber);
  close(file);
  return memory == nullptr
             ? nullptr
             : std::construct_at(static_cast<SharedClock*>(memory), libc().clock_gettime, 0);
}

// It allocates nothing, because some allocators read the clock as they start.
SharedClock* find_clock() {
  const char* option = std::getenv("CLSCOPE_HOST_CLOCK");
  if (option == nullptr || strcasecmp(option, "simulated") != 0) return nullptr;
  const int error = errno;
  SharedClock* clock = join_clock(std::getenv(kFileVariable));
  if (clock == nullptr) clock = make_clock();
  errno = error;
  return clock;
}

void* renew_lease(void* /*unused*/) {
  for (const timespec period = timespec_of(kRenewalPeriod);;) {
    libc().nanosleep(&period, nullptr);
    const ProcessLock lock;
    process.has_renewer = process.stoppers > 0 && !process.has_left_driver_for_good;
    if (!process.has_renewer) return nullptr;
    shared_clock()->stop(process.lease, real_time());
  }
}

// The thread blocks all signals. If it cannot be started, the clock runs again when the lease ends.
bool start_renewer() {
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_t renewer{};
  const int error = pthread_create(&renewer, &attributes, renew_lease, nullptr);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

// The shared clock stops first and resumes last, so that it does not count the rest of this work.
// A CPU clock is read as it stops, because it then stands at its latest reading.
void stop() {
  const ProcessLock lock;
  if (process.stoppers == 0) {
    const std::int64_t stopped_at = real_time();
    shared_clock()->stop(process.lease, stopped_at);
    time_on(CLOCK_PROCESS_CPUTIME_ID);
    suspend_timers(lock, stopped_at);
  }
  time_on(CLOCK_THREAD_CPUTIME_ID);
  thread.has_stopped = true;
  ++process.stoppers;
  process.has_renewer = process.has_renewer || start_renewer();
}

void resume() {
  const ProcessLock lock;
  thread.cpu_time.restart_at(real_time(CLOCK_THREAD_CPUTIME_ID));
  if (process.stoppers == 1) {
    process.cpu_time.restart_at(real_time(CLOCK_PROCESS_CPUTIME_ID));
    const std::int64_t timers_from = real_time();
    const bool has_timers = resume_timers(lock);
    // The timers must not get ahead of the clock.
    shared_clock()->resume(process.lease, has_timers ? timers_from : real_time());
  }
  --process.stoppers;
  thread.has_stopped = false;
}

// The wait counts as CPU time too, as it would if the driver spun. Programs time kernels with
// clock().
void advance_to(std::int64_t time) {
  const ProcessLock lock;
  const std::int64_t waited = shared_clock()->advance_to(time);
  for (StoppableClock* cpu_time : {&process.cpu_time, &thread.cpu_time})
    cpu_time->advance_to(cpu_time->read(0, true) + waited);
}

// The child's CPU times start from 0, and any lease is its parent's.
void after_fork() {
  std::construct_at(&process);
  std::construct_at(&thread);
  forget_timers();
}

[[gnu::constructor]] void start() {
  libc();
  SharedClock* clock = shared_clock();
  if (clock == nullptr) return;
  clock->note_process(getppid());
  pthread_atfork(nullptr, nullptr, after_fork);
  if (own_file < 0) return;
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", getpid(), own_file);
  setenv(kFileVariable, path.data(), 1);
}

}  // namespace

// Another library's constructor may read the time before this one's has run, and a sanitizer even
// before there is an environment.
SharedClock* shared_clock() {
  constinit static std::atomic<SharedClock*> clock = nullptr;
  constinit static std::atomic<bool> has_looked = false;
  if (!has_looked && environ != nullptr) {
    SharedClock* none = nullptr;
    clock.compare_exchange_strong(none, find_clock());
    has_looked = true;
  }
  return clock;
}

std::int64_t now() { return shared_clock()->now(real_time()); }

std::optional<std::int64_t> time_on(clockid_t clock) {
  const SharedClock* shared = shared_clock();
  if (shared == nullptr) return std::nullopt;
  if (const std::optional<std::int64_t> lead = shared->lead_of(clock)) return now() + *lead;
  if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID) return std::nullopt;
  const std::int64_t real = real_time(clock);
  return clock == CLOCK_THREAD_CPUTIME_ID ? thread.cpu_time.read(real, thread.has_stopped)
                                          : process.cpu_time.read(real, process.stoppers > 0);
}

bool is_stopped_by_this_thread() { return thread.has_stopped; }

ProcessLock::ProcessLock() { pthread_mutex_lock(&process.mutex); }
ProcessLock::~ProcessLock() { pthread_mutex_unlock(&process.mutex); }
bool ProcessLock::is_stopped_by_this_process() const { return process.stoppers > 0; }

}  // namespace clscope::host_clock

// A signal handler may exit in the middle of the driver's work, and the exit handlers may then wait
// for a thread that sleeps. So the lease is left to run out.
CLSCOPE_INTERPOSED void exit(int status) noexcept {
  using namespace clscope::host_clock;
  if (thread.has_stopped) process.has_left_driver_for_good = true;
  libc().exit(status);
  __builtin_unreachable();
}

const clscope::host_clock::Control* clscope_host_clock() {
  using namespace clscope::host_clock;
  static constexpr Control kControl{
      now,
      stop,
      resume,
      advance_to,
      [](clockid_t clock, timespec* time) { return libc().clock_gettime(clock, time); },
      [](const timespec* span, timespec* left) { return libc().nanosleep(span, left); },
      [](pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* end) {
        return libc().pthread_cond_clockwait(condition, mutex, clock, end);
      },
      [](unsigned* word, unsigned expected, const timespec* end) {
        return libc().syscall(SYS_futex, word, FUTEX_WAIT_BITSET, expected, end, nullptr,
                              FUTEX_BITSET_MATCH_ANY);
      }};
  return shared_clock() != nullptr ? &kControl : nullptr;
}
