#include "runtime/host_clock/shared_clock.h"

#include <algorithm>

namespace clscope::host_clock {
namespace {

// Gives what the variable held before.
template <class Number>
Number raise_to(std::atomic<Number>& variable, Number value) {
  Number before = variable;
  while (before < value && !variable.compare_exchange_weak(before, value)) {
  }
  return before;
}

}  // namespace

std::int64_t nanoseconds_of(const timespec& time) {
  constexpr std::int64_t kMostSeconds = 7'000'000'000;
  return std::min<std::int64_t>(time.tv_sec, kMostSeconds) * kSecond + time.tv_nsec;
}

timespec timespec_of(std::int64_t nanoseconds) {
  return {nanoseconds / kSecond, nanoseconds % kSecond};
}

std::int64_t StoppableClock::read(std::int64_t real, bool is_stopped) {
  if (is_stopped) return latest_;
  const std::int64_t time = real + lead_;
  return std::max(time, raise_to(latest_, time));
}

std::int64_t StoppableClock::advance_to(std::int64_t time) {
  return std::max<std::int64_t>(0, time - raise_to(latest_, time));
}

// Another process may advance it meanwhile.
void StoppableClock::restart_at(std::int64_t real) {
  std::int64_t time = 0;
  do {
    time = latest_;
    lead_ = time - real;
  } while (time != latest_);
}

SharedClock::SharedClock(int (*read_real_clock)(clockid_t, timespec*), pid_t starter)
    : starter_(starter) {
  const auto read = [&](clockid_t clock) {
    timespec time{};
    read_real_clock(clock, &time);
    return nanoseconds_of(time);
  };
  for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_TAI})
    leads_[clock] = read(clock) - read(CLOCK_MONOTONIC);
  leads_[CLOCK_REALTIME_COARSE] = leads_[CLOCK_REALTIME_ALARM] = leads_[CLOCK_REALTIME];
  leads_[CLOCK_BOOTTIME_ALARM] = leads_[CLOCK_BOOTTIME];
}

bool SharedClock::is_stopped(std::int64_t real) const {
  return std::any_of(lease_ends_.begin(), lease_ends_.begin() + places_used_,
                     [&](const std::atomic<std::int64_t>& end) { return end > real; });
}

// If every place is taken, the clock is stopped anyway.
void SharedClock::stop(Lease& lease, std::int64_t real) {
  now(real);
  const std::int64_t end = real + kLease;
  bool has_place =
      lease.end != 0 && lease_ends_[lease.place].compare_exchange_strong(lease.end, end);
  for (std::size_t place = 0; !has_place && place < lease_ends_.size(); ++place) {
    std::int64_t other = lease_ends_[place];
    has_place = other <= real && lease_ends_[place].compare_exchange_strong(other, end);
    lease.place = place;
  }
  lease.end = has_place ? end : 0;
  if (!has_place) return;
  raise_to(places_used_, lease.place + 1);
  clock_.restart_at(end);
}

void SharedClock::resume(Lease& lease, std::int64_t real) {
  if (lease.end > real) clock_.restart_at(real);
  if (lease.end != 0) lease_ends_[lease.place].compare_exchange_strong(lease.end, 0);
  lease = {};
}

std::optional<std::int64_t> SharedClock::lead_of(clockid_t clock) const {
  const bool is_known = (clock >= 0 && clock <= CLOCK_BOOTTIME_ALARM) || clock == CLOCK_TAI;
  if (!is_known || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
    return std::nullopt;
  return leads_[clock];
}

std::atomic<std::uint32_t>& SharedClock::signals_of(const void* condition) {
  return signals_[reinterpret_cast<std::uintptr_t>(condition) / 8 % signals_.size()];
}

void SharedClock::note_process(pid_t parent) {
  if (parent == starter_) has_reached_program_ = true;
}

}  // namespace clscope::host_clock
