// syscall(), through which libstdc++ and Rust wait for futexes, as in std::future::wait_for().
#include <linux/futex.h>
#include <sys/syscall.h>

#include <cstdarg>

#include "runtime/host_clock/deadline.h"
#include "runtime/host_clock/libc.h"

using namespace clscope::host_clock;

namespace {

using Arguments = std::array<long, 6>;

long futex(const Arguments& arguments) {
  const auto [word, operation, value, time, other_word, bits] = arguments;
  const auto call = [&](const timespec* real_time) {
    return libc().syscall(SYS_futex, word, operation, value, real_time, other_word, bits);
  };
  const auto* timeout = reinterpret_cast<const timespec*>(time);
  switch (static_cast<int>(operation) & FUTEX_CMD_MASK) {
    case FUTEX_WAIT: return call_for(timeout, ETIMEDOUT, call);
    case FUTEX_WAIT_BITSET:
      return call_until((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                        timeout, call);
    default: return call(timeout);
  }
}

}  // namespace

// Like glibc's, it takes six arguments whatever the caller gave.
CLSCOPE_INTERPOSED long syscall(long number, ...) noexcept {
  Arguments arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  const auto [first, second, third, fourth, fifth, sixth] = arguments;
  if (number == SYS_futex) return futex(arguments);
  if (number == SYS_clock_gettime && second != 0)
    return clock_gettime(static_cast<clockid_t>(first), reinterpret_cast<timespec*>(second));
  return libc().syscall(number, first, second, third, fourth, fifth, sixth);
}
