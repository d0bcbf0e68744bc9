// How the driver and the clscope command reach the library that --host-clock simulated preloads.
// The library stands between a program and libc. It gives the program clocks that stop while the
// driver works, and that the driver moves on by simulated time. docs/host-clock.md has the rules.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <ctime>

namespace clscope::host_clock {

inline constexpr const char* kLibrary = "libclscope-clock.so";
// It names the file that holds the SharedClock of a run.
inline constexpr const char* kFileVariable = "CLSCOPE_CLOCK_FILE";

// Times are nanoseconds of the program's CLOCK_MONOTONIC.
struct Control {
  std::int64_t (*now)();
  // The clock stands still while any thread of the run has stopped it. Calls do not nest.
  void (*stop)();
  void (*resume)();
  // Only for a thread that has stopped the clock. It does nothing if the time has passed.
  void (*advance_to)(std::int64_t time);

  // libc's own functions, which keep real time.
  int (*real_clock_gettime)(clockid_t, timespec*);
  int (*real_nanosleep)(const timespec*, timespec*);
  int (*real_pthread_cond_clockwait)(pthread_cond_t*, pthread_mutex_t*, clockid_t, const timespec*);
  // FUTEX_WAIT_BITSET, with a deadline on CLOCK_MONOTONIC or none.
  long (*real_futex_wait)(unsigned* word, unsigned expected, const timespec* end);
};

}  // namespace clscope::host_clock

// The function itself is null without the library. It gives null if the option is off.
extern "C" [[gnu::weak, gnu::visibility("default")]] const clscope::host_clock::Control*
clscope_host_clock();
