// The driver keeps real time, also in a process whose clocks are simulated: for its time limit, its
// idle timers, and the times of files. The linker sends all of its calls of these functions
// here, and they go round the preloaded library.
#include <cerrno>
#include <chrono>

#include "runtime/engine/program_clock.h"
#include "runtime/host_clock/control.h"

namespace {

using clscope::runtime::program_clock_control;

template <class Clock>
typename Clock::time_point real_now(clockid_t clock) {
  const clscope::host_clock::Control* control = program_clock_control();
  timespec time{};
  (control != nullptr ? control->real_clock_gettime : clock_gettime)(clock, &time);
  return typename Clock::time_point(std::chrono::seconds(time.tv_sec) +
                                    std::chrono::nanoseconds(time.tv_nsec));
}

}  // namespace

std::chrono::steady_clock::time_point steady_now() __asm__(
    "__wrap__ZNSt6chrono3_V212steady_clock3nowEv");
std::chrono::system_clock::time_point system_now() __asm__(
    "__wrap__ZNSt6chrono3_V212system_clock3nowEv");

std::chrono::steady_clock::time_point steady_now() {
  return real_now<std::chrono::steady_clock>(CLOCK_MONOTONIC);
}
std::chrono::system_clock::time_point system_now() {
  return real_now<std::chrono::system_clock>(CLOCK_REALTIME);
}

// libstdc++'s wait behind std::future::wait_for(). It gives false when the deadline has passed.
#define CLSCOPE_FUTURE_WAIT                                            \
  "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPj" \
  "jbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"
using FutureWait = bool(void* self, unsigned* word, unsigned expected, bool has_deadline,
                        std::chrono::seconds seconds, std::chrono::nanoseconds nanoseconds);
FutureWait future_wait __asm__("__wrap_" CLSCOPE_FUTURE_WAIT);
FutureWait library_future_wait __asm__("__real_" CLSCOPE_FUTURE_WAIT);

bool future_wait(void* self, unsigned* word, unsigned expected, bool has_deadline,
                 std::chrono::seconds seconds, std::chrono::nanoseconds nanoseconds) {
  const clscope::host_clock::Control* control = program_clock_control();
  if (control == nullptr || !has_deadline)
    return library_future_wait(self, word, expected, has_deadline, seconds, nanoseconds);
  const timespec end{seconds.count(), nanoseconds.count()};
  return control->real_futex_wait(word, expected, &end) == 0 || errno == EINTR || errno == EAGAIN;
}

// NOLINTBEGIN(bugprone-reserved-identifier): --wrap's own names.
extern "C" {

decltype(nanosleep) __real_nanosleep;
decltype(pthread_cond_clockwait) __real_pthread_cond_clockwait;

int __wrap_nanosleep(const timespec* span, timespec* left) {
  const clscope::host_clock::Control* control = program_clock_control();
  return (control != nullptr ? control->real_nanosleep : __real_nanosleep)(span, left);
}

int __wrap_pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                  clockid_t clock, const timespec* end) {
  const clscope::host_clock::Control* control = program_clock_control();
  return (control != nullptr ? control->real_pthread_cond_clockwait
                             : __real_pthread_cond_clockwait)(condition, mutex, clock, end);
}
}
// NOLINTEND(bugprone-reserved-identifier)
