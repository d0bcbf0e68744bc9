#include "results/run_builder.h"

#include <catch2/catch.hpp>

namespace clscope::results {
namespace {

// Starts a process that has one card, one source, and these kernels.
void describe(RunBuilder& builder, const Strings& kernels) {
  builder.add(Device{.product = "card"});
  builder.add(Source{.text = "source"});
  for (const std::string& name : kernels) {
    builder.add(
        Kernel{.kernel = name, .variables = {{.name = "p", .points_to = "vram", .object = 0}}});
  }
}

Launch launch_of(std::uint64_t kernel, std::uint64_t cycles, bool first_of_its_size = true) {
  return {.timing = Timing{.cycles = cycles, .time_ns = 2.0 * cycles},
          .kernel_index = kernel,
          .first_of_its_size = first_of_its_size};
}

TEST_CASE("Two processes that number their kernels differently share one list") {
  RunBuilder builder;
  describe(builder, {"a", "b"});
  builder.add(launch_of(1, 10));
  builder.next_process();
  describe(builder, {"b"});
  builder.add(launch_of(0, 30));
  CHECK_THROWS_WITH(builder.add(launch_of(1, 5)), Catch::Contains("damaged"));
  const Run run = builder.finish();
  CHECK(run.devices.size() == 1);
  CHECK(run.kernels.size() == 2);
  REQUIRE(run.summary.size() == 1);
  CHECK(run.summary[0].launches == 2);
  CHECK(run.summary[0].example.kernel_index == 1);
  CHECK(run.cycles == 40);
}

TEST_CASE("The summary ranks kernels, and shows a launch that has details") {
  RunBuilder builder;
  describe(builder, {"short", "long"});
  builder.add(launch_of(0, 5));
  builder.add(launch_of(1, 10));
  builder.add(launch_of(1, 20));
  builder.add(launch_of(1, 40, false));
  const Run run = builder.finish();
  REQUIRE(run.summary.size() == 2);
  const KernelSummary& longest = run.summary[0];
  CHECK(std::array{longest.time_ns, longest.shortest_ns, longest.longest_ns} ==
        std::array{140.0, 20.0, 80.0});
  CHECK(longest.example.timing->cycles == 20);
  CHECK(run.time_ns == 150);
}

TEST_CASE("A launch's variables point to where its own buffers are") {
  RunBuilder builder;
  describe(builder, {"k"});
  Launch launch = launch_of(0, 1);
  launch.buffers = {{.object = 0, .home = "host-memory"}};
  launch.timing->traffic = {{.name = "spills", .reads = 9}, {.reads = 64, .object = 0}};
  builder.add(launch);
  const Run run = builder.finish();
  const Variable& variable = run.summary.at(0).example.variables.at(0);
  CHECK(variable.points_to == "host-memory");
  CHECK(variable.traffic.value().reads == 64);
  CHECK(run.kernels[0].variables[0].points_to == "vram");
}

TEST_CASE("Errors at one place fold, and a long timeline is cut but counted") {
  RunBuilder builder;
  describe(builder, {});
  for (const std::uint32_t line : {3, 4, 3})
    builder.add(Error{.kind = "race", .line = line, .count = 2});
  for (std::uint64_t end = 1; end <= 2500; ++end) {
    builder.add(Command{.end_ns = end, .bytes = 4, .direction = "to the host"});
  }
  const Run run = builder.finish();
  REQUIRE(run.errors.size() == 2);
  CHECK(run.errors[0].count == 4);
  CHECK(run.timeline.size() == 2000);
  CHECK(run.command_count == 2500);
  CHECK(run.end_ns == 2500);
  CHECK(run.transferred_bytes.value_of("to the host") == 10000);
}

}  // namespace
}  // namespace clscope::results
