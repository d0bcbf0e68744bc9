#include "sim/timing/sampling/cache_warming.h"

namespace clscope::sim::timing {
namespace {

// Allows for the lines at a buffer's ends, which hold other data too.
constexpr double kPartialLinesBytes = 1024;

}  // namespace

CacheWarming::Fills CacheWarming::fills_so_far() const {
  Fills bytes(launch_.kernel().objects.size() + 1);
  for (const MemoryTally& tally : launch_.tally.memory) {
    auto& of_object = bytes[std::min<std::size_t>(tally.object, bytes.size() - 1)];
    for (unsigned i = 0; i < kChipCaches; ++i) of_object[i] += tally.filled_bytes[i];
  }
  return bytes;
}

// A cache is warm once it has been filled one and a half times. Before that it is still warming up
// if its misses, carried on at their present rate, would bring in more of a buffer than there is:
// such a rate must fall.
bool CacheWarming::measure(std::uint64_t started) {
  const Fills so_far = fills_so_far();
  bool is_warm = !measured_.empty();  // A rate takes two measurements.
  measured_.resize(so_far.size());
  forecast_ = so_far;
  const double periods_left =
      1.0 * (launch_.execution.group_count() - started) / (started - measured_at_);
  for (unsigned i = 0; i < kChipCaches && caches_.chip_cache(i) != nullptr; ++i) {
    double filled = 0;
    double forecast = 0;
    double impossible = 0;
    for (std::uint32_t object = 0; object < so_far.size(); ++object) {
      double& bytes = forecast_[object][i];
      bytes += (so_far[object][i] - measured_[object][i]) * periods_left;
      filled += so_far[object][i];
      forecast += bytes;
      if (const auto range = launch_.range_of(object))
        impossible += std::max(0.0, bytes - 1.15 * range->bytes - kPartialLinesBytes);
    }
    is_warm &= filled >= 1.5 * caches_.chip_cache(i)->bytes() || impossible <= 0.05 * forecast;
  }
  measured_ = so_far;
  measured_at_ = started;
  return is_warm;
}

std::optional<AddressRange> CacheWarming::streamed_range(std::uint32_t object,
                                                         unsigned cache) const {
  const auto range = launch_.range_of(object);
  return range && forecast_[object][cache] >= range->bytes / 2.0 ? range : std::nullopt;
}

void CacheWarming::prepare_for_sample() {
  for (unsigned i = 0; i < kChipCaches && caches_.chip_cache(i) != nullptr; ++i) {
    Cache& cache = *caches_.chip_cache(i);
    double forecast = 0;
    for (const auto& bytes : forecast_) forecast += bytes[i];
    if (forecast > 2.0 * cache.bytes()) cache.age(cache.bytes());
    if (forecast <= cache.bytes()) continue;
    for (std::uint32_t object = 0; object < forecast_.size(); ++object) {
      const auto range = streamed_range(object, i);
      const auto reached = static_cast<std::uint64_t>(measured_[object][i]);
      if (range && reached < range->bytes)
        cache.invalidate({range->first + reached, range->bytes - reached});
    }
  }
}

void CacheWarming::leave_as_after_whole_launch() {
  for (unsigned i = 0; i < kChipCaches && caches_.chip_cache(i) != nullptr; ++i) {
    Cache& cache = *caches_.chip_cache(i);
    std::vector<AddressRange> streamed;
    double bytes = 0;
    for (std::uint32_t object = 0; object < forecast_.size(); ++object) {
      if (const auto range = streamed_range(object, i)) {
        streamed.push_back(*range);
        bytes += range->bytes;
      }
    }
    for (const AddressRange range : streamed) {
      const auto kept =
          static_cast<std::uint64_t>(range.bytes * std::min(1.0, cache.bytes() / bytes));
      for (std::uint64_t at = range.bytes - kept; at < range.bytes; at += cache.line_bytes())
        cache.touch(range.first + at);
    }
  }
}

}  // namespace clscope::sim::timing
