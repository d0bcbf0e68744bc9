#include "sim/timing/sampling/estimate_cache.h"

#include <boost/container_hash/hash.hpp>
#include <string_view>
#include <utility>

#include "sim/timing/tally.h"

namespace clscope::sim::timing {
namespace {

constexpr std::size_t kMostTimings = 256;  // All are then forgotten.

std::size_t hash_of_buffer(const BufferBinding& buffer) {
  return boost::hash_value(
      std::tuple(buffer.device_address, buffer.size, buffer.pointer_offset, buffer.in_host_memory));
}

// A buffer counts by where it is, and not by what it holds.
std::size_t hash_of_argument(const Argument& argument) {
  if (const auto* bytes = std::get_if<ValueBytes>(&argument)) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(bytes->data()), bytes->size()});
  }
  if (const auto* buffer = std::get_if<BufferBinding>(&argument)) return hash_of_buffer(*buffer);
  if (const auto* local = std::get_if<LocalBytes>(&argument)) return local->size;
  if (const auto* image = std::get_if<ImageBinding>(&argument)) {
    return boost::hash_value(std::tuple(hash_of_buffer(image->memory), image->channel_order,
                                        image->channel_type, image->width, image->height));
  }
  const auto& sampler = std::get<SamplerBinding>(argument);
  return boost::hash_value(std::tuple(sampler.normalized, sampler.addressing, sampler.filter));
}

}  // namespace

std::size_t EstimateCache::hash_of(std::uint64_t kernel, const Launch& launch,
                                   const TimingOptions& options) {
  std::size_t hash = boost::hash_value(std::tuple(kernel, launch.global_size, launch.group_size,
                                                  launch.global_offset, options.sampling,
                                                  options.estimate && options.details));
  for (const Argument& argument : launch.arguments)
    boost::hash_combine(hash, hash_of_argument(argument));
  return hash;
}

EstimateCache::EstimateCache(const arch::Device& device)
    : cache_bytes_((device.l2.size_kib + device.infinity_cache.size_kib) * 1024ULL) {}

void EstimateCache::note_transfer(const Transfer& transfer) {
  if (transfer.kind != TransferKind::to_host)
    boost::hash_combine(history_, std::pair(transfer.device_address, transfer.bytes));
}

EstimateCache::Key EstimateCache::note_launch(std::size_t hash, bool was_queued) {
  const std::size_t alone = boost::hash_value(std::pair(hash, was_queued));
  return {alone, boost::hash_value(std::pair(alone, std::exchange(history_, hash)))};
}

const LaunchTiming* EstimateCache::find(const Key& key) const {
  for (const std::size_t hash : {key.with_history, key.alone}) {
    if (const auto found = timings_.find(hash); found != timings_.end()) return &found->second;
  }
  return nullptr;
}

void EstimateCache::store(const Key& key, const LaunchTiming& timing) {
  if (timings_.size() == kMostTimings) timings_.clear();
  timings_.try_emplace(depends_on_caches(timing) ? key.with_history : key.alone, timing);
}

// What the caches held before does not matter to a launch that streams far more than they hold, or
// that keeps the ALUs busy throughout.
bool EstimateCache::depends_on_caches(const LaunchTiming& timing) const {
  const bool is_alu_bound = timing.units.value_of(describe(Component::vector_alu).name) > 0.97;
  return !is_alu_bound && timing.counters[Counter::vram_read_bytes] < 8 * cache_bytes_;
}

}  // namespace clscope::sim::timing
