#include <catch2/catch.hpp>
#include <numeric>

#include "tests/kernels/compiled.h"

using namespace clscope;
using namespace clscope::tests;

TEST_CASE("lanes leave nested loops at different times") {
  const Compiled compiled(R"(
    kernel void k(global uint* out) {
      uint i = get_global_id(0), sum = 0;
      for (uint n = i + 1; n != 1; n = n & 1 ? 3 * n + 1 : n / 2) {
        for (uint j = 0; j < n % 5; ++j) {
          if ((n + j) % 7 == 0) break;
          if (j == 1) continue;
          sum += n ^ j;
        }
        if (sum > 20000) { out[i] = n; return; }
      }
      out[i] = sum;
    })",
                          GENERATE(from_range(kFamilies)), GENERATE("", "-cl-opt-disable"));
  const auto expected = [](unsigned i) {
    unsigned sum = 0;
    for (unsigned n = i + 1; n != 1; n = (n & 1) != 0 ? 3 * n + 1 : n / 2) {
      for (unsigned j = 0; j < n % 5 && (n + j) % 7 != 0; ++j) sum += j == 1 ? 0 : n ^ j;
      if (sum > 20000) return n;
    }
    return sum;
  };
  std::vector<unsigned> out(1000);
  REQUIRE(compiled.run(1000, 100, {buffer(out)}).errors.empty());
  for (unsigned i = 0; i < out.size(); ++i) REQUIRE(out[i] == expected(i));
}

TEST_CASE("barriers in a loop and under a uniform condition") {
  const Compiled compiled(R"(
    kernel void k(global const int* in, global int* out, local int* sums, int wanted) {
      int i = get_local_id(0);
      sums[i] = in[get_global_id(0)];
      if (wanted) {
        for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          if (i < step) sums[i] += sums[i + step];
        }
      }
      if (i == 0) out[get_group_id(0)] = sums[0];
    })",
                          GENERATE(from_range(kFamilies)));
  std::vector<int> in(2048);
  std::iota(in.begin(), in.end(), 0);
  std::vector<int> out(8);
  REQUIRE(compiled.run(2048, 256, {buffer(in), buffer(out), sim::LocalBytes{1024}, value(1)})
              .errors.empty());
  for (int group = 0; group < 8; ++group) CHECK(out[group] == 256 * 256 * group + 255 * 128);
}

TEST_CASE("ids in three dimensions, with an offset") {
  const Compiled compiled(R"(
    kernel void k(global ulong* out) {
      size_t at = 0, id = 0;
      for (int d = get_work_dim() - 1; d >= 0; --d) {
        at = at * get_global_size(d) + get_group_id(d) * get_local_size(d) + get_local_id(d);
        id = id * 1000 + get_global_id(d);
      }
      out[at] = id;
    })",
                          GENERATE(from_range(kFamilies)));
  std::vector<std::uint64_t> out(10 * 6 * 14);
  sim::Launch launch = compiled.launch(0, 0, {buffer(out)});
  launch.dimensions = 3;
  launch.global_size = {10, 6, 14};
  launch.group_size = {5, 3, 7};
  launch.global_offset = {100, 200, 300};
  REQUIRE(run(launch).errors.empty());
  for (unsigned at = 0; at < out.size(); ++at)
    REQUIRE(out[at] == (300 + at / 60) * 1000000 + (200 + at / 10 % 6) * 1000 + 100 + at % 10);
}

TEST_CASE("division by zero and overflow do not stop the host") {
  const Compiled compiled(R"(
    kernel void k(global long* x, int zero, int minus_one) {
      long a = x[get_global_id(0)];
      x[get_global_id(0)] = 7 + zero * (a / zero + a % zero + a / minus_one + (int)(a >> 32) / minus_one + (int)a / zero);
    })",
                          GENERATE(from_range(kFamilies)));
  std::vector<std::int64_t> x(64, std::numeric_limits<std::int64_t>::min());
  compiled.run(64, 64, {buffer(x), value(0), value(-1)});
  CHECK(x == std::vector<std::int64_t>(64, 7));
}

TEST_CASE("subnormal floats are flushed where the card flushes them, and doubles never are") {
  const auto [card, options, is_flushed] = GENERATE(table<std::string, std::string, bool>(
      {{"Radeon HD 5870", "-DT=float", true},
       {"Radeon HD 7970", "-DT=float", true},
       {"Radeon RX 5700 XT", "-DT=float", false},
       {"Radeon RX 5700 XT", "-DT=float -cl-denorms-are-zero", true},
       {"Radeon HD 7970", "-DT=double", false}}));
  CAPTURE(card, options);
  const Compiled compiled(R"(
    kernel void k(global int* x, float half_of_one) {
      const T least = sizeof(T) == 4 ? FLT_MIN : DBL_MIN;
      x[get_global_id(0)] = least * x[get_global_id(0)] * half_of_one == 0;
      x[64] = least * half_of_one == 0;
    })",
                          card, options);
  std::vector<int> x(65, 1);
  compiled.run(64, 64, {buffer(x), value(0.5F)});
  CHECK(x == std::vector<int>(65, is_flushed ? 1 : 0));
  const volatile float least = std::numeric_limits<float>::min();
  CHECK(least / 2 > 0);
}

namespace {

const char* const kAllGroupsMeet = R"(
  kernel void k(volatile global int* arrived) {
    if (get_local_id(0) == 0) {
      atomic_inc(arrived);
      while (*arrived < get_num_groups(0)) {}
    }
  })";

// Steps every wave in turn, which is enough for a kernel without barriers.
void step_all(sim::Execution& execution, std::uint64_t groups,
              const std::function<void(const sim::BlockVisit&)>& listener) {
  std::vector<std::unique_ptr<sim::GroupRun>> running;
  running.reserve(groups);
  for (std::uint64_t group = 0; group < groups; ++group)
    running.push_back(execution.start_group(group));
  std::vector<std::pair<sim::GroupRun*, unsigned>> waves;
  for (const auto& group : running) {
    for (unsigned wave = 0; wave < group->wave_count(); ++wave)
      waves.emplace_back(group.get(), wave);
  }
  while (!waves.empty() && !execution.abandoned()) {
    std::erase_if(waves, [&](const auto& wave) {
      const sim::BlockVisit& visit = wave.first->step(wave.second);
      listener(visit);
      return visit.next == program::kNone;
    });
  }
}

}  // namespace

TEST_CASE("groups may wait for each other only if all are resident") {
  const Compiled compiled(kAllGroupsMeet, GENERATE(from_range(kFamilies)));
  const bool is_stepped = GENERATE(false, true);
  const std::uint64_t resident = GENERATE(12, 11);
  std::vector<int> arrived(1);
  const sim::Launch launch = compiled.launch(12 * 64, 64, {buffer(arrived)});
  sim::Execution execution(launch);
  if (is_stepped) {
    step_all(execution, resident, [](const sim::BlockVisit&) {});
  } else {
    execution.run({.resident_groups = resident});
  }
  const sim::ExecutionResult result = execution.finish();
  CHECK(arrived[0] == static_cast<int>(resident));
  CHECK(result.completed == (resident == 12));
  REQUIRE(result.errors.size() == 12 - resident);
  for (const sim::KernelError& error : result.errors) {
    CHECK(error.kind == sim::ErrorKind::deadlock);
    CHECK(error.line == 5);
    CHECK_THAT(error.message, Catch::Contains("holds 11") && Catch::Contains("1 more"));
  }
}

TEST_CASE("a stop ends an endless kernel and names its line") {
  const Compiled compiled(R"(
    kernel void k(global uint* x) {
      for (uint i = 0; x[1] != 1; ++i) x[i & x[2]] += 2;
    })",
                          "Radeon HD 7970");
  std::vector<unsigned> x(3);
  const std::atomic<bool> stop = true;
  sim::Launch launch = compiled.launch(64, 64, {buffer(x)});
  launch.stop = &stop;
  const sim::ExecutionResult result = run(launch);
  CHECK_FALSE(result.completed);
  REQUIRE(result.errors.size() == 1);
  CHECK(result.errors[0].kind == sim::ErrorKind::stopped);
  CHECK(result.errors[0].line == 3);
}

TEST_CASE(
    "a listener sees each lane's device address, and stepping counts blocks as running does") {
  const Compiled compiled(
      "kernel void k(global int* x) { int i = get_global_id(0); if (i % 3) x[i * i % 101] = 1; }",
      GENERATE(from_range(kFamilies)));
  std::vector<int> x(101);
  const sim::Launch launch = compiled.launch(96, 96, {buffer(x)});
  sim::Execution execution(launch);
  std::vector<std::uint64_t> seen;
  step_all(execution, 1, [&](const sim::BlockVisit& visit) {
    for (const sim::AccessRecord& access : visit.accesses) {
      for (unsigned lane = 0; lane < 64; ++lane) {
        if ((access.lanes >> lane & 1) != 0) seen.push_back(access.address(lane));
      }
    }
  });
  std::vector<std::uint64_t> expected;
  for (unsigned i = 0; i < 96; ++i) {
    if (i % 3 != 0)
      expected.push_back(std::get<sim::BufferBinding>(launch.arguments[0]).device_address +
                         4 * (i * i % 101));
  }
  CHECK(seen == expected);
  const std::vector<sim::BlockCount> stepped = execution.finish().blocks;
  const std::vector<sim::BlockCount> fast = run(launch).blocks;
  for (std::size_t block = 0; block < fast.size(); ++block) {
    CHECK(stepped[block].waves == fast[block].waves);
    CHECK(stepped[block].lanes == fast[block].lanes);
  }
}
