// A launch's cycles must not depend on how many host threads execute its groups.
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

TEST_CASE("Executing groups ahead of the chip, on any number of threads, changes no count") {
  constexpr const char* kSource = R"(
kernel void k(global uint* out, global const uint* table) {
  local uint shared[192];
  uint own[32], x = get_global_id(0), i = get_local_id(0);
  for (uint j = 0; j < 32; ++j) own[j] = x * j;
  for (uint trip = 0; trip < 6 + get_group_id(0) % 5; ++trip) {
    for (uint j = 0; j < 1 + i / 8; ++j) x = x * 2654435761u + table[x >> 18] + own[x % 32];
    shared[i] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x += shared[(i * (trip + 1) + x % 2) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = x;
})";
  const std::string name = GENERATE(from_range(kFamilies));
  CAPTURE(name);
  const auto time_with = [&](unsigned threads, bool in_lock_step) {
    Card card(name, {"compute_units=2"});
    Outcome outcome{.out = std::vector<std::uint32_t>(192 * 48)};
    sim::Launch launch = card.compile(kSource).launch(outcome.out.size(), 192,
                                                      {buffer(outcome.out), card.words(1 << 14)});
    launch.host_threads = threads;
    program::Program copy = launch.program->program();
    copy.kernels.front().depends_on_group_order = in_lock_step;
    launch.program =
        std::make_shared<sim::LoadedProgram>(std::make_shared<program::Program>(copy), 1ULL << 40);
    outcome.timing = card.time(launch, {.sampling = false, .details = true});
    return outcome;
  };
  const Outcome expected = time_with(1, true);
  for (const unsigned threads : {1, 3}) {
    const Outcome ahead = time_with(threads, false);
    check_alike(expected, ahead);
    CHECK(std::ranges::equal(ahead.timing.traffic, expected.timing.traffic, [](auto& a, auto& b) {
      return std::tie(a.name, a.reads, a.writes, a.served) ==
             std::tie(b.name, b.reads, b.writes, b.served);
    }));
    CHECK(std::ranges::equal(
        ahead.timing.details->accesses, expected.timing.details->accesses, [](auto& a, auto& b) {
          return a.cost == b.cost && a.lanes.back().address == b.lanes.back().address;
        }));
  }
}

TEST_CASE(
    "Groups that race for what they branch on have the same cycles on any number of threads") {
  constexpr const char* kSource = R"(
kernel void k(global uint* seen, global uint* out) {
  uint x = get_global_id(0);
  for (int i = 0; i < 16; ++i) {
    x = x * 2654435761u + 1;
    if (seen[x >> 14] == 0) seen[x >> 14] = get_global_id(0);
  }
})";
  const auto time_with = [&](unsigned threads) {
    Card card("rx5700xt", {"compute_units=2"});
    Outcome outcome{.out = std::vector<std::uint32_t>(1 << 18)};
    sim::Launch launch =
        card.compile(kSource).launch(1 << 15, 64, {buffer(outcome.out), card.words(1)});
    launch.host_threads = threads;
    outcome.timing = card.time(launch);
    return outcome;
  };
  check_alike(time_with(1), time_with(3));
}

TEST_CASE("Waves draw from a counter in local memory in the order in which the card runs them") {
  Card card("rx5700xt");
  std::vector<std::uint32_t> out(64);
  card.time(R"(
kernel void k(global uint* out, int trips) {
  local uint next;
  uint x = get_local_id(0);
  if (x == 0) next = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x < 32) for (int i = 0; i < trips; ++i) x = x * x + 3;
  out[get_local_id(0)] = atomic_add(&next, 1 + (x == 77777));
})",
            64, 64, {buffer(out), value(20)});
  CHECK(out[0] >= 32);
  CHECK(out[32] < 32);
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
