// Timed waits for condition variables, locks, semaphores, threads and message queues. Each has an
// absolute deadline. As in glibc, a "timed" function is its "clock" one on CLOCK_REALTIME.
#include <threads.h>

#include "runtime/host_clock/deadline.h"
#include "runtime/host_clock/libc.h"
#include "runtime/host_clock/program_clock.h"

using namespace clscope::host_clock;

namespace {

void count_signal(const pthread_cond_t* condition) {
  if (SharedClock* clock = shared_clock()) ++clock->signals_of(condition);
}

// glibc has no call for this. It keeps the clock in bit 1 of the count of waiters.
clockid_t clock_of(const pthread_cond_t* condition) {
  const unsigned flags = __atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED);
  return (flags & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

int c11_result(int error) {
  return error == 0 ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

}  // namespace

CLSCOPE_INTERPOSED int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  count_signal(condition);
  return libc().pthread_cond_signal(condition);
}

CLSCOPE_INTERPOSED int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  count_signal(condition);
  return libc().pthread_cond_broadcast(condition);
}

// A signal that comes between two slices finds nobody waiting. So if there may have been one, this
// returns as from a spurious wake-up, and the caller tests its condition again.
CLSCOPE_INTERPOSED int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                              clockid_t clock, const timespec* end) {
  std::optional<Deadline> deadline = Deadline::at(clock, end);
  if (!deadline) return libc().pthread_cond_clockwait(condition, mutex, clock, end);
  const std::atomic<std::uint32_t>& signals = shared_clock()->signals_of(condition);
  for (const std::uint32_t before = signals;;) {
    const timespec slice_end = deadline->next_slice_end(clock);
    const int error = libc().pthread_cond_clockwait(condition, mutex, clock, &slice_end);
    if (error != ETIMEDOUT || deadline->has_passed()) return error;
    if (signals != before) return 0;
  }
}

CLSCOPE_INTERPOSED int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                              const timespec* end) {
  return pthread_cond_clockwait(condition, mutex, clock_of(condition), end);
}

CLSCOPE_INTERPOSED int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                               const timespec* end) noexcept {
  return wait_until(clock, end, [&](const timespec* real_end) {
    return libc().pthread_mutex_clocklock(mutex, clock, real_end);
  });
}

CLSCOPE_INTERPOSED int pthread_mutex_timedlock(pthread_mutex_t* mutex,
                                               const timespec* end) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, end);
}

CLSCOPE_INTERPOSED int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock,
                                                  const timespec* end) noexcept {
  return wait_until(clock, end, [&](const timespec* real_end) {
    return libc().pthread_rwlock_clockrdlock(lock, clock, real_end);
  });
}

CLSCOPE_INTERPOSED int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock,
                                                  const timespec* end) noexcept {
  return pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, end);
}

CLSCOPE_INTERPOSED int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock,
                                                  const timespec* end) noexcept {
  return wait_until(clock, end, [&](const timespec* real_end) {
    return libc().pthread_rwlock_clockwrlock(lock, clock, real_end);
  });
}

CLSCOPE_INTERPOSED int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock,
                                                  const timespec* end) noexcept {
  return pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, end);
}

CLSCOPE_INTERPOSED int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t clock,
                                            const timespec* end) {
  return wait_until(clock, end, [&](const timespec* real_end) {
    return libc().pthread_clockjoin_np(thread, result, clock, real_end);
  });
}

CLSCOPE_INTERPOSED int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* end) {
  return pthread_clockjoin_np(thread, result, CLOCK_REALTIME, end);
}

CLSCOPE_INTERPOSED int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* end) {
  return call_until(clock, end, [&](const timespec* real_end) {
    return libc().sem_clockwait(semaphore, clock, real_end);
  });
}

CLSCOPE_INTERPOSED int sem_timedwait(sem_t* semaphore, const timespec* end) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, end);
}

CLSCOPE_INTERPOSED ssize_t mq_timedreceive(mqd_t queue, char* message, std::size_t capacity,
                                           unsigned* priority, const timespec* end) {
  return call_until(CLOCK_REALTIME, end, [&](const timespec* real_end) {
    return libc().mq_timedreceive(queue, message, capacity, priority, real_end);
  });
}

CLSCOPE_INTERPOSED int mq_timedsend(mqd_t queue, const char* message, std::size_t size,
                                    unsigned priority, const timespec* end) {
  return call_until(CLOCK_REALTIME, end, [&](const timespec* real_end) {
    return libc().mq_timedsend(queue, message, size, priority, real_end);
  });
}

// C11's types are those of pthreads, but glibc's functions for them do not pass through this
// library.
CLSCOPE_INTERPOSED int cnd_signal(cnd_t* condition) {
  return c11_result(pthread_cond_signal(reinterpret_cast<pthread_cond_t*>(condition)));
}

CLSCOPE_INTERPOSED int cnd_broadcast(cnd_t* condition) {
  return c11_result(pthread_cond_broadcast(reinterpret_cast<pthread_cond_t*>(condition)));
}

CLSCOPE_INTERPOSED int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* end) {
  return c11_result(pthread_cond_timedwait(reinterpret_cast<pthread_cond_t*>(condition),
                                           reinterpret_cast<pthread_mutex_t*>(mutex), end));
}

CLSCOPE_INTERPOSED int mtx_timedlock(mtx_t* mutex, const timespec* end) {
  return c11_result(pthread_mutex_timedlock(reinterpret_cast<pthread_mutex_t*>(mutex), end));
}
