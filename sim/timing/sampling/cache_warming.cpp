#include "sim/timing/sampling/cache_warming.h"

#include <utility>

namespace clscope::sim::timing {
namespace {

// Allows for the lines at a buffer's ends, which hold other data too.
constexpr double kPartialLinesBytes = 1024;

}  // namespace

std::size_t CacheWarming::entry_of(const MemoryTally& tally) const {
  return tally.is_scratch ? entries() - 1 : std::min<std::size_t>(tally.object, entries() - 2);
}

std::optional<AddressRange> CacheWarming::range_of(std::size_t entry) const {
  if (entry + 1 < entries()) return launch_.range_of(entry);
  const program::Kernel& kernel = launch_.kernel();
  const arch::Occupancy& occupancy = launch_.occupancy;
  return AddressRange{kScratch.first, std::uint64_t{kernel.resources.scratch_bytes} *
                                          device_.wave_size * occupancy.resident_groups *
                                          occupancy.waves_per_group};
}

// Each new wave takes over the scratch of an old one. A small buffer counts once its lines have
// been used several times over.
bool CacheWarming::is_in_constant_use(std::size_t entry, unsigned index) const {
  const auto range = range_of(entry);
  const std::uint64_t capacity = caches_.chip_cache(index)->bytes();
  if (entry + 1 == entries()) return range && range->bytes != 0 && range->bytes <= capacity;
  double passed = 0;
  for (const MemoryTally& tally : launch_.tally.memory) {
    if (entry_of(tally) == entry)
      passed += tally.passed[index == kL2 ? Level::l2 : Level::infinity_cache];
  }
  return range && range->bytes <= capacity / 2 && passed > 4 * met_.measured[entry][index];
}

CacheWarming::Bytes CacheWarming::so_far(const Flow& flow) const {
  Bytes bytes(entries());
  for (const MemoryTally& tally : launch_.tally.memory) {
    auto& of_object = bytes[entry_of(tally)];
    for (unsigned i = 0; i < kChipCaches; ++i) of_object[i] += (tally.*flow.count)[i];
  }
  return bytes;
}

void CacheWarming::update_rates(std::uint64_t started) {
  const std::size_t objects = entries();
  for (Bytes* each : {&filled_.measured, &filled_.rates, &met_.measured, &met_.rates, &skipped_})
    each->resize(objects);
  // A rate over far less than a round would depend on where in their code the groups are.
  if (started - measured_at_ <= launch_.occupancy.resident_groups / 2) return;
  for (Flow* flow : {&filled_, &met_}) {
    const Bytes before = std::exchange(flow->measured, so_far(*flow));
    for (std::size_t object = 0; object < objects; ++object) {
      for (unsigned i = 0; i < kChipCaches; ++i)
        flow->rates[object][i] =
            (flow->measured[object][i] - before[object][i]) / (started - measured_at_);
    }
  }
  measured_at_ = started;
}

// A cache is warm once it has been filled one and a half times. Before that it is still warming up
// if its misses, carried on at their present rate, would bring in more of a buffer than there is:
// such a rate must fall, if the cache can hold those buffers.
CacheWarming::State CacheWarming::measure(std::uint64_t started) {
  // The rate of the first measurement includes the start, when groups have not yet asked for much.
  State state = measured_at_ == 0 ? State::warming : State::warm;
  update_rates(started);
  for (unsigned i = 0; i < kChipCaches && caches_.chip_cache(i) != nullptr; ++i) {
    double filled = 0;
    double forecast = 0;
    double impossible = 0;
    double reused = 0;
    for (std::uint32_t object = 0; object < skipped_.size(); ++object) {
      const double bytes = filled_.measured[object][i] +
                           filled_.rates[object][i] * (launch_.execution.group_count() - started);
      filled += filled_.measured[object][i];
      forecast += bytes;
      const auto range = range_of(object);
      if (const double excess = range ? bytes - 1.15 * range->bytes - kPartialLinesBytes : 0;
          range && excess > 0) {
        impossible += excess;
        reused += range->bytes;
      }
    }
    const double capacity = caches_.chip_cache(i)->bytes();
    if (filled >= 1.5 * capacity || impossible <= 0.05 * forecast) continue;
    state = std::max(state, reused <= 1.25 * capacity ? State::will_hold_data : State::warming);
  }
  return state;
}

void CacheWarming::skip(std::uint64_t groups, std::uint64_t started) {
  if (groups == 0) return;
  update_rates(started);
  double all_buffers = 0;
  for (std::uint32_t object = 0; object < skipped_.size(); ++object)
    all_buffers += range_of(object).value_or(AddressRange{}).bytes;
  for (unsigned i = 0; i < kChipCaches && caches_.chip_cache(i) != nullptr; ++i) {
    double bytes = 0;
    double filled = 0;
    std::vector<AddressRange> spared;
    for (std::size_t object = 0; object < skipped_.size(); ++object) {
      skipped_[object][i] += met_.rates[object][i] * groups;
      filled += filled_.measured[object][i];
      if (!is_in_constant_use(object, i)) {
        bytes += filled_.rates[object][i] * groups;
      } else {
        spared.push_back(launch_.range_of(object).value_or(kScratch));
      }
    }
    Cache& cache = *caches_.chip_cache(i);
    // Buffers that fit in the cache together never push each other out.
    if (all_buffers <= cache.bytes()) bytes = std::min(bytes, all_buffers - filled - aged_[i]);
    if (bytes <= 0) continue;
    cache.age(bytes, std::move(spared));
    aged_[i] += bytes;
  }
}

// A buffer is streamed if the launch has used at least half of it. They are gone
// through side by side, as a kernel would.
void CacheWarming::leave_streamed_buffers(unsigned index) {
  struct Stream {
    AddressRange range;
    bool is_written;
  };
  Cache& cache = *caches_.chip_cache(index);
  const Bytes met = so_far(met_);
  std::vector<Stream> streams;
  double bytes = 0;
  for (std::uint32_t object = 0; object < met.size(); ++object) {
    const auto range = launch_.range_of(object);
    if (!range || met[object][index] + skipped_[object][index] < range->bytes / 2.0) continue;
    const bool is_written = std::ranges::any_of(launch_.code->ops, [&](const TimedOp& op) {
      return op.memory != nullptr && op.memory->kind != program::AccessKind::load &&
             launch_.tally.memory[op.memory_index].object == object;
    });
    streams.push_back({*range, is_written});
    bytes += range->bytes;
  }
  cache.drop_stand_ins();
  constexpr unsigned kSlices = 256;
  for (unsigned slice = 0; slice < kSlices; ++slice) {
    for (const auto& [range, is_written] : streams) {
      const double kept = range.bytes * std::min(1.0, cache.bytes() / bytes);
      const auto start_of = [&](unsigned number) {
        return range.first + range.bytes -
               static_cast<std::uint64_t>(kept * (kSlices - number) / kSlices);
      };
      for (std::uint64_t at = start_of(slice); at < start_of(slice + 1); at += cache.line_bytes())
        cache.touch(at).line.is_dirty |= is_written && index == kInfinityCache;
    }
  }
}

void CacheWarming::leave_as_after_whole_launch(std::uint64_t groups) {
  skip(groups, launch_.tally.groups);
  for (unsigned i = 0; i < kChipCaches && caches_.chip_cache(i) != nullptr; ++i)
    leave_streamed_buffers(i);
}

}  // namespace clscope::sim::timing
