#include "sim/timing/detail_recorder.h"

#include <bit>

#include "sim/timing/active_launch.h"
#include "sim/timing/cu/lds_banks.h"

namespace clscope::sim::timing {
namespace {

constexpr std::size_t kMostSpans = 4000;  // Which bounds the size of a report.

const char* kind_name(program::AccessKind kind) {
  using enum program::AccessKind;
  return kind == load ? "load" : kind == store ? "store" : "atomic";
}

}  // namespace

DetailRecorder::DetailRecorder(const arch::Device& device, const ActiveLaunch& launch)
    : accesses(device, launch), launch_(launch), processors_(device.group_processors()) {}

std::uint64_t DetailRecorder::cycle_of(Tick time) const { return (time - launch_.start) / kClock; }

void DetailRecorder::group_started(std::uint32_t processor, Tick now) {
  if (processors_[processor].groups++ == 0) processors_[processor].start = cycle_of(now);
}

void DetailRecorder::wave_ended(std::uint32_t processor, Tick time) {
  processors_[processor].end = cycle_of(time);
}

std::uint32_t DetailRecorder::trace_wave(std::uint32_t processor, std::uint32_t simd,
                                         std::uint64_t group) {
  if (processor != 0 || spans_.size() == kMostSpans) return program::kNone;
  waves_.push_back({simd, group});
  return waves_.size() - 1;
}

void DetailRecorder::add_span(std::uint32_t traced_wave, Tick from, Tick to, Cause cause,
                              program::SiteId site) {
  const std::uint64_t start = cycle_of(from);
  const std::uint64_t end = cycle_of(to);
  if (start == end || spans_.size() == kMostSpans) return;
  TracedWave& wave = waves_[traced_wave];
  if (wave.last_span != program::kNone && wave.last_cause == cause) {
    spans_[wave.last_span].end = end;
    return;
  }
  wave.last_span = spans_.size();
  wave.last_cause = cause;
  spans_.push_back({traced_wave, wave.simd, wave.group, start, end, std::string(name_of(cause)),
                    launch_.kernel().code.sites[site].line});
}

AccessSamples::AccessSamples(const arch::Device& device, const ActiveLaunch& launch)
    : device_(device),
      launch_(launch),
      dram_map_(device.memory, device.memory_channels()),
      entries_(launch.kernel().code.accesses.size()) {}

void AccessSamples::add(const TimedOp& op, const AccessRecord& access, std::uint32_t cost,
                        std::uint32_t ideal_cost, bool in_lds, const Rank& rank) {
  if (op.operand >= entries_.size() || !entries_[op.operand].gives_way_to(cost, rank)) return;
  entries_[op.operand].rank = rank;
  results::AccessSample& sample = entries_[op.operand].sample;
  sample = {.variable = launch_.name_of(access.object),
            .kind = kind_name(op.memory->kind),
            .in_lds = in_lds,
            .bytes = access.bytes,
            .line_bytes = device_.first_cache().line_bytes,
            .cost = cost,
            .ideal_cost = ideal_cost};
  sample = at_site(std::move(sample), launch_.kernel().code.sites, op.site);
  if (in_lds)
    sample.pass_lanes = LdsBanks{device_.lds.banks, device_.wave_size}.pass_lanes(access.bytes);
  for (std::uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint32_t lane = std::countr_zero(lanes);
    const std::uint64_t address = access.address(lane);
    const DramLocation at = dram_map_.locate(address);
    const auto lds_bank = static_cast<std::uint32_t>(address / 4 % device_.lds.banks);
    sample.lanes.push_back({lane, address, in_lds ? lds_bank : at.bank, in_lds ? 0 : at.channel});
  }
}

void AccessSamples::merge(const AccessSamples& other) {
  for (std::size_t access = 0; access < entries_.size(); ++access) {
    const Entry& offered = other.entries_[access];
    if (entries_[access].gives_way_to(offered.sample.cost, offered.rank))
      entries_[access] = offered;
  }
}

std::vector<results::AccessSample> AccessSamples::all() const {
  std::vector<results::AccessSample> samples;
  for (const Entry& entry : entries_) {
    if (entry.sample.cost > 0) samples.push_back(entry.sample);
  }
  return samples;
}

void DetailRecorder::copy_to(LaunchTiming& timing) const {
  timing.details->accesses = accesses.all();
  timing.details->waves = spans_;
  timing.compute_units = processors_;
}

}  // namespace clscope::sim::timing
