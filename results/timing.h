// The records of what timing found out about one launch. When the launch was sampled, every count
// is extended to the whole launch.
#pragma once

#include "results/counters.h"
#include "results/stack.h"

namespace clscope::results {

// clang-format off
CLSCOPE_RECORD(LevelUse,
  (std::uint64_t, bytes, "That passed through this level."),
  (std::uint64_t, hits, "0 if it is not a cache."),
  (std::uint64_t, misses, "0 if it is not a cache."))

// The launch's cycles are shared out in proportion to the time that waves spent. A wait for memory
// is charged to the access that it waits for.
CLSCOPE_RECORD(LineCycles,
  (std::uint32_t, line, "In the kernel's own file, so that of the call for a header's code. 0 holds the launch's fixed cost."),
  (std::uint64_t, cycles, "Its share of the launch's."),
  (Named<std::uint64_t>, causes, "Those cycles by [cause](#causes)."),
  (std::uint64_t, wave_instructions, "Its instructions, counted for each wave."),
  (double, active_lanes, "The mean share of a wave's lanes that were active."),
  (std::optional<Stack>, stack, "Its file and line, then each call that it was inlined through."))

CLSCOPE_RECORD(FunctionCycles,
  (std::string, function, "Its name."),
  (std::string, file, "Of its declaration."),
  (std::uint32_t, line, "Of its declaration, in that file."),
  (std::uint64_t, cycles, "Those of all its calls, with the functions that it calls."),
  (std::uint64_t, own_cycles, "Those of its own lines."))

CLSCOPE_RECORD(Traffic,
  (std::string, name, "Of the buffer or array."),
  (std::uint64_t, reads, "Counted for each lane."),
  (std::uint64_t, writes, "Counted for each lane."),
  (std::uint64_t, atomics, "Counted for each lane."),
  (std::uint64_t, read_bytes, "That lanes asked for."),
  (std::uint64_t, written_bytes, "That lanes stored."),
  (Named<std::uint64_t>, served, "The bytes read, by the level of memory that had them."),
  (std::optional<std::uint32_t>, object, "As in a variable. Spills and unknown pointers have none."))

CLSCOPE_RECORD(Finding,
  (std::string, kind,
   "`bank-conflicts`, `poor-coalescing`, `channel-conflicts`, `spills`, `scratch`, `divergence`, "
   "`low-occupancy`, `small-launch`, `t-unit-pressure`, `low-packing`, `complete-path`, "
   "`contended-atomics`, `host-memory`, `few-loads-in-flight`, `dependent-chain`, "
   "`64-bit-arithmetic`, `slow-division`, `slow-function`, `poor-tail`, `unroll-refused`, "
   "`large-groups`, `cache-misses`, `repeated-reads`, `uncached-reads`, `filtering-by-hand` or `tree-reduction`. "
   "For a whole run, `launch-gaps` or `transfers`."),
  (std::uint32_t, line, "0 if it concerns the whole launch."),
  (std::string, variable, "The one concerned, if any."),
  (std::uint64_t, cycles, "What it costs: the cycles that its trial saved, or else an estimate."),
  (std::string, message, "What happens."),
  (std::string, cure, "What would help."),
  (std::optional<Stack>, stack, "As in a line. Of several calls that share the finding, the costliest."),
  (std::optional<double>, speedup, "The time over that of a [trial](advice.md) without the cause. Absent if it was not tried."))

CLSCOPE_ROW(InstructionCycles,
  (std::uint32_t, position, "In the kernel's `code`."),
  (std::uint64_t, executions, "Counted for each wave."),
  (std::uint64_t, cycles, "Its share of the launch's."),
  (std::string, main_cause, "The largest [cause](#causes) of those."))

CLSCOPE_ROW(LaneAddress,
  (std::uint32_t, lane, "In the wave."),
  (std::uint64_t, address, "An offset in LDS, or a device address."),
  (std::uint32_t, bank, "Of LDS, or of the memory channel."),
  (std::uint32_t, channel, "Of video memory."))

CLSCOPE_RECORD(AccessSample,
  (std::uint32_t, line, "Of the source."),
  (std::string, variable, "What is accessed."),
  (std::string, kind, "`load`, `store` or `atomic`."),
  (bool, in_lds, "Otherwise it goes to video or host memory."),
  (std::uint32_t, bytes, "For each lane."),
  (std::uint32_t, line_bytes, "The line size of the first cache."),
  (std::uint32_t, cost, "In LDS clocks, or in memory requests."),
  (std::uint32_t, ideal_cost, "What the best pattern of addresses would cost."),
  (std::vector<LaneAddress>, lanes, "The active ones."),
  (std::optional<Stack>, stack, "As in a line."),
  (std::optional<std::uint32_t>, pass_lanes,
   "In LDS, how many neighbouring lanes are served together. Only lanes of one pass can conflict."))

CLSCOPE_RECORD(PathUse,
  (std::string, from, "`registers`, one of `levels`, or on TeraScale `fast-path` or `complete-path`."),
  (std::string, to, "The next of those on the way to memory."),
  (std::uint64_t, bytes, "That moved between them, either way."))

CLSCOPE_ROW(WaveSpan,
  (std::uint32_t, wave, "In the order in which waves arrived on the CU."),
  (std::uint32_t, simd, "The one that holds it."),
  (std::uint64_t, group, "Its work-group."),
  (std::uint64_t, start, "In cycles since the launch began."),
  (std::uint64_t, end, "In cycles since the launch began."),
  (std::string, cause, "What it was doing or waiting for: a [cause](#causes)."),
  (std::uint32_t, line, "Of the source."))

CLSCOPE_RECORD(Details,
  (std::vector<InstructionCycles>, instructions, "Cycles by instruction."),
  (std::vector<AccessSample>, accesses, "For each access, the costliest wave that was seen."),
  (std::vector<WaveSpan>, waves, "The first few thousand intervals of the first CU's waves."),
  (std::optional<std::vector<PathUse>>, paths, "The ways that data took. Those into a level sum to its `bytes`."))

CLSCOPE_RECORD(Timing,
  (std::uint64_t, cycles, "Of the engine clock."),
  (double, time_ns, "The device's time alone."),
  (std::optional<std::vector<double>>, time_range_ns,
   "Two numbers, between which four in five measured times of this kind lie: see "
   "[accuracy.md](accuracy.md#the-range). It is wider for an uncertain sample or an untested card."),
  (std::optional<bool>, unsure, "The groups that were timed may not stand for the others to within 10%."),
  (std::uint64_t, wave_instructions, "Instructions, counted for each wave."),
  (double, simulated_fraction, "The share of the groups that were timed in detail.", 1),
  (bool, reused, "It took the timing of an earlier, equal launch: see [timing.md](timing.md#repeated-launches)."),
  (std::string, bound_by,
   "One of `units`, or `launch`, `memory-latency`, `alu-latency`, `lds-latency` or `barrier`."),
  (std::string, bound_reason, "The same as a sentence."),
  (double, mean_waves_per_cu, "The waves that were resident, on average."),
  (double, flops, "Floating-point operations."),
  (Named<std::uint64_t>, counters, "The [counters](#counters)."),
  (Named<std::uint64_t>, causes, "Cycles by [cause](#causes). They sum to `cycles`."),
  (Named<double>, units, "Each hardware unit's use, as a share of its peak."),
  (Named<LevelUse>, levels, "The use of each level of memory."),
  (std::vector<LineCycles>, lines, "By rising line, one for each `stack`. They sum to `cycles`."),
  (std::optional<std::vector<FunctionCycles>>, functions, "The costliest first, if the kernel calls any."),
  (std::vector<Traffic>, traffic, "For each buffer and array that was accessed."),
  (std::vector<Finding>, findings, "What slows it down, by falling `speedup`, or else by cost."),
  (std::optional<Strings>, inconsistencies,
   "What the model's checks of itself found wrong. It should be empty."),
  (std::optional<Details>, details, "In the first launches of each size."))
// clang-format on

}  // namespace clscope::results
