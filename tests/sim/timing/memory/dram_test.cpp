#include <catch2/catch.hpp>

#include "sim/timing/memory/dram_address_map.h"
#include "sim/timing/memory/dram_channel.h"

namespace clscope::sim::timing {
namespace {

constexpr DramTimings kTimings{
    .burst = 10, .row_cycle = 100, .activation = 30, .turnaround = 4, .write_batch = 80};

// When the access is done, and whether it had to open its row.
using Result = std::pair<Tick, bool>;
constexpr bool kRowMiss = true;
constexpr bool kRowHit = false;

struct Channel {
  Result read(Tick now, std::uint32_t bank, std::uint64_t row, std::uint32_t bursts = 1) {
    const DramChannel::Outcome outcome = dram.access(now, bank, row, bursts, false);
    return {outcome.done, outcome.row_miss};
  }
  Tick write(Tick now, std::uint32_t bursts) { return dram.access(now, 0, 0, bursts, true).done; }

  DramChannel dram{kTimings, {.banks = 4, .queue_bursts = 64}};
};

TEST_CASE("Reads of an open row follow each other at the rate of the bus") {
  Channel channel;
  CHECK(channel.read(0, 0, 7) == Result{10, kRowMiss});
  CHECK(channel.read(0, 0, 7, 2) == Result{30, kRowHit});    // 10 + 2 bursts.
  CHECK(channel.read(1000, 0, 7) == Result{1010, kRowHit});  // The row has stayed open.
}

TEST_CASE("The rows of one bank open a row cycle apart") {
  Channel channel;
  CHECK(channel.read(0, 0, 0) == Result{10, kRowMiss});
  CHECK(channel.read(0, 0, 1) == Result{110, kRowMiss});  // It opens at 100, and then a burst.
  CHECK(channel.read(0, 0, 2) == Result{210, kRowMiss});
}

TEST_CASE("The rows of different banks open an activation interval apart") {
  Channel channel;
  CHECK(channel.read(0, 0, 0) == Result{10, kRowMiss});
  CHECK(channel.read(0, 1, 0) == Result{40, kRowMiss});  // It opens at 30, and then a burst.
  CHECK(channel.read(0, 2, 0) == Result{70, kRowMiss});
  CHECK(channel.read(80, 0, 0) == Result{90, kRowHit});  // Each bank keeps its own row.
}

TEST_CASE("A row serves the requests that come before its cycle is over") {
  Channel channel;
  channel.read(0, 0, 0);  // Row 0 has the bank from 0 to 100,
  channel.read(0, 0, 1);  // and row 1 from 100 to 200.
  CHECK(channel.read(99, 0, 0) == Result{109, kRowHit});
  CHECK(channel.read(100, 0, 0) == Result{210, kRowMiss});  // It opens again at 200.
}

TEST_CASE("A request that waits for its bank holds up those that find the queue full") {
  const unsigned places = GENERATE(2, 64);
  Channel channel{{kTimings, {.banks = 4, .queue_bursts = places}}};
  channel.read(0, 0, 0);
  CHECK(channel.read(0, 0, 1).first == 110);
  CHECK(channel.read(0, 1, 0).first == 70);  // The third opening is two intervals after the first.
  // With two places, this one cannot enter until the second has left.
  CHECK(channel.read(0, 1, 0) == Result{places == 2 ? 120 : 70, kRowHit});
}

TEST_CASE("One bank group gives half of the bus's rate, and two give all of it") {
  const unsigned other_bank = GENERATE(1, 2);  // Banks 0 and 2 share a group.
  Channel channel{{{.burst = 10}, {.banks = 4, .bank_groups = 2, .queue_bursts = 64}}};
  Tick done = 0;
  for (unsigned i = 0; i < 8; ++i) done = channel.read(0, i % 2 * other_bank, 0).first;
  CHECK(done == (other_bank == 1 ? 80 : 150));
}

TEST_CASE("Refresh stops the whole channel, or one bank at a time") {
  DramTimings timings{.burst = 10, .refresh_interval = 1000, .refresh = 100};
  Channel all{{timings, {.banks = 4, .queue_bursts = 64}}};
  all.read(0, 0, 0);
  CHECK(all.read(990, 0, 0) == Result{1000, kRowHit});
  CHECK(all.read(1000, 0, 0) == Result{1110, kRowMiss});
  CHECK(all.read(50020, 3, 0).first == 50110);  // After a long rest, it still keeps its times.

  timings.refreshes_by_bank = true;
  Channel by_bank{{timings, {.banks = 4, .queue_bursts = 64}}};
  CHECK(by_bank.read(250, 1, 0).first == 260);  // Bank 0 has the first quarter of the interval.
  CHECK(by_bank.read(250, 0, 0).first == 360);
}

TEST_CASE("Writes pay for turning the bus round only among reads") {
  Channel channel;
  CHECK(channel.write(0, 2) == 20);
  CHECK(channel.read(0, 0, 0).first == 30);  // Writes are among reads until 30 + 80.
  CHECK(channel.write(40, 2) == 68);         // 40 + 2 x (10 + 4).
  CHECK(channel.write(110, 2) == 130);
}

TEST_CASE("A read waits for a copy that occupies the bus") {
  Channel channel;
  channel.dram.occupy(100, 500);
  CHECK(channel.read(200, 0, 0).first == 610);
}

TEST_CASE("Addresses go to the channels, then to the banks, then along the rows") {
  const DramAddressMap map({.interleave_bytes = 256, .banks = 4, .row_bytes = 1024}, 8);
  const auto locate = [&](std::uint64_t address) {
    const DramLocation at = map.locate(address);
    return std::array<std::uint64_t, 3>{at.channel, at.bank, at.row};
  };
  using At = std::array<std::uint64_t, 3>;
  CHECK(locate(255) == At{0, 0, 0});
  CHECK(locate(256) == At{1, 0, 0});
  CHECK(locate(4660) == At{2, 2, 0});  // Chunk 18 = 2 x 8 + 2.
  // A row of every bank of every channel holds 8 x 4 x 1024 bytes.
  CHECK(locate(32767) == At{7, 3, 0});
  CHECK(locate(32768) == At{0, 0, 1});
}

TEST_CASE("Tahiti's twelve channels each get two of every 24 chunks") {
  // Quadrant q has channels 3q to 3q + 2. The second round of pairs goes to the middle ones.
  const Interleave interleave({.interleave_bytes = 256}, 12);
  std::vector<std::uint32_t> channels(24);
  for (std::uint64_t chunk = 0; chunk < 24; ++chunk)
    channels[chunk] = interleave.target_of(256 * chunk).index;
  CHECK(channels == std::vector<std::uint32_t>{0, 2, 3,  5,  6, 8, 9, 11, 1, 1, 4, 4,
                                               7, 7, 10, 10, 0, 2, 3, 5,  6, 8, 9, 11});
}

TEST_CASE("Hashing spreads a stride that would otherwise meet one channel") {
  const auto channels_met = [](bool is_hashed) {
    const Interleave interleave({.interleave_bytes = 256, .hashed_channels = is_hashed}, 8);
    unsigned met = 0;
    for (std::uint64_t i = 0; i < 256; ++i) met |= 1U << interleave.target_of(2048 * i).index;
    return std::popcount(met);
  };
  CHECK(channels_met(false) == 1);
  CHECK(channels_met(true) == 8);
}

}  // namespace
}  // namespace clscope::sim::timing
