// The functions that this library stands in front of, as libc has them, and the mark for its own.
#pragma once

#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>

// Marks a function that takes the place of libc's.
#define CLSCOPE_INTERPOSED extern "C" [[gnu::visibility("default")]]

// clang-format off
#define CLSCOPE_LIBC_FUNCTIONS(X)                                                                 \
  X(clock_gettime) X(gettimeofday) X(timespec_get) X(getrusage) X(times)                          \
  X(clock_nanosleep) X(nanosleep) X(exit)                                                         \
  X(poll) X(ppoll) X(select) X(pselect) X(epoll_wait) X(epoll_pwait) X(sigtimedwait)              \
  X(pthread_cond_broadcast) X(pthread_cond_signal) X(pthread_cond_clockwait)                      \
  X(pthread_mutex_clocklock) X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock)          \
  X(pthread_clockjoin_np) X(sem_clockwait) X(mq_timedreceive) X(mq_timedsend)                     \
  X(timer_create) X(timer_delete) X(timer_settime) X(timerfd_gettime) X(timerfd_settime) X(syscall)
// clang-format on

namespace clscope::host_clock {

struct Libc {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define CLSCOPE_MEMBER(name) decltype(&::name) name;
  CLSCOPE_LIBC_FUNCTIONS(CLSCOPE_MEMBER)
#undef CLSCOPE_MEMBER
};

const Libc& libc();

std::int64_t real_time(clockid_t clock = CLOCK_MONOTONIC);

}  // namespace clscope::host_clock
