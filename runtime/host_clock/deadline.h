// The end of a sleep or a timed wait, on the program's clock. The kernel knows only real time, and
// the program's clock may stop or jump meanwhile. So a wait is made of short real ones, "slices",
// until the deadline has passed.
#pragma once

#include <cerrno>

#include "runtime/host_clock/shared_clock.h"

namespace clscope::host_clock {

class Deadline {
 public:
  // Each gives nothing for a call that libc should get as it is: the option is off, the clock keeps
  // real time, or the time is null or not valid.
  static std::optional<Deadline> at(clockid_t clock, const timespec* time);
  static std::optional<Deadline> after(const timespec* span);

  std::int64_t left() const;  // 0 once it has passed.
  bool has_passed() const { return left() == 0; }
  // How long to wait next, in real time.
  timespec next_slice();
  // The same, as the real time at which that ends.
  timespec next_slice_end(clockid_t clock);

 private:
  explicit Deadline(std::int64_t time);

  std::int64_t time_;
  bool is_real_;  // The waiting thread itself keeps the program's clock stopped.
  std::int64_t shortest_slice_ = 0;
};

// `wait` takes a real deadline on the same clock, and gives 0 or an error number.
template <class Wait>
int wait_until(clockid_t clock, const timespec* end, const Wait& wait) {
  std::optional<Deadline> deadline = Deadline::at(clock, end);
  if (!deadline) return wait(end);
  for (;;) {
    const timespec slice_end = deadline->next_slice_end(clock);
    const int error = wait(&slice_end);
    if (error != ETIMEDOUT || deadline->has_passed()) return error;
  }
}

// The same for a `wait` that fails by giving -1 and setting errno.
template <class Wait>
auto call_until(clockid_t clock, const timespec* end, const Wait& wait) {
  decltype(wait(end)) result = -1;
  wait_until(clock, end, [&](const timespec* real_end) {
    result = wait(real_end);
    return result == -1 ? errno : 0;
  });
  return result;
}

// `wait` takes a real span of time, and gives -1 with `timed_out` in errno when that has passed.
template <class Wait>
auto call_for(const timespec* span, int timed_out, const Wait& wait) {
  std::optional<Deadline> deadline = Deadline::after(span);
  if (!deadline) return wait(span);
  for (;;) {
    const timespec slice = deadline->next_slice();
    const auto result = wait(&slice);
    if (result != -1 || errno != timed_out || deadline->has_passed()) return result;
  }
}

}  // namespace clscope::host_clock
