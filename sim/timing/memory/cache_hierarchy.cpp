#include "sim/timing/memory/cache_hierarchy.h"

#include <utility>

#include "sim/timing/memory/host_link.h"

namespace clscope::sim::timing {
namespace {

constexpr unsigned kManyRequests = 2;
constexpr unsigned kDeepest = 2;  // For fetch_line(). Only a first cache has the depth 0.

}  // namespace

CacheHierarchy::CacheHierarchy(const arch::Device& device, VideoMemory& video_memory)
    : device_(device), video_memory_(video_memory), tlb_(device) {
  using enum Counter;
  infinity_cache_ =
      add_cache(device.infinity_cache, Level::infinity_cache, Component::infinity_cache,
                infinity_cache_hits, infinity_cache_misses, nullptr);
  l2_ = add_cache(device.l2, Level::l2, Component::l2, l2_hits, l2_misses, infinity_cache_);
  const bool has_l0 = device.l0.size_kib > 0;
  Node* second = l2_;  // What the first cache and the scalar cache miss into.
  Node* scalar = nullptr;
  for (std::uint32_t cu = 0; cu < device.compute_units; ++cu) {
    if (has_l0 && device.l1.size_kib > 0 && cu % device.l1.shared_by_cus == 0) {
      second = add_cache(device.l1, Level::l1, Component::l1, l1_hits, l1_misses, l2_);
      second->passes_pending_reads = device.rules().memory.l1_passes_pending_reads;
    }
    if (cu % device.scalar_cache.shared_by_cus == 0) {
      scalar = add_cache(device.scalar_cache, Level::scalar_cache, Component::scalar_cache,
                         scalar_cache_hits, scalar_cache_misses, second);
    }
    Node* first =
        has_l0 ? add_cache(device.l0, Level::l0, Component::load_store, l0_hits, l0_misses, second)
               : add_cache(device.l1, Level::l1, Component::load_store, l1_hits, l1_misses, second);
    ports_.push_back({first, scalar, Mshrs(device.load_store.misses_in_flight)});
  }
  latency_before_l2_ = ports_[0].first_cache->latency + (second != l2_ ? second->latency : 0);
}

// Gives `next` when the card lacks this level.
CacheHierarchy::Node* CacheHierarchy::add_cache(const arch::Cache& cache, Level level,
                                                Component component, Counter hits, Counter misses,
                                                Node* next) {
  if (cache.size_kib == 0) return next;
  return &caches_.emplace_back(Node{Cache(cache.size_kib * 1024ULL, cache.line_bytes, cache.ways),
                                    level, component, hits, misses, clocks(cache.latency_clocks),
                                    1.0 * kClock / cache.bytes_per_clock,
                                    Interleave(device_.memory, cache.slices),
                                    std::vector<Server>(cache.slices), cache.slices > 1, next});
}

Cache::Lookup CacheHierarchy::touch_infinity_cache(std::uint64_t address) {
  return infinity_cache_->tags.touch(address);
}

// Looks a line up. L2 and the Infinity Cache also count what sampling needs to know of them.
[[gnu::always_inline]] inline Cache::Lookup CacheHierarchy::touch(Node& cache,
                                                                  std::uint64_t address,
                                                                  MemoryTally& tally) {
  const Cache::Lookup found =
      &cache == infinity_cache_ ? touch_infinity_cache(address) : cache.tags.touch<false>(address);
  if (cache.level < Level::l2 || (found.hit && found.line.last_launch == launch_number_))
    return found;
  if (found.hit || &cache == infinity_cache_) {
    found.line.last_launch = launch_number_;
    found.line.written_sectors = 0;
  } else {
    // Setting a field alone would read the line, which the host may not have yet.
    found.line = {.last_launch = launch_number_};
  }
  const unsigned index = &cache == l2_ ? kL2 : kInfinityCache;
  tally.met_bytes[index] += cache.tags.line_bytes();
  if (!found.hit) tally.filled_bytes[index] += cache.tags.line_bytes();
  return found;
}

[[gnu::always_inline]] inline CacheHierarchy::Reply CacheHierarchy::read_video_memory(
    RequestBatch& batch, std::uint64_t address, std::uint32_t bytes, Progress so_far) {
  const Tick served = std::max(
      so_far.served, video_memory_.access(batch.issued, address, bytes, false, batch.tally));
  batch.served = std::max(batch.served, served);
  return {served + so_far.latency + video_memory_.latency(), Level::vram};
}

// Reads bytes that lie within one line of the cache.
template <unsigned Depth>
[[gnu::always_inline]] inline CacheHierarchy::Reply CacheHierarchy::fetch_line(
    Node& cache, RequestBatch& batch, std::uint64_t address, std::uint32_t bytes, Progress so_far) {
  constexpr bool kIsFirstCache = Depth == 0;
  if constexpr (kIsFirstCache) {
    batch.tally.passed[cache.level] += bytes;
    so_far.latency += cache.latency;
  } else {
    so_far = pass_through(cache, batch, address, bytes, so_far);
    if (&cache == l2_) so_far.latency += tlb_.translate(address);
  }
  const auto [line, is_present, victim] =
      kIsFirstCache ? cache.tags.touch<false>(address) : touch(cache, address, batch.tally);
  const bool hit = is_present && !(!kIsFirstCache && cache.passes_pending_reads &&
                                   line.ready > so_far.served + so_far.latency);
  ++batch.tally.counters[hit ? cache.hits : cache.misses];
  if (hit) {
    batch.served = std::max(batch.served, so_far.served);
    return {std::max(so_far.served + so_far.latency, line.ready), cache.level};
  }
  const std::uint32_t line_bytes = cache.tags.line_bytes();
  Tick* mshr_free = kIsFirstCache ? &ports_[batch.cu].mshrs.allocate() : nullptr;
  if (kIsFirstCache) so_far.served = std::max(so_far.served, *mshr_free);
  const std::uint64_t start = address & ~std::uint64_t{line_bytes - 1};
  const Reply reply = [&]() __attribute__((always_inline)) -> Reply {
    if (!kIsFirstCache && batch.host_link != nullptr && &cache == l2_)
      return {batch.host_link->fill(batch, line_bytes, so_far.served), Level::host_memory};
    if (cache.next == nullptr) return read_video_memory(batch, start, line_bytes, so_far);
    if constexpr (Depth < kDeepest) {
      if (cache.next->tags.line_bytes() >= line_bytes)
        return fetch_line<Depth + 1>(*cache.next, batch, start, line_bytes, so_far);
    }
    return fetch(cache.next, batch, start, line_bytes, so_far);
  }();
  if (kIsFirstCache) *mshr_free = reply.done - so_far.latency;
  if (!is_present) line.ready = reply.done;
  if (victim != Cache::kNoVictim)
    video_memory_.write_back(batch.issued, victim, address, line_bytes, batch.tally);
  return reply;
}

// Reads any bytes through a cache.
CacheHierarchy::Reply CacheHierarchy::fetch(Node* cache, RequestBatch& batch, std::uint64_t address,
                                            std::uint32_t bytes, Progress so_far) {
  const std::uint32_t line_bytes = cache->tags.line_bytes();
  Reply latest{0, cache->level};
  while (bytes > 0) {
    const std::uint32_t taken =
        std::min<std::uint32_t>(bytes, line_bytes - (address & (line_bytes - 1)));
    const Reply reply = fetch_line<kDeepest>(*cache, batch, address, taken, so_far);
    latest = {std::max(latest.done, reply.done), std::max(latest.level, reply.level)};
    address += taken;
    bytes -= taken;
  }
  return latest;
}

void CacheHierarchy::read(RequestBatch& __restrict batch, TraceReader requests, unsigned count,
                          std::uint64_t shift, bool starts_at_l2) {
  Node& first = *ports_[batch.cu].first_cache;
  const std::uint32_t bytes = first.tags.line_bytes();
  // The tags of L2 are too many for the host's own nearest caches.
  const bool is_likely_to_reach_l2 =
      batch.tally.passed[Level::l2] * 4 >= batch.tally.passed[first.level];
  if (is_likely_to_reach_l2) {
    TraceReader each = requests;
    for (unsigned i = 0; i < count; ++i)
      l2_->tags.prefetch_set(each.take<Request>().address + shift);
    each = requests;
    for (unsigned i = 0; i < count && count >= kManyRequests; ++i)
      l2_->tags.prefetch_line(each.take<Request>().address + shift);
  }
  Tick done = 0;
  for (; count > 0; --count) {
    const auto request = requests.take<Request>();
    const std::uint64_t address = request.address + shift;
    const Reply reply = starts_at_l2
                            ? fetch(l2_, batch, address, bytes, {batch.sent, latency_before_l2_})
                            : fetch_line<0>(first, batch, address, bytes, {batch.sent, 0});
    batch.tally.served[reply.level] += request.bytes;
    done = std::max(done, reply.done);
  }
  batch.add_request(batch.sent, done);
}

void CacheHierarchy::read_scalar(RequestBatch& batch, std::uint64_t address, std::uint32_t bytes) {
  const Reply reply = fetch(ports_[batch.cu].scalar_cache, batch, address, bytes, {batch.sent, 0});
  batch.tally.served[reply.level] += bytes;
  batch.add_request(batch.sent, reply.done);
}

Tick CacheHierarchy::read_code(RequestBatch& batch, std::uint64_t address, std::uint32_t bytes) {
  const Progress so_far =
      pass_through(*l2_, batch, address, bytes, {batch.sent, ports_[0].scalar_cache->latency});
  return so_far.served + so_far.latency;
}

// Passes written sectors of a line of L2 on, and gives the time at which that has been served.
//
// L2 merges a launch's writes, and must have passed them all on when the launch ends. So each burst
// is paid for once in a launch, when it is first written.
Tick CacheHierarchy::write_back(RequestBatch& batch, Cache::Line& line, std::uint64_t address,
                                unsigned sectors) {
  const std::uint32_t line_bytes = l2_->tags.line_bytes();
  const std::uint32_t offset = address & (line_bytes - 1);
  sectors <<= offset / kSectorBytes;
  // A line that is written all at once goes as one access, and any other a burst at a time.
  const bool is_whole_line =
      line.written_sectors == 0 && sectors + 1 == 1U << line_bytes / kSectorBytes &&
      (infinity_cache_ == nullptr || infinity_cache_->tags.line_bytes() >= line_bytes);
  const std::uint32_t bytes =
      is_whole_line ? line_bytes : std::min(device_.memory.burst_bytes, line_bytes);
  Tick served = 0;
  for (std::uint32_t at = 0; at < line_bytes; at += bytes) {
    const unsigned covered = ((1U << bytes / kSectorBytes) - 1) << at / kSectorBytes;
    if ((sectors & covered) == 0 || (line.written_sectors & covered) != 0) continue;
    line.written_sectors |= covered;
    const std::uint64_t start = address - offset + at;
    served =
        std::max(served, infinity_cache_ != nullptr
                             ? write_infinity_cache(batch, start, bytes)
                             : video_memory_.access(batch.issued, start, bytes, true, batch.tally));
  }
  return served;
}

// A line stays dirty until another takes its place. In a sample that may be a stand-in for a line
// of the groups that were left out, which is taken to be dirty if the one in its place becomes so.
Tick CacheHierarchy::write_infinity_cache(RequestBatch& batch, std::uint64_t address,
                                          std::uint32_t bytes) {
  Cache& tags = infinity_cache_->tags;
  const Tick served = pass_through(*infinity_cache_, batch, address, bytes, {}).served;
  auto [line, hit, victim] = touch(*infinity_cache_, address, batch.tally);
  if (line.replaced_stand_in && !line.is_dirty) victim = address + tags.bytes();
  line.is_dirty = true;
  if (victim == Cache::kNoVictim) return served;
  return std::max(served, video_memory_.write_back(batch.issued, victim, address, tags.line_bytes(),
                                                   batch.tally));
}

void CacheHierarchy::write(RequestBatch& batch, const Request& request,
                           std::uint32_t segment_bytes) {
  // A slice takes a segment of over 64 bytes in two halves, and leaves out an untouched half.
  const unsigned half_sectors = segment_bytes / kSectorBytes / 2;
  const bool is_in_one_half =
      request.sectors >> half_sectors == 0 || request.sectors % (1U << half_sectors) == 0;
  const std::uint32_t bytes =
      is_in_one_half && segment_bytes > 64 ? segment_bytes / 2 : segment_bytes;
  const Progress so_far = pass_through(*l2_, batch, request.address, bytes * request.copies,
                                       {batch.sent, latency_before_l2_});
  Cache::Line& line = touch(*l2_, request.address, batch.tally).line;
  const Tick served =
      std::max(so_far.served, write_back(batch, line, request.address, request.sectors));
  batch.add_request(served, served + so_far.latency);
}

void CacheHierarchy::read_and_write(RequestBatch& batch, const Request& request, Tick served) {
  const Reply reply = fetch(l2_, batch, request.address, atomic_segment_bytes(device_),
                            {std::max(served, batch.sent), latency_before_l2_});
  const Tick written =
      write_back(batch, l2_->tags.touch(request.address).line, request.address, request.sectors);
  batch.add_request(written, std::max(written, reply.done));
}

void CacheHierarchy::start_launch() {
  launch_number_ = launch_number_ % Cache::Line::kLastLaunch + 1;
  for (Node& cache : caches_) {
    if (cache.level == Level::scalar_cache) cache.tags.invalidate(kConstants);
  }
}

void CacheHierarchy::invalidate_incoherent(AddressRange range) {
  const bool is_l2_stale = device_.rules().memory.writes_bypass_l2;
  for (Node& cache : caches_) {
    if (cache.level < Level::l2 || (&cache == l2_ && is_l2_stale)) cache.tags.invalidate(range);
  }
}

void CacheHierarchy::invalidate_all(AddressRange range) {
  for (Node& cache : caches_) cache.tags.invalidate(range);
}

void CacheHierarchy::flood_small_caches(std::uint64_t bytes) {
  LevelBytes capacity;
  for (const Node& cache : caches_) capacity[cache.level] += cache.tags.bytes();
  for (Node& cache : caches_) {
    if ((cache.level == Level::l0 || cache.level == Level::l1) && bytes >= capacity[cache.level])
      cache.tags.invalidate({0, kConstants.first});
  }
}

Cache* CacheHierarchy::chip_cache(unsigned index) {
  Node* cache = index == kL2 ? l2_ : infinity_cache_;
  return cache != nullptr ? &cache->tags : nullptr;
}

}  // namespace clscope::sim::timing
