#include "sim/timing/cu/instruction_cache.h"

namespace clscope::sim::timing {
namespace {

constexpr std::uint32_t kLineBytes = 64;
constexpr std::uint32_t kWays = 4;
// Device addresses that no buffer has. Each kernel has 4 GiB of them.
constexpr std::uint64_t kCodeBase = 1ULL << 62;

}  // namespace

InstructionCache::InstructionCache(const arch::Device& device, CacheHierarchy& caches)
    : caches_(caches),
      tags_(device.instruction_cache.size_kib * 1024ULL, kLineBytes, kWays),
      lines_in_flight_(device.instruction_cache.lines_in_flight) {}

PendingAccess InstructionCache::fetch(const Wave& wave, const TimedOp& op) {
  ActiveLaunch& launch = *wave.launch;
  const CodeRange& range = launch.code->fetches[op.operand];
  const std::uint32_t first = range.first / kLineBytes;
  const std::uint32_t end = (range.end + kLineBytes - 1) / kLineBytes;
  const auto address_of = [&](std::uint64_t line) {
    return kCodeBase + (launch.code->serial << 32) + line * kLineBytes;
  };
  MemoryTally& tally = launch.tally.memory[op.memory_index];
  RequestBatch batch{.issued = wave.time, .tally = tally, .sent = wave.time};
  const auto fill = [&](Cache::Line& line, std::uint32_t number) {
    ++tally.counters[Counter::instruction_cache_misses];
    return line.ready = caches_.read_code(batch, address_of(number), kLineBytes);
  };

  Tick start = wave.time;  // Of the code, had it to run without a gap.
  for (std::uint32_t line = first; line < end; ++line) {
    const Cache::Lookup found = tags_.touch(address_of(line));
    const Tick ready = found.hit ? found.line.ready : fill(found.line, line);
    if (!found.hit) {
      for (std::uint32_t ahead = line + 1; ahead < line + lines_in_flight_; ++ahead) {
        if (const Cache::Lookup next = tags_.touch(address_of(ahead)); !next.hit)
          fill(next.line, ahead);
      }
      batch.sent = ready;
    }
    const Tick before = range.length * (line - first) / (end - first);
    start = std::max(start + before, ready) - before;
  }
  return {start, launch.index_of(op)};
}

}  // namespace clscope::sim::timing
