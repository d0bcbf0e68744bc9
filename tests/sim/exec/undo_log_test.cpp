#include "sim/exec/memory/undo_log.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>
#include <span>

using namespace clscope::sim;

namespace {

// A few of the log's pages, and a part of one.
constexpr std::size_t kBytes = 70001;

struct Memory {
  Memory() {
    for (std::byte& each : bytes) each = static_cast<std::byte>(random());
  }
  BufferBinding part(std::size_t first, std::size_t size) { return {bytes.data() + first, size}; }
  void write(UndoLog& log, std::size_t first, std::size_t count) {
    log.save(reinterpret_cast<std::uint64_t>(bytes.data() + first), count);
    for (std::byte& each : std::span(bytes).subspan(first, count)) each = ~each;
  }
  void scribble(UndoLog& log) {
    for (int round = 0; round < 4; ++round) {
      const std::size_t first = random() % kBytes;
      write(log, first, std::min(kBytes - first, 1 + random() % (2UL << random() % 16)));
    }
  }

  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): a test repeats.
  std::vector<std::byte> bytes = std::vector<std::byte>(kBytes);
};

}  // namespace

TEST_CASE("an undo log brings back the memory as it was when last restored or forgotten") {
  Memory memory;
  // They overlap, as sub-buffers may.
  BufferBinding front = memory.part(0, 40000);
  front.in_host_memory = GENERATE(false, true);
  Launch launch;
  launch.arguments = {memory.part(30000, kBytes - 30000), front};
  UndoLog log;
  log.cover(launch);
  for (int round = 0; round < 20; ++round) {
    const std::vector<std::byte> before = memory.bytes;
    memory.scribble(log);
    CHECK(std::ranges::equal(memory.bytes, before, {},
                             [&](const std::byte& each) { return *log.original(&each); }));
    const std::vector<std::byte> expected = round % 3 == 0 ? memory.bytes : before;
    round % 3 == 0 ? log.forget() : log.restore();
    CHECK((memory.bytes == expected));
  }
}

TEST_CASE("an outer undo log keeps what an inner one forgets") {
  Memory memory;
  BufferBinding all = memory.part(0, kBytes);
  all.in_host_memory = GENERATE(false, true);
  const std::vector<std::byte> before = memory.bytes;
  UndoLog outer;
  UndoLog inner(&outer);
  outer.cover({}, {all});
  for (int round = 0; round < 3; ++round) {
    inner.cover({}, {all});
    memory.scribble(inner);
  }
  REQUIRE((memory.bytes != before));
  outer.restore();
  CHECK((memory.bytes == before));
}

TEST_CASE(
    "an undo log leaves the host's writes to fine-grain memory, and memory it does not cover") {
  Memory memory;
  BufferBinding shared = memory.part(0, 100);
  shared.in_host_memory = true;
  std::vector<std::byte> expected = memory.bytes;
  UndoLog log;
  log.cover({}, {shared});
  memory.write(log, 10, 4);
  expected[14] = memory.bytes[14] = ~memory.bytes[14];
  memory.write(log, 100, 1);
  expected[100] = memory.bytes[100];
  log.restore();
  CHECK((memory.bytes == expected));
}
