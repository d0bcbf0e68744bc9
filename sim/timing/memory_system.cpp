#include "sim/timing/memory_system.h"

#include <utility>

namespace clscope::sim::timing {
namespace {

constexpr std::uint32_t kPageBytes = 64 * 1024;
constexpr std::uint32_t kTranslationWays = 8;
constexpr std::uint64_t kConstantsAddress = 1ULL << 61;
constexpr std::uint64_t kConstantsBytes = 1ULL << 32;

Counter misses_of(Counter hits) { return static_cast<Counter>(static_cast<int>(hits) + 1); }

}  // namespace

MemorySystem::MemorySystem(const arch::Device& device)
    : device_(device),
      ports_(device.compute_units),
      atomic_units_(device.l2.slices),
      paths_(device.memory_channels()),
      translations_(device.memory.translation_reach_kib * 1024ULL, kPageBytes, kTranslationWays),
      video_memory_(device),
      memory_latency_(nanoseconds(device, device.memory.latency_ns)),
      translation_latency_(nanoseconds(device, device.memory.translation_miss_ns)) {
  infinity_cache_ = add_stage(device.infinity_cache, Level::infinity_cache, Part::infinity_cache,
                              Counter::infinity_cache_hits, nullptr);
  l2_ = add_stage(device.l2, Level::l2, Part::l2, Counter::l2_hits, infinity_cache_);
  const bool has_l0 = device.l0.size_kib > 0;
  Stage* shared = l2_;
  Stage* scalar = nullptr;
  for (std::uint32_t cu = 0; cu < device.compute_units; ++cu) {
    if (has_l0 && cu % device.l1.shared_by_cus == 0) {
      shared = add_stage(device.l1, Level::l1, Part::l1, Counter::l1_hits, l2_);
    }
    if (cu % device.scalar_cache.shared_by_cus == 0) {
      scalar = add_stage(device.scalar_cache, Level::scalar_cache, Part::scalar_cache,
                         Counter::scalar_cache_hits, shared);
    }
    Stage* first = add_stage(device.first_cache(), has_l0 ? Level::l0 : Level::l1, Part::load_store,
                             has_l0 ? Counter::l0_hits : Counter::l1_hits, shared);
    first->slices.clear();
    ports_[cu] = {first, scalar, std::vector<Tick>(device.load_store.misses_in_flight)};
  }
  near_latency_ = ports_[0].vector->latency + (shared != l2_ ? shared->latency : 0);
}

MemorySystem::Stage* MemorySystem::add_stage(const arch::Cache& cache, Level level, Part part,
                                             Counter hits, Stage* next) {
  if (cache.size_kib == 0) return next;
  return &stages_.emplace_back(
      Stage{Cache(cache.size_kib * 1024ULL, cache.line_bytes, cache.ways), level, part, hits,
            clocks(cache.latency_clocks), 1.0 * kClock / cache.bytes_per_clock,
            Interleave(device_.memory, cache.slices), std::vector<Server>(cache.slices), next});
}

void MemorySystem::finish(Trip& trip, Tick through, Tick done) {
  trip.through = std::max(trip.through, through);
  trip.done = std::max(trip.done, done);
}

Tick& MemorySystem::next_miss(const Trip& trip) {
  Port& port = ports_[trip.cu];
  if (++port.next_miss == port.misses.size()) port.next_miss = 0;
  return port.misses[port.next_miss];
}

Tick MemorySystem::translate(std::uint64_t address) {
  return translation_latency_ == 0 || translations_.touch(address).hit ? 0 : translation_latency_;
}

MemorySystem::Progress MemorySystem::enter(Stage& stage, Trip& trip, std::uint64_t address,
                                           std::uint32_t bytes, Progress so_far) {
  trip.tally.passed[stage.level] += bytes;
  so_far.latency += stage.latency;
  if (stage.slices.empty()) return so_far;
  const auto service = static_cast<Tick>(bytes * stage.ticks_per_byte);
  Server& slice =
      stage.slices[stage.slices.size() == 1 ? 0 : stage.interleave.place_of(address).index];
  trip.tally.busy[stage.part] += service;
  so_far.through = std::max(so_far.through, slice.take(trip.issued, service));
  return so_far;
}

MemorySystem::Reply MemorySystem::fetch_line(Stage& stage, Trip& trip, std::uint64_t address,
                                             std::uint32_t bytes, Progress so_far) {
  so_far = enter(stage, trip, address, bytes, so_far);
  if (&stage == l2_) so_far.latency += translate(address);
  const auto [line, hit, evicted] = stage.cache.touch(address);
  ++trip.tally.counters[hit ? stage.hits : misses_of(stage.hits)];
  if (hit) {
    trip.through = std::max(trip.through, so_far.through);
    return {std::max(so_far.through + so_far.latency, line.ready), stage.level};
  }
  const std::uint32_t line_bytes = stage.cache.line_bytes();
  if (&stage == l2_ || &stage == infinity_cache_)
    trip.tally.filled_bytes[&stage == l2_ ? 0 : 1] += line_bytes;
  Tick* place = stage.slices.empty() ? &next_miss(trip) : nullptr;
  if (place != nullptr) so_far.through = std::max(so_far.through, *place);
  const Reply reply =
      fetch(stage.next, trip, address & ~std::uint64_t{line_bytes - 1}, line_bytes, so_far);
  if (place != nullptr) *place = reply.done - so_far.latency;
  line.ready = reply.done;
  return reply;
}

MemorySystem::Reply MemorySystem::fetch(Stage* stage, Trip& trip, std::uint64_t address,
                                        std::uint32_t bytes, Progress so_far) {
  if (stage == nullptr) {
    const Tick through = std::max(
        so_far.through, video_memory_.move(trip.issued, address, bytes, false, trip.tally));
    trip.through = std::max(trip.through, through);
    return {through + so_far.latency + memory_latency_, Level::vram};
  }
  const std::uint32_t line_bytes = stage->cache.line_bytes();
  Reply latest{0, stage->level};
  while (bytes > 0) {
    const std::uint32_t taken =
        std::min<std::uint32_t>(bytes, line_bytes - (address & (line_bytes - 1)));
    const Reply reply = fetch_line(*stage, trip, address, taken, so_far);
    latest = {std::max(latest.done, reply.done), std::max(latest.level, reply.level)};
    address += taken;
    bytes -= taken;
  }
  return latest;
}

void MemorySystem::read(Trip& trip, const Request& request, bool bypasses_near_caches) {
  Stage& first = *ports_[trip.cu].vector;
  const std::uint32_t bytes = first.cache.line_bytes();
  const Reply reply = bypasses_near_caches
                          ? fetch(l2_, trip, request.address, bytes, {trip.sent, near_latency_})
                          : fetch_line(first, trip, request.address, bytes, {trip.sent, 0});
  trip.tally.served[reply.level] += request.bytes;
  finish(trip, trip.sent, reply.done);
}

void MemorySystem::read_scalar(Trip& trip, std::uint64_t address, std::uint32_t bytes) {
  const Reply reply = fetch(ports_[trip.cu].scalar, trip, address, bytes, {trip.sent, 0});
  trip.tally.served[reply.level] += bytes;
  finish(trip, trip.sent, reply.done);
}

void MemorySystem::read_constants(Trip& trip, std::uint64_t offset, std::uint32_t bytes) {
  Stage& stage = *ports_[trip.cu].scalar;
  const Progress so_far = enter(stage, trip, offset, bytes, {trip.sent, 0});
  const auto [line, hit, evicted] = stage.cache.touch(kConstantsAddress + offset);
  ++trip.tally.counters[hit ? stage.hits : misses_of(stage.hits)];
  if (!hit) line.ready = so_far.through + so_far.latency + l2_->latency;
  finish(trip, so_far.through, std::max(so_far.through + so_far.latency, line.ready));
}

// L2 merges a launch's writes, and must have passed them on when it ends: so each burst is paid for
// when it is first written. The Infinity Cache keeps what it gets, and pays when it has to evict.
Tick MemorySystem::write_back(Trip& trip, Cache::Line& line, std::uint64_t address,
                              unsigned sectors) {
  if (std::exchange(line.written_in, launch_number_) != launch_number_) line.written = 0;
  const std::uint32_t line_bytes = l2_->cache.line_bytes();

  const std::uint32_t offset = address & (line_bytes - 1);
  sectors <<= offset / kSectorBytes;
  // A whole line goes in one piece.
  const bool is_whole =
      line.written == 0 && sectors + 1 == 1U << line_bytes / kSectorBytes &&
      (infinity_cache_ == nullptr || infinity_cache_->cache.line_bytes() >= line_bytes);
  const std::uint32_t burst =
      is_whole ? line_bytes : std::min(device_.memory.burst_bytes, line_bytes);
  Tick through = 0;
  for (std::uint32_t at = 0; at < line_bytes; at += burst) {
    const unsigned bits = ((1U << burst / kSectorBytes) - 1) << at / kSectorBytes;
    if ((sectors & bits) == 0 || (line.written & bits) != 0) continue;
    line.written |= bits;
    const std::uint64_t start = address - offset + at;
    if (infinity_cache_ != nullptr) {
      through = std::max(through, enter(*infinity_cache_, trip, start, burst, {}).through);
      const auto [kept, hit, evicted] = infinity_cache_->cache.touch(start);
      if (!hit) {
        if (evicted) kept.written_in = launch_number_;
        trip.tally.filled_bytes[1] += infinity_cache_->cache.line_bytes();
      }
      if (kept.written_in != launch_number_) continue;
    }
    through = std::max(through, video_memory_.move(trip.issued, start, burst, true, trip.tally));
  }
  return through;
}

void MemorySystem::write(Trip& trip, const Request& request, std::uint32_t piece_bytes) {
  // A slice takes half a line at a time.
  const bool is_half = request.sectors >> piece_bytes / kSectorBytes / 2 == 0 ||
                       request.sectors % (1U << piece_bytes / kSectorBytes / 2) == 0;
  const std::uint32_t bytes = is_half && piece_bytes > 64 ? piece_bytes / 2 : piece_bytes;
  Progress so_far =
      enter(*l2_, trip, request.address, bytes * request.parts, {trip.sent, near_latency_});
  const auto [line, hit, evicted] = l2_->cache.touch(request.address);
  if (!hit) trip.tally.filled_bytes[0] += l2_->cache.line_bytes();
  so_far.through =
      std::max(so_far.through, write_back(trip, line, request.address, request.sectors));
  finish(trip, so_far.through, so_far.through + so_far.latency);
}

// The FastPath takes each run of lanes as one request, and the CompletePath each dword.
Tick MemorySystem::take_path(Trip& trip, const Request& request, bool complete) {
  const arch::LoadStore& unit = device_.load_store;
  const Tick passage = complete ? clocks(unit.complete_path_clocks) * ((request.bytes + 3) / 4)
                                : clocks(unit.fast_path_clocks) * request.parts;
  trip.tally.busy[complete ? Part::complete_path : Part::fast_path] += passage;
  return paths_[video_memory_.locate(request.address).channel].take(trip.issued, passage);
}

void MemorySystem::atomic(Trip& trip, const Request& request, unsigned on_one_address) {
  const Tick service = clocks(device_.load_store.atomic_clocks) * on_one_address;
  Tick through =
      atomic_units_[l2_->interleave.place_of(request.address).index].take(trip.issued, service);
  trip.tally.busy[Part::atomics] += service;
  if (device_.core == arch::Core::terascale) {
    through = std::max(through, take_path(trip, request, true));
  }
  const std::uint32_t bytes = std::min(l2_->cache.line_bytes(), kLinkPacketBytes);
  const Reply reply =
      fetch_line(*l2_, trip, request.address, bytes, {std::max(through, trip.sent), near_latency_});
  through =
      write_back(trip, l2_->cache.touch(request.address).line, request.address, request.sectors);
  finish(trip, through, std::max(through, reply.done));
}

void MemorySystem::move_uncached(Trip& trip, const Request& request, bool writes, bool complete) {
  Tick through =
      std::max(trip.sent, video_memory_.move(trip.issued, request.address,
                                             device_.memory.burst_bytes, writes, trip.tally));
  Tick latency = near_latency_ + l2_->latency + memory_latency_;
  // A load on the CompletePath is an atomic that returns the old value, and then a fetch.
  if (complete) latency *= 2;
  through = std::max(through, take_path(trip, request, complete));
  if (writes) {
    finish(trip, through, through);  // Nothing acknowledges it.
    return;
  }
  Tick& place = next_miss(trip);
  through = std::max(through, place);
  latency += translate(request.address);
  place = through + latency - near_latency_;
  trip.tally.served[Level::vram] += request.bytes;
  finish(trip, through, through + latency);
}

void MemorySystem::move_over_link(Trip& trip, const Request& request, bool writes) {
  const arch::Link& wires = device_.link;
  const double gbs =
      device_.link_gbs() * (writes ? wires.kernel_write_efficiency : wires.kernel_read_efficiency);
  const Tick service = nanoseconds(device_, kLinkPacketBytes / gbs);
  const Tick through = std::max(trip.sent, link(writes).take(trip.issued, service));
  MemoryTally& tally = trip.tally;
  tally.busy[writes ? Part::host_writes : Part::host_reads] += service;
  tally.counters[writes ? Counter::host_write_bytes : Counter::host_read_bytes] += kLinkPacketBytes;
  tally.passed[Level::host_memory] += kLinkPacketBytes;
  if (!writes) tally.served[Level::host_memory] += request.bytes;
  const Tick latency = near_latency_ + l2_->latency + nanoseconds(device_, wires.latency_ns);
  finish(trip, through, through + latency + (writes ? 0 : memory_latency_));
}

void MemorySystem::start_launch() {
  if (++launch_number_ == 0) ++launch_number_;
  if (infinity_cache_ != nullptr) infinity_cache_->cache.set_overrun(false);
  for (Stage& stage : stages_) {
    if (stage.level == Level::scalar_cache) stage.cache.drop({kConstantsAddress, kConstantsBytes});
  }
}

void MemorySystem::drop_near(AddressRange range) {
  for (Stage& stage : stages_) {
    // TeraScale writes past its L2 as well.
    if (stage.level < Level::l2 || (&stage == l2_ && device_.core == arch::Core::terascale)) {
      stage.cache.drop(range);
    }
  }
}

void MemorySystem::drop(AddressRange range) {
  for (Stage& stage : stages_) stage.cache.drop(range);
}

Cache* MemorySystem::far_cache(unsigned index) {
  Stage* stage = index == 0 ? l2_ : infinity_cache_;
  return stage != nullptr ? &stage->cache : nullptr;
}

}  // namespace clscope::sim::timing
