// The functions that tell the time. std::chrono, Python and OpenMP all call these.
#include "runtime/host_clock/libc.h"
#include "runtime/host_clock/program_clock.h"

using namespace clscope::host_clock;

namespace {

timeval timeval_of(std::int64_t nanoseconds) {
  return {nanoseconds / kSecond, nanoseconds % kSecond / 1000};
}

}  // namespace

CLSCOPE_INTERPOSED int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const std::optional<std::int64_t> shown = time_on(clock);
  if (!shown) return libc().clock_gettime(clock, time);
  *time = timespec_of(*shown);
  return 0;
}

CLSCOPE_INTERPOSED int gettimeofday(timeval* time, void* zone) noexcept {
  timeval* volatile target = time;  // Linux takes null here, although glibc declares otherwise.
  const std::optional<std::int64_t> shown = time_on(CLOCK_REALTIME);
  const int result = shown && zone == nullptr ? 0 : libc().gettimeofday(target, zone);
  if (shown && target != nullptr) *target = timeval_of(*shown);
  return result;
}

CLSCOPE_INTERPOSED time_t time(time_t* copy) noexcept {
  timespec shown{};
  clock_gettime(CLOCK_REALTIME, &shown);
  if (copy != nullptr) *copy = shown.tv_sec;
  return shown.tv_sec;
}

CLSCOPE_INTERPOSED int timespec_get(timespec* time, int base) noexcept {
  if (base != TIME_UTC) return libc().timespec_get(time, base);
  clock_gettime(CLOCK_REALTIME, time);
  return base;
}

CLSCOPE_INTERPOSED clock_t clock() noexcept {
  timespec shown{};
  if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &shown) != 0) return -1;
  return nanoseconds_of(shown) / (kSecond / CLOCKS_PER_SEC);
}

// The driver's share of the user and system times is not known apart, so these two give all of the
// program's CPU time as user time.
CLSCOPE_INTERPOSED int getrusage(int whose, rusage* usage) noexcept {
  const int result = libc().getrusage(whose, usage);
  if (result != 0 || whose == RUSAGE_CHILDREN) return result;
  const clockid_t clock =
      whose == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
  if (const std::optional<std::int64_t> shown = time_on(clock)) {
    usage->ru_utime = timeval_of(*shown);
    usage->ru_stime = {};
  }
  return 0;
}

CLSCOPE_INTERPOSED clock_t times(tms* usage) noexcept {
  const clock_t real_ticks = libc().times(usage);
  if (shared_clock() == nullptr) return real_ticks;
  const std::int64_t tick = kSecond / sysconf(_SC_CLK_TCK);
  if (tms* volatile target = usage) {  // Null is allowed here too.
    target->tms_utime = *time_on(CLOCK_PROCESS_CPUTIME_ID) / tick;
    target->tms_stime = 0;
  }
  return now() / tick;
}
