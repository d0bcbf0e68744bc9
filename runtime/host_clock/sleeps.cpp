// Sleeps, and waits for descriptors or signals.
#include <threads.h>

#include <climits>
#include <cstring>

#include "runtime/host_clock/deadline.h"
#include "runtime/host_clock/libc.h"

using namespace clscope::host_clock;

namespace {

// `wait` takes a span of time and a signal mask, and gives 0 when the time has passed. Signals are
// blocked between slices, because one that came then would not end the wait.
template <class Wait>
int wait_in_slices(Deadline& deadline, const sigset_t* mask, const Wait& wait) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int result = 0;
  do {
    result = wait(deadline.next_slice(), mask != nullptr ? mask : &before);
  } while (result == 0 && !deadline.has_passed());
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return result;
}

// Nothing for a call that does not wait, or waits for ever.
std::optional<Deadline> deadline_after(const timespec* span) {
  return span != nullptr && span->tv_sec == 0 && span->tv_nsec == 0 ? std::nullopt
                                                                    : Deadline::after(span);
}

std::optional<Deadline> deadline_after_ms(int milliseconds) {
  const timespec span = timespec_of(milliseconds * kMillisecond);
  return deadline_after(&span);
}

int poll_until(Deadline& deadline, pollfd* files, nfds_t count, const sigset_t* mask) {
  return wait_in_slices(deadline, mask, [&](const timespec& slice, const sigset_t* during) {
    return libc().ppoll(files, count, &slice, during);
  });
}

// A slice that times out empties the sets, so each starts from a copy.
int select_until(Deadline& deadline, int count, const std::array<fd_set*, 3>& sets,
                 const sigset_t* mask) {
  const std::size_t bytes = (count + NFDBITS - 1) / NFDBITS * sizeof(fd_mask);
  auto* const copies = static_cast<char*>(__builtin_alloca(sets.size() * bytes));
  for (std::size_t set = 0; set < sets.size(); ++set) {
    if (sets[set] != nullptr) std::memcpy(copies + set * bytes, sets[set], bytes);
  }
  return wait_in_slices(deadline, mask, [&](const timespec& slice, const sigset_t* during) {
    for (std::size_t set = 0; set < sets.size(); ++set) {
      if (sets[set] != nullptr) std::memcpy(sets[set], copies + set * bytes, bytes);
    }
    return libc().pselect(count, sets[0], sets[1], sets[2], &slice, during);
  });
}

// Some programs give the limit on descriptors as the count, with sets that are smaller. The kernel
// reads only as far as there are descriptors, but a copy cannot know that.
bool can_copy_sets(int count) { return count >= 0 && count <= FD_SETSIZE; }

int epoll_until(Deadline& deadline, int file, epoll_event* events, int capacity,
                const sigset_t* mask) {
  return wait_in_slices(deadline, mask, [&](const timespec& slice, const sigset_t* during) {
    const std::int64_t milliseconds = (nanoseconds_of(slice) + kMillisecond - 1) / kMillisecond;
    return libc().epoll_pwait(file, events, capacity, milliseconds, during);
  });
}

}  // namespace

CLSCOPE_INTERPOSED int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                                       timespec* left) {
  const bool is_absolute = (flags & TIMER_ABSTIME) != 0;
  const bool can_sleep = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ||
                         clock == CLOCK_BOOTTIME || clock == CLOCK_TAI;
  std::optional<Deadline> deadline = is_absolute ? Deadline::at(clock, time) : deadline_after(time);
  if (!deadline || !can_sleep) return libc().clock_nanosleep(clock, flags, time, left);
  const int error = errno;
  const int result = poll_until(*deadline, nullptr, 0, nullptr) == 0 ? 0 : errno;
  errno = error;
  if (result != 0 && !is_absolute && left != nullptr) *left = timespec_of(deadline->left());
  return result;
}

CLSCOPE_INTERPOSED int nanosleep(const timespec* span, timespec* left) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

CLSCOPE_INTERPOSED int usleep(useconds_t microseconds) {
  const timespec span = timespec_of(microseconds * std::int64_t{1000});
  return nanosleep(&span, nullptr);
}

CLSCOPE_INTERPOSED unsigned sleep(unsigned seconds) {
  timespec span{seconds, 0};
  return nanosleep(&span, &span) == 0 ? 0 : span.tv_sec;
}

CLSCOPE_INTERPOSED int thrd_sleep(const timespec* span, timespec* left) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);
  return error == 0 ? 0 : error == EINTR ? -1 : -2;
}

CLSCOPE_INTERPOSED int poll(pollfd* files, nfds_t count, int milliseconds) {
  std::optional<Deadline> deadline = deadline_after_ms(milliseconds);
  return deadline ? poll_until(*deadline, files, count, nullptr)
                  : libc().poll(files, count, milliseconds);
}

CLSCOPE_INTERPOSED int ppoll(pollfd* files, nfds_t count, const timespec* span,
                             const sigset_t* mask) {
  std::optional<Deadline> deadline = deadline_after(span);
  return deadline ? poll_until(*deadline, files, count, mask)
                  : libc().ppoll(files, count, span, mask);
}

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for these two under _FORTIFY_SOURCE.
extern "C" [[noreturn]] void __chk_fail();

CLSCOPE_INTERPOSED int __poll_chk(pollfd* files, nfds_t count, int milliseconds,
                                  std::size_t bytes) {
  if (bytes / sizeof *files < count) __chk_fail();
  return poll(files, count, milliseconds);
}

CLSCOPE_INTERPOSED int __ppoll_chk(pollfd* files, nfds_t count, const timespec* span,
                                   const sigset_t* mask, std::size_t bytes) {
  if (bytes / sizeof *files < count) __chk_fail();
  return ppoll(files, count, span, mask);
}
// NOLINTEND(bugprone-reserved-identifier)

CLSCOPE_INTERPOSED int select(int count, fd_set* reading, fd_set* writing, fd_set* failing,
                              timeval* span) {
  std::optional<Deadline> deadline;
  if (span != nullptr && can_copy_sets(count) && span->tv_sec >= 0 && span->tv_sec < INT_MAX) {
    const timespec whole{span->tv_sec + span->tv_usec / 1'000'000,
                         span->tv_usec % 1'000'000 * 1000};
    deadline = deadline_after(&whole);
  }
  if (!deadline) return libc().select(count, reading, writing, failing, span);
  const int result = select_until(*deadline, count, {reading, writing, failing}, nullptr);
  const timespec left = timespec_of(deadline->left());
  *span = {left.tv_sec, left.tv_nsec / 1000};
  return result;
}

CLSCOPE_INTERPOSED int pselect(int count, fd_set* reading, fd_set* writing, fd_set* failing,
                               const timespec* span, const sigset_t* mask) {
  std::optional<Deadline> deadline = deadline_after(span);
  if (!deadline || !can_copy_sets(count))
    return libc().pselect(count, reading, writing, failing, span, mask);
  return select_until(*deadline, count, {reading, writing, failing}, mask);
}

CLSCOPE_INTERPOSED int epoll_wait(int file, epoll_event* events, int capacity, int milliseconds) {
  std::optional<Deadline> deadline = deadline_after_ms(milliseconds);
  return deadline ? epoll_until(*deadline, file, events, capacity, nullptr)
                  : libc().epoll_wait(file, events, capacity, milliseconds);
}

CLSCOPE_INTERPOSED int epoll_pwait(int file, epoll_event* events, int capacity, int milliseconds,
                                   const sigset_t* mask) {
  std::optional<Deadline> deadline = deadline_after_ms(milliseconds);
  return deadline ? epoll_until(*deadline, file, events, capacity, mask)
                  : libc().epoll_pwait(file, events, capacity, milliseconds, mask);
}

CLSCOPE_INTERPOSED int sigtimedwait(const sigset_t* signals, siginfo_t* details,
                                    const timespec* span) {
  return call_for(span, EAGAIN, [&](const timespec* slice) {
    return libc().sigtimedwait(signals, details, slice);
  });
}
