#include "runtime/host_clock/libc.h"

#include <dlfcn.h>

#include "runtime/host_clock/shared_clock.h"

namespace clscope::host_clock {

// They are all looked up at once, before main() at the latest. Later, dlsym() could be called in a
// signal handler, or wait for a thread that is loading a library.
const Libc& libc() {
  constinit static Libc functions{};
  constinit static std::atomic<bool> are_found = false;
  if (!are_found) {
#define CLSCOPE_FIND(name) \
  functions.name = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name));
    CLSCOPE_LIBC_FUNCTIONS(CLSCOPE_FIND)
#undef CLSCOPE_FIND
    are_found = true;
  }
  return functions;
}

std::int64_t real_time(clockid_t clock) {
  timespec time{};
  libc().clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

}  // namespace clscope::host_clock
