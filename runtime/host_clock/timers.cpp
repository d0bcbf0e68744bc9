#include "runtime/host_clock/timers.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/host_clock/deadline.h"
#include "runtime/host_clock/libc.h"

namespace clscope::host_clock {
namespace {

// Further ones are not suspended.
constexpr std::size_t kMostTimers = 64;

// A timerfd that was running when it was last looked at.
struct FileTimer {
  int file = -1;
  clockid_t clock = 0;
  std::optional<std::int64_t> due;  // On the program's clock, while it is suspended.
  timespec interval{};
};

struct SignalTimer {
  std::atomic<bool> is_used = false;
  timer_t id{};
  clockid_t clock = 0;
};

constinit std::array<FileTimer, kMostTimers> file_timers;  // Under the ProcessLock.
// These need no lock, since a signal handler may set a timer.
constinit std::array<SignalTimer, kMostTimers> signal_timers;

// Asking the kernel also works for a descriptor that was duplicated or inherited.
std::optional<clockid_t> clock_of_file(int file) {
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(), "/proc/self/fdinfo/%d", file);
  const int details = open(text.data(), O_RDONLY | O_CLOEXEC);
  if (details < 0) return std::nullopt;
  text[std::max<ssize_t>(0, read(details, text.data(), text.size() - 1))] = '\0';
  close(details);
  constexpr const char* kField = "clockid:";
  const char* field = std::strstr(text.data(), kField);
  if (field == nullptr) return std::nullopt;
  return std::strtol(field + std::strlen(kField), nullptr, 10);
}

// The real time at which the program's clock will show `time`, if it runs from now on. A time of 0
// would disarm a timer.
timespec real_deadline(clockid_t clock, std::int64_t time) {
  const std::int64_t span = time - *time_on(clock);
  return timespec_of(std::max<std::int64_t>(1, real_time(clock) + span));
}

// For a setting whose deadline is absolute.
itimerspec in_real_time(clockid_t clock, itimerspec setting) {
  const std::int64_t time = nanoseconds_of(setting.it_value);
  if (Deadline::at(clock, &setting.it_value) && time != 0)
    setting.it_value = real_deadline(clock, time);
  return setting;
}

FileTimer* find_file_timer(int file) {
  auto* const found = std::ranges::find(file_timers, file, &FileTimer::file);
  return found == file_timers.end() ? nullptr : found;
}

SignalTimer* find_signal_timer(timer_t id) {
  auto* const found = std::ranges::find_if(
      signal_timers, [&](const SignalTimer& each) { return each.is_used && each.id == id; });
  return found == signal_timers.end() ? nullptr : found;
}

void suspend(FileTimer& timer, std::int64_t stopped_at) {
  itimerspec setting{};
  if (libc().timerfd_gettime(timer.file, &setting) != 0 || nanoseconds_of(setting.it_value) == 0) {
    timer = {};
    return;
  }
  const std::int64_t left = nanoseconds_of(setting.it_value) + real_time() - stopped_at;
  // Disarming it would lose the expirations that have not been read.
  if (pollfd unread{timer.file, POLLIN, 0}; libc().poll(&unread, 1, 0) != 0) return;
  timer.due = *time_on(timer.clock) + left;
  timer.interval = setting.it_interval;
  const itimerspec disarmed{};
  libc().timerfd_settime(timer.file, 0, &disarmed, nullptr);
}

void describe_if_suspended(const FileTimer* timer, itimerspec* setting) {
  if (timer == nullptr || !timer->due || setting == nullptr) return;
  *setting = {timer->interval,
              timespec_of(std::max<std::int64_t>(1, *timer->due - *time_on(timer->clock)))};
}

}  // namespace

void suspend_timers(const ProcessLock& /*lock*/, std::int64_t stopped_at) {
  for (FileTimer& timer : file_timers) {
    if (timer.file >= 0) suspend(timer, stopped_at);
  }
}

// If the clock has passed the deadline, the kernel counts the intervals since then as expirations.
bool resume_timers(const ProcessLock& /*lock*/) {
  bool has_any = false;
  for (FileTimer& timer : file_timers) {
    if (!timer.due) continue;
    const itimerspec setting{timer.interval, real_deadline(timer.clock, *timer.due)};
    libc().timerfd_settime(timer.file, TFD_TIMER_ABSTIME, &setting, nullptr);
    timer.due.reset();
    has_any = true;
  }
  return has_any;
}

void forget_timers() {
  file_timers = {};
  for (SignalTimer& timer : signal_timers) timer.is_used = false;
}

}  // namespace clscope::host_clock

using namespace clscope::host_clock;

CLSCOPE_INTERPOSED int timerfd_settime(int file, int flags, const itimerspec* setting,
                                       itimerspec* before) noexcept {
  const std::optional<clockid_t> clock =
      shared_clock() != nullptr ? clock_of_file(file) : std::nullopt;
  if (!clock || setting == nullptr) return libc().timerfd_settime(file, flags, setting, before);
  const ProcessLock lock;
  const std::int64_t set_at = real_time();
  const itimerspec real =
      (flags & TFD_TIMER_ABSTIME) != 0 ? in_real_time(*clock, *setting) : *setting;
  if (libc().timerfd_settime(file, flags, &real, before) != 0) return -1;
  FileTimer* timer = find_file_timer(file);
  describe_if_suspended(timer, before);
  if (timer == nullptr) timer = find_file_timer(-1);
  if (timer == nullptr) return 0;
  *timer = {file, *clock};
  if (lock.is_stopped_by_this_process()) suspend(*timer, set_at);
  return 0;
}

CLSCOPE_INTERPOSED int timerfd_gettime(int file, itimerspec* setting) noexcept {
  if (shared_clock() == nullptr) return libc().timerfd_gettime(file, setting);
  const ProcessLock lock;
  if (libc().timerfd_gettime(file, setting) != 0) return -1;
  describe_if_suspended(find_file_timer(file), setting);
  return 0;
}

CLSCOPE_INTERPOSED int timer_create(clockid_t clock, sigevent* notice, timer_t* id) noexcept {
  if (libc().timer_create(clock, notice, id) != 0) return -1;
  for (SignalTimer& timer : signal_timers) {
    if (timer.is_used.exchange(true)) continue;
    timer.id = *id;
    timer.clock = clock;
    break;
  }
  return 0;
}

CLSCOPE_INTERPOSED int timer_delete(timer_t id) noexcept {
  if (SignalTimer* timer = find_signal_timer(id)) timer->is_used = false;
  return libc().timer_delete(id);
}

CLSCOPE_INTERPOSED int timer_settime(timer_t id, int flags, const itimerspec* setting,
                                     itimerspec* before) noexcept {
  const SignalTimer* timer = find_signal_timer(id);
  if (timer == nullptr || setting == nullptr || (flags & TIMER_ABSTIME) == 0)
    return libc().timer_settime(id, flags, setting, before);
  const itimerspec real = in_real_time(timer->clock, *setting);
  return libc().timer_settime(id, flags, &real, before);
}
