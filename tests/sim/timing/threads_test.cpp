// A launch's cycles must not depend on how many host threads execute the groups that are not timed.
#include <catch2/catch.hpp>
#include <ctime>

#include "card.h"

namespace clscope::tests {
namespace {

// The CPU time of all the process's threads but this one.
double others_cpu_seconds() {
  const auto seconds = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
  };
  const double of_this_thread = seconds(CLOCK_THREAD_CPUTIME_ID);
  return seconds(CLOCK_PROCESS_CPUTIME_ID) - of_this_thread;
}

struct Outcome {
  sim::LaunchTiming timing;
  std::vector<std::uint32_t> out = std::vector<std::uint32_t>(1 << 20);
  std::vector<std::uint32_t> counter = {0};
  bool is_ordered = false;
  bool used_other_threads = false;
};

Outcome run(const std::string& name, const char* source, unsigned threads) {
  Outcome outcome;
  Card card(name, {"compute_units=2"});
  const Compiled& compiled = card.compile(source);
  outcome.is_ordered = compiled.kernel().depends_on_group_order;
  sim::Launch launch =
      compiled.launch(outcome.out.size(), 256, {buffer(outcome.out), buffer(outcome.counter)});
  launch.host_threads = threads;
  const double before = others_cpu_seconds();
  outcome.timing = card.time(launch, {});
  // The groups that are not timed take tens of milliseconds, and merely waking a thread far less.
  outcome.used_other_threads = others_cpu_seconds() - before > 0.002;
  REQUIRE(outcome.timing.simulated_fraction < 0.5);
  return outcome;
}

void check_alike(const Outcome& a, const Outcome& b) {
  CHECK(a.timing.cycles == b.timing.cycles);
  CHECK(a.timing.counters == b.timing.counters);
  CHECK(a.timing.causes == b.timing.causes);
  CHECK((a.out == b.out));
  CHECK(a.counter == b.counter);
}

TEST_CASE("Cycles and results are the same when groups run on several host threads") {
  // Nothing reads the atomic's result, so the groups may run in any order.
  constexpr const char* kSource = R"(
kernel void k(global uint* out, global uint* total) {
  const uint at = get_global_id(0);
  uint x = at;
  for (uint i = 0; i < 100 + get_local_id(0); ++i) x = x * x + i;
  out[at] = x;
  if (x % 64 == 0) atomic_inc(total);
})";
  const std::string name = GENERATE(from_range(kFamilies));
  CAPTURE(name);
  const Outcome alone = run(name, kSource, 1);
  const Outcome parallel = run(name, kSource, 3);
  CHECK(!parallel.is_ordered);
  CHECK(!alone.used_other_threads);
  CHECK(parallel.used_other_threads);
  check_alike(alone, parallel);
}

TEST_CASE("Groups whose results depend on their order run on one host thread, however many exist") {
  constexpr const char* kSource = R"(
kernel void k(global uint* out, global uint* next) {
  const uint at = atomic_inc(next);
  for (uint i = 0; i < get_local_id(0) % 97; ++i) out[at] = out[at] * out[at] + get_global_id(0);
})";
  const std::string name = GENERATE(from_range(kFamilies));
  CAPTURE(name);
  const Outcome with_three = run(name, kSource, 3);
  CHECK(with_three.is_ordered);
  CHECK(!with_three.used_other_threads);
  check_alike(run(name, kSource, 1), with_three);
}

}  // namespace
}  // namespace clscope::tests
