// The preloaded library, with the test in the driver's place. CTest sets LD_PRELOAD for it.
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <condition_variable>
#include <csignal>
#include <functional>
#include <future>
#include <map>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "runtime/host_clock/control.h"
#include "runtime/host_clock/shared_clock.h"

namespace clscope::host_clock {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::chrono::system_clock;

constexpr std::chrono::milliseconds kSpan{20};
constexpr std::int64_t kSpanNs = kSpan.count() * kMillisecond;
constexpr std::int64_t kDay = 86400 * kSecond;

const Control& control() {
  if (clscope_host_clock == nullptr || clscope_host_clock() == nullptr)
    throw std::runtime_error("run this test through CTest, which preloads the library");
  return *clscope_host_clock();
}

std::int64_t time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

void pass_real_time(std::int64_t nanoseconds) {
  const timespec span = timespec_of(nanoseconds);
  control().real_nanosleep(&span, nullptr);
}

void jump(std::int64_t nanoseconds) {
  control().stop();
  control().advance_to(control().now() + nanoseconds);
  control().resume();
}

// A temporary that lasts for the call which it is an argument of.
struct Soon {
  explicit Soon(clockid_t clock) : time(timespec_of(time_on(clock) + kSpanNs)) {}
  operator const timespec*() const { return &time; }
  timespec time;
};

bool condition_times_out(clockid_t clock) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, clock);
  pthread_cond_t condition;
  pthread_cond_init(&condition, &attributes);
  std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return pthread_cond_timedwait(&condition, mutex.native_handle(), Soon(clock)) == ETIMEDOUT;
}

bool timer_expires(clockid_t clock, int flags) {
  const int timer = timerfd_create(clock, 0);
  const itimerspec setting{{}, flags == 0 ? timespec_of(kSpanNs) : Soon(clock).time};
  timerfd_settime(timer, flags, &setting, nullptr);
  std::uint64_t count = 0;
  return read(timer, &count, sizeof count) > 0 && close(timer) == 0 && count == 1;
}

// What the waits wait for in vain.
struct Obstacles {
  Obstacles() {
    mutex.lock();
    shared_mutex.lock();
    sem_init(&semaphore, 0, 0);
  }
  ~Obstacles() {
    mutex.unlock();
    shared_mutex.unlock();
    promise.set_value();
    thread.join();
  }

  std::timed_mutex mutex;
  std::shared_timed_mutex shared_mutex;
  sem_t semaphore{};
  std::promise<void> promise;
  std::shared_future<void> future = promise.get_future();
  std::thread thread{[this] { future.wait(); }};
};

// Each waits for kSpan, and says whether it then timed out.
std::map<std::string, std::function<bool()>> timed_waits(Obstacles& held) {
  static const timespec kRelative = timespec_of(kSpanNs);
  return {
      {"nanosleep", [] { return nanosleep(&kRelative, nullptr) == 0; }},
      {"usleep", [] { return usleep(kSpanNs / 1000) == 0; }},
      {"thrd_sleep", [] { return thrd_sleep(&kRelative, nullptr) == 0; }},
      {"clock_nanosleep",
       [] {
         return clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, Soon(CLOCK_REALTIME), nullptr) == 0;
       }},
      {"poll", [] { return poll(nullptr, 0, kSpan.count()) == 0; }},
      {"select",
       [] {
         timeval span{0, kSpanNs / 1000};
         return select(0, nullptr, nullptr, nullptr, &span) == 0 && span.tv_usec == 0;
       }},
      {"epoll_wait",
       [] {
         const int set = epoll_create1(0);
         epoll_event event{};
         return epoll_wait(set, &event, 1, kSpan.count()) == 0 && close(set) == 0;
       }},
      {"sigtimedwait",
       [] {
         const sigset_t none{};
         return sigtimedwait(&none, nullptr, &kRelative) == -1 && errno == EAGAIN;
       }},
      {"wall-clock condition", [] { return condition_times_out(CLOCK_REALTIME); }},
      {"monotonic condition", [] { return condition_times_out(CLOCK_MONOTONIC); }},
      {"std::condition_variable",
       [] {
         std::mutex mutex;
         std::unique_lock lock(mutex);
         return std::condition_variable().wait_for(lock, kSpan) == std::cv_status::timeout;
       }},
      {"sem_timedwait",
       [&] {
         return sem_timedwait(&held.semaphore, Soon(CLOCK_REALTIME)) == -1 && errno == ETIMEDOUT;
       }},
      {"sem_clockwait",
       [&] {
         return sem_clockwait(&held.semaphore, CLOCK_MONOTONIC, Soon(CLOCK_MONOTONIC)) == -1;
       }},
      {"monotonic lock", [&] { return !held.mutex.try_lock_for(kSpan); }},
      {"wall-clock lock", [&] { return !held.mutex.try_lock_until(system_clock::now() + kSpan); }},
      {"read lock", [&] { return !held.shared_mutex.try_lock_shared_for(kSpan); }},
      {"write lock",
       [&] { return !held.shared_mutex.try_lock_until(system_clock::now() + kSpan); }},
      {"join",
       [&] {
         return pthread_timedjoin_np(held.thread.native_handle(), nullptr, Soon(CLOCK_REALTIME)) ==
                ETIMEDOUT;
       }},
      {"monotonic future",
       [&] { return held.future.wait_for(kSpan) == std::future_status::timeout; }},
      {"wall-clock future",
       [&] {
         return held.future.wait_until(system_clock::now() + kSpan) == std::future_status::timeout;
       }},
      {"std::binary_semaphore", [] { return !std::binary_semaphore(0).try_acquire_for(kSpan); }},
      {"relative timerfd", [] { return timer_expires(CLOCK_MONOTONIC, 0); }},
      {"absolute timerfd", [] { return timer_expires(CLOCK_REALTIME, TFD_TIMER_ABSTIME); }},
  };
}

TEST_CASE("every clock stands still while it is stopped, and moves by what is waited for") {
  const auto readings = [] {
    timeval day{};
    gettimeofday(&day, nullptr);
    timespec utc{};
    timespec_get(&utc, TIME_UTC);
    std::vector<std::int64_t> all = {day.tv_sec * kSecond + day.tv_usec * 1000,
                                     nanoseconds_of(utc),
                                     time(nullptr) * kSecond,
                                     clock() * (kSecond / CLOCKS_PER_SEC),
                                     steady_clock::now().time_since_epoch().count(),
                                     system_clock::now().time_since_epoch().count()};
    for (clockid_t each = CLOCK_REALTIME; each <= CLOCK_BOOTTIME; ++each)
      all.push_back(time_on(each));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    all.push_back(usage.ru_utime.tv_sec * kSecond);
    all.push_back(times(nullptr) * (kSecond / sysconf(_SC_CLK_TCK)));
    return all;
  };
  control().stop();
  std::vector<std::int64_t> expected = readings();
  pass_real_time(kSpanNs);
  control().advance_to(control().now() - kSecond);
  CHECK(readings() == expected);
  control().advance_to(control().now() + kDay);
  for (std::int64_t& each : expected) each += kDay;
  CHECK(readings() == expected);
  control().resume();

  const std::int64_t resumed = control().now();
  pass_real_time(kSpanNs);
  CHECK(control().now() - resumed >= kSpanNs);
}

// The clock is a day ahead of the kernel's, so a deadline that was passed on as it is would hang.
TEST_CASE("no sleep or timed wait ends before its time on the program's clock") {
  jump(kDay);
  Obstacles held;
  std::map<std::string, std::future<bool>> outcomes;
  control().stop();
  const std::int64_t start = control().now();
  for (const auto& [name, wait] : timed_waits(held)) {
    outcomes[name] = std::async(
        std::launch::async, [start, wait] { return wait() && control().now() >= start + kSpanNs; });
  }
  pass_real_time(5 * kSpanNs);
  control().resume();
  for (auto& [name, outcome] : outcomes) {
    INFO(name);
    CHECK(outcome.get());
  }
}

TEST_CASE("a sleep and a periodic timer follow the clock when it jumps") {
  const int timer = timerfd_create(CLOCK_REALTIME, 0);
  const itimerspec daily{timespec_of(kDay), timespec_of(kDay)};
  timerfd_settime(timer, 0, &daily, nullptr);
  std::thread sleeper([end = timespec_of(control().now() + kDay)] {
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr);
  });
  pass_real_time(kSpanNs);
  jump(3 * kDay + kDay / 2);
  sleeper.join();
  std::uint64_t days = 0;
  CHECK(read(timer, &days, sizeof days) == sizeof days);
  CHECK(days == 3);
  close(timer);
}

TEST_CASE("a POSIX timer's absolute deadline is on the program's clock") {
  jump(kDay);
  sigevent silent{};
  silent.sigev_notify = SIGEV_NONE;
  timer_t timer{};
  REQUIRE(timer_create(CLOCK_REALTIME, &silent, &timer) == 0);
  itimerspec setting{{}, timespec_of(time_on(CLOCK_REALTIME) + 1000 * kSecond)};
  timer_settime(timer, TIMER_ABSTIME, &setting, nullptr);
  timer_gettime(timer, &setting);
  CHECK(setting.it_value.tv_sec == Approx(1000).margin(500));
  timer_delete(timer);
}

TEST_CASE("a signal that comes between two slices of a wait is not lost") {
  std::mutex mutex;
  std::condition_variable changed;
  std::promise<void> is_waiting;
  bool is_done = false;
  std::future<bool> has_woken = std::async(std::launch::async, [&] {
    std::unique_lock lock(mutex);
    is_waiting.set_value();
    return changed.wait_for(lock, 24h, [&] { return is_done; });
  });
  is_waiting.get_future().wait();
  {
    const std::scoped_lock lock(mutex);
    // The waiter's slice ends meanwhile, and it then waits for the mutex.
    pass_real_time(100 * kMillisecond);
    is_done = true;
    changed.notify_one();
  }
  const std::future_status status = has_woken.wait_for(60s);
  jump(kDay);
  CHECK(status == std::future_status::ready);
}

TEST_CASE("select still watches its descriptors after a slice has timed out") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  std::thread writer([&] {
    pass_real_time(120 * kMillisecond);
    close(ends[1]);
  });
  fd_set reading;
  FD_ZERO(&reading);
  FD_SET(ends[0], &reading);
  timeval minute{60, 0};
  CHECK(select(ends[0] + 1, &reading, nullptr, nullptr, &minute) == 1);
  writer.join();
  close(ends[0]);
}

TEST_CASE("the clock never goes backwards while threads stop, advance and read it") {
  std::atomic<std::int64_t> latest = 0;
  std::atomic<int> faults = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([&, index] {
      for (int turn = 0; turn < 20000; ++turn) {
        if (index % 2 == 0) jump(turn % 2 * 1000);
        const std::int64_t seen = latest;
        const std::int64_t time = time_on(CLOCK_REALTIME);
        if (time < seen) ++faults;
        latest = time;
      }
    });
  }
  threads.clear();
  CHECK(faults == 0);
}

TEST_CASE("a child process shares the clock") {
  const std::int64_t start = control().now();
  const pid_t child = fork();
  if (child == 0) {
    jump(kDay);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  CHECK(control().now() >= start + kDay);
}

TEST_CASE("a process that exits with the clock stopped does not hold up its own sleepers") {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    std::atexit([] {
      std::thread([] { std::this_thread::sleep_for(1ms); }).join();
      _exit(0);
    });
    control().stop();
    std::exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("the clock runs while no process holds a lease, and goes on from where it stood") {
  SharedClock clock(clock_gettime, 0);
  SharedClock::Lease first;
  SharedClock::Lease second;
  clock.stop(first, 100);
  clock.stop(second, 150);
  clock.resume(first, 200);
  CHECK(clock.now(250) == 100);
  clock.resume(second, 300);
  CHECK(clock.now(310) == 110);

  clock.stop(first, 400);
  clock.stop(first, 500);
  // Its process is killed, and never renews the lease again.
  CHECK(clock.now(499 + SharedClock::kLease) == 200);
  CHECK(clock.now(510 + SharedClock::kLease) == 210);
}

}  // namespace
}  // namespace clscope::host_clock
