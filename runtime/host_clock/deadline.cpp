#include "runtime/host_clock/deadline.h"

#include <algorithm>

#include "runtime/host_clock/libc.h"
#include "runtime/host_clock/program_clock.h"

namespace clscope::host_clock {
namespace {

// If the clock jumps past a deadline, the wait ends at most this much later.
constexpr std::int64_t kLongestSlice = 50 * kMillisecond;
// While the clock stands just short of a deadline, slices grow from the first of these to the
// second.
constexpr std::int64_t kFirstStoppedSlice = kMillisecond / 20;
constexpr std::int64_t kLastStoppedSlice = 2 * kMillisecond;

bool is_usable(const timespec* time) {
  return shared_clock() != nullptr && time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 &&
         time->tv_nsec < kSecond;
}

}  // namespace

std::optional<Deadline> Deadline::at(clockid_t clock, const timespec* time) {
  if (!is_usable(time)) return std::nullopt;
  const std::optional<std::int64_t> lead = shared_clock()->lead_of(clock);
  if (!lead) return std::nullopt;
  return Deadline(nanoseconds_of(*time) - *lead);
}

std::optional<Deadline> Deadline::after(const timespec* span) {
  if (!is_usable(span)) return std::nullopt;
  return Deadline(now() + nanoseconds_of(*span));
}

Deadline::Deadline(std::int64_t time) : time_(time), is_real_(is_stopped_by_this_thread()) {
  if (is_real_) time_ += real_time() - now();
}

std::int64_t Deadline::left() const {
  return std::max<std::int64_t>(0, time_ - (is_real_ ? real_time() : now()));
}

timespec Deadline::next_slice() {
  const std::int64_t span = left();
  const bool is_held_up = span > 0 && !is_real_ && shared_clock()->is_stopped(real_time());
  shortest_slice_ =
      is_held_up ? std::clamp(2 * shortest_slice_, kFirstStoppedSlice, kLastStoppedSlice) : 0;
  return timespec_of(std::clamp(span, shortest_slice_, kLongestSlice));
}

timespec Deadline::next_slice_end(clockid_t clock) {
  const std::int64_t slice = nanoseconds_of(next_slice());
  return timespec_of(real_time(clock) + slice);
}

}  // namespace clscope::host_clock
