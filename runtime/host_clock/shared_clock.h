// The clock that all the processes of a run read, from a file that each maps. It has no lock,
// because signal handlers read it, and a process may be killed at any point.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <optional>

namespace clscope::host_clock {

inline constexpr std::int64_t kMillisecond = 1'000'000;
inline constexpr std::int64_t kSecond = 1'000'000'000;

// Times beyond two centuries are cut to that, so that sums cannot overflow.
std::int64_t nanoseconds_of(const timespec& time);
timespec timespec_of(std::int64_t nanoseconds);

// A clock that runs at the rate of a real one, or stands still, and never goes backwards.
class StoppableClock {
 public:
  // `real` must have been read before `is_stopped` was.
  std::int64_t read(std::int64_t real, bool is_stopped);
  // These two are for a clock that is stopped. The first gives how far it moved.
  std::int64_t advance_to(std::int64_t time);
  // Has it go on from where it stands when the real clock shows `real`.
  void restart_at(std::int64_t real);

 private:
  std::atomic<std::int64_t> lead_ = 0;    // Over the real clock.
  std::atomic<std::int64_t> latest_ = 0;  // That anyone has read.
};

class SharedClock {
 public:
  // A process stops the clock for this long at a time, so one that dies cannot leave it stopped.
  static constexpr std::int64_t kLease = 2 * kSecond;

  // A process's claim on one of the places for leases.
  struct Lease {
    std::size_t place = 0;
    std::int64_t end = 0;  // In real time. 0 if there is none.
  };

  SharedClock(int (*read_real_clock)(clockid_t, timespec*), pid_t starter);
  bool is_valid() const { return magic_ == kMagic; }

  // Each takes the real CLOCK_MONOTONIC, and now() gives the program's.
  std::int64_t now(std::int64_t real) { return clock_.read(real, is_stopped(real)); }
  bool is_stopped(std::int64_t real) const;
  // Also renews a lease.
  void stop(Lease& lease, std::int64_t real);
  void resume(Lease& lease, std::int64_t real);
  std::int64_t advance_to(std::int64_t time) { return clock_.advance_to(time); }

  // How far this clock is ahead of CLOCK_MONOTONIC. Nothing for one that does not tell the time of
  // day or the time since the machine started.
  std::optional<std::int64_t> lead_of(clockid_t clock) const;

  // Counts the signals of the condition variables at this offset in a page, which is the same in
  // every process that maps one.
  std::atomic<std::uint32_t>& signals_of(const void* condition);

  // The clscope command learns from these whether the library entered the program that it started.
  void note_process(pid_t parent);
  bool has_reached_program() const { return has_reached_program_; }

 private:
  static constexpr std::uint64_t kMagic = 0x316b636f6c63'6c63;

  std::uint64_t magic_ = kMagic;
  pid_t starter_;
  std::atomic<bool> has_reached_program_ = false;
  std::array<std::int64_t, CLOCK_TAI + 1> leads_{};  // By clock.
  StoppableClock clock_;
  std::atomic<std::size_t> places_used_ = 0;
  std::array<std::atomic<std::int64_t>, 256> lease_ends_{};
  std::array<std::atomic<std::uint32_t>, 512> signals_{};
};

}  // namespace clscope::host_clock
