#include <malloc.h>

#include <catch2/catch.hpp>

#include "results/timeline/timeline_study.h"

namespace clscope::results {
namespace {

constexpr std::uint64_t kRoundTrip = 100;

// A host with one queue in order, on a card whose only cost is the round trip.
class Host {
 public:
  void launch(std::uint64_t ns) { add({.name = "k", .engine = "compute", .cycles = ns}, ns); }
  void write(std::uint64_t ns) {
    add({.name = "write", .bytes = ns, .direction = "to the device", .engine = "DMA 0"}, ns);
  }
  void wait() { now_ns_ = end_ns_; }
  void next_process() {
    ++process_;
    now_ns_ = end_ns_ = 0;
  }

  TimelineStudy study;

 private:
  void add(Command command, std::uint64_t ns) {
    command.id = ++commands_;
    command.queue = 0;
    command.process = process_;
    command.queued_ns = now_ns_;
    command.start_ns = std::max(end_ns_, now_ns_ + kRoundTrip);
    command.end_ns = end_ns_ = command.start_ns + ns;
    study.add(command, device_);
  }

  Device device_{.boost_mhz = 1000,
                 .sheet = DeviceSheet{.keys = {{"dispatch.round_trip_ns", double{kRoundTrip}}}}};
  std::uint64_t commands_ = 0;
  std::uint64_t process_ = 0;
  std::uint64_t now_ns_ = 0;
  std::uint64_t end_ns_ = 0;
};

TEST_CASE("Without waits, only the first command of each process pays the round trip") {
  Host host;
  for (int process = 0; process < 2; ++process) {
    for (int turn = 0; turn < 10; ++turn) {
      host.launch(40);
      host.wait();
    }
    host.next_process();
  }
  CHECK(host.study.time_split().kernel_ns == 800);
  CHECK(host.study.time_split().idle_ns == 2000);
  const std::vector<Finding> findings = host.study.findings();
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].speedup == 1400.0 / 500);
  CHECK(findings[0].cycles == Approx(1800).margin(1));
  CHECK_THAT(findings[0].message, Catch::Contains("`k` (18 times)"));
}

TEST_CASE("Buffers of one size that are written together are not repeats") {
  Host host;
  for (int buffer = 0; buffer < 8; ++buffer) host.write(1000);
  host.launch(500);
  CHECK(host.study.findings().empty());
  CHECK(host.study.time_split().transfer_ns == 8000);
}

TEST_CASE("A long timeline is studied whole, in bounded memory") {
  constexpr std::uint64_t kTurns = 50'000;
  Host host;
  const auto run = [&] {
    for (std::uint64_t turn = 0; turn < kTurns; ++turn) {
      host.write(300);
      host.launch(100);
      host.wait();
    }
    return mallinfo2().uordblks;
  };
  const std::size_t half_way = run();
  CHECK(run() <= half_way + 65536);
  CHECK(host.study.time_split().idle_ns == 2 * kTurns * kRoundTrip);
  const std::vector<Finding> findings = host.study.findings();
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].kind == "transfers");
  CHECK(findings[0].speedup == 500.0 / 200);
  CHECK(findings[1].speedup == 500.0 / 400);
}

}  // namespace
}  // namespace clscope::results
