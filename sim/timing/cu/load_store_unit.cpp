#include "sim/timing/cu/load_store_unit.h"

namespace clscope::sim::timing {
namespace {

using program::AccessKind;
using program::MemoryPath;
using program::Space;

// Device addresses that no buffer has, for __local on a card that keeps it in video memory.
constexpr std::uint64_t kLocalBase = 1ULL << 59;
constexpr unsigned kTexelsPerClock = 4;

// Groups lie an odd number of 256-byte chunks apart, which spreads them over the channels.
std::uint64_t local_memory_of(const Wave& wave) {
  const std::uint64_t group_bytes =
      (wave.launch->execution.local_bytes_per_group() / 256 | 1) * 256 + 512;
  return kLocalBase + wave.group->slot * group_bytes;
}

bool skips_caches(const RequestBatch& batch, const AccessRecord& access) {
  return access.in_host_memory && batch.host_link == nullptr;
}

}  // namespace

PendingAccess LoadStoreUnit::execute(Wave& wave, const TimedOp& op) {
  ActiveLaunch& launch = *wave.launch;
  const Tick hit_latency = device_.first_cache().latency_clocks * kClock;
  LaneAddresses addresses(wave, op, device_.wave_size);
  const AccessRecord& access = addresses.record;
  if (access.lanes == 0) return {wave.time + hit_latency, launch.index_of(op)};
  if (op.relief != nullptr) [[unlikely]] {
    if (const std::optional<PendingAccess> relieved = take_other_route(wave, op, addresses))
      return *relieved;
  }
  if (access.space == Space::local) {
    if (device_.lds.holds_local) return lds_.access(wave, op, addresses);
    addresses.shift(local_memory_of(wave), device_.wave_size);
  }

  const unsigned lanes = std::popcount(access.lanes);
  MemoryTally& tally = addresses.count(wave, op, lanes);
  tally.is_scratch = access.space == Space::private_;
  Tick service = pipeline_time(op, access);
  RequestBatch batch{
      .cu = cu_, .issued = wave.time, .tally = tally, .sent = pipeline_.take(wave.time, service)};
  if (launch.caches_in_host_memory(access) && op.memory->kind == AccessKind::load &&
      op.memory->path == MemoryPath::cached)
    batch.host_link = &memory_.host_link;
  if (op.memory->kind == AccessKind::store) memory_.store_bus.carry(batch, access.lanes);
  const std::uint32_t requests =
      tally.is_scratch ? send_scratch(batch, wave, op, access) : send(batch, op, access);
  if (const Tick lookups = cache_time(op, access, requests); lookups > service) {
    const Tick looked_up = pipeline_.take(wave.time, lookups - service);
    batch.add_request(looked_up, looked_up + hit_latency);
    service = lookups;
  }

  const std::uint32_t segment = segment_bytes(op, skips_caches(batch, access));
  const std::uint32_t ideal = std::min(requests, (lanes * access.bytes + segment - 1) / segment);
  tally.busy[Component::load_store] += service;
  tally.cost += requests;
  tally.ideal_cost += ideal;
  if (launch.details && !tally.is_scratch)
    launch.details->add_access(op, access, requests, ideal, false);
  return pending_access(batch, launch.index_of(op));
}

// Gives nothing if the access still goes to memory.
std::optional<PendingAccess> LoadStoreUnit::take_other_route(Wave& wave, const TimedOp& op,
                                                             LaneAddresses& addresses) {
  using Route = Relief::Route;
  const Route route = op.relief->redirect(wave, addresses);
  if (route == Route::nowhere) return PendingAccess{};
  if (route == Route::lds) return lds_.access(wave, op, addresses);
  if (route == Route::lds_and_memory) lds_.access(wave, op, addresses);
  if (route != Route::scalar_cache) return std::nullopt;
  RequestBatch batch{
      .cu = cu_, .issued = wave.time, .tally = addresses.count(wave, op, 1), .sent = wave.time};
  memory_.caches.read_scalar(batch, first_address(addresses.record), addresses.record.bytes);
  return pending_access(batch, wave.launch->index_of(op));
}

// Inactive lanes take their time too.
inline Tick LoadStoreUnit::pipeline_time(const TimedOp& op, const AccessRecord& access) const {
  const arch::LoadStore& rates = device_.load_store;
  const Tick lanes = device_.wave_size * kClock;
  const Tick data =
      lanes * std::max<unsigned>(access.bytes, 4) / device_.first_cache().bytes_per_clock;
  if (op.is_texture) {
    const Tick filtering =
        access.is_filtered ? lanes * access.bytes / rates.filtered_bytes_per_clock : 0;
    return std::max({lanes / kTexelsPerClock, data, filtering});
  }
  if (op.memory->kind != AccessKind::load)
    return std::max(lanes / rates.store_lanes_per_clock, data);
  const bool is_coalesced = access.bytes <= 4 && has_regular_quads(access);
  const Tick addresses =
      lanes / (is_coalesced ? rates.coalesced_lanes_per_clock : rates.lanes_per_clock);
  return std::max(addresses, data + device_.rules().memory.load_data_delay_clocks * kClock);
}

// A load that has no conflict streams from the banks, which pipeline_time() covers.
inline Tick LoadStoreUnit::cache_time(const TimedOp& op, const AccessRecord& access,
                                      std::uint32_t requests) const {
  const arch::LoadStore& rates = device_.load_store;
  std::uint32_t passes = (requests + rates.lookups_per_pass - 1) / rates.lookups_per_pass;
  const bool is_dense =
      access.addresses == nullptr && (access.stride == 0 || access.stride == access.bytes);
  if (rates.cache_banks != 0 && op.memory->kind == AccessKind::load && !is_dense &&
      !op.is_texture && access.space != Space::private_) {
    const LdsBanks banks{.banks = rates.cache_banks, .wave_size = device_.wave_size};
    const LdsCost cost = banks.cost_of(access, AccessKind::load, false);
    if (cost.clocks > cost.ideal_clocks) passes = std::max(passes, cost.clocks);
  }
  return passes * rates.pass_clocks * kClock;
}

// The aligned bytes that one request can cover.
inline std::uint32_t LoadStoreUnit::segment_bytes(const TimedOp& op, bool is_over_link) const {
  if (is_over_link) return HostLink::kPacketBytes;
  const program::MemoryOperation& operation = *op.memory;
  if (operation.kind == AccessKind::atomic) return atomic_segment_bytes(device_);
  if (operation.path != MemoryPath::cached) return device_.memory.burst_bytes;
  const std::uint32_t line = device_.first_cache().line_bytes;
  return operation.kind == AccessKind::load ? line : std::min(line, device_.l2.line_bytes);
}

std::uint32_t LoadStoreUnit::send(RequestBatch& batch, const TimedOp& op,
                                  const AccessRecord& access) {
  const program::MemoryOperation& operation = *op.memory;
  const bool writes = operation.kind != AccessKind::load;
  const bool is_cached = operation.path == MemoryPath::cached;
  const bool is_over_link = skips_caches(batch, access);
  const std::uint32_t segment = segment_bytes(op, is_over_link);
  // A cache merges the reads of a whole wave. Other accesses merge only among near lanes.
  const unsigned group_lanes =
      is_cached && !writes ? device_.wave_size : device_.load_store.coalescing_lanes;
  std::uint32_t sent = 0;
  for (const Request& request : coalescer_.merge(access, segment, group_lanes)) {
    sent += request.copies;
    if (operation.kind == AccessKind::atomic) {
      send_atomic(batch, request, access, segment);
    } else if (is_over_link) {
      memory_.host_link.access(batch, request, writes);
    } else if (!is_cached) {
      memory_.uncached_paths.access(batch, request, writes, operation.path == MemoryPath::complete);
    } else if (writes) {
      memory_.caches.write(batch, request, segment);
    } else {
      memory_.caches.read(batch, request, operation.bypasses_first_cache);
    }
  }
  return sent;
}

void LoadStoreUnit::send_atomic(RequestBatch& batch, const Request& request,
                                const AccessRecord& access, std::uint32_t segment) {
  const unsigned repeats = most_on_one_address(access, request, segment);
  batch.tally.repeated_lanes += repeats - 1;
  if (access.in_host_memory) {
    for (unsigned i = 0; i < repeats; ++i) {
      for (const bool writes : {false, true}) memory_.host_link.access(batch, request, writes);
    }
    return;
  }
  Tick served = memory_.atomic_units.serve(batch, request, repeats);
  if (device_.rules().memory.atomics_take_complete_path)
    served = std::max(served, memory_.uncached_paths.pass_through(batch, request, true));
  memory_.caches.read_and_write(batch, request, served);
}

// A wave's scratch is a stack of rows. A row holds one element of each lane, so lanes that use the
// same private offset are coalesced, and an access of several elements takes several rows.
std::uint32_t LoadStoreUnit::send_scratch(RequestBatch& batch, const Wave& wave, const TimedOp& op,
                                          const AccessRecord& access) {
  const program::Kernel& kernel = wave.launch->kernel();
  const std::uint64_t element = device_.rules().memory.scratch_interleave_bytes;
  const std::uint64_t row = element * device_.wave_size;
  // An odd number of rows spreads the waves over the channels.
  const std::uint64_t rows = (kernel.private_bytes + kernel.resources.scratch_bytes) / element | 1;
  const auto address_in_lane_0 = [&](std::uint64_t offset) {
    return kScratch.first + (wave.slot * rows + offset / element) * row + offset % element;
  };
  std::array<std::uint64_t, 64> addresses;
  std::uint32_t requests = 0;
  for (std::uint32_t at = 0; at < access.bytes; at += element) {
    AccessRecord part{
        .bytes = static_cast<std::uint16_t>(std::min<std::uint64_t>(element, access.bytes - at)),
        .lanes = access.lanes};
    if (access.addresses == nullptr && access.stride == 0) {
      part.base = address_in_lane_0(access.base + at);
      part.stride = element;
    } else {
      for (unsigned lane = 0; lane < device_.wave_size; ++lane)
        addresses[lane] = address_in_lane_0(access.address(lane) + at) + lane * element;
      part.addresses = addresses.data();
    }
    requests += send(batch, op, part);
  }
  return requests;
}

}  // namespace clscope::sim::timing
