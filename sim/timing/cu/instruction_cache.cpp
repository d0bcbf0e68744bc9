#include "sim/timing/cu/instruction_cache.h"

namespace clscope::sim::timing {
namespace {

constexpr std::uint32_t kLineBytes = 64;
constexpr std::uint32_t kWays = 4;
// Device addresses that no buffer has. Each kernel has 4 GiB of them.
constexpr std::uint64_t kCodeBase = 1ULL << 62;

}  // namespace

InstructionCache::InstructionCache(const arch::Device& device, CacheHierarchy& caches,
                                   std::uint32_t first_cu)
    : caches_(caches),
      tags_(device.instruction_cache.size_kib * 1024ULL, kLineBytes, kWays),
      lines_in_flight_(device.instruction_cache.lines_in_flight),
      first_cu_(first_cu) {}

PendingAccess InstructionCache::fetch(const Wave& wave, const TimedOp& op) {
  ActiveLaunch& launch = *wave.launch;
  const TimedKernel& code = *launch.code;
  if (code.serial != settled_kernel_) {
    settled_kernel_ = code.serial;
    is_settled_.assign(code.fetches.size(), 0);
  }
  const CodeRange& range = code.fetches[op.operand];
  const std::uint64_t base = kCodeBase + (code.serial << 32);
  const std::uint32_t first = range.first / kLineBytes;
  const std::uint32_t end = (range.end + kLineBytes - 1) / kLineBytes;
  const std::uint32_t code_lines = (code.code_bytes + kLineBytes - 1) / kLineBytes;

  MemoryTally of_code;     // The counters of a launch's traffic are for its data alone.
  Tick start = wave.time;  // Of the code, had it to run without a gap.
  Tick asked = wave.time;
  for (std::uint32_t line = first; line < end; ++line) {
    const Cache::Lookup found = tags_.touch(base + std::uint64_t{line} * kLineBytes);
    if (!found.hit) {
      RequestBatch batch{.cu = first_cu_, .issued = wave.time, .tally = of_code, .sent = asked};
      const auto fill = [&](Cache::Line& filled, std::uint32_t number) {
        filled.ready =
            caches_.read_code(batch, base + std::uint64_t{number} * kLineBytes, kLineBytes);
        ++launch.tally.memory[op.memory_index].counters[Counter::instruction_cache_misses];
      };
      fill(found.line, line);
      for (std::uint32_t ahead = line + 1; ahead < std::min(line + lines_in_flight_, code_lines);
           ++ahead) {
        const Cache::Lookup next = tags_.touch(base + std::uint64_t{ahead} * kLineBytes);
        if (!next.hit) fill(next.line, ahead);
      }
      asked = found.line.ready;
    }
    const Tick before = range.length * (line - first) / (end - first);
    start = std::max(start + before, found.line.ready) - before;
  }
  const bool fits = code.code_bytes <= tags_.bytes();
  is_settled_[op.operand] = fits && start == wave.time && asked == wave.time ? 1 : 0;
  return {start, launch.index_of(op)};
}

}  // namespace clscope::sim::timing
